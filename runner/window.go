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
	"sync/atomic"

	"fano/engine"
	"fano/runner/trace"
	"fano/tasks"
)

const (
	windowStep = 256
	// promptRoom is for the question, the instructions and the chat template.
	promptRoom = 512
	// ratioMargin covers contexts that tokenize worse than the one measured.
	ratioMargin = 1.05
	// guessedRatio is on the high side, so that measuring seldom forces a reload.
	guessedRatio = 1.2
	// unknownWindow stands in until the server has granted less than was asked.
	unknownWindow = 1 << 20
)

// A loadedModel is a model and what the run has learnt about it.
type loadedModel struct {
	*engine.Model
	// ratio is its tokens per cl100k token, and tokensPerByte the same per byte.
	ratio, tokensPerByte float64
	checked              bool
	largestWindow        atomic.Int64
	// shown holds a hash of each context that it has seen in this start. Samples may share one.
	shown sync.Map
}

func newLoadedModel(model *engine.Model) *loadedModel {
	m := &loadedModel{Model: model, ratio: guessedRatio, tokensPerByte: 0.25}
	m.largestWindow.Store(int64(cmp.Or(model.Info().Window, unknownWindow)))
	return m
}

func longest(series *tasks.Series) int { return max(series.Longest, series.Length) }

func (b *batch) widest() *tasks.Series { return b.lines[len(b.lines)-1].series }

// windowFor sizes a window for a prompt and one reply. A conversation that
// outgrows it gets a larger one, so the size never changes a result.
func (s *Session) windowFor(model *loadedModel, series *tasks.Series) int {
	shown := 0
	for _, m := range s.config.Methods {
		if m.Suits(*series) {
			shown = max(shown, min(longest(series), cmp.Or(m.Shows, math.MaxInt)))
		}
	}
	return windowAround(float64(shown)*model.ratio*ratioMargin, s.config.Settings, int(model.largestWindow.Load()))
}

// windowAround adds room for the rest of a prompt and for a reply to the tokens shown.
func windowAround(shown float64, settings trace.Settings, largest int) int {
	return min(int(math.Ceil((shown+promptRoom+float64(settings.MaxTokens))/windowStep))*windowStep, largest)
}

// ready loads a batch's model, unless its host has it. A model's first load also
// proves that the server cuts no prompt, and measures the model's tokenizer.
func (s *Session) ready(ctx context.Context, b *batch) error {
	if b.host.loaded == b && b.slots == b.host.server.Slots() && b.window >= s.windowFor(b.model, b.widest()) {
		return nil
	}
	b.host.loaded = b
	if err := s.fit(ctx, b); err != nil || b.model.checked {
		return err
	}
	if err := b.model.ProveRefusal(ctx, b.window); errors.Is(err, engine.ErrCutsPrompts) {
		return err
	} else if err != nil {
		return serverFault{err}
	}
	if err := s.measureTokenizer(ctx, b); err != nil {
		return err
	}
	b.model.checked = true
	if info := b.model.Info(); info.System != "" {
		if err := s.warn("%s has a system prompt of its own, which comes before every prompt: %.80q", info.Name, info.System); err != nil {
			return err
		}
	}
	if s.windowFor(b.model, b.widest()) > b.window {
		return s.fit(ctx, b)
	}
	return nil
}

// fit loads the batch's model with as many slots as suit it.
func (s *Session) fit(ctx context.Context, b *batch) error {
	samples, window := 0, max(b.window, s.windowFor(b.model, b.widest()))
	for _, l := range b.lines {
		samples += len(l.states)
	}
	placement, inFlight, err := b.model.LoadFor(ctx, window, s.workload(samples))
	if err != nil {
		return serverFault{err}
	}
	b.inFlight, b.slots = inFlight, b.host.server.Slots()
	return s.noteLoad(b, window, placement)
}

func (s *Session) measureTokenizer(ctx context.Context, b *batch) error {
	sample, _, err := s.storedSample(b.widest(), 0)
	if err != nil {
		return err
	}
	const enoughBytes = 1200
	text := strings.ToValidUTF8(sample.Context[:min(len(sample.Context), enoughBytes)], "")
	standard, err := tasks.CountTokens(text)
	if err != nil {
		return err
	}
	frame, err := b.model.CountPrompt(ctx, ".", b.window)
	if err != nil {
		return serverFault{err}
	}
	framed, err := b.model.CountPrompt(ctx, text, b.window)
	if err != nil {
		return serverFault{err}
	}
	if own := float64(framed - frame + 1); framed > frame && standard > 0 {
		b.model.ratio, b.model.tokensPerByte = own/float64(standard), own/float64(len(text))
	}
	return nil
}

// resize loads the model with a window, while calls may be in flight.
func (s *Session) resize(ctx context.Context, b *batch, window int) error {
	placement, err := b.model.Load(ctx, window)
	if err != nil {
		return serverFault{err}
	}
	return s.noteLoad(b, window, placement)
}

// noteLoad says where a model sits, and records it.
func (s *Session) noteLoad(b *batch, window int, placement engine.Placement) error {
	if placement.Window < window {
		window = placement.Window
		b.model.largestWindow.Store(int64(window))
	}
	b.window = window
	load := trace.Load{
		Host: b.host.server.Info().Host, Model: b.model.Info().Name, Window: window,
		Device: placement.Device(), Bytes: placement.Bytes, GPUBytes: placement.GPUBytes, InFlight: b.inFlight, Slots: b.slots,
	}
	known := false
	err := s.record(func(start *trace.Start) {
		if known = slices.Contains(start.Loads, load); !known {
			start.Loads = append(start.Loads, load)
		}
	})
	if !known {
		s.config.Progress.Notify(describe(load) + s.on(b.host) + ".")
	}
	return err
}

func describe(load trace.Load) string {
	where := "runs where the server does not say"
	switch load.Device {
	case "gpu":
		where = "runs on the GPU"
	case "cpu":
		where = "runs on the CPU"
	case "spill":
		where = fmt.Sprintf("spills: only %d%% of it is on the GPU, which is slow,", 100*load.GPUBytes/load.Bytes)
	}
	text := fmt.Sprintf("%s %s with a window of %d tokens", load.Model, where, load.Window)
	if load.InFlight > 1 {
		text += fmt.Sprintf(", %d samples at a time", load.InFlight)
	}
	return text
}

// chat makes a call, again with a larger window for as long as the window is
// what stops it and the model has a larger one.
func (s *Session) chat(ctx context.Context, b *batch, request engine.Request) (engine.Reply, int, error) {
	for tooSmall := 0; ; tooSmall = request.Window {
		window, err := s.windowAbove(ctx, b, tooSmall)
		if err != nil {
			return engine.Reply{}, 0, err
		}
		request.Window = window
		reply, err := b.model.Chat(ctx, request)
		if err != nil {
			return reply, 0, serverFault{err}
		}
		cramped := reply.Stop == engine.StopRefused || reply.Stop == engine.StopWindowFull
		if !cramped || window >= int(b.model.largestWindow.Load()) {
			return reply, window, nil
		}
	}
}

// windowAbove returns the batch's window, having grown it if it is tooSmall.
func (s *Session) windowAbove(ctx context.Context, b *batch, tooSmall int) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.window <= tooSmall {
		larger := (tooSmall*3/2/windowStep + 1) * windowStep
		if err := s.resize(ctx, b, min(larger, int(b.model.largestWindow.Load()))); err != nil {
			return 0, err
		}
	}
	return b.window, nil
}
