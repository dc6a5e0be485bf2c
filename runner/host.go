package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"fano/engine"
	"fano/internal/compat"
	"fano/internal/usage"
	"fano/runner/trace"
)

// A host is a server, and what the session has learnt about it.
type host struct {
	server *engine.Server
	// models is in the order of Session.models, and has nil for one that the host does not serve.
	models []*hostedModel
	// loaded is the model that the server has now.
	loaded  *hostedModel
	batches map[batchKey]*batch

	// The scheduler's lock guards the rest.
	up     bool
	active []*batch
	claims int
}

const maxHosts = 64 // one bit each in a queue's faults

func (s *Session) openHosts(ctx context.Context) error {
	if n := len(s.config.Servers); n < 1 || n > maxHosts {
		return usage.Errorf("a run takes 1 to %d servers, not %d; use --shard for more", maxHosts, n)
	}
	for _, server := range s.config.Servers {
		s.hosts = append(s.hosts, &host{server: server, batches: map[batchKey]*batch{}})
	}
	for _, entry := range s.config.Models {
		if err := s.addModel(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

// addModel opens a model on every host. A server that was started with its models, as
// llama-server is, may lack it, so that two such servers can run a comparison together.
func (s *Session) addModel(ctx context.Context, entry engine.Entry) error {
	hosted := make([]*hostedModel, len(s.hosts))
	var first *host
	var info engine.ModelInfo
	var notServed []error
	for i, h := range s.hosts {
		model, err := h.server.Open(ctx, entry)
		switch {
		case errors.Is(err, engine.ErrNotServed):
			notServed = append(notServed, err)
			continue
		case err != nil:
			return s.ofHost(h, err)
		case first == nil:
			first = h
			info = model.Info()
		case !compat.SameModel(storedModel(info), storedModel(model.Info())) || info.Window != model.Info().Window && info.Unverified != "":
			return s.ofHost(h, usage.Errorf("%s has other weights, another chat template or another window than on %s; serve the same model on both, or leave one out",
				info.Name, first.server.Info().Host))
		}
		hosted[i] = &hostedModel{Model: model, entry: entry}
	}
	if first == nil {
		return errors.Join(notServed...)
	}
	if s.config.Settings.Think && !info.CanThink {
		return usage.Errorf("%s cannot think; leave out --think", info.Name)
	}
	if at := slices.IndexFunc(s.models, func(m trace.Model) bool { return m.Name == info.Name }); at >= 0 {
		if s.models[at] != storedModel(info) {
			return usage.Errorf("two different models are called %s; rename one", info.Name)
		}
		return nil
	}
	s.models = append(s.models, storedModel(info))
	for i, h := range s.hosts {
		h.models = append(h.models, hosted[i])
		if hosted[i] == nil {
			s.config.Progress.Notify(fmt.Sprintf("%s does not serve %s, so it gets none of that model's work.", h.server.Info().Host, info.Name))
		}
	}
	return nil
}

// ofHost names the host in an error, where there is more than one.
func (s *Session) ofHost(h *host, err error) error {
	if len(s.hosts) == 1 {
		return err
	}
	return fmt.Errorf("%s: %w", h.server.Info().Host, err)
}

func storedModel(info engine.ModelInfo) trace.Model {
	return trace.Model{
		Name: info.Name, Tag: info.Tag, Paper: info.Paper, Weights: info.Weights, Template: info.Template, System: info.System,
		Architecture: info.Architecture, Quantization: info.Quantization, Defaults: info.Defaults, Parameters: info.Parameters,
		Bytes: info.Bytes, Window: info.Window, OpensThought: info.OpensThought, Unverified: info.Unverified,
	}
}

var errOtherModel = errors.New("it came back with another model")

// awaitReturn waits for a host that has gone, for as long as others do its work,
// and then for the patience. It reports whether the host can be used again.
func (sc *scheduler) awaitReturn(ctx context.Context, h *host) bool {
	patience := h.server.Patience()
	name := h.server.Info().Host
	for lastUp := time.Now(); time.Since(lastUp) < patience; {
		select {
		case <-ctx.Done():
			return false
		case <-sc.config.Drain:
			return false
		case <-time.After(min(patience/10, time.Second)):
		}
		switch err := sc.recheck(ctx, h); {
		case err == nil:
			sc.config.Progress.Notify(name + " is back.")
			return true
		case errors.Is(err, errOtherModel) || errors.Is(err, engine.ErrCutsPrompts):
			sc.config.Progress.Notify(fmt.Sprintf("%s stays out: %v.", name, err))
			return false
		}
		if sc.anyUp() && !sc.isIrreplaceable(h) {
			lastUp = time.Now()
		}
	}
	return false
}

// isIrreplaceable reports whether a host serves a model that no other does.
func (s *Session) isIrreplaceable(h *host) bool {
	for i, model := range h.models {
		if model != nil && !slices.ContainsFunc(s.hosts, func(other *host) bool { return other != h && other.models[i] != nil }) {
			return true
		}
	}
	return false
}

// recheck trusts nothing of a server that was away: it may be another one now.
func (sc *scheduler) recheck(ctx context.Context, h *host) error {
	for i, hosted := range h.models {
		if hosted == nil {
			continue
		}
		model, err := h.server.Open(ctx, hosted.entry)
		if err != nil {
			return err
		}
		if now := storedModel(model.Info()); !compat.SameModel(now, sc.models[i]) || now.Window < sc.models[i].Window {
			return errOtherModel
		}
		hosted.Model = model
	}
	// Answering for its models does not show that it can still write.
	return sc.prepare(ctx, h.active[0])
}
