package method

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"fano/runner/trace"
)

const (
	// A hop reads what the model chose, then the best firstPassages, and then full windows.
	firstPassages = 8
	mostWindows   = 12
	mostRetreats  = 2
	// mostShown is the tokens of a window and the sentences kept.
	mostShown = 2000
)

// retrieveDirect is the control for infoQARetrieve: the same ranking, and one call.
func retrieveDirect(ctx context.Context, p Problem, model Model) (Result, error) {
	x := newIndex(p.Context)
	order := x.rank(x.queryOf(p.Question))
	reply, err := ask(ctx, model, Prompt{Role: "answer", Show: x.spans(x.window(order, firstPassages))}, "direct", promptData{Problem: p})
	return p.answerIn(reply), err
}

// infoQARetrieve bounds the length as InfoQA bounds the depth. It unwraps the question
// as far as that goes, and has the model read for the rest. A hop that finds nothing
// takes back the one before it.
func infoQARetrieve(ctx context.Context, p Problem, model Model) (Result, error) {
	t := &trail{Problem: p, model: model, index: newIndex(p.Context), tried: map[int]bool{}}
	// Whatever a model found in a text that has none of the question's names would be about something else.
	if names := t.terms(strings.Join(namesIn(p.Question), " ")); names != nil && !slices.ContainsFunc(names, func(term string) bool { return t.holders[term] != nil }) {
		return Result{Outcome: trace.OutOfSteps}, nil
	}
	var deepest []trace.Step
	for retreats := 0; len(t.links) < p.StepLimit; {
		before := len(t.links)
		if unwrapped, err := t.unwrap(ctx); err != nil {
			return Result{}, err
		} else if unwrapped {
			continue
		}
		if end, err := t.read(ctx); err != nil {
			return Result{}, err
		} else if end != nil {
			return t.result(*end), nil
		} else if len(t.links) > before {
			continue
		}
		if steps := t.steps(); len(steps) > len(deepest) {
			deepest = steps
		}
		if retreats++; before == 0 || retreats > mostRetreats {
			return Result{Outcome: trace.OutOfSteps, Steps: deepest}, nil
		}
		t.links = t.links[:before-1]
	}
	return t.result(Result{Outcome: trace.OutOfSteps}), nil
}

// read shows ever more until it has added a link or come to an end. It does neither
// if no window helps.
func (t *trail) read(ctx context.Context) (*Result, error) {
	order := t.rank(t.wanted())
	order = slices.DeleteFunc(order, func(i int) bool { return t.tried[i] })
	shown, err := t.narrowed(ctx, order)
	if err != nil {
		return nil, err
	}
	data := promptData{Problem: t.Problem}
	if t.remaining() != t.Question {
		data.Step.Contracted = t.remaining()
	}
	for n, before := 0, len(t.links); n < mostWindows && len(t.links) == before; n++ {
		role := "read"
		data.MayDecline = n > 0 // the choice has offered that
		if n == 1 {
			shown = t.window(order, firstPassages)
		} else if n > 1 {
			role, shown = "scan", t.window(order, len(order))
		}
		// With nothing left to show, the kept sentences may still hold the answer.
		if len(shown) == 0 && (n != 1 || before == 0) {
			continue
		}
		if n > 0 {
			order = order[len(shown):]
		}
		reply, err := ask(ctx, t.model, Prompt{Role: role, Show: t.spans(append(t.kept(), shown...))}, "retrieve", data)
		if err != nil {
			return nil, err
		} else if end := t.judge(reply, shown, n == 0); end != nil {
			return end, nil
		}
	}
	return nil, nil
}

var (
	nextLabel = regexp.MustCompile(`(?im)^\W*next[*_ ]*:`)
	saysNone  = regexp.MustCompile(`(?im)^\W*(?:answer\W*)?(?:none|unknown|not (?:enough|found|stated|mentioned|given)\b.*)\W*$`)
	offers    = regexp.MustCompile(`(?i)\bor\b`)
)

// finding reads a reply. It is interim if the model says that more must be looked up.
func (t *trail) finding(reply Reply) (found Result, interim bool) {
	interim = nextLabel.MatchString(reply.Text) && !answerMarker.MatchString(reply.Text)
	reply.Text = nextLabel.ReplaceAllString(reply.Text, "Answer:")
	return reply.Result(t.Question), interim
}

// newLink finds the shown passage that holds a finding, if that is new.
func (t *trail) newLink(finding string, shown []int) (link, bool) {
	if t.known(finding) || verdict.MatchString(finding+", ") {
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

// judge adds the link that a reply makes, and returns the end that it comes to, if any.
// chosen means that the model has picked the first shown passage for this question.
func (t *trail) judge(reply Reply, shown []int, chosen bool) *Result {
	found, interim := t.finding(reply)
	if saysNone.MatchString(reply.Text) {
		return nil
	}
	next, isNew := t.newLink(found.Answer, shown)
	echo := mentions(t.remaining(), found.Answer)
	decides := verdict.MatchString(found.Answer+", ") || echo && offers.MatchString(t.Question)
	switch {
	case isNew:
	case chosen && !decides && found.Outcome == trace.Answered && len(t.newNames(shown[0])) == 1:
		// A small model repeats a name or makes one up, in place of the one that it chose.
		next = link{passage: shown[0], finding: t.newNames(shown[0])[0]}
	case interim:
		return nil
	case decides && len(shown) > 0:
		next = link{passage: shown[0], finding: found.Answer}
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
