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
	nextLabel = regexp.MustCompile(`(?im)^\W*next[*_ ]*:`)
	saysNone  = regexp.MustCompile(`(?im)^\W*(?:answer\W*)?(?:none|unknown|not (?:enough|found|stated|mentioned|given)\b.*)\W*$`)
	verdict   = regexp.MustCompile(`(?i)^(?:yes|no)(?:$|[,;] )`)
	offers    = regexp.MustCompile(`(?i)\bor\b`)
)

// finding reads a reply. It is interim if the model says that more must be looked up.
func (t *trail) finding(reply Reply) (found Result, interim bool) {
	interim = nextLabel.MatchString(reply.Text) && !extract.HasMarker(reply.Text)
	reply.Text = nextLabel.ReplaceAllString(reply.Text, "Answer:")
	return reply.Result(t.Question), interim
}

// newLink finds the shown passage that holds a finding, if that is new.
func (t *trail) newLink(finding string, shown []int) (link, bool) {
	if t.known(finding) || verdict.MatchString(finding) {
		return link{}, false
	}
	for _, i := range shown {
		if mentions(finding, t.sentence(i)) { // the model has copied the sentence
			return link{passage: i, finding: append(t.newNames(i), finding)[0]}, true
		}
	}
	for _, text := range []func(int) string{t.sentence, t.text} {
		if at := slices.IndexFunc(shown, func(i int) bool { return mentions(text(i), finding) }); at >= 0 {
			return link{passage: shown[at], finding: finding}, true
		}
	}
	for _, i := range shown { // the model has said it in a sentence of its own
		if names := t.newNames(i); len(names) == 1 && mentions(finding, names[0]) {
			return link{passage: i, finding: names[0]}, true
		}
	}
	return link{}, false
}

// beyondQuestion returns the terms that an answer has and the question has not.
func (t *trail) beyondQuestion(answer string) []string {
	asked := t.terms(t.Question)
	return slices.DeleteFunc(t.terms(answer), func(term string) bool { return slices.Contains(asked, term) })
}

// firstWith returns the place of the first passage whose sentence has all the terms, or -1.
func (t *trail) firstWith(terms []string, passages []int) int {
	return slices.IndexFunc(passages, func(i int) bool {
		held := t.terms(t.sentence(i))
		return !slices.ContainsFunc(terms, func(term string) bool { return !slices.Contains(held, term) })
	})
}

// judge adds the link that a reply makes, and returns the end that it comes to, if any.
func (t *trail) judge(reply Reply, r reading) *Result {
	found, interim := t.finding(reply)
	if saysNone.MatchString(reply.Text) {
		return nil
	}
	next, isNew := t.newLink(found.Answer, r.passages)
	var chosenNames []string
	if r.chosen {
		chosenNames = t.newNames(r.passages[0])
	}
	added, inFull := t.beyondQuestion(found.Answer), prose.Restates(found.Answer, t.Question)
	holder := t.firstWith(added, r.passages)
	echo := mentions(t.remaining(), found.Answer) || inFull && len(added) == 0
	decides := verdict.MatchString(found.Answer) || echo && offers.MatchString(t.Question)
	switch {
	case isNew:
	case len(chosenNames) == 1 && !decides && found.Outcome == trace.Answered:
		// A small model repeats a name or makes one up, in place of the one that it chose.
		next = link{passage: r.passages[0], finding: chosenNames[0]}
	case interim:
		return nil
	case inFull && len(added) > 0 && holder >= 0:
		next = link{passage: r.passages[holder], finding: found.Answer}
	case decides && len(r.passages) > 0:
		picked := t.terms(strings.Join(prose.NewNames(found.Answer, ""), " "))
		next = link{passage: r.passages[max(t.firstWith(picked, r.passages), 0)], finding: found.Answer}
	case found.Outcome != trace.Answered, len(t.links) > 0 && (decides || t.known(found.Answer) && !mentions(t.Question, found.Answer)):
		return &found
	default: // a name of the question, or one from the model's memory: more text would not help
		return &Result{Outcome: trace.OutOfSteps}
	}
	next.remaining = t.remaining()
	if t.add(next); interim {
		return nil
	}
	return &Result{Answer: next.finding, Outcome: trace.Answered}
}
