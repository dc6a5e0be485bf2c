package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"fano/engine"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

// A hostedModel is a model on one host.
type hostedModel struct {
	*engine.Model
	entry engine.Entry
	// shown holds a hash of each context that it has seen in this start. Samples may share one.
	shown sync.Map
}

func longest(series *tasks.Series) int { return max(series.Longest, series.Length) }

func (b *batch) widest() *tasks.Series { return b.queues[len(b.queues)-1].series }

// needOf says how much of a series' contexts the run's methods show, and how long their replies may be.
func (s *Session) needOf(series *tasks.Series) engine.Need {
	need := engine.Need{ReplyTokens: s.config.Settings.MaxTokens}
	for _, m := range s.config.Methods {
		if m.Suits(*series) {
			need.ContextTokens = max(need.ContextTokens, min(longest(series), cmp.Or(m.Shows, math.MaxInt)))
		}
	}
	return need
}

func (s *Session) workload(samples int) engine.Workload {
	asides := slices.ContainsFunc(s.config.Methods, func(m method.Method) bool { return m.Asides })
	return engine.Workload{Calls: s.config.Parallel, Most: samples, Asides: asides}
}

// prepare readies a batch's model for its samples. No call may be in flight on its host.
func (s *Session) prepare(ctx context.Context, b *batch) error {
	if err := s.takeExcerpt(b); err != nil {
		return err
	}
	samples := 0
	for _, q := range b.queues {
		samples += len(q.states)
	}
	need := s.needOf(b.widest())
	need.Workload = s.workload(samples)
	need.Excerpt = b.excerpt
	need.ExcerptTokens = b.excerptTokens
	b.host.loaded = b.model
	placement, err := b.model.Prepare(ctx, need)
	if err != nil {
		return asFault(err)
	}
	b.inFlight = placement.Calls
	return cmp.Or(s.noteLoad(b, placement), s.warnOfModel(b, need, placement))
}

// takeExcerpt gives a batch the start of one of its contexts, once.
func (s *Session) takeExcerpt(b *batch) error {
	if b.excerpt != "" {
		return nil
	}
	sample, _, err := s.storedSample(b.widest(), 0)
	if err != nil {
		return err
	}
	const enoughBytes = 1200
	b.excerpt = strings.ToValidUTF8(sample.Context[:min(len(sample.Context), enoughBytes)], "")
	b.excerptTokens, err = tasks.CountTokens(b.excerpt)
	return err
}

func (s *Session) warnOfModel(b *batch, need engine.Need, placement engine.Placement) error {
	info := b.model.Info()
	var errs []error
	if info.System != "" {
		errs = append(errs, s.warn("%s has a system prompt of its own, which comes before every prompt: %.80q", info.Name, info.System))
	}
	if placement.Fixed && placement.Window < need.Window() {
		errs = append(errs, s.warn("the server gives %s a window of %d tokens, and contexts of %d with replies of %d may need %d; "+
			"what does not fit ends as overflow or out_of_tokens, and is run again by the same command once the server has a larger window",
			info.Name, placement.Window, need.ContextTokens, need.ReplyTokens, need.Window()))
	}
	return errors.Join(errs...)
}

// noteLoad says where a model sits, and records it, unless this start has done so already.
func (s *Session) noteLoad(b *batch, placement engine.Placement) error {
	load := trace.Load{
		Host: b.host.server.Info().Host, Model: b.model.Info().Name, Window: placement.Window,
		Device: placement.Device(), Bytes: placement.Bytes, GPUBytes: placement.GPUBytes, InFlight: placement.Calls, Slots: placement.Slots,
	}
	if placement.Fixed {
		load.Window = b.model.Info().Window // 0 if the server does not say
	}
	if _, noted := s.notedLoads.LoadOrStore(load, true); noted {
		return nil
	}
	s.config.Progress.Notify(describe(load) + s.on(b.host) + ".")
	return s.record(func(start *trace.Start) { start.Loads = append(start.Loads, load) })
}

func describe(load trace.Load) string {
	text := load.Model
	switch load.Device {
	case "gpu":
		text += " runs on the GPU"
	case "cpu":
		text += " runs on the CPU"
	case "spill":
		text += fmt.Sprintf(" spills: only %d%% of it is on the GPU, which is slow,", 100*load.GPUBytes/load.Bytes)
	default:
		text += " is loaded"
	}
	if load.Window > 0 {
		text += fmt.Sprintf(" with a window of %d tokens", load.Window)
	}
	if load.InFlight > 1 {
		text += fmt.Sprintf(", %d samples at a time", load.InFlight)
	}
	return text
}
