package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/study"
	"fano/internal/table"
)

// A tableKind is a file under tables/.
type tableKind struct {
	name string
	// rows gives a study's rows for programs, without model, task and variant.
	rows func(*chapter) table.Table
	// view, if set, lays them out another way for people.
	view func(*chapter) table.Table
}

var tableKinds = []tableKind{
	{"scores", scoreRows, tableTwo},
	{"averages", averageRows, func(*chapter) table.Table { return table.Table{} }}, // part of Table 2
	{"reach", reachRows, reachTable},
	{"turns", turnRows, turnTable},
	{"differences", differenceRows, nil},
	{"retrieval", retrievalRows, nil},
	{"claims", claimRows, nil},
	{"published", publishedRows, rankingTable},
	{"costs", costRows, nil},
	{"fit-grid", gridFitRows, nil},
	{"fit-free", freeFitRows, nil},
	{"rivals", rivalRows, nil},
	{"chains", chainRows, nil},
	{"hops", hopRows, nil},
	{"mistakes", mistakeRows, nil},
}

// views returns the study's table for people, or none if it would be empty.
func (k tableKind) views(s *chapter) []table.Table {
	var t table.Table
	if k.view != nil {
		t = k.view(s)
	} else {
		t = withFootnotes(k.rows(s))
		t.Title = s.Title() + ": " + t.Title
	}
	if len(t.Rows) == 0 {
		return nil
	}
	return []table.Table{t}
}

// stack joins the rows of all chapters. Model comes first, and task and variant
// after n where there is one, as in scores.csv, or else last.
func stack(chapters []*chapter, rows func(*chapter) table.Table) (all table.Table) {
	if len(chapters) == 0 {
		chapters = chaptersOf(study.OfGrids([]analysis.Grid{{}}, 0)) // for the header
	}
	for _, s := range chapters {
		t := rows(s)
		at := slices.Index(t.Columns, "n") + 1
		if at == 0 {
			at = len(t.Columns)
		}
		all.Columns = slices.Concat([]string{"model"}, t.Columns[:at], []string{"task", "variant"}, t.Columns[at:])
		for _, row := range t.Rows {
			all.Add(slices.Concat([]any{s.Model}, row[:at], []any{s.Task, s.Variant}, row[at:])...)
		}
	}
	return all
}

// remarks is a cell of a column "note". Programs get it as one text, and people as footnotes.
type remarks []string

func (r remarks) String() string { return strings.Join(r, "; also, ") }

// MarshalText makes the cell a string in JSON.
func (r remarks) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// withFootnotes moves the remarks of a column "note" beneath the table, each once.
func withFootnotes(t table.Table) table.Table {
	column := slices.Index(t.Columns, "note")
	if column < 0 {
		return t
	}
	var footnotes []string
	for _, row := range t.Rows {
		var marks []string
		cell, _ := row[column].(remarks)
		for _, remark := range cell {
			footnotes = appendNew(footnotes, remark)
			marks = append(marks, fmt.Sprintf("(%d)", slices.Index(footnotes, remark)+1))
		}
		row[column] = strings.Join(marks, " ")
	}
	for i, footnote := range footnotes {
		t.Notes = append(t.Notes, fmt.Sprintf("(%d) %s.", i+1, footnote))
	}
	if footnotes == nil {
		t.Drop("note")
	}
	return t
}

func fixed(value float64, decimals int) table.Number {
	return table.Number{Value: value, Decimals: decimals}
}

func costRows(s *chapter) table.Table {
	t := table.Table{
		Title:   "cost over " + where(s.Block),
		Columns: []string{"method", "f1", "exact_match", "tokens", "seconds", "tokens_per_right", "seconds_per_right"},
		Notes: []string{"A trial's tokens are the distinct prompt tokens and the output that it would need alone. " +
			"Seconds follow from the run's measured rates. A right answer is an exact match."},
	}
	for _, method := range s.Methods {
		c := s.Cost(method, s.Block, s.Speeds)
		t.Add(method, score(s.Average(method, s.Block).Value), score(c.Right), fixed(c.Tokens, 0), fixed(c.Seconds, 2), fixed(c.Tokens/c.Right, 0), fixed(c.Seconds/c.Right, 2))
	}
	return t
}

func chainRows(s *chapter) table.Table {
	t := table.Table{
		Title:   "where chains break",
		Columns: []string{"method", "hops", "n", "first_wrong_hop", "step_error", "low", "high", "whole_chains", "equation_10"},
		Notes: []string{"first_wrong_hop counts the trials that first missed hop 1, 2 and so on. step_error is ε, the share of hops missed from a right start. " +
			"equation_10 is the share of whole chains that one ε for all hop counts would give, length by length."},
	}
	methods, breaks := s.ChainBreaks()
	for i, method := range methods {
		for _, b := range breaks[i] {
			var firstWrong []string
			for _, trials := range b.FirstWrong {
				firstWrong = append(firstWrong, strconv.Itoa(trials))
			}
			t.Add(method, b.Hops, b.Success.N, strings.Join(firstWrong, " "),
				fixed(b.StepError.Value, 3), fixed(b.StepError.Low, 3), fixed(b.StepError.High, 3), score(b.Success.Value), score(b.Predicted))
		}
	}
	return t
}

func mistakeRows(s *chapter) table.Table {
	t := table.Table{
		Title: "wrong answers", Columns: []string{"method", "wrong"},
		Notes: []string{"A bridge is an earlier entity of the gold chain, and a decoy the end of another chain. An invented answer is not in the context. " +
			"drifted counts the contracted questions that lost the finding or a constraint, judged by their words alone."},
	}
	for _, kind := range analysis.Mistakes() {
		t.Columns = append(t.Columns, string(kind))
	}
	t.Columns = append(t.Columns, "contracted", "drifted")
	for _, method := range s.Methods {
		tally := s.Tally(method, s.Diagnoses)
		row := []any{method, tally.Wrong}
		for _, kind := range analysis.Mistakes() {
			row = append(row, tally.Mistakes[kind])
		}
		t.Add(append(row, tally.Contractions, tally.Drifted)...)
	}
	return t
}

func labels(methods []string) (list []string) {
	for _, method := range methods {
		list = append(list, names.Method(method))
	}
	return list
}
