package runner

import (
	"slices"

	"fano/runner/method"
	"fano/runner/trace"
)

// A line may ask for a million samples and need a hundred. So only those up to its last
// stored trial are looked up one by one, and the rest are counted.

func (b *board) cellOf(l *line, method string) trace.Cell {
	series := l.series
	return trace.Cell{Model: b.models[l.model].Name, Task: series.Task, Variant: series.Variant, Method: method, Hops: series.Hops, Length: series.Length}
}

func (b *board) inShard(l *line, index int) bool {
	shard := b.config.Shard
	return shard.Count == 0 || (index+l.offset)%shard.Count == shard.Index
}

func (b *board) wanted(l *line, method string, index int) bool {
	return b.inShard(l, index) && (b.work.Wanted == nil || b.work.Wanted(b.models[l.model].Name, method, l.position, index))
}

// countWanted counts the samples from an index on that a method is asked to run on.
func (b *board) countWanted(l *line, method string, from int) (count int) {
	if b.work.Wanted != nil {
		for index := from; index < len(l.states); index++ {
			if b.wanted(l, method, index) {
				count++
			}
		}
		return count
	}
	for from < len(l.states) && !b.inShard(l, from) {
		from++
	}
	step := max(b.config.Shard.Count, 1)
	return (len(l.states) - from + step - 1) / step
}

// missing returns the methods that still need a trial on a sample, and counts those that have one.
func (b *board) missing(l *line, index int) (methods []method.Method, stored int) {
	var sample trace.SampleKey
	for _, m := range l.methods {
		if !b.wanted(l, m.Name, index) {
			continue
		} else if sample.ID == "" {
			sample = keyOf(l.series, index)
		}
		if b.store.Has(trialID(b.models[l.model].Name, m.Name, sample)) {
			stored++
		} else if !l.tallies[m.Name].isFull() {
			methods = append(methods, m)
		}
	}
	return methods, stored
}

// storedEnd returns the index from which on a line has no stored trial.
func (b *board) storedEnd(l *line) (end int) {
	for _, m := range l.methods {
		unfound := b.store.Count(b.cellOf(l, m.Name))
		for index := 0; index < len(l.states) && unfound > 0; index++ {
			if b.store.Has(trialID(b.models[l.model].Name, m.Name, keyOf(l.series, index))) {
				unfound, end = unfound-1, max(end, index+1)
			}
		}
	}
	return end
}

// survey marks the pending samples, and counts the trials asked for and those stored.
func (b *board) survey() (total, stored int) {
	for _, l := range b.lines {
		for _, m := range l.methods {
			b.tallyUp(l, m.Name)
		}
		l.untouched = b.storedEnd(l)
		for index := range l.untouched {
			missing, has := b.missing(l, index)
			if total, stored, l.states[index] = total+has+len(missing), stored+has, settled; missing != nil {
				l.states[index] = pending
			}
		}
		for _, method := range l.openMethods() {
			total += b.countWanted(l, method, l.untouched)
		}
		b.markUntouched(l)
	}
	return total, stored
}

// openMethods names the methods whose cells do not have enough yet.
func (l *line) openMethods() (names []string) {
	for _, m := range l.methods {
		if !l.tallies[m.Name].isFull() {
			names = append(names, m.Name)
		}
	}
	return names
}

func (b *board) markUntouched(l *line) {
	open := l.openMethods()
	clear(l.states[l.untouched:])
	for index := l.untouched; index < len(l.states) && open != nil; index++ {
		if b.inShard(l, index) && (b.work.Wanted == nil || slices.ContainsFunc(open, func(method string) bool { return b.wanted(l, method, index) })) {
			l.states[index] = pending
		}
	}
}

// reopenStale makes the stale trials that this work asks for missing again.
func (b *board) reopenStale() error {
	if !b.store.HasStale() {
		return nil
	}
	asked := map[string]bool{}
	for _, l := range b.lines {
		for index := range b.storedEnd(l) {
			for _, m := range l.methods {
				asked[trialID(b.models[l.model].Name, m.Name, keyOf(l.series, index))] = b.wanted(l, m.Name, index)
			}
		}
	}
	return b.store.Reopen(func(id string) bool { return asked[id] })
}
