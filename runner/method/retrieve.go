package method

import (
	"context"
	"slices"
	"strings"

	"fano/runner/trace"
)

const (
	// firstPassages is how many of the best passages a first reading shows.
	firstPassages = 8
	// maxScans is how many further pages one hop may read.
	maxScans = 10
	// maxBacktracks is how often a trial may take a hop back.
	maxBacktracks = 2
	// maxShownTokens is about the size of a page and the sentences kept.
	maxShownTokens = 2000
)

// retrieveDirect is the control for infoQARetrieve: the same ranking, and one call.
func retrieveDirect(ctx context.Context, p Problem, model Model) (Result, error) {
	x := newIndex(p.Context)
	order := x.rank(x.queryOf(p.Question))
	reply, err := ask(ctx, model, Prompt{Role: "answer", Show: x.spans(x.page(order, firstPassages))}, "direct", promptData{Problem: p})
	return p.answerIn(reply), err
}

// infoQARetrieve bounds the length as InfoQA bounds the depth. It unwraps the question
// as far as that goes, and has the model read for the rest. A hop that finds nothing
// takes back the one before it.
func infoQARetrieve(ctx context.Context, p Problem, model Model) (Result, error) {
	r := &retriever{Problem: p, model: model, index: newIndex(p.Context), tried: map[int]bool{}}
	// Whatever a model found in a text that has none of the question's names would be about something else.
	nameTerms := r.terms(strings.Join(namesIn(p.Question), " "))
	if nameTerms != nil && !slices.ContainsFunc(nameTerms, func(term string) bool { return r.postings[term] != nil }) {
		return Result{Outcome: trace.OutOfSteps}, nil
	}
	var deepest []trace.Step
	backtracks := 0
	for len(r.facts) < p.StepLimit {
		before := len(r.facts)
		unwrapped, err := r.unwrap(ctx)
		if err != nil {
			return Result{}, err
		}
		if unwrapped {
			continue
		}
		end, err := r.read(ctx)
		if err != nil {
			return Result{}, err
		}
		if end != nil {
			return r.result(*end), nil
		}
		if len(r.facts) > before {
			continue
		}
		if steps := r.steps(); len(steps) > len(deepest) {
			deepest = steps
		}
		backtracks++
		if before == 0 || backtracks > maxBacktracks {
			return Result{Outcome: trace.OutOfSteps, Steps: deepest}, nil
		}
		r.facts = r.facts[:before-1]
	}
	return r.result(Result{Outcome: trace.OutOfSteps}), nil
}

// read shows ever more until it has added a fact or come to an end. It does neither
// if no reading helps.
func (r *retriever) read(ctx context.Context) (*Result, error) {
	order := slices.DeleteFunc(r.rank(r.wanted()), func(i int) bool { return r.tried[i] })
	chosen, err := r.narrowed(ctx, order)
	if err != nil {
		return nil, err
	}
	data := promptData{Problem: r.Problem}
	if r.remaining() != r.Question {
		data.Step.Contracted = r.remaining()
	}
	before := len(r.facts)
	for _, shown := range r.readings(chosen, order) {
		data.MayDecline = !shown.chosen // the choice has offered that
		reply, err := ask(ctx, r.model, Prompt{Role: shown.role, Show: r.spans(append(r.kept(), shown.passages...))}, "retrieve", data)
		if err != nil {
			return nil, err
		}
		end := r.interpret(reply, shown)
		if end != nil || len(r.facts) > before {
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

// readings lists what the model chose, then the best few passages, and then full pages.
func (r *retriever) readings(chosen, order []int) (all []reading) {
	if len(chosen) > 0 {
		all = append(all, reading{role: "read", passages: chosen, chosen: true})
	}
	shown := r.page(order, firstPassages)
	// With nothing left to show, the kept sentences may still hold the answer.
	if len(shown) > 0 || len(r.facts) > 0 {
		all = append(all, reading{role: "read", passages: shown})
	}
	for range maxScans {
		order = order[len(shown):]
		shown = r.page(order, len(order))
		if len(shown) > 0 {
			all = append(all, reading{role: "scan", passages: shown})
		}
	}
	return all
}
