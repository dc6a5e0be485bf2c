package runner

import (
	"slices"

	"fano/runner/method"
	"fano/runner/trace"
)

// A queue may ask for a million samples and need a hundred. So only those up to its last
// stored trial are looked up one by one, and the rest are counted.

func (sc *scheduler) cellOf(q *seriesQueue, method string) trace.Cell {
	series := q.series
	return trace.Cell{Model: sc.models[q.model].Name, Task: series.Task, Variant: series.Variant, Method: method, Hops: series.Hops, Length: series.Length}
}

func (sc *scheduler) inShard(q *seriesQueue, index int) bool {
	shard := sc.config.Shard
	return shard.Count == 0 || (index+q.offset)%shard.Count == shard.Index
}

func (sc *scheduler) wanted(q *seriesQueue, method string, index int) bool {
	return sc.inShard(q, index) && (sc.work.Wanted == nil || sc.work.Wanted(sc.models[q.model].Name, method, q.position, index))
}

// countWanted counts the samples from an index on that a method is asked to run on.
func (sc *scheduler) countWanted(q *seriesQueue, method string, from int) (count int) {
	if sc.work.Wanted != nil {
		for index := from; index < len(q.states); index++ {
			if sc.wanted(q, method, index) {
				count++
			}
		}
		return count
	}
	for from < len(q.states) && !sc.inShard(q, from) {
		from++
	}
	step := max(sc.config.Shard.Count, 1)
	return (len(q.states) - from + step - 1) / step
}

// missing returns the methods that still need a trial on a sample, and counts those that have one.
func (sc *scheduler) missing(q *seriesQueue, index int) (methods []method.Method, stored int) {
	var sample trace.SampleKey
	for _, m := range q.methods {
		if !sc.wanted(q, m.Name, index) {
			continue
		}
		if sample.ID == "" {
			sample = keyOf(q.series, index)
		}
		if sc.store.Has(trialID(sc.models[q.model].Name, m.Name, sample)) {
			stored++
		} else if !q.tallies[m.Name].isFull() {
			methods = append(methods, m)
		}
	}
	return methods, stored
}

// storedEnd returns the index from which on a queue has no stored trial.
func (sc *scheduler) storedEnd(q *seriesQueue) (end int) {
	for _, m := range q.methods {
		unfound := sc.store.Count(sc.cellOf(q, m.Name))
		for index := 0; index < len(q.states) && unfound > 0; index++ {
			if sc.store.Has(trialID(sc.models[q.model].Name, m.Name, keyOf(q.series, index))) {
				unfound--
				end = max(end, index+1)
			}
		}
	}
	return end
}

// survey marks the pending samples, and counts the trials asked for and those stored.
func (sc *scheduler) survey() (total, stored int) {
	for _, q := range sc.queues {
		for _, m := range q.methods {
			sc.tallyUp(q, m.Name)
		}
		q.untouched = sc.storedEnd(q)
		for index := range q.untouched {
			missing, has := sc.missing(q, index)
			total += has + len(missing)
			stored += has
			q.states[index] = settled
			if missing != nil {
				q.states[index] = pending
			}
		}
		for _, method := range q.openMethods() {
			total += sc.countWanted(q, method, q.untouched)
		}
		sc.markUntouched(q)
	}
	return total, stored
}

// openMethods names the methods whose cells do not have enough yet.
func (q *seriesQueue) openMethods() (names []string) {
	for _, m := range q.methods {
		if !q.tallies[m.Name].isFull() {
			names = append(names, m.Name)
		}
	}
	return names
}

func (sc *scheduler) markUntouched(q *seriesQueue) {
	open := q.openMethods()
	clear(q.states[q.untouched:])
	for index := q.untouched; index < len(q.states) && open != nil; index++ {
		if sc.inShard(q, index) && (sc.work.Wanted == nil || slices.ContainsFunc(open, func(method string) bool { return sc.wanted(q, method, index) })) {
			q.states[index] = pending
		}
	}
}

// reopenStale makes the stale trials that this work asks for missing again.
func (sc *scheduler) reopenStale() error {
	if !sc.store.HasStale() {
		return nil
	}
	asked := map[string]bool{}
	for _, q := range sc.queues {
		for index := range sc.storedEnd(q) {
			for _, m := range q.methods {
				asked[trialID(sc.models[q.model].Name, m.Name, keyOf(q.series, index))] = sc.wanted(q, m.Name, index)
			}
		}
	}
	return sc.store.Reopen(func(id string) bool { return asked[id] })
}
