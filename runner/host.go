package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fano/engine"
	"fano/internal/usage"
	"fano/runner/trace"
)

// A host is a server, and what the session has learnt about it.
type host struct {
	server *engine.Server
	// models and entries are in the order of Session.models.
	models  []*loadedModel
	entries []engine.Entry
	// loaded is the batch whose model and window the server has now.
	loaded  *batch
	batches map[batchKey]*batch

	// The board's lock guards the rest.
	up     bool
	active []*batch
	claims int
}

const mostHosts = 64 // one bit each in a line's faults

func (s *Session) openHosts(ctx context.Context) error {
	if n := len(s.config.Servers); n < 1 || n > mostHosts {
		return usage.Errorf("a run takes 1 to %d servers, not %d; use --shard for more", mostHosts, n)
	}
	for _, server := range s.config.Servers {
		h := &host{server: server, batches: map[batchKey]*batch{}}
		for _, entry := range s.config.Models {
			if err := s.addModel(ctx, h, entry); err != nil && len(s.config.Servers) > 1 {
				return fmt.Errorf("%s: %w", server.Info().Host, err)
			} else if err != nil {
				return err
			}
		}
		s.hosts = append(s.hosts, h)
	}
	return nil
}

func (s *Session) addModel(ctx context.Context, h *host, entry engine.Entry) error {
	model, err := h.server.Open(ctx, entry)
	if err != nil {
		return err
	}
	now := storedModel(model.Info())
	i := slices.IndexFunc(s.models, func(m trace.Model) bool { return m.Name == now.Name })
	switch {
	case s.config.Settings.Think && !model.Info().CanThink:
		return usage.Errorf("%s cannot think; leave out --think", now.Name)
	case i < 0:
		s.models = append(s.models, now)
	case i < len(h.models) && s.models[i] != now && s.hosts == nil:
		return usage.Errorf("two different models are called %s; rename one", now.Name)
	case !sameModel(s.models[i], now):
		return usage.Errorf("%s has other weights or another chat template than on %s; install the same model on both, or leave one out", now.Name, s.config.Servers[0].Info().Host)
	case i < len(h.models):
		return nil
	}
	h.models, h.entries = append(h.models, newLoadedModel(model)), append(h.entries, entry)
	return nil
}

func storedModel(info engine.ModelInfo) trace.Model {
	return trace.Model{
		Name: info.Name, Tag: info.Tag, Paper: info.Paper, Weights: info.Weights, Template: info.Template, System: info.System,
		Architecture: info.Architecture, Quantization: info.Quantization, Defaults: info.Defaults, Parameters: info.Parameters,
		Bytes: info.Bytes, Window: info.Window, OpensThought: info.OpensThought,
	}
}

func sameModel(a, b trace.Model) bool { return a.Weights == b.Weights && a.Template == b.Template }

var errOtherModel = errors.New("it came back with another model")

// awaitReturn waits for a host that has gone, for as long as another is working,
// and then for the patience. It reports whether the host can be used again.
func (b *board) awaitReturn(ctx context.Context, h *host) bool {
	patience, name := h.server.Patience(), h.server.Info().Host
	for lastUp := time.Now(); time.Since(lastUp) < patience; {
		select {
		case <-ctx.Done():
			return false
		case <-b.config.Drain:
			return false
		case <-time.After(min(patience/10, time.Second)):
		}
		if err := b.recheck(ctx, h); err == nil {
			b.config.Progress.Notify(name + " is back.")
			return true
		} else if errors.Is(err, errOtherModel) {
			b.config.Progress.Notify(fmt.Sprintf("%s stays out: %v.", name, err))
			return false
		}
		if b.anyUp() {
			lastUp = time.Now()
		}
	}
	return false
}

// recheck trusts nothing of a server that was away: it may be another one now.
func (b *board) recheck(ctx context.Context, h *host) error {
	for i, entry := range h.entries {
		model, err := h.server.Open(ctx, entry)
		if err != nil {
			return err
		} else if !sameModel(storedModel(model.Info()), b.models[i]) {
			return errOtherModel
		}
		h.models[i].checked = false
	}
	// Answering for its models does not show that it can still write.
	first := h.active[0]
	_, err := first.model.Load(ctx, max(first.window, windowStep))
	return err
}
