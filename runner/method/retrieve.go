package method

import (
	"context"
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
