package report

import (
	"fmt"
	"io"
	"math"
	"slices"

	"fano/analysis"
	"fano/analysis/paper"
	"fano/internal/study"
	"fano/internal/table"
	"fano/plots"
)

// Paper stores the paper's Figures 2, 3, 5 and 6 and Tables 1 to 5 under a
// directory, from its published scores, and prints the tables. For programs it
// prints the scores alone.
func Paper(w io.Writer, dir string, format table.Format) error {
	grids, err := paper.Scores()
	if err != nil {
		return err
	}
	printed, err := paper.Fits()
	if err != nil {
		return err
	}
	out := files{}
	views := [5]table.Table{paperTableOne()} // Tables 1 to 5
	out.addTable("table-1", format, views[0], views[0])
	figures := []figure{{Figure: plots.AccuracyCliff(), name: "figure-2"}, {Figure: plots.ErrorAccumulation(), name: "figure-3"}}
	chapters := chaptersOf(study.OfGrids(grids, analysis.DefaultThreshold))
	for _, s := range chapters {
		number := map[string]struct{ scores, fits, figure int }{"qwen3-14b": {2, 3, 5}, "qwen3-8b": {5, 4, 6}}[s.Model]
		scores := tableTwo(s)
		scores.Drop("Floor")
		scores.Title = fmt.Sprintf("Table %d: F1 of %s, as published", number.scores, s.Model)
		scores.Notes = []string{"The paper gives no intervals: these are the 95% intervals of a proportion of 300. Means are taken over the rounded cells, and may differ from the printed ones by 0.01."}
		out.addTable(fmt.Sprint("table-", number.scores), format, stack([]*chapter{s}, publishedScores), scores)

		rows := slices.DeleteFunc(slices.Clone(printed), func(f paper.Fit) bool { return f.Model != s.Model })
		methods, fits := refit(s, rows)
		fitRows := func(*chapter) table.Table { return paperFits(rows, fits) }
		view := withFootnotes(fitRows(s))
		view.Title = fmt.Sprintf("Table %d: equation 7 fitted to %s", number.fits, s.Model)
		out.addTable(fmt.Sprint("table-", number.fits), format, stack([]*chapter{s}, fitRows), view)

		views[number.scores-1] = scores
		views[number.fits-1] = view
		figures = append(figures, figure{Figure: plots.ByDemand(s.Grid, methods, fits), name: fmt.Sprint("figure-", number.figure)})
	}
	if err := out.addFigures(figures); err != nil {
		return err
	}
	if err := out.store(dir); err != nil {
		return err
	}
	if format.ForPrograms() {
		return stack(chapters, publishedScores).Write(w, format)
	}
	return writeTables(w, format, views[:]...)
}

func paperTableOne() table.Table {
	t := table.Table{
		Title:   "Table 1: the paper's benchmark, 7,200 samples in all",
		Columns: []string{"hops", "lengths", "samples_per_length", "samples", "evidence_order", "evidence_positions"},
	}
	for i, layout := range [][2]string{{"e1", "1/2"}, {"e2, e1", "1/3, 2/3"}, {"e2, e3, e1", "1/4, 2/4, 3/4"}, {"e2, e4, e3, e1", "1/5, 2/5, 3/5, 4/5"}} {
		t.Add(i+1, "0.5k, 1k, 2k, 4k, 8k, 10k", paper.Samples, 6*paper.Samples, layout[0], layout[1])
	}
	return t
}

func publishedScores(s *chapter) table.Table {
	t := table.Table{Columns: []string{"method", "hops", "length", "f1"}}
	for _, cell := range s.Scores() {
		t.Add(cell.Method, cell.Hops, cell.Length, cell.F1.Value)
	}
	return t
}

func refit(s *chapter, printed []paper.Fit) (methods []string, fits []analysis.Fit) {
	for _, row := range printed {
		methods = append(methods, row.Method)
		fits = append(fits, s.GridFit(row.Method))
	}
	return methods, fits
}

func paperFits(printed []paper.Fit, fits []analysis.Fit) table.Table {
	t := table.Table{Columns: append(slices.Clone(fitColumns), "printed_mae", "note"), Notes: []string{"Fitted here by the paper's grid search. " + scaleNote + "."}}
	for i, row := range printed {
		var remark remarks
		if math.Abs(fits[i].MAE-row.MAE) > 0.00005 {
			remark = remarks{"the MAE differs from the printed one, which these scores and parameters do not give"}
		}
		t.Add(append(gridFitCells(row.Method, fits[i]), fixed(row.MAE, 4), remark)...)
	}
	return t
}
