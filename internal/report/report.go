// Package report turns stored runs into tables, figures and one HTML page. It
// needs no model, and decides only how to say what analysis found.
package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"

	"fano/analysis"
	"fano/internal/table"
	"fano/internal/wholefile"
	"fano/plots"
)

// A Report is the analysis of one run or several.
type Report struct {
	sources  []*source
	studies  []*study
	speeds   analysis.Speeds
	samples  sampleStatistics
	warnings []string

	comparisons   []*comparison
	missingShards bool
}

// Warnings returns what a reader must know before trusting the numbers.
func (r *Report) Warnings() []string { return r.warnings }

// Print writes the main tables and the findings for people, or the rows of
// scores.csv for programs.
func (r *Report) Print(w io.Writer, format table.Format) error {
	if format.ForPrograms() {
		return stack(r.studies, scoreRows).Write(w, format)
	}
	tables := r.verdictTables()
	for _, s := range r.studies {
		tables = append(tables, tableTwo(s), outcomeTable(s.Grid))
		if s.hasReach() {
			tables = append(tables, reachTable(s))
		}
		if s.executions() != nil {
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
		for _, s := range r.studies {
			views = append(views, kind.views(s)...)
		}
		out.addTable(kind.name, format, stack(r.studies, kind.rows), views...)
	}
	out.addTable("samples", format, r.samples.table(), r.samples.table())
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

// A figure has a file name, and belongs to a study or to the whole report.
type figure struct {
	*plots.Figure
	name  string
	study *study
	// ladder marks the figure of a comparison.
	ladder bool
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
		f[figure.path(".png")], f[figure.path(".svg")] = drawn[i].png.Bytes(), drawn[i].svg.Bytes()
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
