package report

import (
	"fmt"
	"math"

	"fano/internal/names"
	"fano/internal/study"
	"fano/internal/table"
)

// signWords says what a difference shows.
type signWords struct{ positive, negative, unclear string }

var (
	methodWords = signWords{"better", "worse", "cannot tell"}
	claimWords  = signWords{"holds", "fails", "cannot tell"}
)

func (w signWords) of(d study.Difference) string {
	switch d.Sign() {
	case study.Positive:
		return w.positive
	case study.Negative:
		return w.negative
	default:
		return w.unclear
	}
}

func differenceRows(s *chapter) table.Table {
	return s.differenceTable("paired differences in F1", s.MethodDifferences())
}

func retrievalRows(s *chapter) table.Table {
	return s.differenceTable("what retrieval adds to F1", s.RetrievalDifferences())
}

func (s *chapter) differenceTable(title string, differences []study.Difference) table.Table {
	t := table.Table{
		Title: title + " over " + where(s.Block), Columns: []string{"method", "other", "difference", "low", "high", "pairs", "verdict"},
		Notes: []string{"Each is method minus other, on the samples that both have. The intervals hold together 95% of the time."},
	}
	for _, d := range differences {
		t.Add(d.Method, d.Other, fixed(d.Value, 3), fixed(d.Low, 3), fixed(d.High, 3), d.N, methodWords.of(d))
	}
	return t
}

func claimText(c study.Claim) string {
	switch c.Kind {
	case study.FallsWithLength:
		return fmt.Sprintf("%s falls from %s to %s tokens", names.Method(c.Method), names.Length(c.Block.Lengths[0]), names.Length(c.OtherBlock.Lengths[0]))
	case study.FallsWithHops:
		return fmt.Sprintf("%s falls from %s to %s", names.Method(c.Method), names.HopList(c.Block.Hops[0]), names.Hops(c.OtherBlock.Hops[0]))
	case study.CoTBeatsDirect:
		return "CoT beats Direct"
	case study.InfoQABeatsBaseline:
		return "InfoQA beats the best baseline, " + names.Method(c.Other)
	case study.NeedsDecomposition:
		return "InfoQA needs its decomposition"
	case study.NeedsPruning:
		return "InfoQA needs its pruning"
	}
	return ""
}

func claimRows(s *chapter) table.Table {
	t := table.Table{
		Title: "the paper's claims, here", Columns: []string{"claim", "verdict", "difference", "low", "high", "published"},
		Notes: []string{"Each difference in F1 is paired, and positive if the claim holds. published is the paper's own on the same cells, if it has this model and those cells."},
	}
	for _, c := range s.Claims() {
		published := math.NaN()
		if s.Replication != nil {
			published = s.Replication.Published.Differences(c.Contrast)[0].Value
		}
		t.Add(claimText(c), claimWords.of(c.Difference), score(c.Value), score(c.Low), score(c.High), score(published))
	}
	return t
}
