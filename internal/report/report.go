// Package report turns stored runs into tables, figures and one HTML page. It
// holds wording and layout only: pool merges the runs, study and verdict draw the
// conclusions, and analysis does the statistics. It needs no model.
package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"fano/analysis"
	"fano/internal/pool"
	"fano/internal/study"
	"fano/internal/table"
	"fano/internal/verdict"
	"fano/internal/wholefile"
	"fano/plots"
)

// A Report is the analysis of one run or several.
type Report struct {
	pool        *pool.Pool
	chapters    []*chapter
	comparisons []*verdict.Comparison
	warnings    []string
}

// Load reports on runs, and on any comparison that they were made for. Reach is read at the threshold.
func Load(threshold float64, dirs ...string) (*Report, error) {
	p, err := pool.Read(dirs...)
	if err != nil {
		return nil, err
	}
	comparisons, err := verdict.Stored(p)
	if err != nil {
		return nil, err
	}
	return newReport(p, threshold, comparisons...)
}

// Compare reports on runs that were made apart as a comparison. The first is the base's.
func Compare(threshold, margin float64, dirs ...string) (*Report, error) {
	p, err := pool.ReadApart(dirs...)
	if err != nil {
		return nil, err
	}
	comparison, err := verdict.Across(p, margin, dirs[0])
	if err != nil {
		return nil, err
	}
	return newReport(p, threshold, comparison)
}

func newReport(p *pool.Pool, threshold float64, comparisons ...*verdict.Comparison) (*Report, error) {
	studies, err := study.OfPool(p, threshold)
	if err != nil {
		return nil, err
	}
	r := &Report{pool: p, chapters: chaptersOf(studies), comparisons: comparisons}
	r.warnings = slices.Concat(p.Warnings, r.runWarnings())
	for _, c := range comparisons {
		r.warnings = append(r.warnings, c.Warnings...)
	}
	return r, nil
}

// MissingShards reports whether a part of a sharded run is absent or unfinished.
func (r *Report) MissingShards() bool { return r.pool.MissingShards }

// Verdicts returns the verdict on each candidate, if the runs are a comparison.
func (r *Report) Verdicts() []analysis.Verdict {
	var verdicts []analysis.Verdict
	for _, c := range r.comparisons {
		for _, candidate := range c.Candidates {
			verdicts = append(verdicts, candidate.Verdict)
		}
	}
	return verdicts
}

// Warnings returns what a reader must know before trusting the numbers.
func (r *Report) Warnings() []string { return r.warnings }

// Print writes the main tables and the findings for people, or the rows of
// scores.csv for programs.
func (r *Report) Print(w io.Writer, format table.Format) error {
	if format.ForPrograms() {
		return stack(r.chapters, scoreRows).Write(w, format)
	}
	tables := r.verdictTables()
	for _, s := range r.chapters {
		tables = append(tables, tableTwo(s), outcomeTable(s.Grid))
		if s.HasReach() {
			tables = append(tables, reachTable(s))
		}
		if s.Executions() != nil {
			tables = append(tables, turnTable(s))
		}
	}
	return writeTables(w, format, tables...)
}

func writeTables(w io.Writer, format table.Format, tables ...table.Table) error {
	for _, t := range tables {
		if err := t.Write(w, format); err != nil {
			return err
		}
		if !format.ForPrograms() {
			fmt.Fprintln(w)
		}
	}
	return nil
}

// Write stores report.html, the figures and the tables under a directory. The
// tables come as CSV, and also in the given format unless that is the terminal's.
func (r *Report) Write(dir string, format table.Format) error {
	out := files{}
	for _, kind := range tableKinds {
		var views []table.Table
		for _, s := range r.chapters {
			views = append(views, kind.views(s)...)
		}
		out.addTable(kind.name, format, stack(r.chapters, kind.rows), views...)
	}
	out.addTable("samples", format, r.sampleTable(), r.sampleTable())
	if r.comparisons != nil {
		out.addTable("compare", format, r.verdictRows(), r.verdictTables()...)
	}
	figures := r.figures()
	if err := out.addFigures(figures); err != nil {
		return err
	}
	page, err := r.page(figures, out)
	if err != nil {
		return err
	}
	out["report.html"] = page
	return out.store(dir)
}

// files holds contents by their paths below the output directory.
type files map[string][]byte

var extensions = map[table.Format]string{table.CSV: ".csv", table.JSON: ".json", table.Markdown: ".md", table.LaTeX: ".tex"}

// addTable stores a table as CSV and in the given format: its rows for programs, or its views for people.
func (f files) addTable(name string, format table.Format, rows table.Table, views ...table.Table) {
	for _, format := range []table.Format{table.CSV, format} {
		tables := views
		if format.ForPrograms() {
			tables = []table.Table{rows}
		}
		if extension, ok := extensions[format]; ok && len(tables) > 0 {
			var content bytes.Buffer
			_ = writeTables(&content, format, tables...) // a buffer takes all
			f["tables/"+name+extension] = content.Bytes()
		}
	}
}

// A figure has a file name, and belongs to a chapter, to a comparison or to the whole report.
type figure struct {
	*plots.Figure
	name         string
	chapter      *chapter
	ofComparison bool
}

func (f figure) path(extension string) string { return "figures/" + f.name + extension }

func (f files) addFigures(figures []figure) error {
	drawn := make([]struct{ png, svg bytes.Buffer }, len(figures))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each holds a whole bitmap
	for i, figure := range figures {
		group.Go(func() error { return errors.Join(figure.WritePNG(&drawn[i].png), figure.WriteSVG(&drawn[i].svg)) })
	}
	err := group.Wait()
	for i, figure := range figures {
		f[figure.path(".png")] = drawn[i].png.Bytes()
		f[figure.path(".svg")] = drawn[i].svg.Bytes()
	}
	return err
}

func (f files) store(dir string) error {
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := wholefile.WriteBytes(path, content); err != nil {
			return err
		}
	}
	return nil
}
