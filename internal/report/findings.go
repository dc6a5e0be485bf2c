package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/study"
)

// findings says what a study shows, in plain sentences.
func (s *chapter) findings() []string {
	best := s.Best()
	if best == "" {
		return []string{"No length has a score for every method and hop count, so the methods are not compared."}
	}
	all := slices.Concat([]string{s.bestFinding(best), s.reachFinding(best), s.infoQAFinding()}, s.turnFindings(), []string{s.theoryFinding(), s.misfitFinding(), s.mistakeFinding()})
	if s.Replication != nil {
		all = append(all, rankingFinding(s.Ranking())+" "+s.claimFinding(), s.describeSetUp())
	}
	return slices.DeleteFunc(all, func(sentence string) bool { return sentence == "" })
}

// withInterval rounds the interval outwards, so that it never claims too much.
func withInterval(e analysis.Estimate) string {
	return fmt.Sprintf("%.2f (95%% interval %.2f to %.2f)", e.Value, math.Floor(e.Low*100+1e-9)/100, math.Ceil(e.High*100-1e-9)/100)
}

func (s *chapter) bestFinding(best string) string {
	e := s.Average(best, s.Block)
	verb := "has a mean F1 of"
	if len(s.Methods) > 1 {
		verb = "has the highest mean F1, or shares it:"
	}
	sentence := fmt.Sprintf("Over %s, %s %s %s.", where(s.Block), names.Method(best), verb, withInterval(e))
	if floor := meanFloor(s.Grid, s.Block); floor >= e.Low {
		sentence += fmt.Sprintf(" That is not clearly above a blind guess, which scores %.2f.", floor)
	} else if floor > 0 {
		sentence += fmt.Sprintf(" A blind guess scores %.2f.", floor)
	}
	return sentence
}

func (s *chapter) reachFinding(method string) string {
	var parts []string
	for _, hops := range s.Hops {
		if r, ok := s.Reach(method, hops, s.Threshold); ok {
			parts = append(parts, fmt.Sprintf("%s at %s", crossingText(r.Crossing), names.Hops(hops)))
		}
	}
	if parts == nil || !s.HasReach() {
		return ""
	}
	return fmt.Sprintf("Its reach, the length in tokens at which F1 falls to %v, is %s.", s.Threshold, strings.Join(parts, ", "))
}

func (s *chapter) infoQAFinding() string {
	d, ok := s.InfoQAOverBaseline()
	if !ok {
		return ""
	}
	relation := signWords{"beats", "loses to", "cannot be told apart from"}.of(d)
	price := func(method string) string {
		c := s.Cost(method, s.Block, s.Speeds)
		if c.Right == 0 {
			return names.Method(method) + " gave none"
		}
		if math.IsNaN(c.Seconds) {
			return fmt.Sprintf("%s needs %.0f tokens", names.Method(method), c.Tokens/c.Right)
		}
		return fmt.Sprintf("%s needs %.0f tokens and %.1f s", names.Method(method), c.Tokens/c.Right, c.Seconds/c.Right)
	}
	return fmt.Sprintf("InfoQA %s the best baseline, %s: the paired difference in F1 is %s. For each right answer, %s; %s.",
		relation, names.Method(d.Other), withInterval(d.Estimate), price(d.Method), price(d.Other))
}

func (s *chapter) theoryFinding() string {
	var theory, logistic float64
	var tested, wins, above, cells int
	for _, r := range s.TheoryTests() {
		if r.Notes != nil { // it could not be tested
			continue
		}
		tested++
		theory += r.Theory
		logistic += r.Logistic
		above += r.ClearlyAbove
		cells += r.WithInterval
		if r.Theory < r.Logistic {
			wins++
		}
	}
	if tested == 0 {
		return "The grid has too few cells between floor and ceiling to test the paper's equation 7."
	}
	return fmt.Sprintf("The paper's equation 7 predicts left-out cells better than a logistic curve for %d of %s (mean error %.3f against %.3f). Of %d cells, %d lie above it with their whole interval, as up to one in 40 does by chance.",
		wins, names.Count(tested, "method"), theory/float64(tested), logistic/float64(tested), cells, above)
}

func (s *chapter) misfitFinding() (sentence string) {
	var poor []string
	for i, fit := range s.FreeFits() {
		if fit.Poor() {
			poor = append(poor, names.Method(s.Methods[i]))
		}
	}
	if most := s.Hops[len(s.Hops)-1]; most > 4 {
		sentence = fmt.Sprintf("Equation 7 was made for 1 to 4 hops, and this grid goes to %d. ", most)
	}
	if poor != nil {
		sentence += fmt.Sprintf("Equation 7 does not describe the scores of %s.", strings.Join(poor, ", "))
	}
	return strings.TrimSpace(sentence)
}

func (s *chapter) mistakeFinding() string {
	wrong := 0
	kinds := map[analysis.Mistake]int{}
	for _, method := range s.Methods {
		tally := s.Tally(method, s.Diagnoses)
		wrong += tally.Wrong
		for kind, n := range tally.Mistakes {
			kinds[kind] += n
		}
	}
	var parts []string
	for _, kind := range analysis.Mistakes() {
		if kinds[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%s (%d)", kind.Words(), kinds[kind]))
		}
	}
	if wrong == 0 {
		return ""
	}
	return fmt.Sprintf("%s missed the exact answer, with %s.", names.Count(wrong, "trial"), strings.Join(parts, ", "))
}

func (s *chapter) claimFinding() string {
	signs := map[study.Sign]int{}
	for _, c := range s.Claims() {
		signs[c.Sign()]++
	}
	return fmt.Sprintf("Of its claims that this grid can test, %d hold, %d fail and %d cannot be told.", signs[study.Positive], signs[study.Negative], signs[study.Unclear])
}
