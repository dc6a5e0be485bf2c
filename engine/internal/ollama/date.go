package ollama

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/chattemplate"
	"fano/engine/internal/store"
)

// pinDate makes the model's prompts independent of the server's clock.
func (m *model) pinDate(ctx context.Context, template string) error {
	if !chattemplate.IsJinja(template) {
		return m.pinGoTemplate(ctx, template)
	}
	m.dateFormats = chattemplate.Pinnable(m.info.Name, template, chattemplate.DateFormatsOf(template), m.server.options.Notify)
	return nil
}

var (
	goAction   = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	goDateCall = regexp.MustCompile(`\b(currentDate|yesterdayDate)\b(?:\s+"[^"]*")?`)
)

// pinGoTemplate sends the model's calls to a copy whose template has the date written
// out. The copy shares the weights, and takes no room.
func (m *model) pinGoTemplate(ctx context.Context, template string) error {
	pinned := goAction.ReplaceAllStringFunc(template, func(action string) string {
		return goDateCall.ReplaceAllStringFunc(action, func(call string) string {
			date := chattemplate.PinnedDate
			if strings.HasPrefix(call, "yesterday") {
				date = date.AddDate(0, 0, -1)
			}
			return strconv.Quote(date.Format(time.DateOnly))
		})
	})
	if pinned == template {
		return nil
	}
	original := sha256.Sum256([]byte(m.info.Weights + m.info.Template))
	m.calledTag = fmt.Sprintf("%sdated:%.8x", store.OwnPrefix, original)
	// From starts no download here, since the server has just listed that model.
	request := &api.CreateRequest{Model: m.calledTag, From: m.info.Tag, Template: pinned}
	err := untilSuccess(func(report func(api.ProgressResponse) error) error {
		return m.server.client.Create(ctx, request, report)
	}, nil)
	if err != nil {
		return fmt.Errorf("fixing the date in the chat template of %s: %w; pass --host private", m.info.Name, err)
	}
	listed, err := m.server.installed(ctx, store.Entry{Name: m.info.Name, Tag: m.calledTag})
	if err != nil {
		return err
	}
	shown, err := m.server.show(ctx, m.calledTag)
	if err != nil {
		return err
	}
	m.called = identityOf(listed, shown)
	return nil
}
