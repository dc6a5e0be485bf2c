package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"fano/engine"
)

// A batch is the lines that one host runs with one model and without a reload.
type batch struct {
	host  *host
	model *hostedModel
	lines []*line // shortest first
	// inFlight is how many samples the host works on at once.
	inFlight int
	// excerpt is the start of one of its contexts, which has so many cl100k tokens.
	excerpt       string
	excerptTokens int
}

type batchKey struct{ model, sizeClass int }

// batchesOf groups the lines of each model that a host serves by the size of their
// need. The model that is loaded comes first.
func (b *board) batchesOf(h *host) (all []*batch) {
	lines := slices.DeleteFunc(slices.Clone(b.lines), func(l *line) bool { return h.models[l.model] == nil })
	rank := func(l *line) int {
		if h.loaded == h.models[l.model] {
			return -1
		}
		return l.model
	}
	slices.SortStableFunc(lines, func(a, b *line) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(longest(a.series), longest(b.series)))
	})
	for _, l := range lines {
		key := batchKey{l.model, b.needOf(l.series).SizeClass()}
		if h.batches[key] == nil {
			h.batches[key] = &batch{host: h, model: h.models[l.model]}
		}
		group := h.batches[key]
		if !slices.Contains(all, group) {
			all = append(all, group)
			group.lines = nil // those of earlier work
		}
		group.lines = append(group.lines, l)
	}
	return all
}

// schedule has every host work until the board is empty or the run must stop.
func (b *board) schedule(ctx context.Context) error {
	if deadline := b.config.Deadline; !deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, deadline, ErrOutOfTime)
		defer cancel()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for _, h := range b.hosts {
		h.up, h.active = true, b.batchesOf(h)
	}
	var group errgroup.Group
	for _, h := range b.hosts {
		group.Go(func() error {
			err := b.serve(ctx, h)
			b.update(func() { h.up = false })
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			// A host that is away or still loading holds no sample, and is not waited for.
			// After Ctrl-C or the last round, those that hold one finish it.
			if !errors.Is(err, engine.ErrServerGone) && (!errors.Is(err, ErrDrained) && !errors.Is(err, ErrOutOfTime) || !b.anyUp()) {
				stop(cmp.Or(err, errAllDone))
			}
			if errors.Is(err, errAllDone) || errors.Is(err, engine.ErrServerGone) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	if err == nil && b.draining() && slices.ContainsFunc(b.lines, func(l *line) bool { return slices.Contains(l.states, pending) }) {
		return ErrDrained
	}
	return err
}

var errAllDone = errors.New("no work is left")

// serve runs rounds on a host. With others to carry on, it outlasts the host's absence.
func (b *board) serve(ctx context.Context, h *host) error {
	for {
		err := b.rounds(ctx, h)
		if !errors.Is(err, engine.ErrServerGone) || ctx.Err() != nil {
			return err
		}
		b.update(func() { h.up, h.loaded, b.lastFault = false, nil, err })
		if len(b.hosts) == 1 { // the engine has waited for it already
			return err
		}
		b.config.Progress.Notify(fmt.Sprintf("Going on without %s until it returns: %v", h.server.Info().Host, err))
		if !b.awaitReturn(ctx, h) {
			return err
		}
		b.update(func() { h.up = true })
	}
}

// loadShare is the part of the time that rounds are sized to spend on loading.
const loadShare = 0.03

// rounds works in rounds of base chains, so that a run stopped at any time has
// covered the grid evenly. Rounds grow until loads are cheap beside them.
func (b *board) rounds(ctx context.Context, h *host) error {
	const all = math.MaxInt32
	size, perChain := max(b.config.Parallel, 1), time.Duration(0)
	for {
		from, ok := b.awaitWork(h)
		if !ok || ctx.Err() != nil {
			return ctx.Err()
		}
		chains, timed := size, !b.config.Deadline.IsZero()
		if b.work.OneRound || len(h.active) == 1 && (!timed || perChain > 0) {
			chains = all
		}
		if left := time.Until(b.config.Deadline); timed && perChain > 0 && !b.work.OneRound {
			if left < perChain {
				return ErrOutOfTime
			}
			chains = int(min(time.Duration(chains), max(left/perChain/2, 1))) // half, as the pace is a guess
		}
		began, before := time.Now(), b.finishedSamples()
		loading, inFlight, err := b.round(ctx, h, from, from+min(chains, all-from))
		if err != nil {
			return err
		}
		elapsed := time.Since(began)
		if done := b.finishedSamples() - before; done > 0 {
			perChain = elapsed * time.Duration(len(b.lines)) / time.Duration(done)
		}
		size = min(max(grown(size, loading, elapsed), inFlight), all)
	}
}

func (b *board) finishedSamples() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.finished
}

func grown(size int, loading, elapsed time.Duration) int {
	const fastest = 8 // a cold first load overstates the later ones
	factor := float64(loading) / (loadShare * float64(max(elapsed-loading, 1)))
	return int(math.Ceil(float64(size) * min(max(factor, 1), fastest)))
}

// round takes a range of base chains through every batch.
func (b *board) round(ctx context.Context, h *host, from, to int) (loading time.Duration, inFlight int, err error) {
	for _, batch := range slices.Clone(h.active) {
		if first, ok := b.nextOffered(batch, 0); !ok || first >= to {
			continue
		} else if b.draining() {
			return 0, 0, ErrDrained
		}
		began := time.Now()
		err = b.prepare(ctx, batch)
		if loading, inFlight = loading+time.Since(began), max(inFlight, batch.inFlight); err == nil {
			err = b.runBatch(ctx, batch, from, to)
		}
		if errors.As(err, new(serverFault)) && !errors.Is(err, engine.ErrServerGone) && ctx.Err() == nil {
			b.giveUp(batch, err)
		} else if err != nil {
			return 0, 0, err
		}
	}
	b.update(func() { slices.Reverse(h.active) }) // the next round begins with what is loaded
	return loading, inFlight, nil
}

// giveUp drops a batch that its host cannot run, such as one whose window does
// not fit in memory, so that the others still get the night.
func (b *board) giveUp(dropped *batch, fault error) {
	h := dropped.host
	if len(h.active) > 1 || len(b.hosts) > 1 {
		b.config.Progress.Notify(fmt.Sprintf("Going on without %s at %d tokens and near%s: %v", dropped.model.Info().Name, longest(dropped.widest()), b.on(h), fault))
	}
	b.update(func() {
		b.lost = true
		h.active, h.loaded, b.lastFault = slices.DeleteFunc(h.active, func(other *batch) bool { return other == dropped }), nil, fault
	})
}

// on names a host, where there is more than one.
func (s *Session) on(h *host) string {
	if len(s.hosts) == 1 {
		return ""
	}
	return " on " + h.server.Info().Host
}

// runBatch runs the batch's samples in a range of base chains. One sample's
// calls go one after another, since a server's slots do not share a context.
func (b *board) runBatch(ctx context.Context, batch *batch, from, to int) error {
	// The group's context only stops new samples: calls in flight are worth finishing.
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(batch.inFlight)
	for index, ok := b.nextOffered(batch, from); ok && index < to && failed.Err() == nil; index, ok = b.nextOffered(batch, index+1) {
		for _, l := range batch.lines {
			// The claim waits for a free slot, so that a faster host can have the sample.
			group.Go(func() error {
				if failed.Err() != nil {
					return nil //nolint:nilerr // the sample that failed has given its own error
				}
				c, ok := b.claim(batch.host, l, index)
				if !ok {
					return nil
				}
				done, err := b.runSample(ctx, batch, c)
				b.release(batch.host, c, done)
				return err
			})
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
