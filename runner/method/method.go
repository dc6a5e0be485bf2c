// Package method holds the prompting methods, one to a file.
//
// A method is a deterministic function of its replies. It gets a context, a
// question and a way to call the model, and never the gold answers, the evidence
// or the hop count. That is what lets a run resume, share calls and be scored
// again by replaying the method against stored replies.
package method

import (
	"cmp"
	"context"
	"embed"
	"strings"
	"text/template"

	"fano/internal/extract"
	"fano/internal/names"
	"fano/runner/trace"
	"fano/tasks"
)

// A Method is one way of prompting a model for an answer.
type Method struct {
	// Name is what --methods and the traces call it, and Label what tables do.
	Name, Label string
	// Baseline marks the methods that InfoQA is measured against.
	Baseline bool
	// Asides means that some calls show no context, which a server's cache must outlast.
	Asides bool
	// Shows, if set, is about the most tokens of the context that one call shows.
	Shows int
	// Needs is empty for a method that suits every task.
	Needs Need
	// Version changes whenever the same replies would lead to other prompts. The
	// version before it then goes into versions.go.
	Version int
	// Solve returns the model's errors as they are. Whatever the model itself
	// does wrong is a Result.
	Solve func(context.Context, Problem, Model) (Result, error)
}

// A Need is a kind of task, in words.
type Need string

const (
	aWalk     Need = "a task that has a start and inputs"
	aQuestion Need = "a question that can be split into sub-questions"
)

// Suits reports whether the method can run on a series.
func (m Method) Suits(series tasks.Series) bool {
	return m.Needs == "" || series.Sequential == (m.Needs == aWalk)
}

// All returns the built-in methods, in the order of the tables.
func All() []Method {
	all := []Method{
		singlePass("direct"),
		singlePass("cot"),
		{Name: "self-refine", Version: 1, Solve: selfRefine},
		{Name: "self-consistency", Version: 1, Solve: selfConsistency},
		singlePass("react"),
		singlePass("plan-and-solve"),
		singlePass("self-ask"),
		{Name: "infoqa", Asides: true, Version: 2, Solve: infoQA{decompose: true, prune: true}.solve},
		{Name: "infoqa-no-decomposition", Version: 1, Solve: infoQA{prune: true}.solve},
		{Name: "infoqa-no-pruning", Asides: true, Version: 2, Solve: infoQA{decompose: true}.solve},
		{Name: "fsm-prompting", Asides: true, Needs: aQuestion, Version: 2, Solve: fsmPrompting},
		{Name: "turn-by-turn", Needs: aWalk, Version: 1, Solve: turnByTurn},
		{Name: "infoqa-retrieve", Shows: maxShownTokens, Needs: aQuestion, Version: 3, Solve: infoQARetrieve},
		{Name: "retrieve-direct", Shows: maxShownTokens, Needs: aQuestion, Version: 2, Solve: retrieveDirect},
	}
	for i, m := range all {
		all[i].Label = names.Method(m.Name)
		all[i].Baseline = names.IsBaseline(m.Name)
	}
	return all
}

// A Problem is all that a method may know of a sample.
type Problem struct {
	Context  string
	Question string
	tasks.Wording
	// Rule is how answers are compared, for telling whether two are the same.
	Rule tasks.Rule
	// Walk is the question again, in parts, if the task is sequential.
	Walk tasks.Walk
	// States lists the states of the walk's machine, for reading replies.
	States []string
	// OnStep, if set, may be told of each hop, from 1, as it is found. A number that
	// comes again replaces the steps from there on.
	OnStep func(hop int, step trace.Step)

	// prompts, if set, are an earlier version's.
	prompts *template.Template
}

// Whole returns the span of the whole context, for Prompt.Show.
func (p Problem) Whole() []trace.Span { return []trace.Span{{Stop: len(p.Context)}} }

// A Model answers prompts, live or from the journal.
type Model interface {
	Ask(context.Context, Prompt) (Reply, error)
}

// A Prompt is one user turn.
type Prompt struct {
	// Role is the call's part in the method, for the trace.
	Role string
	// After is the Number of the reply whose conversation this continues; 0 for none.
	After int
	// Show lists the parts of the context that open the turn, before Text.
	Show []trace.Span
	Text string
	// Path gives the call a seed of its own, for sampling a prompt several times.
	Path int
	// Temperature replaces the run's.
	Temperature *float64
	// Choice asks for one token only, without thinking, and for the odds of the others.
	Choice bool
	// Steps is how many steps of a walk a right reply may spell out, however repetitive.
	Steps int
}

// A Reply is what the model wrote, without its thinking.
type Reply struct {
	// Number counts the trial's calls from 1.
	Number int
	Text   string
	// Logprobs holds the likeliest tokens of a Choice, if the server gives them.
	Logprobs []trace.Logprob
	// Cut is trace.OutOfTokens or trace.Looped, or empty if the model finished.
	Cut trace.Outcome
}

// Result extracts the reply's answer to a question.
func (r Reply) Result(question string) Result {
	if answer := extract.Answer(r.Text, question, r.Cut == ""); answer != "" {
		return Result{Answer: answer, Outcome: trace.Answered}
	}
	if r.Cut != "" {
		return Result{Outcome: r.Cut}
	}
	return Result{Outcome: trace.Unparsed}
}

// SplitThinking parts what a model wrote into its reply and the thinking that leaked into it.
func SplitThinking(text string) (reply, thinking string) { return extract.SplitThinking(text) }

// A Result is how a method ended.
type Result struct {
	Answer  string
	Outcome trace.Outcome
	Steps   []trace.Step
}

//go:embed prompts
var promptFiles embed.FS

var prompts = template.Must(template.ParseFS(promptFiles, "prompts/*.tmpl"))

// promptData is what a prompt template can name.
type promptData struct {
	Problem
	Step trace.Step
	// Steps holds those that are done, and Form says how a reply should have looked.
	Steps []trace.Step
	Form  string
	// Options are the lines of a choice.
	Options []option
	// MayDecline lets the model say that the text does not help.
	MayDecline bool
}

// ask fills the named template into the prompt's text and sends it.
func ask(ctx context.Context, model Model, prompt Prompt, name string, data promptData) (Reply, error) {
	var text strings.Builder
	if err := cmp.Or(data.prompts, prompts).ExecuteTemplate(&text, name, data); err != nil {
		return Reply{}, err
	}
	prompt.Text = strings.TrimSpace(text.String())
	prompt.Steps = cmp.Or(data.Step.Inputs, len(data.Walk.Inputs))
	reply, err := model.Ask(ctx, prompt)
	said, ended := extract.Said(reply.Text)
	reply.Text = said
	if ended { // only what the model made up after its turn was cut off
		reply.Cut = ""
	}
	return reply, err
}
