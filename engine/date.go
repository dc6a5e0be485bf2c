package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
)

// Some chat templates write today's date into every prompt. A run would then change
// its prompts at midnight, and two shards would differ by the day on which they ran.
// So every model is told the same date.
var pinnedDate = time.Date(2025, time.July, 1, 12, 0, 0, 0, time.UTC)

// pinDate makes the model's prompts independent of the server's clock.
func (m *Model) pinDate(ctx context.Context, template string) error {
	if !isJinja(template) {
		return m.pinGoTemplate(ctx, template)
	}
	formats := dateFormatsOf(template)
	if len(formats) > 0 && strings.Contains(template, "<|channel|>") {
		// Only the server's chat route can part these models' thinking from their reply.
		m.server.options.Notify(fmt.Sprintf("Warning: the chat template of %s holds today's date, which fano cannot fix for this family, "+
			"so its prompts change at midnight; use the model's build from Ollama's library.", m.info.Name))
		return nil
	}
	m.dateFormats = formats
	return nil
}

var (
	goAction   = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	goDateCall = regexp.MustCompile(`\b(currentDate|yesterdayDate)\b(?:\s+"[^"]*")?`)
)

// pinGoTemplate sends the model's calls to a copy whose template has the date written
// out. The copy shares the weights, and takes no room.
func (m *Model) pinGoTemplate(ctx context.Context, template string) error {
	pinned := goAction.ReplaceAllStringFunc(template, func(action string) string {
		return goDateCall.ReplaceAllStringFunc(action, func(call string) string {
			date := pinnedDate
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
	m.calledTag = fmt.Sprintf("%sdated:%.8x", ownPrefix, original)
	// From starts no download here, since the server has just listed that model.
	request := &api.CreateRequest{Model: m.calledTag, From: m.info.Tag, Template: pinned}
	err := untilSuccess(func(report func(api.ProgressResponse) error) error {
		return m.server.client.Create(ctx, request, report)
	}, nil)
	if err != nil {
		return fmt.Errorf("fixing the date in the chat template of %s: %w; pass --host private", m.info.Name, err)
	}
	listed, err := m.server.installed(ctx, Entry{Name: m.info.Name, Tag: m.calledTag})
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

// A dateFormat is one way in which a Jinja template writes the date.
type dateFormat struct {
	anyDate *regexp.Regexp
	pinned  string
}

// directives gives Go's layout and a pattern for each directive of strftime.
var directives = map[string]struct{ layout, pattern string }{
	"%Y": {"2006", `\d{4}`}, "%y": {"06", `\d\d`},
	"%m": {"01", `\d\d`}, "%-m": {"1", `\d\d?`}, "%B": {"January", `[A-Z][a-z]+`}, "%b": {"Jan", `[A-Z][a-z]{2}`},
	"%d": {"02", `\d\d`}, "%-d": {"2", `\d\d?`}, "%e": {"_2", `[ \d]\d`},
	"%A": {"Monday", `[A-Z][a-z]+day`}, "%a": {"Mon", `[A-Z][a-z]{2}`},
	"%H": {"15", `\d\d`}, "%I": {"03", `\d\d`}, "%M": {"04", `\d\d`}, "%S": {"05", `\d\d`}, "%p": {"PM", `[AP]M`},
	"%F": {time.DateOnly, `\d{4}-\d\d-\d\d`}, "%T": {time.TimeOnly, `\d\d:\d\d:\d\d`},
}

var (
	strftimeCall = regexp.MustCompile(`strftime_now\(\s*["']([^"']+)["']`)
	directive    = regexp.MustCompile(`%-?[A-Za-z]`)
)

func dateFormatsOf(jinja string) []dateFormat {
	var formats []dateFormat
	for _, call := range strftimeCall.FindAllStringSubmatch(jinja, -1) {
		pattern := directive.ReplaceAllStringFunc(regexp.QuoteMeta(call[1]), func(name string) string {
			if known, ok := directives[name]; ok {
				return known.pattern
			}
			return `\S+`
		})
		pinned := directive.ReplaceAllStringFunc(call[1], func(name string) string {
			return pinnedDate.Format(directives[name].layout)
		})
		if anyDate, err := regexp.Compile(pattern); err == nil {
			formats = append(formats, dateFormat{anyDate, pinned})
		}
	}
	return formats
}

// withPinnedDate changes the dates in the header of a rendered prompt. Those from the
// first message on are the user's own.
func withPinnedDate(prompt, firstMessage string, formats []dateFormat) (string, error) {
	if len(formats) == 0 {
		return prompt, nil
	}
	start := strings.Index(prompt, strings.TrimSpace(firstMessage))
	if start < 0 {
		return "", errors.New("the chat template holds today's date, and the server does not show a prompt in which to fix it; import the model with --template")
	}
	header := prompt[:start]
	for _, format := range formats {
		header = format.anyDate.ReplaceAllLiteralString(header, format.pinned)
	}
	return header + prompt[start:], nil
}
