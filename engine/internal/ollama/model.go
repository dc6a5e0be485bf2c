package ollama

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	ollamamodel "github.com/ollama/ollama/types/model"

	"fano/engine/internal/backend"
	"fano/engine/internal/chattemplate"
	"fano/engine/internal/store"
)

// A model is an installed model, as a backend.Backend.
type model struct {
	server *Server
	info   backend.ModelInfo
	// calledTag is the tag that gets the calls: its own, or that of a copy with a fixed date.
	calledTag string
	// called is what that tag stood for at first, and checkedDigest the last listing that was found to mean the same.
	called        identity
	checkedDigest atomic.Value
	stops         []string
	// dateFormats are the ways in which its Jinja template writes today's date.
	dateFormats []chattemplate.DateFormat
	// thinksUnasked means that its template opens a thought, though the server takes
	// it for a model that cannot think, and would refuse to be asked.
	thinksUnasked bool
}

// Open finds an entry's model without loading it. A local GGUF file is installed first.
func (s *Server) Open(ctx context.Context, entry store.Entry) (backend.Backend, error) {
	return s.open(ctx, entry)
}

func (s *Server) open(ctx context.Context, entry store.Entry) (*model, error) {
	if entry.Path != "" {
		tag, err := s.installGGUF(ctx, entry)
		if err != nil {
			return nil, err
		}
		entry.Hub = nil
		entry.Tag = tag
	}
	listed, err := s.installed(ctx, entry)
	if err != nil {
		return nil, err
	}
	if listed.RemoteHost != "" || listed.RemoteModel != "" {
		return nil, store.RemoteModelError(entry.Name)
	}
	shown, err := s.show(ctx, listed.Name)
	if err != nil {
		return nil, err
	}
	if err := checkUsable(entry.Name, shown); err != nil {
		return nil, err
	}
	switchable := slices.Contains(shown.Capabilities, ollamamodel.CapabilityThinking)
	opensThought := chattemplate.OpensThought(shown.Template)
	m := &model{
		server: s, calledTag: listed.Name, called: identityOf(listed, shown), stops: stopStrings(shown.Parameters),
		thinksUnasked: !switchable && opensThought,
	}
	m.checkedDigest.Store(listed.Digest)
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	parameters, _ := shown.ModelInfo["general.parameter_count"].(float64)
	m.info = backend.ModelInfo{
		Name: entry.Name, Tag: listed.Name, Paper: entry.Paper,
		Weights: m.called.weights, Template: m.called.template, System: shown.System,
		Defaults: normalDefaults(shown.Parameters), Parameters: int64(parameters),
		Architecture: architecture, Quantization: shown.Details.QuantizationLevel, Bytes: listed.Size,
		Window: trainedWindow(shown), CanThink: switchable || opensThought, OpensThought: opensThought,
	}
	if err := m.pinDate(ctx, shown.Template); err != nil {
		return nil, err
	}
	return m, nil
}

// load has the server load the model with its present slots, and says where it sits.
func (m *model) load(ctx context.Context, window int) (backend.Placement, error) {
	if err := backend.Greet(ctx, m, window); err != nil {
		return backend.Placement{}, err
	}
	running, err := query(ctx, m.server, m.server.client.ListRunning)
	if err != nil {
		return backend.Placement{}, fmt.Errorf("asking where it runs: %w", err)
	}
	placement := backend.Placement{Window: window}
	for _, loaded := range running.Models {
		// Tags of the same weights share one runner, listed under the first one's name.
		if store.SameTag(loaded.Name, m.calledTag) || len(running.Models) == 1 {
			placement.Bytes = loaded.Size
			placement.GPUBytes = loaded.SizeVRAM
			placement.Window = cmp.Or(loaded.ContextLength, window)
		}
	}
	return placement, nil
}
