package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/table"
	"fano/runner/trace"
)

// scoreRows is tables/scores.csv: a row for each cell that was asked for.
func scoreRows(of *chapter) table.Table {
	t := table.Table{Columns: []string{
		"method", "hops", "length", "f1", "low", "high", "n", "exact_match", "chance",
		"input_tokens", "output_tokens", "context_tokens", "server_tokens",
	}}
	for _, outcome := range trace.Outcomes() {
		t.Columns = append(t.Columns, string(outcome))
	}
	t.Columns = append(t.Columns, "failed", "stale", "planned")
	for _, s := range of.Scores() {
		row := []any{
			s.Method, orNone(s.Hops), orNone(s.Length), s.F1.Value, s.F1.Low, s.F1.High, s.F1.N,
			s.ExactMatch, s.Chance, s.InputTokens, s.OutputTokens, s.ContextTokens, s.ServerTokens,
		}
		for _, outcome := range trace.Outcomes() {
			row = append(row, s.Outcomes[outcome])
		}
		t.Add(append(row, s.Failed, s.Stale, s.Planned)...)
	}
	return t
}

// orNone leaves a cell empty for a hop count or a length that is unknown.
func orNone(n int) any {
	if n == 0 {
		return nil
	}
	return n
}

// averageRows is tables/averages.csv.
func averageRows(s *chapter) table.Table {
	t := table.Table{Columns: []string{"method", "hops", "length", "f1", "low", "high", "n"}}
	for _, method := range s.Methods {
		for _, block := range s.Blocks() {
			e := s.Average(method, block)
			t.Add(method, names.HopList(block.Hops...), blockLength(block), e.Value, e.Low, e.High, e.N)
		}
	}
	return t
}

func blockLength(block analysis.Block) string {
	if len(block.Lengths) > 1 {
		return "all"
	}
	return names.Length(block.Lengths[0])
}

// tableTwo lays a grid out as the paper's Table 2. Each interval stands on a line
// beneath its score, which keeps ten methods within a terminal's width.
func tableTwo(s *chapter) table.Table {
	g := s.Grid
	t := table.Table{Title: g.Title() + ": F1 with 95% intervals", Columns: append([]string{"Hops", "Length", "n", "Floor"}, labels(g.Methods)...)}
	for _, hops := range g.Hops {
		for _, length := range g.Lengths {
			if asked(g, hops, length) {
				addScores(&t, g, analysis.Block{Hops: []int{hops}, Lengths: []int{length}}, names.HopList(hops))
			}
		}
		t.Rule()
	}
	for _, block := range g.Blocks() {
		addScores(&t, g, block, "mean "+names.HopList(block.Hops...))
	}
	if n := len(t.Rows); n > 0 && t.Rows[n-1] == nil {
		t.Rows = t.Rows[:n-1]
	}
	t.Notes = tableTwoNotes(g)
	if s.Sequential {
		t.Notes[0] += " A hop is one step of the walk."
	}
	return t
}

func asked(g analysis.Grid, hops, length int) bool {
	return slices.ContainsFunc(g.Methods, func(method string) bool { return g.At(method, hops, length) != nil })
}

// addScores adds a row with each method's mean over a block, and a row with their intervals.
func addScores(t *table.Table, g analysis.Grid, block analysis.Block, label string) {
	var scores, intervals []any
	var counts []int
	for _, method := range g.Methods {
		e := g.Average(method, block)
		marks := blockMarks(g, method, block)
		shown := link{text: table.Show(score(e.Value)) + marks}
		if s := g.At(method, block.Hops[0], block.Lengths[0]); s != nil && len(block.Hops)*len(block.Lengths) == 1 {
			shown.id = anchor("c", s.Cell)
		}
		scores = append(scores, shown)
		intervals = append(intervals, interval(e))
		if e.N > 0 {
			counts = append(counts, e.N)
		}
	}
	t.Add(append([]any{label, blockLength(block), countRange(counts), score(meanFloor(g, block))}, scores...)...)
	if slices.ContainsFunc(intervals, func(text any) bool { return text != "" }) {
		t.Add(append([]any{"", "", "", ""}, intervals...)...)
	}
}

// blockMarks returns the marks of a method's cells in a block, each once.
func blockMarks(g analysis.Grid, method string, block analysis.Block) string {
	var marks []string
	eachCell(block, func(hops, length int) {
		s := g.At(method, hops, length)
		if s == nil {
			return
		}
		if s.Outcomes[trace.Overflow] > 0 {
			marks = appendNew(marks, overflowMark)
		}
		if s.Failed > 0 || s.Stale > 0 {
			marks = appendNew(marks, missingMark)
		}
	})
	return strings.Join(marks, "")
}

// meanFloor is the mean score of a blind guess over a block, or NaN if a cell has none.
func meanFloor(g analysis.Grid, block analysis.Block) (floor float64) {
	eachCell(block, func(hops, length int) { floor += g.Floor(hops, length) / float64(len(block.Hops)*len(block.Lengths)) })
	return floor
}

func eachCell(block analysis.Block, visit func(hops, length int)) {
	for _, hops := range block.Hops {
		for _, length := range block.Lengths {
			visit(hops, length)
		}
	}
}

func score(value float64) table.Number { return table.Number{Value: value, Decimals: 2} }

// interval writes .35–.81, rounding outwards so that it never claims too much.
func interval(e analysis.Estimate) string {
	if math.IsNaN(e.Low) {
		return ""
	}
	short := func(hundredths float64) string {
		return strings.TrimPrefix(fmt.Sprintf("%.2f", math.Abs(hundredths)/100), "0")
	}
	return short(math.Floor(e.Low*100+1e-9)) + "–" + short(math.Ceil(e.High*100-1e-9))
}

func countRange(counts []int) string {
	if len(counts) == 0 {
		return "0"
	}
	if low, high := slices.Min(counts), slices.Max(counts); low < high {
		return fmt.Sprintf("%d–%d", low, high)
	}
	return fmt.Sprint(counts[0])
}

const (
	overflowMark = "†"
	missingMark  = "‡"
)

func tableTwoNotes(g analysis.Grid) []string {
	notes := []string{"n counts each method's scored trials, and Floor is the score of a blind guess."}
	if headline := g.Headline(); len(headline.Hops) > 1 {
		notes[0] += fmt.Sprintf(" The headline is the mean over %s at all lengths.", names.Hops(headline.Hops...))
	}
	var overflow, failed, stale int
	unscored := len(g.Methods) * len(g.Hops) * len(g.Lengths)
	for _, s := range g.Scores() {
		overflow += s.Outcomes[trace.Overflow]
		failed += s.Failed
		stale += s.Stale
		if s.F1.Known() {
			unscored--
		}
	}
	if unscored > 0 {
		notes = append(notes, "A dash has no scored trial, or is a mean over such a cell.")
	}
	if overflow > 0 {
		notes = append(notes, fmt.Sprintf("%s The context did not fit the model's window in %s, left out of the score.", overflowMark, names.Count(overflow, "trial")))
	}
	if failed > 0 {
		notes = append(notes, fmt.Sprintf("%s The server failed on %s, left out of the score; the same run command tries again.", missingMark, names.Count(failed, "trial")))
	}
	if stale > 0 {
		notes = append(notes, fmt.Sprintf("%s Rescoring left %s stale and out of the score; the same run command redoes that.", missingMark, names.Count(stale, "trial")))
	}
	return notes
}

// outcomeTable counts how each method's trials ended.
func outcomeTable(g analysis.Grid) table.Table {
	t := table.Table{
		Title:   g.Title() + ": outcomes",
		Columns: []string{"Method", "Reply tokens"},
		Notes:   []string{"Reply tokens is the mean for a trial, over all its calls. Failed trials are the server's faults."},
	}
	for _, outcome := range trace.Outcomes() {
		t.Columns = append(t.Columns, string(outcome))
	}
	t.Columns = append(t.Columns, "failed")
	for _, method := range g.Methods {
		var tokens, scored float64
		counts := make([]int, len(trace.Outcomes())+1)
		for _, s := range g.Scores() {
			if s.Method != method {
				continue
			}
			if s.F1.N > 0 {
				tokens += s.OutputTokens * float64(s.F1.N)
				scored += float64(s.F1.N)
			}
			for i, outcome := range trace.Outcomes() {
				counts[i] += s.Outcomes[outcome]
			}
			counts[len(counts)-1] += s.Failed
		}
		row := []any{method, table.Number{Value: tokens / scored}}
		for _, count := range counts {
			row = append(row, count)
		}
		t.Add(row...)
	}
	return t
}
