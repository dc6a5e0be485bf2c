package engine

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"fano/engine/internal/backend"
	"fano/engine/internal/retry"
)

// A Model is a back end within the guards that every server needs. A caller describes its
// work to Prepare and then calls Chat. It is safe for concurrent use.
type Model struct {
	server  *Server
	backend Backend
	info    ModelInfo

	// prefillPace is the slowest prefill seen, in nanoseconds per prompt byte, and
	// slowestLoad the slowest load in nanoseconds.
	prefillPace, slowestLoad atomic.Int64

	// refuses means that the server was seen to refuse an oversized prompt. Until then
	// takenWhole is the tokens of the longest that it was seen to take whole.
	refuses    atomic.Bool
	takenWhole atomic.Int64

	// lock guards windows. It is a channel because it is held through a load, and a
	// caller that is cancelled must not wait for that.
	lock    chan struct{}
	windows windowState
}

func newModel(server *Server, b Backend, info ModelInfo) *Model {
	return &Model{server: server, backend: b, info: info, lock: make(chan struct{}, 1), windows: newWindowState(info)}
}

// Info describes the model.
func (m *Model) Info() ModelInfo { return m.info }

// Load has the server load the model with a window, and shows that it answers. It is
// for checking a server; to run on one, Prepare chooses the window.
func (m *Model) Load(ctx context.Context, window int) (Placement, error) {
	m.server.prepared.Store(nil)
	return m.load(ctx, window, Workload{})
}

func (m *Model) load(ctx context.Context, window int, w Workload) (Placement, error) {
	placement, err := retry.Call(ctx, m.server.connection, m.server.options, func() (Placement, error) {
		watched, stop := m.server.watchLoad(ctx)
		defer stop()
		began := time.Now()
		placement, err := m.backend.Prepare(watched, window, w)
		if err != nil && watched.Err() != nil {
			return Placement{}, context.Cause(watched)
		}
		raise(&m.slowestLoad, int64(time.Since(began)))
		return placement, err
	})
	if err != nil {
		return Placement{}, fmt.Errorf("loading %s with a window of %d tokens: %w", m.info.Name, window, err)
	}
	return placement, nil
}

// raise keeps the greatest value that it is given.
func raise(greatest *atomic.Int64, value int64) {
	for old := greatest.Load(); value > old && !greatest.CompareAndSwap(old, value); {
		old = greatest.Load()
	}
}

// CountPrompt returns the model's own token count for text sent as one message,
// chat template included, or 0 if that does not fit the window.
func (m *Model) CountPrompt(ctx context.Context, text string, window int) (int, error) {
	reply, err := m.call(ctx, backend.Probe(text, window))
	return reply.PromptTokens, err
}

// Render returns the prompt that the server builds from messages when thinking is
// off, or nothing if the server does not show it.
func (m *Model) Render(ctx context.Context, messages []Message, window int) (string, error) {
	renderer, ok := m.backend.(backend.Renderer)
	if !ok {
		return "", nil
	}
	request := backend.Probe("", window)
	request.Messages = messages
	return retry.Query(ctx, m.server.connection, m.server.options, func(ctx context.Context) (string, error) {
		return renderer.Render(ctx, request)
	})
}
