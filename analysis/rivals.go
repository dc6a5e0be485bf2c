package analysis

import (
	"math"
	"slices"
)

// Rivals is a test of the theory on one method's cells.
type Rivals struct {
	// Theory and Logistic are the mean absolute errors on a cell that the fit did not
	// see, of equation 7 and of a logistic curve in log length and log hops. Both
	// have three parameters.
	Theory, Logistic float64
	// Above counts the cells that lie above the fitted "bound", of Cells.
	Above, Cells int
	// ClearlyAbove counts those whose whole interval does, of the WithInterval that have one.
	ClearlyAbove, WithInterval int
	// Slack is the mean gap to the tightest equation 7 that no cell exceeds.
	Slack float64
	Notes []string
}

// Rivals asks whether equation 7 predicts a method's cells, and whether it bounds them.
func (g Grid) Rivals(method string) Rivals {
	s := g.surface(method)
	r := Rivals{Theory: math.NaN(), Logistic: math.NaN(), Slack: math.NaN(), Cells: len(s.cells)}
	fit, ok := s.emptyFit()
	if ok && len(s.cells) < minCells+2 {
		fit.note("not tested: leaving cells out takes %d of them", minCells+2)
	}
	r.Notes = fit.Notes
	if r.Notes != nil {
		return r
	}
	b := s.box()
	predict := func(at position, c cell) float64 {
		curve := b.curve(at)
		return Fit{Curve: curve, Floor: s.floor}.Predict(curve.Demand(c.hops, c.length))
	}
	best, _ := s.fitFreely(b, thorough)
	logistic := s.logistic()
	var theoryError, logisticError average
	careful := effort{restarts: 2, generations: 80}
	for i, leftOut := range s.cells {
		// The searches start afresh: the full fit has seen the cell.
		rest := surface{slices.Delete(slices.Clone(s.cells), i, i+1), s.floor}
		at, _ := rest.fitFreely(b, careful)
		theoryError.add(math.Abs(predict(at, leftOut) - leftOut.f1))
		at, _ = minimise(func(at position) float64 { return logistic.totalError(at, i) }, careful)
		logisticError.add(math.Abs(logistic.predict(at, i) - leftOut.f1))
		if leftOut.f1 > predict(best, leftOut)+0.005 { // scores are published to two places
			r.Above++
		}
		if low := leftOut.score.F1.Low; !math.IsNaN(low) {
			r.WithInterval++
			if low > predict(best, leftOut) {
				r.ClearlyAbove++
			}
		}
	}
	r.Theory = theoryError.value()
	r.Logistic = logisticError.value()
	r.Slack = s.slack(b)
	return r
}

// A logistic curve has log length and log hops, each scaled to run from -1 to 1.
type logistic struct {
	surface
	length, hops []float64
}

func (s surface) logistic() logistic {
	scaled := func(of func(cell) int) (values []float64) {
		for _, c := range s.cells {
			values = append(values, math.Log(float64(of(c))))
		}
		low, high := slices.Min(values), slices.Max(values)
		for i, v := range values {
			values[i] = (2*v - low - high) / max(high-low, 1e-9)
		}
		return values
	}
	return logistic{s, scaled(func(c cell) int { return c.length }), scaled(func(c cell) int { return c.hops })}
}

// predict is floor + (1-floor) / (1 + exp(-(a + b·length + c·hops))) for cell i.
func (l logistic) predict(at position, i int) float64 {
	const span = 24 // in log odds, around 0
	logOdds := span * (at[0] - 0.5 + (at[1]-0.5)*l.length[i] + (at[2]-0.5)*l.hops[i])
	return l.floor + (1-l.floor)/(1+math.Exp(-logOdds))
}

func (l logistic) totalError(at position, leftOut int) (total float64) {
	for i, c := range l.cells {
		if i != leftOut {
			total += math.Abs(l.predict(at, i) - c.f1)
		}
	}
	return total
}

// slack searches the shapes of the demand. For each, the least C+1 that clears
// every cell is the greatest F1 × β.
func (s surface) slack(b box) float64 {
	scratch := make([]float64, len(s.cells))
	_, least := minimise(func(at position) float64 {
		c := b.curve(at)
		scale := 0.0 // C+1
		for i, growth := range s.growth(c, scratch) {
			scale = max(scale, (s.cells[i].f1-s.floor)/(1-s.floor)*(growth+c.Beta0))
		}
		return s.totalError(scratch, c.Beta0, scale-1, math.Inf(1))
	}, thorough)
	return least / float64(len(s.cells))
}
