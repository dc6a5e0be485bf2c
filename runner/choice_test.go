package runner

import (
	"strings"
	"testing"

	"fano/engine"
	"fano/internal/fakemodel"
	"fano/runner/trace"
	"fano/tasks"
)

func TestAChoiceIsStoredWithItsOdds(t *testing.T) {
	b := newBench(t, func(r fakemodel.Request) fakemodel.Reply {
		if r.Sampling.TopLogprobs > 0 && r.Sampling.MaxTokens == 1 && !r.Sampling.Think {
			gold := r.Last()[strings.Index(r.Last(), ". Gold")-1:][:1]
			// What it writes is no letter, so only the odds can tell.
			return fakemodel.Reply{Text: "The", Logprobs: []engine.Logprob{{Token: "The", Value: -0.5}, {Token: " " + gold, Value: -1}, {Token: "A", Value: -7}}}
		}
		return fakemodel.Reply{Text: "Answer: Tern"}
	})
	b.install("fake", fakemodel.Model{Thinks: true})
	b.Methods, b.Settings.Think = methods("infoqa-retrieve"), true
	b.Series[0] = edited(wordSeries(40, 1), func(s *tasks.Sample) { s.Context, s.Question = "Pim saw Tern. Gold once had Tern.", "Who owns Tern?" })
	b.mustRun()
	trial := b.trials(1)[0]
	if odds := trial.Calls[len(trial.Calls)-2].Logprobs; trial.F1 != 1 || len(odds) != 3 || odds[0] != (trace.Logprob{Token: "The", Value: -0.5}) {
		t.Errorf("got %+v", trial)
	}
}
