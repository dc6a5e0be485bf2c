package analysis

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A box maps the unit cube to the parameters that a surface could need, so that
// the search suits any lengths. C stays 0: scaling α, β₀ and C+1 together changes
// no prediction, so α and β₀ are in units of C+1.
type box struct{ logAlphaLow, logAlphaHigh, logGammaHigh float64 }

const (
	maxBeta0 = 20
	// edgeWidth is how near a side of the cube counts as on it.
	edgeWidth = 0.002
)

func (s surface) box() box {
	shortest, longest := math.Inf(1), 0.0
	for _, c := range s.cells {
		shortest = min(shortest, float64(c.length))
		longest = max(longest, float64(c.length))
	}
	b := box{logAlphaLow: math.Log(1e-4 / longest), logAlphaHigh: math.Log(100 / shortest)}
	// With a single hop count, γ cannot be told from α, and stays at 1.
	if fewest, most := s.cells[0].hops, s.cells[len(s.cells)-1].hops; fewest < most {
		b.logGammaHigh = min(math.Log(30), 30/float64(most-1))
		b.logAlphaLow -= b.logGammaHigh * float64(fewest-1)
	}
	return b
}

func (b box) curve(at position) Curve {
	return Curve{
		Alpha: math.Exp(b.logAlphaLow + at[0]*(b.logAlphaHigh-b.logAlphaLow)),
		Gamma: math.Exp(at[1] * b.logGammaHigh),
		Beta0: maxBeta0 * at[2] * at[2] * at[2], // most of the cube for the usual values, below 2
	}
}

// growth fills in α·L·γ^(h-1) for each cell. The cells are sorted by hop count, so it
// mostly multiplies by γ, which is far quicker than math.Pow.
func (s surface) growth(c Curve, into []float64) []float64 {
	hops := 1
	perToken := c.Alpha // α·γ^(hops-1)
	for i, cell := range s.cells {
		if cell.hops == hops+1 {
			perToken *= c.Gamma
		} else if cell.hops != hops {
			perToken *= math.Pow(c.Gamma, float64(cell.hops-hops))
		}
		hops = cell.hops
		into[i] = perToken * float64(cell.length)
	}
	return into
}

// fitFreely returns the position in the box with the least mean absolute error, and that error.
func (s surface) fitFreely(b box, e effort, known ...position) (position, float64) {
	scratch := make([]float64, len(s.cells))
	return minimise(func(at position) float64 {
		c := b.curve(at)
		return s.totalError(s.growth(c, scratch), c.Beta0, 0, math.Inf(1)) / float64(len(s.cells))
	}, e, known...)
}

const (
	bootstrapRounds = 400
	// minUnits is the fewest base chains, or cells of a bare table, that are resampled.
	minUnits = 10
)

// FreeFit fits γ, α/(C+1) and β₀/(C+1), which are all that equation 7 can
// identify, and returns them as a curve with C at 0. Its percentile intervals
// resample base chains, or the cells of a bare table.
func (g Grid) FreeFit(method string) Fit {
	s := g.surface(method)
	fit, ok := s.emptyFit()
	if !ok {
		return fit
	}
	b := s.box()
	best, mae := s.fitFreely(b, thorough)
	fit.Curve = b.curve(best)
	fit.MAE = mae
	s.addCaveats(&fit)
	if best[0] < edgeWidth || best[0] > 1-edgeWidth || best[2] > 1-edgeWidth || b.logGammaHigh > 0 && best[1] > 1-edgeWidth {
		fit.note("not determined: a parameter ran to the edge of the search")
	}

	resample, units, unit := s.resampler()
	if units < minUnits {
		fit.note("no intervals: they take %d %s, not %d", minUnits, unit, units)
	} else {
		fit.Low, fit.High = bootstrap(resample, b, best)
	}
	if b.logGammaHigh == 0 {
		fit.Gamma, fit.Low.Gamma, fit.High.Gamma = math.NaN(), math.NaN(), math.NaN()
		fit.note("α is for that hop count")
	}
	return fit
}

// bootstrap refits resampled surfaces, and returns the ends of each parameter's percentile
// interval, widened if need be to hold the best fit.
func bootstrap(resample func(*rand.Rand) surface, b box, best position) (low, high Curve) {
	random := rand.New(rand.NewPCG(2, 2))
	var draws [len(best)][]float64
	for range bootstrapRounds {
		at, _ := resample(random).fitFreely(b, quick, best)
		for d := range at {
			draws[d] = append(draws[d], at[d])
		}
	}
	var lowAt, highAt position
	for d, values := range draws {
		slices.Sort(values)
		lowAt[d] = min(best[d], stat.Quantile(errorRate/2, stat.Empirical, values, nil))
		highAt[d] = max(best[d], stat.Quantile(1-errorRate/2, stat.Empirical, values, nil))
	}
	// An upper end at the edge of the search is not known, and is withheld.
	for d := range highAt {
		if highAt[d] > 1-edgeWidth {
			highAt[d] = math.NaN()
		}
	}
	low, high = b.curve(lowAt), b.curve(highAt)
	if lowAt[0] < edgeWidth {
		low.Alpha = 0
	}
	return low, high
}

// resampler returns a way to draw the surface again. It also says what is drawn, and
// how many of those units the cell with the fewest has.
func (s surface) resampler() (resample func(*rand.Rand) surface, units int, unit string) {
	if s.cells[0].score.trials == nil {
		return s.resampleCells, len(s.cells), "cells"
	}
	index := map[string]int{}              // numbers the base chains
	chainOf := make([][]int, len(s.cells)) // by cell and trial
	units = math.MaxInt
	for i, c := range s.cells {
		for _, trial := range c.score.trials {
			if _, ok := index[trial.chain]; !ok {
				index[trial.chain] = len(index)
			}
			chainOf[i] = append(chainOf[i], index[trial.chain])
		}
		units = min(units, len(slices.Compact(slices.Sorted(slices.Values(chainOf[i])))))
	}
	return func(random *rand.Rand) surface {
		drawn := drawCounts(random, len(index))
		again := surface{floor: s.floor}
		for i, c := range s.cells {
			var sum, n float64
			for j, chain := range chainOf[i] {
				sum += drawn[chain] * c.score.trials[j].f1
				n += drawn[chain]
			}
			if n > 0 {
				c.f1 = sum / n
				again.cells = append(again.cells, c)
			}
		}
		return again
	}, units, "base chains in every cell"
}

func (s surface) resampleCells(random *rand.Rand) surface {
	again := surface{floor: s.floor}
	for i, times := range drawCounts(random, len(s.cells)) {
		again.cells = append(again.cells, slices.Repeat(s.cells[i:i+1], int(times))...)
	}
	return again
}

// drawCounts says how often each of n units comes up in n draws.
func drawCounts(random *rand.Rand, n int) []float64 {
	counts := make([]float64, n)
	for range n {
		counts[random.IntN(n)]++
	}
	return counts
}
