// Package sheet reads a table as spreadsheets save it: as a workbook, or as text with
// commas, semicolons, tabs or bars, in UTF-8 or UTF-16. Titles above the header, empty
// rows and a repeated header make no difference.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fano/internal/usage"
)

// A Row holds a line's trimmed fields.
type Row struct {
	Line int
	// Fields has those of the known columns that are filled, by the column's Name.
	Fields map[string]string
	// Headings and Cells are the header and the row as the file has them. Cells may be shorter.
	Headings, Cells []string
}

// A Column is known by its Name or its Aliases, whatever their case and punctuation.
type Column struct {
	Name     string
	Aliases  []string
	Required bool
}

// ErrNoColumn marks the refusal of a header that lacks a required column.
var ErrNoColumn = errors.New("the header has no column")

// A record is a row's cells, or why they cannot be told apart.
type record struct {
	line  int
	cells []string
	err   error
}

// A source is one way to find rows in a file: a workbook's sheet, or text split at one separator.
type source struct {
	// sheet is its name in the workbook, or "".
	sheet   string
	records iter.Seq[record]
}

// Read returns the rows under the first line that names every required column.
// It refuses input of more than limit bytes.
func Read(name string, input io.Reader, limit int64, columns []Column) ([]Row, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(input, encoding.BOMOverride(transform.Nop)), limit+1))
	var sources []source
	switch {
	case err != nil:
		return nil, usage.Errorf("%s cannot be read (%w); name a whole CSV file", name, err)
	case int64(len(data)) > limit:
		return nil, usage.Errorf("%s is larger than %d MB; split it", name, limit>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		if sources, err = workbookSources(data, limit); err != nil {
			return nil, usage.Errorf("%s is no XLSX workbook that can be read (%w); unpack it, or save it as CSV", name, err)
		}
	case bytes.ContainsRune(data, 0):
		return nil, usage.Errorf("%s is not text; save it as XLSX, or as CSV in UTF-8", name)
	default:
		sources = textSources(string(data))
	}
	chosen, h, err := choose(name, sources, columns)
	if err != nil {
		return nil, err
	}
	return readRows(name, chosen, h, columns)
}

// choose returns the source that has a complete header.
func choose(name string, sources []source, columns []Column) (chosen source, best header, err error) {
	for _, src := range sources {
		h := findHeader(src, columns)
		if h.isComplete() && best.isComplete() && src.sheet != "" {
			return src, h, usage.Errorf("%s has such a table on the sheets %q and %q; join them, or hide all but one", name, chosen.sheet, src.sheet)
		}
		if h.isBetterThan(best) {
			chosen, best = src, h
		}
	}
	switch {
	case best.line == 0:
		err = usage.Errorf("%s is empty; it needs a header and rows", name)
	case best.missing != nil:
		err = usage.Errorf("%s, line %d: %w %s, only %s; add it, or rename the one that holds it",
			name, best.line, ErrNoColumn, strings.Join(best.missing, " and no column "), List(best.headings))
	case best.duplicate != "":
		err = usage.Errorf("%s, line %d: two columns are called %s; keep one", name, best.line, best.duplicate)
	}
	return chosen, best, err
}

// List quotes the names of columns for a message.
func List(names []string) string {
	const maxListed = 30
	var quoted []string
	for _, name := range names {
		if len(quoted) == maxListed {
			return strings.Join(quoted, ", ") + " and more"
		}
		if name != "" {
			quoted = append(quoted, fmt.Sprintf("%.40q", name))
		}
	}
	return strings.Join(quoted, ", ")
}

func readRows(name string, src source, h header, columns []Column) (rows []Row, err error) {
	for r := range src.records {
		if r.line <= h.line {
			continue
		}
		// Where files were joined the header comes again, perhaps in another order.
		if again := headerOf(r, columns); again.isComplete() {
			h = again
			continue
		}
		row, err := h.rowOf(r, src)
		if err != nil {
			return nil, usage.Errorf("%s, line %d: %w", name, r.line, err)
		}
		if len(row.Fields) > 0 {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (h header) rowOf(r record, src source) (Row, error) {
	row := Row{Line: r.line, Fields: map[string]string{}, Headings: h.headings, Cells: r.cells}
	if r.err != nil {
		return row, r.err
	}
	for i, cell := range r.cells {
		switch {
		case cell == "":
		case i >= len(h.names) && src.sheet == "":
			return row, fmt.Errorf("there are more fields than the header's %d; quote any that holds the separator", len(h.names))
		case i >= len(h.names) || h.names[i] == "":
		case !utf8.ValidString(cell):
			return row, errors.New("the text is not UTF-8; save the file as CSV in UTF-8")
		default:
			row.Fields[h.names[i]] = cell
		}
	}
	return row, nil
}

func trimmed(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}
