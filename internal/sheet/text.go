package sheet

import (
	"encoding/csv"
	"errors"
	"iter"
	"slices"
	"strings"
)

func textSources(text string) (sources []source) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	lines := strings.SplitAfter(text, "\n")
	for _, separator := range ",;\t|" {
		records := quotedRecords(text, lines, separator)
		// Many programs write tab-separated text without any quoting.
		if separator == '\t' && strings.Contains(text, "\t") && hasOpenQuote(records) {
			records = plainRecords(lines, "\t")
		}
		sources = append(sources, source{records: records})
	}
	return sources
}

var (
	errOpenQuote = errors.New("a cell opens with a quote that does not enclose it, and would swallow what follows; " +
		"put the whole cell in quotes and double those inside it, or save the file as XLSX")
	errSwallows = errors.New("a cell opens with a quote that closes lines later, and those lines look like rows of their own; " +
		"put the whole cell in quotes and double those inside it, or save the file as XLSX")
)

func hasOpenQuote(records iter.Seq[record]) bool {
	for r := range records {
		if errors.Is(r.err, errOpenQuote) {
			return true
		}
	}
	return false
}

func plainRecords(lines []string, separator string) iter.Seq[record] {
	return func(yield func(record) bool) {
		for i, line := range lines {
			if !yield(record{line: i + 1, cells: trimmed(strings.Split(line, separator))}) {
				return
			}
		}
	}
}

func quotedRecords(text string, lines []string, separator rune) iter.Seq[record] {
	return func(yield func(record) bool) {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = separator
		reader.FieldsPerRecord = -1 // any number
		reader.LazyQuotes = true
		reader.TrimLeadingSpace = separator != '\t' // it would swallow empty cells between tabs
		for {
			cells, err := reader.Read()
			if err != nil { // with lazy quotes, only the end of the text
				return
			}
			var r record
			r.line, _ = reader.FieldPos(0)
			for i, cell := range cells {
				if line, column := reader.FieldPos(i); r.err == nil && strings.HasPrefix(lines[line-1][column-1:], `"`) {
					spanned := lines[line-1 : min(line+strings.Count(cell, "\n"), len(lines))]
					r.err = checkQuoted(cell, spanned, column-1, string(separator), len(cells))
				}
			}
			r.cells = trimmed(cells)
			if !yield(r) {
				return
			}
		}
	}
}

// checkQuoted looks at a cell that begins with a quote, at a byte of the first of its lines.
// The quote may be the cell's own text, and then the cell has run on into others.
func checkQuoted(cell string, lines []string, start int, separator string, width int) error {
	if !strings.ContainsAny(cell, separator+"\n") {
		return nil
	}
	written := lines[0][start:]
	if len(lines) > 1 {
		written += strings.Join(lines[1:], "")
	}
	if !strings.HasPrefix(written, `"`+strings.ReplaceAll(cell, `"`, `""`)+`"`) {
		return errOpenQuote
	}
	// A comma in prose has a space after it, and a separator has none.
	isProse := func(line string) bool {
		return strings.TrimSpace(line) != "" && strings.Count(line, separator)-strings.Count(line, separator+" ") != width-1
	}
	if len(lines) > 1 && strings.Contains(cell, separator) && !strings.Contains(cell, `"`) && !slices.ContainsFunc(lines, isProse) {
		return errSwallows
	}
	return nil
}
