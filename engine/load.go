package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ollama/ollama/api"
)

// A Placement says where a loaded model sits.
type Placement struct {
	// Window is what the server granted, which can be less than was asked.
	Window int
	// Bytes is the memory in use, and GPUBytes the part of it on a GPU. Both are
	// 0 when the server does not say.
	Bytes, GPUBytes int64
}

// Device is "gpu", "spill" (partly on the CPU), "cpu" or "unknown".
func (p Placement) Device() string {
	switch {
	case p.Bytes == 0:
		return "unknown"
	case p.GPUBytes == 0:
		return "cpu"
	case p.GPUBytes < p.Bytes:
		return "spill"
	default:
		return "gpu"
	}
}

// Load has the server load the model with a window, and shows that it answers.
func (m *Model) Load(ctx context.Context, window int) (Placement, error) {
	if _, err := m.probe(ctx, "Hello.", window); err != nil {
		return Placement{}, fmt.Errorf("loading %s with a window of %d tokens: %w", m.info.Name, window, err)
	}
	running, err := ask(ctx, m.server, m.server.client.ListRunning)
	if err != nil {
		return Placement{}, fmt.Errorf("asking where %s runs: %w", m.info.Name, err)
	}
	return m.placement(running.Models, window), nil
}

func (m *Model) placement(running []api.ProcessModelResponse, window int) Placement {
	placement := Placement{Window: window}
	for _, loaded := range running {
		// Tags of the same weights share one runner, listed under the first one's name.
		if sameTag(loaded.Name, m.calledTag) || len(running) == 1 {
			placement.Bytes, placement.GPUBytes = loaded.Size, loaded.SizeVRAM
			if loaded.ContextLength > 0 {
				placement.Window = loaded.ContextLength
			}
		}
	}
	return placement
}

// CountPrompt returns the model's own token count for text sent as one message,
// chat template included, or 0 if that does not fit the window.
func (m *Model) CountPrompt(ctx context.Context, text string, window int) (int, error) {
	reply, err := m.probe(ctx, text, window)
	return reply.PromptTokens, err
}

// ErrCutsPrompts means that a server failed ProveRefusal.
var ErrCutsPrompts = errors.New("the server cut an oversized prompt instead of refusing it")

// ProveRefusal sends a prompt that is larger than the window, and fails unless
// the server refuses it. Older servers and some proxies cut it instead, and
// nothing in their reply shows that.
func (m *Model) ProveRefusal(ctx context.Context, window int) error {
	// Every tokenizer spends a token on each of these words.
	reply, err := m.probe(ctx, strings.Repeat("x 7 ", window/2+256), window)
	if err != nil {
		return fmt.Errorf("testing that the server refuses an oversized prompt: %w", err)
	}
	if reply.Stop != StopRefused {
		return fmt.Errorf("%w, so its scores could not be trusted; use Ollama 0.12.4 or later in place of %s, with no proxy in between", ErrCutsPrompts, m.server.info.Version)
	}
	return nil
}

// probe carries the same load settings as a real call, so that it causes no reload.
func (m *Model) probe(ctx context.Context, text string, window int) (Reply, error) {
	return m.Chat(ctx, Request{
		Messages: []Message{{"user", text}},
		Sampling: Sampling{TopP: 1, TopK: 1, MaxTokens: 1},
		Window:   window,
	})
}
