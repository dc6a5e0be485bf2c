package runner

import (
	"slices"
	"sync"

	"fano/runner/method"
	"fano/tasks"
)

// A scheduler holds the samples of some work, for hosts to claim. A host takes the
// next sample when it has room, so each gets a share by its speed.
type scheduler struct {
	*Session
	work   Work
	queues []*seriesQueue

	mu      sync.Mutex
	changed *sync.Cond
	// finished counts the samples that were done in this Run.
	finished  int
	lastFault error
	// lost means that a fault has cost trials for good.
	lost bool
}

// A seriesQueue is the samples of one series with one model.
type seriesQueue struct {
	model, position int
	series          *tasks.Series
	methods         []method.Method
	// offset turns the series' first sample to a shard of its own.
	offset int

	// The scheduler's lock guards the rest.
	states []sampleState
	// first is an index below which nothing is pending.
	first int
	// untouched is an index from which on no sample has a trial or was ever claimed.
	untouched int
	// faults has, for a sample, a bit for each host that failed on it.
	faults  map[int]uint64
	tallies map[string]*tally
}

type sampleState uint8

const (
	settled sampleState = iota
	pending
	claimed
)

func newScheduler(s *Session, work Work) *scheduler {
	b := &scheduler{Session: s, work: work}
	b.changed = sync.NewCond(&b.mu)
	for model := range s.models {
		for i := range work.Series {
			series := &work.Series[i]
			b.queues = append(b.queues, &seriesQueue{
				model: model, position: i, series: series, offset: shardOffset(series),
				methods: slices.DeleteFunc(slices.Clone(s.config.Methods), func(m method.Method) bool { return !m.Suits(*series) }),
				states:  make([]sampleState, series.Count), faults: map[int]uint64{}, tallies: map[string]*tally{},
			})
		}
	}
	return b
}

func (sc *scheduler) bit(h *host) uint64 { return 1 << slices.Index(sc.hosts, h) }

// triedByAll reports whether every working host with its model has failed on a sample.
func (sc *scheduler) triedByAll(q *seriesQueue, index int) bool {
	return !slices.ContainsFunc(sc.hosts, func(h *host) bool { return h.up && h.models[q.model] != nil && q.faults[index]&sc.bit(h) == 0 })
}

// offered leaves a sample on which a host has failed to the others, while there are any.
func (sc *scheduler) offered(h *host, q *seriesQueue, index int) bool {
	return index < len(q.states) && q.states[index] == pending && (q.faults[index]&sc.bit(h) == 0 || sc.triedByAll(q, index))
}

// firstOffered returns the lowest base chain, from an index on, that a host could take from some batches.
func (sc *scheduler) firstOffered(h *host, from int, batches ...*batch) (first int, ok bool) {
	for _, batch := range batches {
		for _, q := range batch.queues {
			for q.first < len(q.states) && q.states[q.first] != pending {
				q.first++
			}
			for index := max(q.first, from); index < len(q.states) && (!ok || index < first); index++ {
				if sc.offered(h, q, index) {
					first = index
					ok = true
				}
			}
		}
	}
	return first, ok
}

// nextOffered is firstOffered for a caller that does not hold the lock.
func (sc *scheduler) nextOffered(batch *batch, from int) (next int, ok bool) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return sc.firstOffered(batch.host, from, batch)
}

// awaitWork returns where a host's next round begins. It waits while another host
// has work, which might yet fail and come back.
func (sc *scheduler) awaitWork(h *host) (from int, ok bool) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	for {
		if from, ok = sc.firstOffered(h, 0, h.active...); ok {
			return from, true
		}
		if !slices.ContainsFunc(sc.hosts, func(other *host) bool {
			_, offered := sc.firstOffered(other, 0, other.active...)
			return other.up && (other.claims > 0 || offered)
		}) {
			return 0, false
		}
		sc.changed.Wait()
	}
}

// A claim is a host's hold on a sample.
type claim struct {
	queue   *seriesQueue
	index   int
	methods []method.Method
	// last means that no other host is left to try, so that a fault is final.
	last bool
}

func (sc *scheduler) claim(h *host, q *seriesQueue, index int) (c claim, ok bool) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	if !sc.offered(h, q, index) {
		return c, false
	}
	q.states[index] = claimed
	q.untouched = max(q.untouched, index+1)
	h.claims++
	methods, _ := sc.missing(q, index)
	return claim{q, index, methods, len(sc.hosts) == 1 || sc.triedByAll(q, index)}, true
}

// release ends a claim. A sample that is not done goes back into its queue.
func (sc *scheduler) release(h *host, c claim, done bool) {
	sc.update(func() {
		q := c.queue
		h.claims--
		if !done {
			q.states[c.index] = pending
			q.first = min(q.first, c.index)
			q.faults[c.index] |= sc.bit(h)
			return
		}
		sc.finished++
		q.states[c.index] = settled
		delete(q.faults, c.index)
		sc.stopFullCells(q)
	})
}

func (sc *scheduler) update(change func()) {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	change()
	sc.changed.Broadcast()
}

func (sc *scheduler) anyUp() bool {
	sc.mu.Lock()
	defer sc.mu.Unlock()
	return slices.ContainsFunc(sc.hosts, func(h *host) bool { return h.up })
}
