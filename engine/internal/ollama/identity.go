package ollama

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/backend"
	"fano/engine/internal/store"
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

// Describe implements backend.Backend.
func (m *model) Describe(ctx context.Context) (backend.ModelInfo, error) {
	info := m.info
	list, err := m.server.client.List(ctx)
	if err != nil {
		return info, err
	}
	at := slices.IndexFunc(list.Models, func(listed api.ListModelResponse) bool { return store.SameTag(listed.Name, m.calledTag) })
	if at < 0 {
		return info, fmt.Errorf("the server no longer lists %s", m.calledTag)
	}
	// The listed digest covers the whole model, and is far cheaper to get than its parts.
	listed := list.Models[at]
	if m.checkedDigest.Load() == listed.Digest && store.ValidSHA256.MatchString(strings.TrimPrefix(listed.Digest, "sha256:")) {
		return info, nil
	}
	shown, err := m.server.client.Show(ctx, &api.ShowRequest{Model: m.calledTag})
	if err != nil {
		return info, err
	}
	now := identityOf(listed, shown)
	if now == m.called {
		m.checkedDigest.Store(listed.Digest)
		return info, nil
	}
	info.Weights = now.weights
	info.Template = now.template
	return info, nil
}
