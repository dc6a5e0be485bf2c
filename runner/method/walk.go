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
	result := reply.Result(p.Walk.Question("", nil))
	last := -1 // where the last state so far stands in the answer
	said := " " + prose.PlainWords(result.Answer) + " "
	for _, state := range p.States {
		if at := strings.LastIndex(said, " "+prose.PlainWords(state)+" "); at > last {
			result.Answer = state
			last = at
		}
	}
	return result
}

// walk is InfoQA on a sequential task, whose inputs are its decomposition. With
// pruning, a call sees only the context, the current state and the next inputs.
func (m infoQA) walk(ctx context.Context, p Problem, model Model) (result Result, err error) {
	var steps []trace.Step
	state := p.Walk.Start
	past := 0 // the last reply of the conversation that is kept without pruning
	for inputs := range slices.Chunk(p.Walk.Inputs, max(p.Walk.Chunk, 1)) {
		step := trace.Step{SubQuestion: p.Walk.Question(state, inputs), Inputs: len(inputs)}
		prompt := Prompt{Role: "answer", After: past}
		if past == 0 {
			prompt.Show = p.Whole()
		}
		reply, err := ask(ctx, model, prompt, "walk-chunk", promptData{Problem: p, Step: step})
		if err != nil {
			return Result{}, err
		}
		result = p.answerIn(reply)
		step.Finding = result.Answer
		step.Quote = quoteIn(reply.Text, p.Context, result.Answer)
		steps = append(steps, step)
		state = result.Answer
		if result.Outcome != trace.Answered {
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
		step := trace.Step{SubQuestion: p.Walk.Inputs[i], Inputs: 1}
		prompt := Prompt{Role: "turn", After: reply.Number}
		name := "next-turn"
		if i == 0 {
			step.SubQuestion = p.Walk.Question(p.Walk.Start, p.Walk.Inputs[:1])
			prompt.Show = p.Whole()
			name = "first-turn"
		}
		if reply, err = ask(ctx, model, prompt, name, promptData{Problem: p, Step: step}); err != nil {
			return Result{}, err
		}
		result = p.answerIn(reply)
		step.Finding = result.Answer
		steps = append(steps, step)
		if reply.Cut != "" && result.Outcome != trace.Answered {
			break // the window is full, or a runaway reply would fill it
		}
	}
	result.Steps = steps
	return result, nil
}
