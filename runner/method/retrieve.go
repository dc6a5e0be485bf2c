package method

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"fano/runner/trace"
)

const (
	firstPassages = 8
	mostScans     = 10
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
// if no reading helps.
func (t *trail) read(ctx context.Context) (*Result, error) {
	order := slices.DeleteFunc(t.rank(t.wanted()), func(i int) bool { return t.tried[i] })
	chosen, err := t.narrowed(ctx, order)
	if err != nil {
		return nil, err
	}
	data := promptData{Problem: t.Problem}
	if t.remaining() != t.Question {
		data.Step.Contracted = t.remaining()
	}
	before := len(t.links)
	for _, r := range t.readings(chosen, order) {
		data.MayDecline = !r.chosen // the choice has offered that
		reply, err := ask(ctx, t.model, Prompt{Role: r.role, Show: t.spans(append(t.kept(), r.passages...))}, "retrieve", data)
		if err != nil {
			return nil, err
		} else if end := t.judge(reply, r); end != nil || len(t.links) > before {
			return end, nil
		}
	}
	return nil, nil
}

// A reading is what one call shows after the kept sentences.
type reading struct {
	role     string
	passages []int
	// chosen means that the model has picked the first passage for this question.
	chosen bool
}

// readings lists what the model chose, then the best few passages, and then full windows.
func (t *trail) readings(chosen, order []int) (all []reading) {
	if len(chosen) > 0 {
		all = append(all, reading{role: "read", passages: chosen, chosen: true})
	}
	shown := t.window(order, firstPassages)
	// With nothing left to show, the kept sentences may still hold the answer.
	if len(shown) > 0 || len(t.links) > 0 {
		all = append(all, reading{role: "read", passages: shown})
	}
	for range mostScans {
		order = order[len(shown):]
		if shown = t.window(order, len(order)); len(shown) > 0 {
			all = append(all, reading{role: "scan", passages: shown})
		}
	}
	return all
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
	echo := mentions(t.remaining(), found.Answer)
	decides := verdict.MatchString(found.Answer+", ") || echo && offers.MatchString(t.Question)
	switch {
	case isNew:
	case len(chosenNames) == 1 && !decides && found.Outcome == trace.Answered:
		// A small model repeats a name or makes one up, in place of the one that it chose.
		next = link{passage: r.passages[0], finding: chosenNames[0]}
	case interim:
		return nil
	case decides && len(r.passages) > 0:
		next = link{passage: r.passages[0], finding: found.Answer}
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
