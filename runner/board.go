package runner

import (
	"slices"
	"sync"

	"fano/runner/method"
	"fano/tasks"
)

// A board holds the samples of some work, for hosts to claim. A host takes the
// next sample when it has room, so each gets a share by its speed.
type board struct {
	*Session
	work  Work
	lines []*line

	mu      sync.Mutex
	changed *sync.Cond
	// finished counts the samples that were done in this Run.
	finished  int
	lastFault error
	// lost means that a fault has cost trials for good.
	lost bool
}

// A line is the samples of one series with one model.
type line struct {
	model, position int
	series          *tasks.Series
	methods         []method.Method
	// offset turns the series' first sample to a shard of its own.
	offset int

	// The board's lock guards the rest.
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

func newBoard(s *Session, work Work) *board {
	b := &board{Session: s, work: work}
	b.changed = sync.NewCond(&b.mu)
	for model := range s.models {
		for i := range work.Series {
			series := &work.Series[i]
			b.lines = append(b.lines, &line{
				model: model, position: i, series: series, offset: shardOffset(series),
				methods: slices.DeleteFunc(slices.Clone(s.config.Methods), func(m method.Method) bool { return !m.Suits(*series) }),
				states:  make([]sampleState, series.Count), faults: map[int]uint64{}, tallies: map[string]*tally{},
			})
		}
	}
	return b
}

func (b *board) bit(h *host) uint64 { return 1 << slices.Index(b.hosts, h) }

// triedByAll reports whether every working host with its model has failed on a sample.
func (b *board) triedByAll(l *line, index int) bool {
	return !slices.ContainsFunc(b.hosts, func(h *host) bool { return h.up && h.models[l.model] != nil && l.faults[index]&b.bit(h) == 0 })
}

func (b *board) isSoleHost(h *host, l *line) bool {
	return !slices.ContainsFunc(b.hosts, func(other *host) bool { return other != h && other.models[l.model] != nil })
}

// offered leaves a sample on which a host has failed to the others, while there are any.
func (b *board) offered(h *host, l *line, index int) bool {
	return index < len(l.states) && l.states[index] == pending && (l.faults[index]&b.bit(h) == 0 || b.triedByAll(l, index))
}

// firstOffered returns the lowest base chain, from an index on, that a host could take from some batches.
func (b *board) firstOffered(h *host, from int, batches ...*batch) (first int, ok bool) {
	for _, batch := range batches {
		for _, l := range batch.lines {
			for l.first < len(l.states) && l.states[l.first] != pending {
				l.first++
			}
			for index := max(l.first, from); index < len(l.states) && (!ok || index < first); index++ {
				if b.offered(h, l, index) {
					first, ok = index, true
				}
			}
		}
	}
	return first, ok
}

// nextOffered is firstOffered for a caller that does not hold the lock.
func (b *board) nextOffered(batch *batch, from int) (next int, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.firstOffered(batch.host, from, batch)
}

// awaitWork returns where a host's next round begins. It waits while another host
// has work, which might yet fail and come back.
func (b *board) awaitWork(h *host) (from int, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for {
		if from, ok = b.firstOffered(h, 0, h.active...); ok {
			return from, true
		}
		if !slices.ContainsFunc(b.hosts, func(other *host) bool {
			_, offered := b.firstOffered(other, 0, other.active...)
			return other.up && (other.claims > 0 || offered)
		}) {
			return 0, false
		}
		b.changed.Wait()
	}
}

// A claim is a host's hold on a sample.
type claim struct {
	line    *line
	index   int
	methods []method.Method
	// last means that no other host is left to try, so that a fault is final.
	last bool
}

func (b *board) claim(h *host, l *line, index int) (c claim, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.offered(h, l, index) {
		return c, false
	}
	l.states[index], l.untouched = claimed, max(l.untouched, index+1)
	h.claims++
	methods, _ := b.missing(l, index)
	return claim{l, index, methods, b.isSoleHost(h, l) || b.triedByAll(l, index)}, true
}

// release ends a claim. A sample that is not done goes back on the board.
func (b *board) release(h *host, c claim, done bool) {
	b.update(func() {
		l := c.line
		if h.claims--; !done {
			l.states[c.index], l.first = pending, min(l.first, c.index)
			l.faults[c.index] |= b.bit(h)
			return
		}
		b.finished++
		l.states[c.index] = settled
		delete(l.faults, c.index)
		b.stopFullCells(l)
	})
}

func (b *board) update(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	b.changed.Broadcast()
}

func (b *board) anyUp() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.ContainsFunc(b.hosts, func(h *host) bool { return h.up })
}
