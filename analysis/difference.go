package analysis

import "math"

// A Contrast is the mean of one method in one block less that of another method
// in a block of the same shape. Either the methods or the blocks may be the same.
type Contrast struct {
	Method, Other     string
	Block, OtherBlock Block
}

// Between contrasts two methods in one block.
func Between(method, other string, block Block) Contrast {
	return Contrast{method, other, block, block}
}

// Differences estimates contrasts from the trials that pair up, with intervals
// that hold together 95% of the time (Bonferroni). N counts pairs. A contrast is
// withheld if one of its cells has no pair.
func (g Grid) Differences(contrasts ...Contrast) []Estimate {
	estimates := make([]Estimate, len(contrasts))
	for i, c := range contrasts {
		estimates[i] = difference(g.cells(c.Method, c.Block), g.cells(c.Other, c.OtherBlock), errorRate/float64(len(contrasts)))
	}
	return estimates
}

// difference is the mean of cells less others, with an interval that errs at the given rate.
func difference(cells, others []*Score, rate float64) Estimate {
	if cells == nil || len(cells) != len(others) {
		return withheld()
	}
	var byChain clustered
	var byCell average
	for i, cell := range cells {
		byCell.add(cell.F1.Value - others[i].F1.Value)
		pairs := paired(cell, others[i])
		if len(pairs) == 0 && cell.trials != nil {
			return withheld()
		}
		for _, pair := range pairs {
			// The interval is for values from 0 to 1, so a difference is mapped there and back.
			byChain.add(pair.chain, (pair.f1+1)/2, 1/float64(len(pairs)))
		}
	}
	if byChain.n == 0 { // a bare table
		return Estimate{byCell.value(), math.NaN(), math.NaN(), 0}
	}
	e := byChain.estimate(rate)
	return Estimate{2*e.Value - 1, 2*e.Low - 1, 2*e.High - 1, e.N}
}

// paired returns the differences on the samples that two cells share or, between
// hop counts or lengths, on their base chains.
func paired(cell, other *Score) (pairs []observation) {
	key := func(o observation) string { return o.chain }
	if cell.Hops == other.Hops && cell.Length == other.Length {
		key = func(o observation) string { return o.sample }
	}
	theirs := make(map[string]float64, len(other.trials))
	for _, trial := range other.trials {
		theirs[key(trial)] = trial.f1
	}
	for _, trial := range cell.trials {
		if f1, ok := theirs[key(trial)]; ok {
			trial.f1 -= f1
			pairs = append(pairs, trial)
		}
	}
	return pairs
}
