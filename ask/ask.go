// Package ask answers a question from a user's own documents, hop by hop. A citation
// is looked up in the documents and never taken from the model, and an answer
// without one is no answer. Nothing is stored.
package ask

import (
	"context"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"fano/engine"
	"fano/internal/usage"
	"fano/runner"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

// A Hop is one fact on the way to an answer.
type Hop struct {
	// Number counts from 1.
	Number  int
	Finding string
	// Quote stands in File from Line on. All are empty if a method gave no true quote.
	Quote, File string
	Line        int
}

// An Answer is what the documents say.
type Answer struct {
	// Text is empty if no answer was found. The search then stopped at the hop after Hops.
	Text string
	Hops []Hop
}

// Options adjust Ask. The zero value is fit for use.
type Options struct {
	// Method replaces infoqa-retrieve.
	Method *method.Method
	// Settings replaces runner.DefaultSettings.
	Settings *trace.Settings
	// OnHop hears of each hop as it is found. A Number that comes again means that
	// the search has gone back.
	OnHop func(Hop)
}

const maxQuestionBytes = 2000

// CheckQuestion returns the error that Ask would, without a model.
func CheckQuestion(question string) error {
	if strings.TrimSpace(question) == "" || len(question) > maxQuestionBytes {
		return usage.Errorf("the question has %d bytes; give one of 1 to %d", len(strings.TrimSpace(question)), maxQuestionBytes)
	}
	return nil
}

// Ask answers a question from the documents. Its errors are never the model's failure to find one.
func (d *Documents) Ask(ctx context.Context, model *engine.Model, question string, options Options) (Answer, error) {
	if err := CheckQuestion(question); err != nil {
		return Answer{}, err
	}
	if options.Method == nil {
		all := method.All()
		options.Method = &all[slices.IndexFunc(all, func(m method.Method) bool { return m.Name == "infoqa-retrieve" })]
	}
	settings := runner.DefaultSettings()
	if options.Settings != nil {
		settings = *options.Settings
	}
	problem := method.Problem{
		Context: d.text.String(), Question: engine.Defuse(norm.NFC.String(question)), Wording: tasks.PlainWording(),
		OnStep: func(number int, step trace.Step) {
			if options.OnHop != nil {
				options.OnHop(d.hop(number, step))
			}
		},
	}
	result, err := runner.Solve(ctx, model, settings, *options.Method, problem)
	var answer Answer
	for i, step := range result.Steps {
		answer.Hops = append(answer.Hops, d.hop(i+1, step))
	}
	isCited := slices.ContainsFunc(answer.Hops, func(h Hop) bool { return h.Quote != "" })
	if err == nil && result.Outcome == trace.Answered && isCited {
		answer.Text = result.Answer
	}
	return answer, err
}

func (d *Documents) hop(number int, step trace.Step) Hop {
	hop := Hop{Number: number, Finding: step.Finding}
	if name, line, ok := d.locate(step.Quote, step.QuoteAt); ok {
		hop.Quote = step.Quote
		hop.File = name
		hop.Line = line
	}
	return hop
}
