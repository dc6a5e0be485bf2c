package engine

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"fano/engine/internal/backend"
)

// ErrCutsPrompts means that a server failed ProveRefusal.
var ErrCutsPrompts = errors.New("the server cut an oversized prompt instead of refusing it")

// ProveRefusal sends a prompt that is larger than the window, and fails unless the
// server refuses it or takes it whole, as Ollama does on MLX. Some servers and proxies
// cut it instead, and nothing in an ordinary reply shows that.
func (m *Model) ProveRefusal(ctx context.Context, window int) error {
	return m.sendOversized(ctx, window, window)
}

// isProven reports whether the server is known to cut no call of so many tokens.
func (m *Model) isProven(tokens int) bool {
	return m.refuses.Load() || int64(tokens) <= m.takenWhole.Load()
}

// sendOversized finds out what the server does with a prompt of more than so many tokens.
func (m *Model) sendOversized(ctx context.Context, tokens, window int) error {
	// Every tokenizer spends a token on each of these words.
	pairs := tokens/2 + 256
	reply, err := m.call(ctx, backend.Probe(strings.Repeat("x 7 ", pairs), window))
	switch {
	case err != nil:
		return fmt.Errorf("testing that the server refuses an oversized prompt: %w", err)
	case reply.Stop == StopRefused:
		m.refuses.Store(true)
	case reply.PromptTokens >= 2*pairs:
		raise(&m.takenWhole, int64(2*pairs))
	default:
		return fmt.Errorf("%w, so its scores could not be trusted; %s", ErrCutsPrompts, cuttingRemedy(m.server.Info()))
	}
	return nil
}

func cuttingRemedy(server ServerInfo) string {
	if server.Kind == backend.Ollama {
		return fmt.Sprintf("use Ollama 0.12.6 or later in place of %s, with no proxy in between", server.Version)
	}
	return "switch its truncation off or give it a larger window, or lower --lengths or --max-tokens"
}
