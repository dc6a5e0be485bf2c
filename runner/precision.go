package runner

import "fano/runner/trace"

// A tally is a cell's scores in the order of its samples, up to the first gap. So
// where a cell stops depends on neither timing nor interruptions.
type tally struct {
	scores []trace.Score
	// seen also counts the overflows, which have no score.
	seen int
	full bool
}

func (t *tally) isFull() bool { return t != nil && t.full }

// tallyUp takes in a cell's new trials, and reports whether they filled it.
func (sc *scheduler) tallyUp(q *seriesQueue, method string) bool {
	if sc.work.Enough == nil || q.tallies[method].isFull() {
		return false
	}
	if q.tallies[method] == nil {
		q.tallies[method] = &tally{}
	}
	t := q.tallies[method]
	for t.seen < len(q.states) && !t.full {
		score, ok := sc.Score(sc.models[q.model].Name, method, q.series, t.seen)
		if !ok {
			break
		}
		t.seen++
		if !score.Overflow {
			t.scores = append(t.scores, score)
			t.full = sc.work.Enough(t.scores)
		}
	}
	return t.full
}

// stopFullCells takes the trials of cells that have enough out of its queue.
func (sc *scheduler) stopFullCells(q *seriesQueue) {
	for _, m := range q.methods {
		if !sc.tallyUp(q, m.Name) {
			continue
		}
		spared := sc.countWanted(q, m.Name, q.untouched)
		for index := q.tallies[m.Name].seen; index < q.untouched; index++ {
			if q.states[index] != pending {
				continue
			}
			if _, has := sc.Score(sc.models[q.model].Name, m.Name, q.series, index); !has {
				spared++
			}
			if missing, _ := sc.missing(q, index); missing == nil {
				q.states[index] = settled
			}
		}
		sc.markUntouched(q)
		sc.config.Progress.Spare(spared)
	}
}
