package report

import (
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"fano/analysis"
	"fano/internal/names"
	"fano/plots"
	"fano/runner/trace"
)

// A study is a grid and all that is worked out from it. One made from a bare
// score table has no speeds, diagnoses or entries.
type study struct {
	analysis.Grid
	// slug is the study's part of file names, and unique in a report.
	slug      string
	threshold float64
	// block is where methods are compared.
	block analysis.Block

	// These have an entry for each method, and are slow enough to make once.
	gridFits, freeFits func() []analysis.Fit
	rivals             func() []analysis.Rivals

	differences func() []difference
	executions  func() []execution

	// sequential means that the task is a walk, whose hops are steps.
	sequential bool
	speeds     analysis.Speeds
	diagnoses  analysis.Diagnoses
	entries    map[trace.Cell][]*entry

	// published is the paper's grid, if the model is one of the paper's, and setUp
	// says how this run differs from that one.
	published *analysis.Grid
	setUp     string
}

func studiesOf(grids []analysis.Grid, threshold float64) []*study {
	var studies []*study
	taken := map[string]bool{}
	for _, g := range grids {
		s := &study{Grid: g, slug: names.File(g.Title()), threshold: threshold, block: analysis.Shared(g)}
		for n := 2; taken[s.slug]; n++ {
			s.slug = fmt.Sprintf("%s-%d", names.File(g.Title()), n)
		}
		taken[s.slug] = true
		s.gridFits, s.freeFits, s.rivals = perMethod(g, g.GridFit), perMethod(g, g.FreeFit), perMethod(g, g.Rivals)
		s.differences, s.executions = sync.OnceValue(s.pairMethods), sync.OnceValue(s.execute)
		studies = append(studies, s)
	}
	return studies
}

func perMethod[T any](g analysis.Grid, work func(method string) T) func() []T {
	return sync.OnceValue(func() []T {
		results := make([]T, len(g.Methods))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, method := range g.Methods {
			group.Go(func() error {
				results[i] = work(method)
				return nil
			})
		}
		_ = group.Wait()
		return results
	})
}

func (s *study) hasLengths() bool { return s.Lengths[len(s.Lengths)-1] > 0 }

// hasReach is false for a single length, which has no curve to read.
func (s *study) hasReach() bool { return s.hasLengths() && len(s.Lengths) > 1 }

// where names a block: "2–4 hops and 0.5k to 10k tokens".
func where(block analysis.Block) string {
	n := len(block.Lengths)
	switch {
	case n == 0:
		return "no cell that every method has"
	case block.Hops[0] == 0 && block.Lengths[n-1] == 0:
		return "all samples"
	case block.Lengths[n-1] == 0:
		return names.Hops(block.Hops...)
	case n == 1:
		return fmt.Sprintf("%s and %s tokens", names.Hops(block.Hops...), names.Length(block.Lengths[0]))
	}
	return fmt.Sprintf("%s and %s to %s tokens", names.Hops(block.Hops...), names.Length(block.Lengths[0]), names.Length(block.Lengths[n-1]))
}

func (r *Report) figures() []figure {
	var all []figure
	for _, c := range r.comparisons {
		all = append(all, figure{Figure: c.figure(r.speeds), name: "ladder-" + names.File(c.base.label), ladder: true})
	}
	byTask := map[[2]string][]analysis.Grid{}
	for _, s := range r.studies {
		all = append(all, s.figures()...)
		byTask[[2]string{s.Task, s.Variant}] = append(byTask[[2]string{s.Task, s.Variant}], s.Grid)
	}
	for _, s := range r.studies {
		grids := byTask[[2]string{s.Task, s.Variant}]
		if block := analysis.Shared(grids...); len(grids) > 1 && grids[0].Model == s.Model && len(block.Lengths) > 0 {
			title := fmt.Sprintf("%s: mean F1 over %s", s.TaskTitle(), where(block))
			all = append(all, figure{Figure: plots.Models(title, grids, block), name: "models-" + names.File(s.TaskTitle())})
		}
	}
	return append(all, figure{Figure: plots.AccuracyCliff(), name: "accuracy-cliff"}, figure{Figure: plots.ErrorAccumulation(), name: "error-accumulation"})
}

func (s *study) figure(name string, f *plots.Figure) figure {
	return figure{Figure: f, name: name + "-" + s.slug, study: s}
}

func (s *study) figures() (all []figure) {
	if s.sequential {
		all = append(all, s.figure("steps", plots.BySteps(s.Grid)))
	}
	if cells, executions := s.longestWalks(); cells != nil {
		all = append(all, s.figure("turns", plots.Turns(s.Grid, cells, executions)))
	}
	all = append(append(all, s.scoreFigures()...), s.figure("cost", plots.ByCost(s.Grid, s.block, s.speeds)))
	if methods, breaks := s.breaks(); methods != nil {
		all = append(all, s.figure("chains", plots.Chains(s.Grid, methods, breaks)))
	}
	if len(publishedRows(s).Rows) > 0 {
		all = append(all, s.figure("published", plots.BesidePublished(s.Grid, *s.published)))
	}
	return all
}

// scoreFigures are those that need no more than a score table.
func (s *study) scoreFigures() []figure {
	all := []figure{s.figure("length", plots.ByLength(s.Grid)), s.figure("heat", plots.HeatMaps(s.Grid))}
	if s.hasReach() {
		all = append(all, s.figure("reach", plots.Reach(s.Grid, s.threshold)))
	}
	fits := s.freeFits()
	if analysis.GridSuits(s.Lengths...) {
		fits = s.gridFits()
	}
	if slices.ContainsFunc(fits, analysis.Fit.Known) {
		all = append(all, s.figure("demand", plots.ByDemand(s.Grid, s.Methods, fits)))
	}
	return all
}

// breaks returns the methods that left steps, and where their chains broke.
func (s *study) breaks() (methods []string, breaks [][]analysis.Break) {
	for _, method := range s.Methods {
		if found := s.Breaks(method, s.diagnoses); found != nil {
			methods, breaks = append(methods, method), append(breaks, found)
		}
	}
	return methods, breaks
}
