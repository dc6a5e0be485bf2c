package method

import (
	"regexp"
	"slices"
	"strings"

	"fano/internal/extract"
	"fano/internal/prose"
	"fano/runner/trace"
)

var (
	nextLabel    = regexp.MustCompile(`(?im)^\W*next[*_ ]*:`)
	saysNone     = regexp.MustCompile(`(?im)^\W*(?:answer\W*)?(?:none|unknown|not (?:enough|found|stated|mentioned|given)\b.*)\W*$`)
	yesOrNo      = regexp.MustCompile(`(?i)^(?:yes|no)(?:$|[,;] )`)
	offersChoice = regexp.MustCompile(`(?i)\bor\b`)
)

// finding reads a reply. It is interim if the model says that more must be looked up.
func (r *retriever) finding(reply Reply) (found Result, interim bool) {
	interim = nextLabel.MatchString(reply.Text) && !extract.HasMarker(reply.Text)
	reply.Text = nextLabel.ReplaceAllString(reply.Text, "Answer:")
	return reply.Result(r.Question), interim
}

// newFact finds the shown passage that holds a finding, if that is new.
func (r *retriever) newFact(finding string, shown []int) (fact, bool) {
	if r.known(finding) || yesOrNo.MatchString(finding) {
		return fact{}, false
	}
	for _, i := range shown {
		if mentions(finding, r.sentence(i)) { // the model has copied the sentence
			return fact{passage: i, finding: append(r.newNames(i), finding)[0]}, true
		}
	}
	for _, text := range []func(int) string{r.sentence, r.text} {
		if at := slices.IndexFunc(shown, func(i int) bool { return mentions(text(i), finding) }); at >= 0 {
			return fact{passage: shown[at], finding: finding}, true
		}
	}
	for _, i := range shown { // the model has said it in a sentence of its own
		if names := r.newNames(i); len(names) == 1 && mentions(finding, names[0]) {
			return fact{passage: i, finding: names[0]}, true
		}
	}
	return fact{}, false
}

// beyondQuestion returns the terms that an answer has and the question has not.
func (r *retriever) beyondQuestion(answer string) []string {
	asked := r.terms(r.Question)
	return slices.DeleteFunc(r.terms(answer), func(term string) bool { return slices.Contains(asked, term) })
}

// firstWith returns the place of the first passage whose sentence has all the terms, or -1.
func (r *retriever) firstWith(terms []string, passages []int) int {
	return slices.IndexFunc(passages, func(i int) bool {
		held := r.terms(r.sentence(i))
		return !slices.ContainsFunc(terms, func(term string) bool { return !slices.Contains(held, term) })
	})
}

// interpret reads the reply to a reading, and adds the fact that it makes, if any. It returns
// the method's result, or nil if the search goes on.
func (r *retriever) interpret(reply Reply, shown reading) *Result {
	found, interim := r.finding(reply)
	if saysNone.MatchString(reply.Text) {
		return nil
	}
	next, isNew := r.newFact(found.Answer, shown.passages)
	var chosenNames []string
	if shown.chosen {
		chosenNames = r.newNames(shown.passages[0])
	}
	added := r.beyondQuestion(found.Answer)
	isSentence := prose.Restates(found.Answer, r.Question)
	holder := r.firstWith(added, shown.passages)
	echo := mentions(r.remaining(), found.Answer) || isSentence && len(added) == 0
	// An answer to "is it?" or "A or B?" has no new name, and is an answer all the same.
	decides := yesOrNo.MatchString(found.Answer) || echo && offersChoice.MatchString(r.Question)
	switch {
	case isNew: // next is the finding, with the passage that holds it
	case len(chosenNames) == 1 && !decides && found.Outcome == trace.Answered:
		// A small model repeats a name or makes one up, in place of the one that it chose.
		next = fact{passage: shown.passages[0], finding: chosenNames[0]}
	case interim:
		return nil
	case isSentence && len(added) > 0 && holder >= 0:
		next = fact{passage: shown.passages[holder], finding: found.Answer}
	case decides && len(shown.passages) > 0:
		picked := r.terms(strings.Join(prose.NewNames(found.Answer, ""), " "))
		next = fact{passage: shown.passages[max(r.firstWith(picked, shown.passages), 0)], finding: found.Answer}
	case found.Outcome != trace.Answered, len(r.facts) > 0 && (decides || r.known(found.Answer) && !mentions(r.Question, found.Answer)):
		return &found
	default: // a name of the question, or one from the model's memory: more text would not help
		return &Result{Outcome: trace.OutOfSteps}
	}
	next.remaining = r.remaining()
	r.add(next)
	if interim {
		return nil
	}
	return &Result{Answer: next.finding, Outcome: trace.Answered}
}
