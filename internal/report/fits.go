package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/study"
	"fano/internal/table"
	"fano/internal/usage"
)

// Grids returns the scores of the runs.
func (r *Report) Grids() []analysis.Grid { return r.pool.Grids }

// A FitTable is a value of "fit --table".
type FitTable struct{ kind tableKind }

// FitTableCalled finds a FitTable.
func FitTableCalled(name string) (FitTable, error) {
	file := map[string]string{"grid": "fit-grid", "free": "fit-free", "reach": "reach", "rivals": "rivals"}[name]
	i := slices.IndexFunc(tableKinds, func(k tableKind) bool { return k.name == file })
	if i < 0 {
		return FitTable{}, usage.Errorf("there is no --table %q; use grid, free, reach or rivals", name)
	}
	return FitTable{tableKinds[i]}, nil
}

// Print writes the table for some grids.
func (f FitTable) Print(w io.Writer, format table.Format, grids []analysis.Grid, threshold float64) error {
	chapters := chaptersOf(study.OfGrids(grids, threshold))
	if format.ForPrograms() {
		return stack(chapters, f.kind.rows).Write(w, format)
	}
	var views []table.Table
	for _, s := range chapters {
		views = append(views, f.kind.views(s)...)
	}
	return writeTables(w, format, views...)
}

// DrawScores stores the figures that need no more than the scores, under dir/figures.
func DrawScores(dir string, grids []analysis.Grid, threshold float64) error {
	var figures []figure
	for _, s := range chaptersOf(study.OfGrids(grids, threshold)) {
		figures = append(figures, s.scoreFigures()...)
	}
	out := files{}
	if err := out.addFigures(figures); err != nil {
		return err
	}
	return out.store(dir)
}

// significant shows three digits, as the paper does.
func significant(value float64) table.Number {
	if !(value > 0) {
		return table.Number{Value: value}
	}
	return fixed(value, min(max(0, 2-int(math.Floor(math.Log10(value)+1e-9))), 9))
}

var fitColumns = []string{"method", "alpha", "gamma", "beta0", "capacity", "mae"}

func gridFitCells(method string, fit analysis.Fit) []any {
	return []any{method, significant(fit.Alpha), fixed(fit.Gamma, 3), fixed(fit.Beta0, 0), significant(fit.Capacity), fixed(fit.MAE, 4)}
}

const scaleNote = "Scaling α, β₀ and C+1 together changes no prediction, so C cannot be identified"

func gridFitRows(s *chapter) table.Table {
	t := table.Table{
		Title: "equation 7 by the paper's grid search", Columns: append(slices.Clone(fitColumns), "note"),
		Notes: []string{scaleNote + ". Compare methods and models by reach."},
	}
	for i, fit := range s.GridFits() {
		t.Add(append(gridFitCells(s.Methods[i], fit), remarks(fit.Notes))...)
	}
	return t
}

func freeFitRows(s *chapter) table.Table {
	t := table.Table{
		Title:   "equation 7 fitted freely, with 95% intervals",
		Columns: append(slices.Clone(fitColumns), "alpha_low", "alpha_high", "gamma_low", "gamma_high", "beta0_low", "beta0_high", "note"),
		Notes:   []string{scaleNote + ". It is held at 0, which makes alpha α/(C+1) and beta0 β₀/(C+1)."},
	}
	for i, fit := range s.FreeFits() {
		t.Add(s.Methods[i], significant(fit.Alpha), fixed(fit.Gamma, 2), fixed(fit.Beta0, 2), fit.Capacity, fixed(fit.MAE, 4),
			significant(fit.Low.Alpha), significant(fit.High.Alpha), fixed(fit.Low.Gamma, 2), fixed(fit.High.Gamma, 2),
			fixed(fit.Low.Beta0, 2), fixed(fit.High.Beta0, 2), remarks(fit.Notes))
	}
	return t
}

func rivalRows(s *chapter) table.Table {
	t := table.Table{
		Title:   "a test of equation 7",
		Columns: []string{"method", "equation_7_mae", "logistic_mae", "cells", "cells_above", "slack", "note", "cells_clearly_above"},
		Notes: []string{"Each MAE is on a cell left out of the fit. A fit runs through the middle of the scores, so sampling noise alone puts about half " +
			"among cells_above. cells_clearly_above have their whole 95% interval over it, as up to one in 40 does by chance. " +
			"slack is the mean gap to the tightest equation 7 that no cell exceeds."},
	}
	for i, r := range s.TheoryTests() {
		var above, clearlyAbove any
		if r.Notes == nil {
			above = r.Above
		}
		if r.WithInterval > 0 {
			clearlyAbove = r.ClearlyAbove
		}
		t.Add(s.Methods[i], fixed(r.Theory, 4), fixed(r.Logistic, 4), r.Cells, above, fixed(r.Slack, 4), remarks(r.Notes), clearlyAbove)
	}
	return t
}

const guessableNote = "a blind guess reaches the threshold at some length"

func reachRows(s *chapter) table.Table {
	t := table.Table{Columns: []string{"method", "hops", "reach", "low", "high", "censored", "tested_to", "threshold", "note"}}
	for _, method := range s.Methods {
		for _, hops := range s.Hops {
			r, ok := s.Reach(method, hops, s.Threshold)
			if !ok {
				continue
			}
			var censored, testedTo any
			if r.Censored != "" {
				censored = string(r.Censored)
				testedTo = int(r.Length)
			}
			// An interval that lies wholly outside the tested lengths still has an end there.
			low, high := r.Low.Within(), r.High.Within()
			if r.Low.Censored == analysis.Beyond {
				low = r.Low.Length
			}
			if r.High.Censored == analysis.Below {
				high = r.High.Length
			}
			remark := ""
			if r.Guessable {
				remark = guessableNote
			}
			t.Add(method, orNone(hops), r.Within(), low, high, censored, testedTo, s.Threshold, remark)
		}
	}
	return t
}

// crossingText is "2.35k", "beyond 10k" or "below 0.5k".
func crossingText(c analysis.Crossing) string {
	if c.Censored != "" {
		return string(c.Censored) + " " + names.Length(int(c.Length))
	}
	if c.Length < 1000 {
		return strconv.Itoa(int(math.Round(c.Length)))
	}
	return names.Number(c.Length)
}

func reachText(r analysis.Reach) string {
	if math.IsNaN(r.Low.Length+r.High.Length) || r.Low == r.High {
		return crossingText(r.Crossing)
	}
	end := func(c analysis.Crossing) string {
		if sign := map[analysis.Side]string{analysis.Below: "<", analysis.Beyond: ">"}[c.Censored]; sign != "" {
			return sign + names.Length(int(c.Length))
		}
		return crossingText(c)
	}
	return fmt.Sprintf("%s (%s to %s)", crossingText(r.Crossing), end(r.Low), end(r.High))
}

func reachTable(s *chapter) table.Table {
	t := table.Table{
		Title:   fmt.Sprintf("%s: reach, the length in tokens at which F1 falls to %v", s.Title(), s.Threshold),
		Columns: []string{"Method"},
	}
	if !s.HasLengths() {
		return t
	}
	var hasIntervals, guessable bool
	for _, hops := range s.Hops {
		t.Columns = append(t.Columns, names.Hops(hops))
	}
	for _, method := range s.Methods {
		row := []any{method}
		for _, hops := range s.Hops {
			r, ok := s.Reach(method, hops, s.Threshold)
			if !ok {
				row = append(row, nil)
				continue
			}
			row = append(row, reachText(r))
			hasIntervals = hasIntervals || !math.IsNaN(r.Low.Length)
			guessable = guessable || r.Guessable
		}
		t.Add(row...)
	}
	t.Notes = []string{"Intervals need a column n, or low and high."}
	if hasIntervals {
		t.Notes = []string{"95% intervals are in brackets. Nothing is extrapolated past the tested lengths."}
	}
	if guessable {
		t.Notes = append(t.Notes, "Raise --threshold: "+guessableNote+".")
	}
	return t
}
