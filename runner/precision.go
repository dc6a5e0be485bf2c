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
func (b *board) tallyUp(l *line, method string) bool {
	if b.work.Enough == nil || l.tallies[method].isFull() {
		return false
	} else if l.tallies[method] == nil {
		l.tallies[method] = &tally{}
	}
	t := l.tallies[method]
	for t.seen < len(l.states) && !t.full {
		score, ok := b.Score(b.models[l.model].Name, method, l.series, t.seen)
		if !ok {
			break
		}
		if t.seen++; !score.Overflow {
			t.scores = append(t.scores, score)
			t.full = b.work.Enough(t.scores)
		}
	}
	return t.full
}

// stopFullCells takes the trials of cells that have enough off the board.
func (b *board) stopFullCells(l *line) {
	for _, m := range l.methods {
		if !b.tallyUp(l, m.Name) {
			continue
		}
		spared := b.countWanted(l, m.Name, l.untouched)
		for index := l.tallies[m.Name].seen; index < l.untouched; index++ {
			if l.states[index] != pending {
				continue
			}
			if _, has := b.Score(b.models[l.model].Name, m.Name, l.series, index); !has {
				spared++
			}
			if missing, _ := b.missing(l, index); missing == nil {
				l.states[index] = settled
			}
		}
		b.markUntouched(l)
		b.config.Progress.Spare(spared)
	}
}
