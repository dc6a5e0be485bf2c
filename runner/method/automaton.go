package method

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"fano/runner/trace"
)

// fsmPrompting (after Wang and others, arXiv 2407.02964) answers a question with an
// explicit automaton. Each call's role is the state that made it.
//
//	decompose → search → judge → summarise
//	    ↑__________________|
//
// Any state goes to repair and back when its reply is malformed, and on to
// summarise when repairs or rounds run out.
func fsmPrompting(ctx context.Context, p Problem, model Model) (Result, error) {
	a := &automaton{model: model, data: promptData{Problem: p}}
	var err error
	for next := state(a.decompose); next != nil && err == nil; {
		next, err = next(ctx)
	}
	return a.result, err
}

// A state makes its call and returns the next state, or nil at the end.
type state func(context.Context) (state, error)

type automaton struct {
	model  Model
	data   promptData
	result Result
}

const maxRepairs = 2

// call asks, and asks again for as long as the reply is not well formed.
func (a *automaton) call(ctx context.Context, prompt Prompt, template, form string, wellFormed func(Reply) bool) (first, last Reply, err error) {
	first, err = ask(ctx, a.model, prompt, template, a.data)
	last = first
	a.data.Form = form
	for repairs := 0; err == nil && repairs < maxRepairs && !wellFormed(last); repairs++ {
		last, err = ask(ctx, a.model, Prompt{Role: "repair", After: last.Number}, "automaton-repair", a.data)
	}
	return first, last, err
}

// read has the model answer a question from the context.
func (a *automaton) read(ctx context.Context, role, template, question string) (first Reply, result Result, err error) {
	form := `one line that starts with "Answer:" and gives ` + a.data.Answer
	first, last, err := a.call(ctx, Prompt{Role: role, Show: a.data.Whole()}, template, form, func(r Reply) bool { return r.Result(question).Outcome == trace.Answered })
	return first, last.Result(question), err
}

func (a *automaton) decompose(ctx context.Context) (state, error) {
	_, reply, err := a.call(ctx, Prompt{Role: "decompose"}, "automaton-decompose", `one line that starts with "Sub-question:"`, func(r Reply) bool { return questionIn(r) != "" })
	next := cmp.Or(questionIn(reply), a.data.Question)
	if slices.ContainsFunc(a.data.Steps, func(step trace.Step) bool { return sameWords(step.SubQuestion, next) }) {
		return a.summarise, err // nothing new was asked
	}
	a.data.Step = trace.Step{SubQuestion: next}
	return a.search, err
}

func (a *automaton) search(ctx context.Context) (state, error) {
	step := a.data.Step
	reply, finding, err := a.read(ctx, "search", "single-hop", step.SubQuestion)
	if finding.Outcome != trace.Answered {
		return a.summarise, err
	}
	step.Finding = finding.Answer
	step.Quote = quoteIn(reply.Text, a.data.Context, finding.Answer)
	a.data.Steps = append(a.data.Steps, step)
	if sameWords(step.SubQuestion, a.data.Question) || len(a.data.Steps) >= a.data.StepLimit {
		return a.summarise, err
	}
	return a.judge, err
}

var judgement = regexp.MustCompile(`(?i)\b(?:not (?:yet )?)?(?:done|continue)\b`)

// verdictIn returns a reply's last verdict, such as "done" or "not done", or "".
func verdictIn(reply Reply) string {
	if all := judgement.FindAllString(reply.Text, -1); all != nil {
		return strings.ToLower(all[len(all)-1])
	}
	return ""
}

func (a *automaton) judge(ctx context.Context) (state, error) {
	_, reply, err := a.call(ctx, Prompt{Role: "judge"}, "automaton-judge", `the one word "Done" or "Continue"`, func(r Reply) bool { return verdictIn(r) != "" })
	if slices.Contains([]string{"continue", "not done", "not yet done"}, verdictIn(reply)) {
		return a.decompose, err
	}
	return a.summarise, err
}

func (a *automaton) summarise(ctx context.Context) (_ state, err error) {
	template := "automaton-summarise"
	if a.data.Steps == nil {
		template = "cot"
	}
	_, a.result, err = a.read(ctx, "summarise", template, a.data.Question)
	a.result.Steps = a.data.Steps
	return nil, err
}
