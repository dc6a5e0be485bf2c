package report

import (
	"fmt"
	"math"
	"slices"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/table"
)

// The methods that the paper's claims are about.
const (
	infoQA = "infoqa"
	cot    = "cot"
	direct = "direct"
)

const retrieval = "infoqa-retrieve"

type difference struct {
	analysis.Contrast
	analysis.Estimate
}

func (s *study) estimate(contrasts []analysis.Contrast) (all []difference) {
	for i, e := range s.Differences(contrasts...) {
		all = append(all, difference{contrasts[i], e})
	}
	return all
}

// pairMethods sets InfoQA against each other method or, without it, all against all.
func (s *study) pairMethods() []difference {
	var contrasts []analysis.Contrast
	for i, method := range s.Methods {
		for j, other := range s.Methods {
			if method == retrieval || other == retrieval {
				continue // it has a table of its own
			} else if method == infoQA && i != j || j < i && !slices.Contains(s.Methods, infoQA) {
				contrasts = append(contrasts, analysis.Between(method, other, s.block))
			}
		}
	}
	return s.estimate(contrasts)
}

// verdict is yes or no if the interval excludes 0.
func (d difference) verdict(yes, no string) string {
	switch {
	case d.Low > 0:
		return yes
	case d.High < 0:
		return no
	}
	return "cannot tell"
}

func differenceRows(s *study) table.Table {
	return s.differenceTable("paired differences in F1", s.differences())
}

// retrievalRows sets retrieval against each other method.
func retrievalRows(s *study) table.Table {
	var contrasts []analysis.Contrast
	for _, other := range s.Methods {
		if slices.Contains(s.Methods, retrieval) && other != retrieval {
			contrasts = append(contrasts, analysis.Between(retrieval, other, s.block))
		}
	}
	return s.differenceTable("what retrieval adds to F1", s.estimate(contrasts))
}

func (s *study) differenceTable(title string, differences []difference) table.Table {
	t := table.Table{
		Title: title + " over " + where(s.block), Columns: []string{"method", "other", "difference", "low", "high", "pairs", "verdict"},
		Notes: []string{"Each is method minus other, on the samples that both have. The intervals hold together 95% of the time."},
	}
	for _, d := range differences {
		t.Add(d.Method, d.Other, fixed(d.Value, 3), fixed(d.Low, 3), fixed(d.High, 3), d.N, d.verdict("better", "worse"))
	}
	return t
}

// best returns the method with the highest mean among those that qualify, or "".
func (s *study) best(qualifies func(method string) bool) (best string) {
	most := math.Inf(-1)
	for _, method := range s.Methods {
		if mean := s.Average(method, s.block).Value; qualifies(method) && mean > most {
			best, most = method, mean
		}
	}
	return best
}

func (s *study) infoQAAgainst(other string) (difference, bool) {
	i := slices.IndexFunc(s.differences(), func(d difference) bool { return d.Method == infoQA && d.Other == other && d.Known() })
	if i < 0 {
		return difference{}, false
	}
	return s.differences()[i], true
}

type claim struct {
	text string
	difference
}

// claims tests what the paper found, as far as the grid allows.
func (s *study) claims() (all []claim) {
	if len(s.block.Lengths) == 0 {
		return nil
	}
	method := s.Methods[0]
	if slices.Contains(s.Methods, cot) {
		method = cot
	}
	var texts []string
	var trends []analysis.Contrast
	falls := func(what string, from, to analysis.Block) {
		texts = append(texts, fmt.Sprintf("%s falls %s", names.Method(method), what))
		trends = append(trends, analysis.Contrast{Method: method, Other: method, Block: from, OtherBlock: to})
	}
	hops, lengths := s.block.Hops, s.block.Lengths
	if last := len(lengths) - 1; last > 0 {
		falls(fmt.Sprintf("from %s to %s tokens", names.Length(lengths[0]), names.Length(lengths[last])),
			analysis.Block{Hops: hops, Lengths: lengths[:1]}, analysis.Block{Hops: hops, Lengths: lengths[last:]})
	}
	if last := len(s.Hops) - 1; last > 0 {
		falls(fmt.Sprintf("from %s to %s", names.HopList(s.Hops[0]), names.Hops(s.Hops[last])),
			analysis.Block{Hops: s.Hops[:1], Lengths: lengths}, analysis.Block{Hops: s.Hops[last:], Lengths: lengths})
	}
	if method == cot && slices.Contains(s.Methods, direct) {
		texts, trends = append(texts, "CoT beats Direct"), append(trends, analysis.Between(cot, direct, s.block))
	}
	for i, d := range s.estimate(trends) {
		if d.Known() {
			all = append(all, claim{texts[i], d})
		}
	}
	baseline := s.best(names.IsBaseline)
	for _, rival := range [][2]string{
		{baseline, "InfoQA beats the best baseline, " + names.Method(baseline)},
		{"infoqa-no-decomposition", "InfoQA needs its decomposition"},
		{"infoqa-no-pruning", "InfoQA needs its pruning"},
	} {
		if d, ok := s.infoQAAgainst(rival[0]); ok {
			all = append(all, claim{rival[1], d})
		}
	}
	return all
}

func claimRows(s *study) table.Table {
	t := table.Table{
		Title: "the paper's claims, here", Columns: []string{"claim", "verdict", "difference", "low", "high", "published"},
		Notes: []string{"Each difference in F1 is paired, and positive if the claim holds. published is the paper's own on the same cells, if it has this model and those cells."},
	}
	for _, c := range s.claims() {
		published := math.NaN()
		if s.published != nil {
			published = s.published.Differences(c.Contrast)[0].Value
		}
		t.Add(c.text, c.verdict("holds", "fails"), score(c.Value), score(c.Low), score(c.High), score(published))
	}
	return t
}
