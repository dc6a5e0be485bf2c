package sheet

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

type header struct {
	// line is 0 for none.
	line     int
	headings []string
	// names holds the known column at each position, or "".
	names []string
	// missing holds the required columns that it lacks, and duplicate one that it has twice.
	missing   []string
	duplicate string
}

func (h header) isComplete() bool { return h.line > 0 && h.missing == nil }

// isBetterThan prefers the header that lacks less and, of two that lack some, the wider.
func (h header) isBetterThan(other header) bool {
	if h.line == 0 || other.line == 0 {
		return h.line > 0
	}
	if len(h.missing) != len(other.missing) {
		return len(h.missing) < len(other.missing)
	}
	return h.missing != nil && len(h.headings) > len(other.headings)
}

// maxTitleRows is how many filled rows are searched for the header.
const maxTitleRows = 50

// findHeader returns the first complete header, or else the nearest to one.
func findHeader(src source, columns []Column) (best header) {
	rows := 0
	for r := range src.records {
		if !slices.ContainsFunc(r.cells, func(cell string) bool { return cell != "" }) {
			continue
		}
		if h := headerOf(r, columns); best.line == 0 || len(h.missing) < len(best.missing) {
			best = h
		}
		rows++
		if best.isComplete() || rows == maxTitleRows {
			break
		}
	}
	return best
}

// maxHeadingBytes rules out long cells as headings, since every row is tried as a header.
const maxHeadingBytes = 200

func headerOf(r record, columns []Column) header {
	h := header{line: r.line, headings: r.cells, names: make([]string, len(r.cells))}
	positions := map[string][]int{}
	for i, cell := range r.cells {
		if len(cell) <= maxHeadingBytes {
			positions[Fold(cell)] = append(positions[Fold(cell)], i)
		}
	}
	for _, column := range columns {
		var found []int
		for _, spelling := range append([]string{column.Name}, column.Aliases...) {
			found = positions[Fold(spelling)]
			if found != nil {
				break // an alias yields to those before it
			}
		}
		if len(found) > 1 {
			h.duplicate = column.Name
		}
		if found != nil {
			h.names[found[0]] = column.Name
		} else if column.Required {
			h.missing = append(h.missing, column.Name)
		}
	}
	return h
}

// Fold keeps a name's letters and digits, in lower case.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(name))
}
