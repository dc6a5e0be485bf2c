package report

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"fano/analysis/paper"
	"fano/internal/study"
	"fano/internal/table"
)

// describeSetUp says how the run differs from the paper's. It is "" if the paper lacks the model.
func (s *chapter) describeSetUp() string {
	if s.Replication == nil {
		return ""
	}
	model, settings := s.Replication.Model, s.Replication.Settings
	differences := []string{
		fmt.Sprintf("it ran behind a vendor's API, and this model locally in %s", cmp.Or(model.Quantization, "an unknown quantization")),
		"its prompts and samples are not public, and these are fano's own",
	}
	var counts []int
	for _, score := range s.Scores() {
		counts = append(counts, score.F1.N)
	}
	for _, d := range []struct {
		what         string
		theirs, ours any
	}{
		{"samples a cell", fmt.Sprint(paper.Samples), countRange(counts)},
		{"as temperature", paper.Temperature, settings.Temperature},
		{"tokens a reply", paper.MaxTokens, settings.MaxTokens},
	} {
		if d.theirs != d.ours {
			differences = append(differences, fmt.Sprintf("it has %v %s, and this run %v", d.theirs, d.what, d.ours))
		}
	}
	differences = append(differences, fmt.Sprintf("it is silent on distractors and thinking, and this run has %s and --think=%v", s.Variant, settings.Think))
	return "The paper's set-up differs: " + strings.Join(differences, "; ") + ". So rankings and trends can be compared, and single cells can't."
}

func publishedRows(s *chapter) table.Table {
	t := table.Table{Columns: []string{"method", "hops", "length", "f1", "low", "high", "published", "n"}}
	for _, score := range s.Scores() {
		if s.Replication == nil || !score.F1.Known() {
			continue
		}
		if theirs := s.Replication.Published.At(score.Method, score.Hops, score.Length); theirs != nil {
			t.Add(score.Method, score.Hops, score.Length, score.F1.Value, score.F1.Low, score.F1.High, theirs.F1.Value, score.F1.N)
		}
	}
	return t
}

// rankingFinding words Spearman's rank correlation.
func rankingFinding(r study.Ranking) string {
	if len(r.Methods) == 0 {
		return "The run has no complete block of cells in common with the paper, so only its trends can be compared."
	}
	rho := r.Correlation()
	agreement := "does not agree"
	switch {
	case math.IsNaN(rho):
		return "Too few methods differ to judge their ranking against the paper's."
	case rho >= 0.8:
		agreement = "agrees"
	case rho >= 0.4:
		agreement = "partly agrees"
	}
	return fmt.Sprintf("The ranking of %d methods %s with the paper's (rank correlation %.2f).", len(r.Methods), agreement, rho)
}

func rankingTable(s *chapter) table.Table {
	r := s.Ranking()
	t := table.Table{
		Title:   fmt.Sprintf("%s: beside the paper, over %s", s.Title(), where(r.Block)),
		Columns: []string{"Method", "F1 here", "95% interval", "Published", "Rank here", "Published rank"},
		Notes:   []string{rankingFinding(r), s.describeSetUp()},
	}
	ours, theirs := study.Ranks(r.Ours), study.Ranks(r.Theirs)
	for i, method := range r.Methods {
		t.Add(method, score(r.Ours[i]), interval(s.Average(method, r.Block)), score(r.Theirs[i]), ours[i], theirs[i])
	}
	return t
}
