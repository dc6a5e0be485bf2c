package engine

import (
	"cmp"
	"context"
	"math"
	"math/bits"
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
	// smallestClass is the window below which the memory saved is not worth a reload.
	smallestClass = 4096
)

// A Need describes the calls that are to come.
type Need struct {
	// ContextTokens is the longest context that they show, counted with cl100k, and
	// ReplyTokens the longest reply.
	ContextTokens, ReplyTokens int
	// Excerpt, if set, is some of that text, and ExcerptTokens its count with cl100k.
	// They show how much more the model's own tokenizer spends.
	Excerpt       string
	ExcerptTokens int
	Workload      Workload
}

// Window is about the tokens that a model needs, before its tokenizer is known.
func (n Need) Window() int { return n.windowAt(guessedRatio) }

// windowAt is ContextTokens × ratio × ratioMargin + promptRoom + ReplyTokens, rounded up
// to a windowStep. ratio is the model's tokens for each cl100k token.
func (n Need) windowAt(ratio float64) int {
	tokens := float64(n.ContextTokens)*ratio*ratioMargin + promptRoom + float64(n.ReplyTokens)
	return int(math.Ceil(tokens/windowStep)) * windowStep
}

// SizeClass is equal for needs that are best met by one load, that of the largest among them.
func (n Need) SizeClass() int { return bits.Len(uint(max(n.Window(), smallestClass) - 1)) }

// A windowState is what a Model has learnt about the room that its calls take.
type windowState struct {
	// ratio is its tokens per cl100k token, and tokensPerByte the same per byte.
	ratio, tokensPerByte float64
	measured             bool
	// largest is the most that the server will grant.
	largest int
	// ofClass holds the window that each size class has grown to.
	ofClass map[int]int
	// class and placement are those of the last Prepare. Before that the window is 0.
	class     int
	placement Placement
}

func newWindowState(info ModelInfo) windowState {
	return windowState{ratio: guessedRatio, tokensPerByte: 0.25, largest: cmp.Or(info.Window, unknownWindow), ofClass: map[int]int{}}
}

func (w *windowState) sizeFor(need Need) int {
	return min(max(need.windowAt(w.ratio), w.ofClass[need.SizeClass()]), w.largest)
}

func (w *windowState) record(asked int, granted Placement) {
	if granted.Window < asked {
		w.largest = granted.Window
	}
	if !granted.Fixed {
		granted.Window = min(granted.Window, asked) // to ask for the larger one would reload the model
	}
	w.placement = granted
	w.ofClass[w.class] = granted.Window
}

// lockWindows returns the function that unlocks them.
func (m *Model) lockWindows(ctx context.Context) (unlock func(), err error) {
	select {
	case m.lock <- struct{}{}:
		return func() { <-m.lock }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Prepare loads the model with the window and the slots for a need, unless it has them,
// and proves that the server cuts no prompt. It may restart a private server, so no call
// may be in flight. Calls then leave their Window at 0. One that outgrows the window gets
// a larger one if the model has that, so the first size never changes a result.
func (m *Model) Prepare(ctx context.Context, need Need) (Placement, error) {
	unlock, err := m.lockWindows(ctx)
	if err != nil {
		return Placement{}, err
	}
	defer unlock()
	w := &m.windows
	if m.server.prepared.Load() != m || w.class != need.SizeClass() || w.placement.Window < w.sizeFor(need) {
		m.server.prepared.Store(nil)
		if err := m.prepareAnew(ctx, need); err != nil {
			return Placement{}, err
		}
		m.server.prepared.Store(m)
	}
	return w.placement, nil
}

func (m *Model) prepareAnew(ctx context.Context, need Need) error {
	w := &m.windows
	w.class = need.SizeClass()
	asked := w.sizeFor(need)
	placement, err := m.loadFor(ctx, asked, need.Workload)
	if err != nil {
		return err
	}
	w.record(asked, placement)
	if window := w.placement.Window; !m.isProven(window) {
		if err := m.ProveRefusal(ctx, window); err != nil {
			return err
		}
	}
	if w.measured || need.ExcerptTokens == 0 {
		return nil
	}
	if err := m.measureTokenizer(ctx, need); err != nil {
		return err
	}
	if w.sizeFor(need) > w.placement.Window {
		return m.prepareAnew(ctx, need)
	}
	return nil
}

func (m *Model) loadFor(ctx context.Context, window int, w Workload) (Placement, error) {
	w.Most = max(w.Most, 1) // the zero Workload would keep the slots as they are
	placement, err := m.load(ctx, window, w)
	placement.Calls = max(placement.Calls, 1)
	return placement, err
}

func (m *Model) measureTokenizer(ctx context.Context, need Need) error {
	w := &m.windows
	withDot, err := m.CountPrompt(ctx, ".", w.placement.Window)
	if err != nil {
		return err
	}
	withExcerpt, err := m.CountPrompt(ctx, need.Excerpt, w.placement.Window)
	if err != nil {
		return err
	}
	w.measured = true
	if withExcerpt > withDot {
		ownTokens := float64(withExcerpt - withDot + 1)
		w.ratio = ownTokens / float64(need.ExcerptTokens)
		w.tokensPerByte = ownTokens / float64(len(need.Excerpt))
	}
	return nil
}

// chatAsPrepared makes a call, again with a larger window for as long as the window is
// what stops it and the model has a larger one.
func (m *Model) chatAsPrepared(ctx context.Context, request Request) (Reply, error) {
	for tooSmall := 0; ; tooSmall = request.Window {
		w, err := m.windowAbove(ctx, tooSmall)
		if err != nil {
			return Reply{}, err
		}
		request.Window = w.placement.Window
		reply, err := m.call(ctx, request)
		if err != nil {
			m.server.prepared.Store(nil)
			return Reply{}, err
		}
		if reply.Stop.Cramped() && !w.placement.Fixed && request.Window < w.largest {
			continue
		}
		reply.Placement = w.placement
		estimate := int(float64(promptBytes(request)) * w.tokensPerByte)
		if reply.Stop == StopLoop {
			reply.PromptTokens = estimate
			reply.Estimated = true
		}
		// A server that took the oversized prompt whole may still cut a longer one. The count
		// of a prompt that was cut is too low, which the estimate makes up for.
		tokens := max(reply.PromptTokens, estimate) + reply.OutputTokens
		if reply.Stop != StopRefused && !m.isProven(tokens) {
			if err := m.sendOversized(ctx, tokens*5/4, request.Window); err != nil {
				return Reply{}, err
			}
		}
		return reply, nil
	}
}

// windowAbove returns a copy of the state, having grown the window if it is tooSmall.
func (m *Model) windowAbove(ctx context.Context, tooSmall int) (windowState, error) {
	unlock, err := m.lockWindows(ctx)
	if err != nil {
		return windowState{}, err
	}
	defer unlock()
	w := &m.windows
	if w.placement.Window == 0 {
		return windowState{}, errIncompleteRequest
	}
	if w.placement.Window <= tooSmall {
		asked := min((tooSmall*3/2/windowStep+1)*windowStep, w.largest)
		grown, err := m.load(ctx, asked, Workload{})
		if err != nil {
			return windowState{}, err
		}
		grown.Calls = w.placement.Calls
		grown.Slots = w.placement.Slots
		w.record(asked, grown)
	}
	return *w, nil
}
