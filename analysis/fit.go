package analysis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"fano/internal/names"
)

// minCells is the fewest cells that equation 7 is fitted to: one more than it
// has parameters that can be told apart.
const minCells = 4

// A Fit is equation 7 fitted to one method's cells. What the cells cannot
// determine is NaN, and Notes says why.
type Fit struct {
	Curve
	MAE float64
	// Floor is above 0 where the prediction is Floor + (1-Floor) × equation 7.
	Floor float64
	// Low and High are the ends of each parameter's 95% interval.
	Low, High Curve
	Notes     []string
}

// Predict is the fitted F1 at a demand.
func (f Fit) Predict(demand float64) float64 { return f.Floor + (1-f.Floor)*f.Accuracy(demand) }

// Known reports whether there is a fit.
func (f Fit) Known() bool { return !math.IsNaN(f.MAE) }

var noCurve = Curve{math.NaN(), math.NaN(), math.NaN(), math.NaN()}

// A surface is one method's scored cells, by hop count and then length.
type surface struct {
	cells []cell
	// floor is the guessing floor, if every cell has the same one.
	floor float64
}

type cell struct {
	hops, length int
	f1           float64
	score        *Score
}

func (g Grid) surface(method string) surface {
	var s surface
	for _, score := range g.Scores() {
		if score.Method == method && score.Hops > 0 && score.Length > 0 && score.F1.Known() {
			s.cells = append(s.cells, cell{score.Hops, score.Length, score.F1.Value, score})
		}
	}
	differsInChance := func(c cell) bool {
		return !(math.Abs(c.score.Chance-s.cells[0].score.Chance) < 1e-9) // an unknown chance is NaN, and differs
	}
	if len(s.cells) > 0 && !slices.ContainsFunc(s.cells, differsInChance) {
		s.floor = s.cells[0].score.Chance
	}
	return s
}

// sloping returns the cells between floor and ceiling, which alone shape a fit.
func (s surface) sloping() []cell {
	const margin = 0.015
	return slices.DeleteFunc(slices.Clone(s.cells), func(c cell) bool { return c.f1 > 1-margin || c.f1 < s.floor+margin })
}

// emptyFit has no parameters yet. ok is false if the cells cannot give any.
func (s surface) emptyFit() (fit Fit, ok bool) {
	fit = Fit{Curve: noCurve, MAE: math.NaN(), Floor: s.floor, Low: noCurve, High: noCurve}
	sloping := len(s.sloping())
	switch {
	case len(s.cells) < minCells:
		fit.note("not fitted: it takes %d cells with a hop count and a length", minCells)
	case !slices.ContainsFunc(s.cells, func(c cell) bool { return c.f1 < 0.95 }):
		fit.note("not determined: F1 is at the ceiling throughout; add hops or longer contexts")
	case !slices.ContainsFunc(s.cells, func(c cell) bool { return c.f1 > 0.05 && !(c.f1 <= c.score.Chance+0.05) }):
		fit.note("not determined: F1 is at the floor throughout; add shorter contexts")
	case sloping < minCells-1:
		fit.note("not determined: it takes %d cells between floor and ceiling, not %d", minCells-1, sloping)
	default:
		ok = true
	}
	return fit, ok
}

func (f *Fit) note(format string, args ...any) {
	f.Notes = append(f.Notes, fmt.Sprintf(format, args...))
}

// Poor reports whether the mean error is above any of the paper's, whose worst is 0.11.
func (f Fit) Poor() bool { return f.MAE > 0.12 }

// addCaveats adds the notes that any fit may need.
func (s surface) addCaveats(f *Fit) {
	if sloping := s.sloping(); sloping[0].hops == sloping[len(sloping)-1].hops {
		f.note("γ is not determined: F1 lies between floor and ceiling only at %s", names.Hops(sloping[0].hops))
	}
	if s.floor > 0 {
		f.note("fitted above the guessing floor of %.3g", s.floor)
	}
	if maxHops := s.cells[len(s.cells)-1].hops; maxHops > 4 {
		f.note("equation 7 was made for 1 to 4 hops, not %d", maxHops)
	}
	if f.Poor() {
		f.note("equation 7 does not describe these cells")
	}
}

// The grid of the paper's appendix A.5.
var (
	gridAlphas     = floats.LogSpan(make([]float64, 15), 1e-4, 1e-2)
	gridGammas     = floats.Span(make([]float64, 20), 1.05, 3)
	gridBetas      = floats.Span(make([]float64, 21), 0, 200)
	gridCapacities = floats.Span(make([]float64, 25), 20, 400)
)

// GridFit is the paper's search (A.5) for the least mean absolute error. A tie
// goes to the first grid point.
func (g Grid) GridFit(method string) Fit {
	s := g.surface(method)
	fit, ok := s.emptyFit()
	if !ok {
		return fit
	}
	leastError := math.Inf(1)
	growth := make([]float64, len(s.cells)) // α·L·γ^(h-1) of each cell
	for _, alpha := range gridAlphas {
		for _, gamma := range gridGammas {
			for i, c := range s.cells {
				growth[i] = Curve{Alpha: alpha, Gamma: gamma}.Demand(c.hops, c.length)
			}
			for _, beta0 := range gridBetas {
				for _, capacity := range gridCapacities {
					// Equal errors may differ in their last digits.
					total := s.totalError(growth, beta0, capacity, leastError)
					if total < leastError-1e-12 {
						leastError = total
						fit.Curve = Curve{alpha, gamma, beta0, capacity}
					}
				}
			}
		}
	}
	fit.MAE = leastError / float64(len(s.cells))
	s.addCaveats(&fit)
	if edges := gridEdges(fit.Curve); edges != nil {
		fit.note("on the grid's edge in %s", strings.Join(edges, ", "))
	}
	if !GridSuits(g.Lengths...) {
		fit.note("the grid was made for 0.5k to 10k tokens; prefer the free fit")
	}
	return fit
}

// GridSuits reports whether lengths are within a factor of 2 of the paper's.
func GridSuits(lengths ...int) bool {
	return !slices.ContainsFunc(lengths, func(length int) bool { return length < 500/2 || length > 10_000*2 })
}

// totalError sums the absolute errors of equation 7, given each cell's α·L·γ^(h-1).
// It stops once the sum reaches limit, since the search has a better point by then.
func (s surface) totalError(growth []float64, beta0, capacity, limit float64) (total float64) {
	for i := len(growth) - 1; i >= 0 && total < limit; i-- {
		total += math.Abs(s.floor + (1-s.floor)*min(1, (capacity+1)/(growth[i]+beta0)) - s.cells[i].f1)
	}
	return total
}

// gridEdges names the parameters that might do better outside the grid. β₀ cannot be below 0.
func gridEdges(c Curve) (edges []string) {
	for _, p := range []struct {
		name  string
		value float64
		grid  []float64
	}{{"α", c.Alpha, gridAlphas}, {"γ", c.Gamma, gridGammas}, {"β₀", c.Beta0, gridBetas}, {"C", c.Capacity, gridCapacities}} {
		if p.value != 0 && (p.value == p.grid[0] || p.value == p.grid[len(p.grid)-1]) {
			edges = append(edges, p.name)
		}
	}
	return edges
}
