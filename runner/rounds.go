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

// A batch is the queues that one host runs with one model and without a reload.
type batch struct {
	host   *host
	model  *hostedModel
	queues []*seriesQueue // shortest first
	// inFlight is how many samples the host works on at once.
	inFlight int
	// excerpt is the start of one of its contexts, which has so many cl100k tokens.
	excerpt       string
	excerptTokens int
}

type batchKey struct{ model, sizeClass int }

// batchesOf groups the queues of each model that a host serves by the size of their
// need. The model that is loaded comes first.
func (sc *scheduler) batchesOf(h *host) (all []*batch) {
	queues := slices.DeleteFunc(slices.Clone(sc.queues), func(q *seriesQueue) bool { return h.models[q.model] == nil })
	rank := func(q *seriesQueue) int {
		if h.loaded == h.models[q.model] {
			return -1
		}
		return q.model
	}
	slices.SortStableFunc(queues, func(x, y *seriesQueue) int {
		return cmp.Or(cmp.Compare(rank(x), rank(y)), cmp.Compare(longest(x.series), longest(y.series)))
	})
	for _, q := range queues {
		key := batchKey{q.model, sc.needOf(q.series).SizeClass()}
		if h.batches[key] == nil {
			h.batches[key] = &batch{host: h, model: h.models[q.model]}
		}
		group := h.batches[key]
		if !slices.Contains(all, group) {
			all = append(all, group)
			group.queues = nil // those of earlier work
		}
		group.queues = append(group.queues, q)
	}
	return all
}

// schedule has every host work until the queues are empty or the run must stop.
func (sc *scheduler) schedule(ctx context.Context) error {
	if deadline := sc.config.Deadline; !deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, deadline, ErrOutOfTime)
		defer cancel()
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	for _, h := range sc.hosts {
		h.up = true
		h.active = sc.batchesOf(h)
	}
	var group errgroup.Group
	for _, h := range sc.hosts {
		group.Go(func() error {
			err := sc.serve(ctx, h)
			sc.update(func() { h.up = false })
			if ctx.Err() != nil {
				err = context.Cause(ctx)
			}
			// A host that is away or still loading holds no sample, and is not waited for.
			// After Ctrl-C or the last round, those that hold one finish it.
			othersFinishing := (errors.Is(err, ErrDrained) || errors.Is(err, ErrOutOfTime)) && sc.anyUp()
			if !errors.Is(err, engine.ErrServerGone) && !othersFinishing {
				stop(cmp.Or(err, errAllDone))
			}
			if errors.Is(err, errAllDone) || errors.Is(err, engine.ErrServerGone) {
				return nil
			}
			return err
		})
	}
	err := group.Wait()
	if err == nil && sc.draining() && slices.ContainsFunc(sc.queues, func(q *seriesQueue) bool { return slices.Contains(q.states, pending) }) {
		return ErrDrained
	}
	return err
}

var errAllDone = errors.New("no work is left")

// serve runs rounds on a host. With others to carry on, it outlasts the host's absence.
func (sc *scheduler) serve(ctx context.Context, h *host) error {
	for {
		err := sc.rounds(ctx, h)
		if !errors.Is(err, engine.ErrServerGone) || ctx.Err() != nil {
			return err
		}
		sc.update(func() {
			h.up = sc.isIrreplaceable(h) // so that the others do not end the run without it
			h.loaded = nil
			sc.lastFault = err
		})
		if len(sc.hosts) == 1 { // the engine has waited for it already
			return err
		}
		sc.config.Progress.Notify(fmt.Sprintf("Going on without %s until it returns: %v", h.server.Info().Host, err))
		if !sc.awaitReturn(ctx, h) {
			return err
		}
		sc.update(func() { h.up = true })
	}
}

// loadShare is the part of the time that rounds are sized to spend on loading.
const loadShare = 0.03

// rounds works in rounds of base chains, so that a run stopped at any time has
// covered the grid evenly. Rounds grow until loads are cheap beside them.
func (sc *scheduler) rounds(ctx context.Context, h *host) error {
	const all = math.MaxInt32
	size := max(sc.config.Parallel, 1)
	perChain := time.Duration(0)
	for {
		from, ok := sc.awaitWork(h)
		if !ok || ctx.Err() != nil {
			return ctx.Err()
		}
		chains := size
		timed := !sc.config.Deadline.IsZero()
		if sc.work.OneRound || len(h.active) == 1 && (!timed || perChain > 0) {
			chains = all
		}
		if left := time.Until(sc.config.Deadline); timed && perChain > 0 && !sc.work.OneRound {
			if left < perChain {
				return ErrOutOfTime
			}
			chains = int(min(time.Duration(chains), max(left/perChain/2, 1))) // half, as the pace is a guess
		}
		began := time.Now()
		before := sc.finishedSamples()
		loading, inFlight, err := sc.round(ctx, h, from, from+min(chains, all-from))
		if err != nil {
			return err
		}
		elapsed := time.Since(began)
		if done := sc.finishedSamples() - before; done > 0 {
			perChain = elapsed * time.Duration(len(sc.queues)) / time.Duration(done)
		}
		size = min(max(grown(size, loading, elapsed), inFlight), all)
	}
}

func (sc *scheduler) finishedSamples() int {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return sc.finished
}

// grown returns the next round's size, at which loading would take its loadShare of the time.
func grown(size int, loading, elapsed time.Duration) int {
	const fastest = 8 // a cold first load overstates the later ones
	factor := float64(loading) / (loadShare * float64(max(elapsed-loading, 1)))
	return int(math.Ceil(float64(size) * min(max(factor, 1), fastest)))
}

// round takes a range of base chains through every batch.
func (sc *scheduler) round(ctx context.Context, h *host, from, to int) (loading time.Duration, inFlight int, err error) {
	for _, batch := range slices.Clone(h.active) {
		if first, ok := sc.nextOffered(batch, 0); !ok || first >= to {
			continue
		}
		if sc.draining() {
			return 0, 0, ErrDrained
		}
		began := time.Now()
		err = sc.prepare(ctx, batch)
		loading += time.Since(began)
		inFlight = max(inFlight, batch.inFlight)
		if err == nil {
			err = sc.runBatch(ctx, batch, from, to)
		}
		if errors.As(err, new(serverFault)) && !errors.Is(err, engine.ErrServerGone) && ctx.Err() == nil {
			sc.giveUp(batch, err)
		} else if err != nil {
			return 0, 0, err
		}
	}
	sc.update(func() { slices.Reverse(h.active) }) // the next round begins with what is loaded
	return loading, inFlight, nil
}

// giveUp drops a batch that its host cannot run, such as one whose window does
// not fit in memory, so that the others still get the night.
func (sc *scheduler) giveUp(dropped *batch, fault error) {
	h := dropped.host
	if len(h.active) > 1 || len(sc.hosts) > 1 {
		sc.config.Progress.Notify(fmt.Sprintf("Going on without %s at %d tokens and near%s: %v", dropped.model.Info().Name, longest(dropped.widest()), sc.on(h), fault))
	}
	sc.update(func() {
		sc.lost = true
		h.active = slices.DeleteFunc(h.active, func(other *batch) bool { return other == dropped })
		h.loaded = nil
		sc.lastFault = fault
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
func (sc *scheduler) runBatch(ctx context.Context, batch *batch, from, to int) error {
	// The group's context only stops new samples: calls in flight are worth finishing.
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(batch.inFlight)
	for index, ok := sc.nextOffered(batch, from); ok && index < to && failed.Err() == nil; index, ok = sc.nextOffered(batch, index+1) {
		for _, q := range batch.queues {
			// The claim waits for a free slot, so that a faster host can have the sample.
			group.Go(func() error {
				if failed.Err() != nil {
					return nil //nolint:nilerr // the sample that failed has given its own error
				}
				c, ok := sc.claim(batch.host, q, index)
				if !ok {
					return nil
				}
				done, err := sc.runSample(ctx, batch, c)
				sc.release(batch.host, c, done)
				return err
			})
		}
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
