package method

import (
	"context"
	"slices"
	"strings"

	"fano/internal/prose"
	"fano/runner/trace"
)

// answerIn extracts a reply's answer to the whole problem. An answer that is a
// sentence about a walk, such as "It goes from Apple to River", is its last state.
func (p Problem) answerIn(reply Reply) Result {
	if len(p.Walk.Inputs) == 0 {
		return reply.Result(p.Question)
	}
	// The start may be the answer, so it must not count as a word of the question.
	result, last := reply.Result(p.Walk.Question("", nil)), -1
	said := " " + prose.PlainWords(result.Answer) + " "
	for _, state := range p.States {
		if at := strings.LastIndex(said, " "+prose.PlainWords(state)+" "); at > last {
			result.Answer, last = state, at
		}
	}
	return result
}

// walk is InfoQA on a sequential task, whose inputs are its decomposition. With
// pruning, a call sees only the context, the current state and the next inputs.
func (m infoQA) walk(ctx context.Context, p Problem, model Model) (result Result, err error) {
	var steps []trace.Step
	state, past := p.Walk.Start, 0
	for inputs := range slices.Chunk(p.Walk.Inputs, max(p.Walk.Chunk, 1)) {
		step, prompt := trace.Step{SubQuestion: p.Walk.Question(state, inputs), Inputs: len(inputs)}, Prompt{Role: "answer", After: past}
		if past == 0 {
			prompt.Show = p.Whole()
		}
		reply, err := ask(ctx, model, prompt, "walk-chunk", promptData{Problem: p, Step: step})
		if err != nil {
			return Result{}, err
		}
		result = p.answerIn(reply)
		step.Finding, step.Quote = result.Answer, quoteIn(reply.Text, p.Context, result.Answer)
		if steps, state = append(steps, step), result.Answer; result.Outcome != trace.Answered {
			break
		}
		if !m.prune {
			past = reply.Number
		}
	}
	result.Steps = steps
	return result, nil
}

// turnByTurn (after arXiv 2511.14777) gives one input a turn in a growing
// conversation. After the start it names no state: the model keeps that itself.
func turnByTurn(ctx context.Context, p Problem, model Model) (result Result, err error) {
	var steps []trace.Step
	var reply Reply
	for i := range p.Walk.Inputs {
		step, prompt, name := trace.Step{SubQuestion: p.Walk.Inputs[i], Inputs: 1}, Prompt{Role: "turn", After: reply.Number}, "next-turn"
		if i == 0 {
			step.SubQuestion, prompt.Show, name = p.Walk.Question(p.Walk.Start, p.Walk.Inputs[:1]), p.Whole(), "first-turn"
		}
		if reply, err = ask(ctx, model, prompt, name, promptData{Problem: p, Step: step}); err != nil {
			return Result{}, err
		}
		result = p.answerIn(reply)
		step.Finding = result.Answer
		if steps = append(steps, step); reply.Cut != "" && result.Outcome != trace.Answered {
			break // the window is full, or a runaway reply would fill it
		}
	}
	result.Steps = steps
	return result, nil
}
