package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"
)

// An identity is all of a model that changes its replies, as in ModelInfo.
type identity struct{ weights, template string }

func identityOf(listed api.ListModelResponse, shown *api.ShowResponse) identity {
	wrapping := fmt.Sprintf("%q %q %q %v %q", shown.Template, renderer(shown), shown.System, cannedMessages(shown), stopStrings(shown.Parameters))
	weights := cmp.Or(weightsDigest(shown.Modelfile), listed.Digest)
	if isSplit(shown) { // the server names only the first part, which may hold no weights at all
		weights += "/" + listed.Digest
	}
	return identity{weights, fmt.Sprintf("%x", sha256.Sum256([]byte(wrapping)))}
}

// A changedModel is a server on which a tag has come to mean another model. For the
// work that was begun on it, such a server is as good as gone.
type changedModel struct {
	name, host string
	was, is    identity
}

func (changedModel) Is(target error) bool { return target == ErrServerGone }

func (c changedModel) Error() string {
	what := "another chat template or system prompt"
	if c.was.weights != c.is.weights {
		what = fmt.Sprintf("other weights (sha256 %.12s, not %.12s)", c.is.weights, c.was.weights)
	}
	return fmt.Sprintf("%s has changed on %s, and now has %s; no reply of that model was kept, so put the first one back", c.name, c.host, what)
}

// checkUnchanged follows each reply, since a reply does not say which weights wrote it.
// It makes no second attempt: after a gap, the server may not be the one that replied.
func (m *Model) checkUnchanged(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, m.server.options.Patience)
	defer cancel()
	list, err := m.server.client.List(ctx)
	if err != nil {
		return fmt.Errorf("checking which model has replied: %w", err)
	}
	at := slices.IndexFunc(list.Models, func(listed api.ListModelResponse) bool { return sameTag(listed.Name, m.calledTag) })
	if at < 0 {
		return fmt.Errorf("the server no longer lists %s", m.calledTag)
	}
	// The listed digest covers the whole model, and is far cheaper to get than its parts.
	listed := list.Models[at]
	if m.checkedDigest.Load() == listed.Digest && validSHA256.MatchString(strings.TrimPrefix(listed.Digest, "sha256:")) {
		return nil
	}
	shown, err := m.server.client.Show(ctx, &api.ShowRequest{Model: m.calledTag})
	if err != nil {
		return fmt.Errorf("checking which model has replied: %w", err)
	}
	if now := identityOf(listed, shown); now != m.called {
		return changedModel{m.info.Name, m.server.info.Host, m.called, now}
	}
	m.checkedDigest.Store(listed.Digest)
	return nil
}
