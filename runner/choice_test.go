package runner

import (
	"strings"
	"testing"

	"fano/internal/fakeollama"
	"fano/runner/trace"
	"fano/tasks"
)

func TestAChoiceIsStoredWithItsOdds(t *testing.T) {
	b := newBench(t, func(r fakeollama.Request) fakeollama.Reply {
		if r.TopLogprobs > 0 && r.Option("num_predict") == 1 && !*r.Think {
			gold := r.Last()[strings.Index(r.Last(), ". Gold")-1:][:1]
			// What it writes is no letter, so only the odds can tell.
			return fakeollama.Reply{Text: "The", Logprobs: []map[string]any{{"token": "The", "logprob": -0.5}, {"token": " " + gold, "logprob": -1}, {"token": "A", "logprob": -7}}}
		}
		return fakeollama.Reply{Text: "Answer: Tern"}
	})
	b.install("fake", fakeollama.Model{Thinks: true})
	b.Methods, b.Settings.Think = methods("infoqa-retrieve"), true
	b.Series[0] = edited(wordSeries(40, 1), func(s *tasks.Sample) { s.Context, s.Question = "Pim saw Tern. Gold once had Tern.", "Who owns Tern?" })
	b.mustRun()
	trial := b.trials(1)[0]
	if odds := trial.Calls[len(trial.Calls)-2].Logprobs; trial.F1 != 1 || len(odds) != 3 || odds[0] != (trace.Logprob{Token: "The", Value: -0.5}) {
		t.Errorf("got %+v", trial)
	}
}
