package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"fano/analysis"
	"fano/internal/names"
	"fano/runner/trace"
)

// findings says what a study shows, in plain sentences.
func (s *study) findings() []string {
	best := s.best(func(string) bool { return true })
	if best == "" {
		return []string{"No length has a score for every method and hop count, so the methods are not compared."}
	}
	all := slices.Concat([]string{s.bestFinding(best), s.reachFinding(best), s.infoQAFinding()}, s.turnFindings(), []string{s.theoryFinding(), s.misfitFinding(), s.mistakeFinding()})
	if s.published != nil {
		all = append(all, s.ranking().judgement()+" "+s.claimFinding(), s.setUp)
	}
	return slices.DeleteFunc(all, func(sentence string) bool { return sentence == "" })
}

func withInterval(e analysis.Estimate) string {
	return fmt.Sprintf("%.2f (95%% interval %.2f to %.2f)", e.Value, math.Floor(e.Low*100+1e-9)/100, math.Ceil(e.High*100-1e-9)/100)
}

func (s *study) bestFinding(best string) string {
	e, verb := s.Average(best, s.block), "has a mean F1 of"
	if len(s.Methods) > 1 {
		verb = "has the highest mean F1, or shares it:"
	}
	sentence := fmt.Sprintf("Over %s, %s %s %s.", where(s.block), names.Method(best), verb, withInterval(e))
	if floor := meanFloor(s.Grid, s.block); floor >= e.Low {
		sentence += fmt.Sprintf(" That is not clearly above a blind guess, which scores %.2f.", floor)
	} else if floor > 0 {
		sentence += fmt.Sprintf(" A blind guess scores %.2f.", floor)
	}
	return sentence
}

func (s *study) reachFinding(method string) string {
	var parts []string
	for _, hops := range s.Hops {
		if r, ok := s.Reach(method, hops, s.threshold); ok {
			parts = append(parts, fmt.Sprintf("%s at %s", crossingText(r.Crossing), names.Hops(hops)))
		}
	}
	if parts == nil || !s.hasReach() {
		return ""
	}
	return fmt.Sprintf("Its reach, the length in tokens at which F1 falls to %v, is %s.", s.threshold, strings.Join(parts, ", "))
}

func (s *study) infoQAFinding() string {
	baseline := s.best(names.IsBaseline)
	d, ok := s.infoQAAgainst(baseline)
	if !ok {
		return ""
	}
	relation := map[string]string{"yes": "beats", "no": "loses to", "cannot tell": "cannot be told apart from"}[d.verdict("yes", "no")]
	price := func(method string) string {
		c := s.Cost(method, s.block, s.speeds)
		if c.Right == 0 {
			return names.Method(method) + " gave none"
		} else if math.IsNaN(c.Seconds) {
			return fmt.Sprintf("%s needs %.0f tokens", names.Method(method), c.Tokens/c.Right)
		}
		return fmt.Sprintf("%s needs %.0f tokens and %.1f s", names.Method(method), c.Tokens/c.Right, c.Seconds/c.Right)
	}
	return fmt.Sprintf("InfoQA %s the best baseline, %s: the paired difference in F1 is %s. For each right answer, %s; %s.",
		relation, names.Method(baseline), withInterval(d.Estimate), price(infoQA), price(baseline))
}

func (s *study) theoryFinding() string {
	var theory, logistic float64
	tested, wins, above, cells := 0, 0, 0, 0
	for _, r := range s.rivals() {
		if r.Notes == nil {
			tested, theory, logistic, above, cells = tested+1, theory+r.Theory, logistic+r.Logistic, above+r.ClearlyAbove, cells+r.WithInterval
			if r.Theory < r.Logistic {
				wins++
			}
		}
	}
	if tested == 0 {
		return "The grid has too few cells between floor and ceiling to test the paper's equation 7."
	}
	return fmt.Sprintf("The paper's equation 7 predicts left-out cells better than a logistic curve for %d of %s (mean error %.3f against %.3f). Of %d cells, %d lie above it with their whole interval, as up to one in 40 does by chance.",
		wins, names.Count(tested, "method"), theory/float64(tested), logistic/float64(tested), cells, above)
}

func (s *study) misfitFinding() (sentence string) {
	var poor []string
	for i, fit := range s.freeFits() {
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

func (s *study) mistakeFinding() string {
	wrong, kinds := 0, map[analysis.Mistake]int{}
	for _, method := range s.Methods {
		tally := s.Tally(method, s.diagnoses)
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

func (s *study) claimFinding() string {
	verdicts := map[string]int{}
	for _, c := range s.claims() {
		verdicts[c.verdict("holds", "fails")]++
	}
	return fmt.Sprintf("Of its claims that this grid can test, %d hold, %d fail and %d cannot be told.", verdicts["holds"], verdicts["fails"], verdicts["cannot tell"])
}

func (r *Report) runWarnings() (all []string) {
	warn := func(format string, args ...any) {
		if text := fmt.Sprintf(format, args...); !slices.Contains(all, text) {
			all = append(all, text)
		}
	}
	for _, s := range r.studies {
		var planned, scored, overflow, cut int
		for _, score := range s.Scores() {
			planned, scored = planned+score.Planned, scored+score.F1.N
			overflow, cut = overflow+score.Outcomes[trace.Overflow], cut+score.Outcomes[trace.OutOfTokens]
		}
		if missing := planned - scored - overflow; missing > 0 {
			warn("%s lacks %d of its %d trials. The same run command completes it.", s.Title(), missing, planned)
		}
		if overflow > 0 {
			warn("%s: %s did not fit the model's window, and are in no score.", s.Title(), names.Count(overflow, "trial"))
		}
		if 20*cut > scored {
			warn("%s: %d of %d trials ran out of tokens and score 0. A larger --max-tokens may change the ranking.", s.Title(), cut, scored)
		}
		all = append(all, s.hopWarnings()...)
	}
	for _, source := range r.sources {
		for _, start := range source.Manifest.Starts {
			for _, warning := range start.Warnings {
				warn("%s.", warning)
			}
			for _, load := range start.Loads {
				if load.Device == "spill" {
					warn("%s did not fit on the GPU with a window of %d tokens, so its seconds are high.", load.Model, load.Window)
				}
			}
		}
	}
	return all
}
