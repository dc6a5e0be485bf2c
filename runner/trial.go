package runner

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"fano/engine"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

// A trialRunner runs methods on one sample with one model. It is the method.Model
// that they get: it answers from the known calls, and has the others made.
type trialRunner struct {
	model    trace.Model
	settings trace.Settings
	sample   *trace.Sample
	wording  tasks.Wording
	known    map[string]trace.Call
	// makeCall fills in the reply to a call that is not known.
	makeCall func(context.Context, newCall) (trace.Call, error)

	trial trace.Trial
	// cachedPrompts is what a server would have cached from the trial's calls so far.
	cachedPrompts []string
	// fitted is whether a call of the trial has shown the whole context.
	fitted bool
}

// A newCall is a call without its reply.
type newCall struct {
	trace.Call
	turns []trace.Message
	// steps is method.Prompt's.
	steps int
}

var errOverflow = errors.New("the context does not fit the model's window")

// run runs a method and scores it. After an error the trial has only its names.
func (p *trialRunner) run(ctx context.Context, m method.Method) (trace.Trial, error) {
	s := p.sample
	p.cachedPrompts = nil
	p.fitted = false
	p.trial = trace.Trial{Question: s.Question, Answers: s.Answers, Result: trace.Result{
		TrialID:  trialID(p.model.Name, m.Name, s.SampleKey),
		Cell:     trace.Cell{Model: p.model.Name, Task: s.Task, Variant: s.Variant, Method: m.Name, Hops: s.Hops, Length: s.Length},
		SampleID: s.ID, BaseChain: cmp.Or(s.BaseChain, s.ID), Chance: s.Chance, ContextTokens: s.ContextTokens,
	}}
	problem := method.Problem{
		Context: s.Context, Question: s.Question, Wording: p.wording, Rule: tasks.Rule(s.Rule),
		Walk: tasks.Walk{Start: s.Start, Inputs: s.Inputs, Chunk: s.Chunk, StepQuestion: s.StepQuestion},
	}
	for _, transition := range s.Transitions {
		problem.States = append(problem.States, transition.From)
	}
	problem.States = slices.Compact(slices.Sorted(slices.Values(problem.States)))
	result, err := m.Solve(ctx, problem, p)
	if errors.Is(err, errOverflow) {
		result = method.Result{Outcome: trace.Overflow}
		err = nil
	}
	p.trial.Outcome = result.Outcome
	p.trial.Steps = result.Steps
	if result.Outcome == trace.Answered {
		p.trial.Prediction = strings.ToValidUTF8(result.Answer, "\uFFFD")
		// A file's answers are composed when it is read, so the reply must be too.
		p.trial.F1, p.trial.ExactMatch = problem.Rule.Score(norm.NFC.String(result.Answer), s.Answers)
	}
	return p.trial, err
}

// maxLogprobs is the most that Ollama gives.
const maxLogprobs = 20

// Ask implements method.Model.
func (p *trialRunner) Ask(ctx context.Context, prompt method.Prompt) (method.Reply, error) {
	s := p.settings
	call := trace.Call{
		Role: prompt.Role, Continues: prompt.After,
		Messages: []trace.Message{{Role: "user", Context: prompt.Show, Text: prompt.Text}},
		Options: trace.Options{
			Temperature: *cmp.Or(prompt.Temperature, &s.Temperature), TopP: s.TopP, TopK: s.TopK, MinP: s.MinP,
			Seed: callSeed(s.Seed, p.sample.ID, prompt.Path), MaxTokens: s.MaxTokens, Think: s.Think,
		},
	}
	if o := &call.Options; prompt.Choice {
		o.Temperature = 0
		o.MaxTokens = 1
		o.Think = false
		o.TopLogprobs = maxLogprobs
	}
	turns, err := trace.Prompt(append(slices.Clip(p.trial.Calls), call), len(p.trial.Calls), p.sample.Context)
	if err != nil {
		return method.Reply{}, err
	}
	call.Key = callKey(p.model, turns, call.Options)
	made, ok := p.known[call.Key]
	if !ok {
		if made, err = p.makeCall(ctx, newCall{call, turns, prompt.Steps}); err != nil {
			return method.Reply{}, err
		}
		p.known[call.Key] = made
	}
	// Another method may have made the call, in another role and at another position.
	made.Role = call.Role
	made.Continues = call.Continues
	made.Messages = call.Messages
	p.trial.Calls = append(p.trial.Calls, made)

	// Once the context has fitted, it is the model's own output that fills the window.
	whole := showsWhole(made, p.sample)
	if engine.Stop(made.StopReason) == engine.StopRefused && (len(p.trial.Calls) == 1 || whole && !p.fitted) {
		return method.Reply{}, errOverflow
	}
	p.fitted = p.fitted || whole
	if whole && p.trial.ServerTokens == 0 && !made.Estimated {
		p.trial.ServerTokens = made.PromptTokens
	}
	p.charge(made, turns)
	if p.model.OpensThought && isUnmarkedThought(made) && !prompt.Choice {
		made.Reply = ""
	}
	return method.Reply{Number: len(p.trial.Calls), Text: made.Reply, Logprobs: made.Logprobs, Cut: cutOutcome(engine.Stop(made.StopReason))}, nil
}

func cutOutcome(stop engine.Stop) trace.Outcome {
	switch stop {
	case engine.StopFinished:
		return ""
	case engine.StopLoop:
		return trace.Looped
	default:
		return trace.OutOfTokens
	}
}

func showsWhole(call trace.Call, sample *trace.Sample) bool {
	return slices.Contains(call.Messages[0].Context, trace.Span{Stop: len(sample.Context)})
}

// maxCached bounds the memory of a long conversation, whose last turn covers the rest.
const maxCached = 8

// charge adds a call to the trial's cost.
func (p *trialRunner) charge(call trace.Call, turns []trace.Message) {
	prompt := flatten(turns)
	p.trial.InputTokens += int(math.Round(freshTokens(call, prompt, p.cachedPrompts)))
	p.trial.OutputTokens += call.OutputTokens
	p.cachedPrompts = append(p.cachedPrompts[max(0, len(p.cachedPrompts)-maxCached):], prompt+call.Reply+"\n")
}

// freshTokens counts the part of a prompt that none of the held ones begins with,
// taken as that share of its bytes.
func freshTokens(call trace.Call, prompt string, cachedPrompts []string) float64 {
	cached := 0
	for _, earlier := range cachedPrompts {
		cached = max(cached, commonPrefix(prompt, earlier))
	}
	return float64(call.PromptTokens) * float64(len(prompt)-cached) / float64(len(prompt))
}

func flatten(turns []trace.Message) string {
	var text strings.Builder
	for _, turn := range turns {
		text.WriteString(turn.Text)
		text.WriteByte('\n')
	}
	return text.String()
}

func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
