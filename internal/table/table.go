// Package table prints tables in every --format. Whatever a cell holds stays
// text: it cannot become a terminal command, a formula, markup or LaTeX.
package table

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	pretty "github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// A Format is a value of --format.
type Format string

// The formats.
const (
	Text     Format = "table"
	JSON     Format = "json"
	CSV      Format = "csv"
	Markdown Format = "markdown"
	LaTeX    Format = "latex"
)

// Formats lists them all.
var Formats = []Format{Text, JSON, CSV, Markdown, LaTeX}

// ForPrograms reports whether a format holds one table and no notes.
func (f Format) ForPrograms() bool { return f == JSON || f == CSV }

// A Table has cells that are strings, ints, bools, floats, Numbers, or nil for none.
type Table struct {
	Title   string
	Columns []string
	// A nil row is a rule between sections.
	Rows  [][]any
	Notes []string
}

// A Number is a float that people see with Decimals places. NaN is none.
type Number struct {
	Value    float64
	Decimals int
}

// Add appends a row.
func (t *Table) Add(cells ...any) { t.Rows = append(t.Rows, cells) }

// Rule ends a section.
func (t *Table) Rule() {
	if n := len(t.Rows); n > 0 && t.Rows[n-1] != nil {
		t.Rows = append(t.Rows, nil)
	}
}

// Drop removes a column, if there is one of that name.
func (t *Table) Drop(name string) {
	if at := slices.Index(t.Columns, name); at >= 0 {
		t.Columns = slices.Delete(t.Columns, at, at+1)
		for i, row := range t.Rows {
			if row != nil {
				t.Rows[i] = slices.Delete(row, at, at+1)
			}
		}
	}
}

// Write prints the table.
func (t Table) Write(w io.Writer, format Format) error {
	var out bytes.Buffer
	var err error
	switch format {
	case JSON:
		err = t.json(&out)
	case CSV:
		err = t.csv(&out)
	case Markdown:
		t.markdown(&out)
	case LaTeX:
		t.latex(&out)
	default:
		t.text(&out)
	}
	if err == nil {
		_, err = out.WriteTo(w)
	}
	return err
}

// plain returns a cell as programs get it.
func plain(cell any) any {
	if number, ok := cell.(Number); ok {
		cell = number.Value
	}
	value, ok := cell.(float64)
	if !ok {
		return cell
	}
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return nil
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 10, 64), 64) // drops rounding noise
	return value
}

// Show returns a cell as people see it.
func Show(cell any) string {
	if plain(cell) == nil {
		return "–"
	}
	switch cell := cell.(type) {
	case Number:
		shown := strconv.FormatFloat(cell.Value, 'f', cell.Decimals, 64)
		if strings.Trim(shown, "-0.") == "" {
			return strings.TrimPrefix(shown, "-")
		}
		return shown
	case float64:
		return strconv.FormatFloat(cell, 'g', 4, 64)
	default:
		return fmt.Sprint(cell)
	}
}

// Printable spells out the characters that a terminal would obey.
func Printable(s string) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if isControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// isControl reports whether a terminal would act on a character, and not show it.
func isControl(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
}

func (t Table) json(out *bytes.Buffer) error {
	var objects []string
	for _, row := range t.Rows {
		var fields []string // not a map, which would lose the columns' order
		for i, cell := range row {
			value, err := json.Marshal(plain(cell))
			if err != nil {
				return err
			}
			name, _ := json.Marshal(t.Columns[i])
			fields = append(fields, fmt.Sprintf("%s: %s", name, value))
		}
		if row != nil {
			objects = append(objects, "\n  {"+strings.Join(fields, ", ")+"}")
		}
	}
	for _, r := range "[" + strings.Join(objects, ",") + "\n]\n" {
		if isControl(r) { // the library escapes only the controls of ASCII
			fmt.Fprintf(out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return nil
}

func (t Table) csv(out *bytes.Buffer) error {
	records := [][]string{mapped(t.Columns, func(name string) string { return csvField(name) })}
	for _, row := range t.Rows {
		if row != nil {
			records = append(records, mapped(row, csvField))
		}
	}
	return csv.NewWriter(out).WriteAll(records)
}

func csvField(cell any) string {
	switch value := plain(cell).(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case string:
		if strings.IndexAny(strings.TrimSpace(value), "=+-@") == 0 { // a spreadsheet would run it
			value = "'" + value
		}
		return Printable(value)
	default:
		return fmt.Sprint(value)
	}
}

func (t Table) text(out *bytes.Buffer) {
	w := pretty.NewWriter()
	w.SetStyle(pretty.StyleLight)
	style := w.Style()
	style.Format.Header = text.FormatDefault
	style.Options.DrawBorder, style.Options.SeparateColumns = false, false
	var configs []pretty.ColumnConfig
	for i := range t.Columns {
		align := text.AlignLeft
		if t.Numeric(i) {
			align = text.AlignRight
		}
		configs = append(configs, pretty.ColumnConfig{Number: i + 1, Align: align, AlignHeader: align})
	}
	w.SetColumnConfigs(configs)
	w.AppendHeader(mapped(t.Columns, func(name string) any { return Printable(name) }))
	for _, row := range t.Rows {
		if row == nil {
			w.AppendSeparator()
		} else {
			w.AppendRow(mapped(row, func(cell any) any { return Printable(Show(cell)) }))
		}
	}
	w.SuppressTrailingSpaces()
	if t.Title != "" {
		fmt.Fprintf(out, "%s\n\n", Printable(t.Title))
	}
	fmt.Fprintln(out, w.Render())
	for i, note := range t.Notes {
		if i == 0 {
			out.WriteByte('\n')
		}
		for line := range strings.Lines(text.WrapSoft(Printable(note), 100)) {
			fmt.Fprintln(out, strings.TrimRight(line, " \n"))
		}
	}
}

// Numeric reports whether a column holds numbers, and so aligns to the right.
func (t Table) Numeric(column int) bool {
	for _, row := range t.Rows {
		if row != nil {
			switch row[column].(type) {
			case int, int64, float64, Number:
				return true
			}
		}
	}
	return false
}

func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
