package report

import (
	"fmt"
	"slices"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/study"
	"fano/plots"
)

// A chapter is a study as the report presents it.
type chapter struct {
	*study.Study
	// slug is the chapter's part of file names, and is unique in a report.
	slug string
}

func chaptersOf(studies []*study.Study) []*chapter {
	var chapters []*chapter
	taken := map[string]bool{}
	for _, s := range studies {
		slug := names.File(s.Title())
		for n := 2; taken[slug]; n++ {
			slug = fmt.Sprintf("%s-%d", names.File(s.Title()), n)
		}
		taken[slug] = true
		chapters = append(chapters, &chapter{s, slug})
	}
	return chapters
}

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
		all = append(all, figure{Figure: ladderFigure(c, r.pool.Speeds), name: "ladder-" + names.File(c.Base.Label), ofComparison: true})
	}
	byTask := map[[2]string][]analysis.Grid{}
	for _, s := range r.chapters {
		all = append(all, s.figures()...)
		byTask[[2]string{s.Task, s.Variant}] = append(byTask[[2]string{s.Task, s.Variant}], s.Grid)
	}
	for _, s := range r.chapters {
		grids := byTask[[2]string{s.Task, s.Variant}]
		// Each task with several models gets one figure, when its first model comes up.
		if block := analysis.Shared(grids...); len(grids) > 1 && grids[0].Model == s.Model && len(block.Lengths) > 0 {
			title := fmt.Sprintf("%s: mean F1 over %s", s.TaskTitle(), where(block))
			all = append(all, figure{Figure: plots.Models(title, grids, block), name: "models-" + names.File(s.TaskTitle())})
		}
	}
	return append(all, figure{Figure: plots.AccuracyCliff(), name: "accuracy-cliff"}, figure{Figure: plots.ErrorAccumulation(), name: "error-accumulation"})
}

func (s *chapter) figure(name string, f *plots.Figure) figure {
	return figure{Figure: f, name: name + "-" + s.slug, chapter: s}
}

func (s *chapter) figures() (all []figure) {
	if s.Sequential {
		all = append(all, s.figure("steps", plots.BySteps(s.Grid)))
	}
	if cells, executions := s.LongestWalks(); cells != nil {
		all = append(all, s.figure("turns", plots.Turns(s.Grid, cells, executions)))
	}
	all = append(all, s.scoreFigures()...)
	all = append(all, s.figure("cost", plots.ByCost(s.Grid, s.Block, s.Speeds)))
	if methods, breaks := s.ChainBreaks(); methods != nil {
		all = append(all, s.figure("chains", plots.Chains(s.Grid, methods, breaks)))
	}
	if len(publishedRows(s).Rows) > 0 {
		all = append(all, s.figure("published", plots.BesidePublished(s.Grid, s.Replication.Published)))
	}
	return all
}

// scoreFigures are those that need no more than a score table.
func (s *chapter) scoreFigures() []figure {
	all := []figure{s.figure("length", plots.ByLength(s.Grid)), s.figure("heat", plots.HeatMaps(s.Grid))}
	if s.HasReach() {
		all = append(all, s.figure("reach", plots.Reach(s.Grid, s.Threshold)))
	}
	fits := s.FreeFits()
	if analysis.GridSuits(s.Lengths...) {
		fits = s.GridFits()
	}
	if slices.ContainsFunc(fits, analysis.Fit.Known) {
		all = append(all, s.figure("demand", plots.ByDemand(s.Grid, s.Methods, fits)))
	}
	return all
}
