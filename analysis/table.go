package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"fano/internal/names"
	"fano/internal/sheet"
	"fano/internal/usage"
	"fano/runner/trace"
)

const (
	maxTableBytes = 8 << 20
	// maxSeriesCells bounds the work of leaving each cell out in turn.
	maxSeriesCells = 400
)

var tableColumns = []sheet.Column{
	{Name: "model"},
	{Name: "method", Required: true},
	{Name: "hops", Aliases: []string{"hop", "hop count"}, Required: true},
	{Name: "length", Aliases: []string{"lengths", "context length"}, Required: true},
	{Name: "f1", Aliases: []string{"f1 score"}, Required: true},
	{Name: "low"}, {Name: "high"}, {Name: "n"}, {Name: "task"}, {Name: "variant"}, {Name: "chance"},
}

// ReadTable reads a score table with the columns model, method, hops, length and
// f1. It also uses low, high, n, task, variant and chance, as tables/scores.csv
// has them. An empty f1 is a cell without a score. name is for messages.
func ReadTable(name string, input io.Reader) ([]Grid, error) {
	rows, err := sheet.Read(name, input, maxTableBytes, tableColumns)
	if err != nil {
		return nil, err
	}
	scores := map[trace.Cell]*Score{}
	lines := map[trace.Cell]int{}
	// seriesCells counts the cells that a fit could use, by a Cell without hops and length.
	seriesCells := map[trace.Cell]int{}
	spellings := map[[2]string]string{}
	fittable := false
	for _, row := range rows {
		unifySpellings(row.Fields, spellings)
		s, err := scoreIn(row.Fields)
		if err == nil && s.Model == "" && rows[0].Fields["model"] != "" {
			err = errors.New("the model is empty; name it in every row")
		}
		if err != nil {
			return nil, usage.Errorf("%s, line %d: %w", name, row.Line, err)
		}
		if earlier := lines[s.Cell]; earlier > 0 {
			return nil, usage.Errorf("%s, line %d: this cell is on line %d already; keep one, or tell them apart in a column variant", name, row.Line, earlier)
		}
		scores[s.Cell] = s
		lines[s.Cell] = row.Line
		if !s.F1.Known() || s.Hops <= 0 || s.Length <= 0 {
			continue
		}
		series := trace.Cell{Model: s.Model, Task: s.Task, Variant: s.Variant, Method: s.Method}
		seriesCells[series]++
		if seriesCells[series] > maxSeriesCells {
			return nil, usage.Errorf("%s, line %d: %s has more than %d cells; group its lengths", name, row.Line, s.Method, maxSeriesCells)
		}
		fittable = fittable || seriesCells[series] >= minCells
	}
	if len(rows) == 0 {
		return nil, usage.Errorf("%s has a header but no cells; add a row for each", name)
	}
	if !fittable {
		return nil, usage.Errorf("%s, lines %d to %d: too few cells; a fit takes %d of one model and method, each with hops, length and f1",
			name, rows[0].Line, rows[len(rows)-1].Line, minCells)
	}
	return gridsOf(scores), nil
}

// unifySpellings gives each name in a row the spelling that it first had in its column,
// so that "Qwen" and "qwen" are one model. spellings is by column and lower-case name.
func unifySpellings(fields map[string]string, spellings map[[2]string]string) {
	for _, column := range []string{"model", "method", "task", "variant"} {
		name := norm.NFC.String(fields[column])
		key := [2]string{column, strings.ToLower(name)}
		spellings[key] = cmp.Or(spellings[key], name)
		fields[column] = spellings[key]
	}
}

// scoreIn reads one row, and returns the first thing that is wrong with it.
func scoreIn(fields map[string]string) (*Score, error) {
	s := &Score{Cell: trace.Cell{Model: fields["model"], Task: fields["task"], Variant: fields["variant"], Method: names.MethodCalled(fields["method"])}}
	s.summarise(nil) // every mean starts as NaN
	var err error
	if s.Method == "" {
		err = errors.New("the method is empty; name it in every row")
	}
	count := func(column string, least float64) int {
		value, ok := wholeNumber(fields[column])
		// Only a run's own table, which names the task, has cells without hops or length.
		mayBeEmpty := least == 0 || s.Task != ""
		if fields[column] == "" && mayBeEmpty {
			return 0
		}
		if !ok || value < least {
			err = cmp.Or(err, fmt.Errorf("%s cannot be %q; give a positive whole number", column, fields[column]))
		}
		return int(value)
	}
	share := func(column string) float64 {
		value, ok := fraction(fields[column])
		if !ok {
			err = cmp.Or(err, fmt.Errorf("%s cannot be %q; give a number from 0 to 1", column, fields[column]))
		}
		return value
	}
	s.Hops = count("hops", 1)
	s.Length = count("length", 1)
	s.Chance = share("chance")
	s.F1 = Estimate{share("f1"), share("low"), share("high"), count("n", 0)}
	switch {
	case err != nil:
	case s.F1.Low > s.F1.Value || s.F1.High < s.F1.Value:
		err = errors.New("f1 lies outside low to high; mend one of the three")
	case s.F1.N > 0 && s.F1.Known() && math.IsNaN(s.F1.Low+s.F1.High):
		s.F1 = Proportion(s.F1.Value, s.F1.N)
	}
	return s, err
}

var thousands = regexp.MustCompile(`^[1-9]\d{0,2}([.,'\pZ]\d{3})+$`)

// wholeNumber reads 2000, 2000.0, 2,000, 2.000 and 2k.
func wholeNumber(text string) (float64, bool) {
	if thousands.MatchString(text) {
		text = sheet.Fold(text)
	}
	digits, inThousands := strings.CutSuffix(strings.ToLower(text), "k")
	value, err := decimal(digits)
	if inThousands {
		value *= 1000
	}
	if whole := math.Round(value); err == nil && whole <= math.MaxInt32 && math.Abs(value-whole) < 1e-6 {
		return whole, true
	}
	return 0, false
}

// fraction reads 0.85, 0,85 and 85%. Nothing, or a mark for it, is NaN.
func fraction(text string) (float64, bool) {
	if folded := sheet.Fold(text); folded == "" || folded == "na" {
		return math.NaN(), true
	}
	digits, percent := strings.CutSuffix(text, "%")
	value, err := decimal(digits)
	if percent {
		value /= 100
	}
	return value, err == nil && value >= 0 && value <= 1
}

func decimal(text string) (float64, error) {
	return strconv.ParseFloat(strings.Replace(strings.TrimSpace(text), ",", ".", 1), 64)
}
