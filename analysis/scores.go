package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"fano/internal/names"
	"fano/runner/trace"
)

// A Score is what one cell came to.
type Score struct {
	trace.Cell
	F1 Estimate
	// These are means over the scored trials, and NaN when unknown.
	ExactMatch, Chance          float64
	InputTokens, OutputTokens   float64
	ContextTokens, ServerTokens float64
	Outcomes                    map[trace.Outcome]int
	// Planned counts the samples asked for, Failed those on which the server
	// failed, and Stale those waiting to be run again.
	Planned, Failed, Stale int

	// trials is empty for a score from a bare table.
	trials []observation
}

// An observation is one scored trial.
type observation struct {
	sample, chain string
	f1            float64
}

// A Grid is the scores of one model on one variant of a task: a Table 2.
type Grid struct {
	Model, Task, Variant string
	// These are sorted. A combination of them may have no score.
	Methods       []string
	Hops, Lengths []int

	scores map[trace.Cell]*Score
}

// Title names the grid.
func (g Grid) Title() string {
	if g.Model == "" || g.TaskTitle() == "" {
		return cmp.Or(g.Model, g.TaskTitle(), "Scores")
	}
	return g.Model + " on " + g.TaskTitle()
}

// TaskTitle names the grid's task and variant.
func (g Grid) TaskTitle() string {
	return strings.TrimSpace(strings.TrimSuffix(g.Task+" ("+g.Variant+")", " ()"))
}

// At returns a cell's score, or nil if it was never asked for.
func (g Grid) At(method string, hops, length int) *Score {
	return g.scores[trace.Cell{Model: g.Model, Task: g.Task, Variant: g.Variant, Method: method, Hops: hops, Length: length}]
}

// Scores returns the cells by method, hop count and length.
func (g Grid) Scores() []*Score {
	return slices.SortedFunc(maps.Values(g.scores), func(a, b *Score) int {
		return cmp.Or(names.CompareMethods(a.Method, b.Method), cmp.Compare(a.Hops, b.Hops), cmp.Compare(a.Length, b.Length))
	})
}

// Floor is the score of a blind guess at a hop count and length, or NaN.
func (g Grid) Floor(hops, length int) float64 {
	// Methods may have scored different samples. The one with the most decides.
	floor, mostTrials := math.NaN(), 0
	for _, method := range g.Methods {
		if s := g.At(method, hops, length); s != nil && s.F1.N > mostTrials {
			floor, mostTrials = s.Chance, s.F1.N
		}
	}
	return floor
}

// Grids scores a run's trials.
func Grids(results []trace.Result, failures []trace.Failure, plan []trace.PlannedCell) []Grid {
	scores := map[trace.Cell]*Score{}
	at := func(cell trace.Cell) *Score {
		if scores[cell] == nil {
			scores[cell] = &Score{Cell: cell, Outcomes: map[trace.Outcome]int{}}
		}
		return scores[cell]
	}
	for _, planned := range plan {
		at(planned.Cell).Planned = max(at(planned.Cell).Planned, planned.Samples)
	}
	for _, failure := range failures {
		at(failure.Cell).Failed++
	}
	scored := map[trace.Cell][]*trace.Result{}
	for i := range results {
		result := &results[i]
		if result.Stale {
			at(result.Cell).Stale++
			continue
		}
		at(result.Cell).Outcomes[result.Outcome]++
		if result.Outcome != trace.Overflow {
			scored[result.Cell] = append(scored[result.Cell], result)
		}
	}
	for cell, score := range scores {
		score.summarise(scored[cell])
	}
	return gridsOf(scores)
}

func (s *Score) summarise(results []*trace.Result) {
	// The order of storing varies, and must not move a last digit.
	slices.SortFunc(results, func(a, b *trace.Result) int { return cmp.Compare(a.SampleID, b.SampleID) })
	var f1 clustered
	var exact, chance, input, output, context, server average
	for _, r := range results {
		s.trials = append(s.trials, observation{r.SampleID, r.BaseChain, r.F1})
		f1.add(r.BaseChain, r.F1, 1)
		exact.add(indicator(r.ExactMatch))
		input.add(float64(r.InputTokens))
		output.add(float64(r.OutputTokens))
		context.add(float64(r.ContextTokens))
		if r.Chance > 0 {
			chance.add(r.Chance)
		}
		if r.ServerTokens > 0 {
			server.add(float64(r.ServerTokens))
		}
	}
	s.F1 = f1.estimate(errorRate)
	s.ExactMatch = exact.value()
	s.Chance = chance.value()
	s.InputTokens = input.value()
	s.OutputTokens = output.value()
	s.ContextTokens = context.value()
	s.ServerTokens = server.value()
}

// gridsOf groups scores by model, task and variant, and sorts the groups in that order.
func gridsOf(scores map[trace.Cell]*Score) []Grid {
	byName := map[[3]string]*Grid{}
	for cell, score := range scores {
		name := [3]string{cell.Model, cell.Task, cell.Variant}
		if byName[name] == nil {
			byName[name] = &Grid{Model: cell.Model, Task: cell.Task, Variant: cell.Variant, scores: map[trace.Cell]*Score{}}
		}
		g := byName[name]
		g.scores[cell] = score
		g.Methods = append(g.Methods, cell.Method)
		g.Hops = append(g.Hops, cell.Hops)
		g.Lengths = append(g.Lengths, cell.Length)
	}
	var grids []Grid
	for _, name := range slices.SortedFunc(maps.Keys(byName), func(a, b [3]string) int { return slices.Compare(a[:], b[:]) }) {
		g := byName[name]
		slices.SortFunc(g.Methods, names.CompareMethods)
		slices.Sort(g.Hops)
		slices.Sort(g.Lengths)
		g.Methods = slices.Compact(g.Methods)
		g.Hops = slices.Compact(g.Hops)
		g.Lengths = slices.Compact(g.Lengths)
		grids = append(grids, *g)
	}
	return grids
}

// An average of nothing is NaN.
type average struct{ sum, n float64 }

func (a *average) add(x float64) { a.addTotal(x, 1) }

// addTotal adds n values, given their sum.
func (a *average) addTotal(sum, n float64) {
	a.sum += sum
	a.n += n
}

func (a *average) value() float64 { return a.sum / a.n }

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
