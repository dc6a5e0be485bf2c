package runner

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"fano/internal/fakemodel"
	"fano/runner/trace"
	"fano/tasks"
)

func TestNoReplyOfAnotherModelIsKept(t *testing.T) {
	for want, other := range map[string]fakemodel.Model{"other weights": {Weights: "other"}, "another chat template": {Template: "> {{ .Messages }}"}} {
		t.Run(want, func(t *testing.T) {
			b := newBench(t, right)
			b.Series[0].Count = 40
			var calls atomic.Int64
			b.script(func(r fakemodel.Request) fakemodel.Reply {
				if calls.Add(1) < 20 {
					return right(r)
				}
				b.install("fake", other)
				return fakemodel.Reply{Text: "Answer: Lead"}
			})
			if err := b.run(t.Context()); !errors.Is(err, ErrIncomplete) || !strings.Contains(err.Error(), want) {
				t.Fatalf("got %v", err)
			}
			b.trials(19)
			b.install("fake", fakemodel.Model{})
			b.script(right)
			b.mustRun()
			for _, trial := range b.trials(40) {
				if trial.F1 != 1 {
					t.Errorf("%s has the answer %q", trial.SampleID, trial.Prediction)
				}
			}
			b.wantCalls(41, 1)
		})
	}
}

func TestOtherHostsGoOnWithoutOneWhoseModelChanged(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		changed := make(chan struct{})
		b := benchOf(t, slowly(changed))
		b.Series[0].Count = 20
		var other *fakemodel.Server
		other = fakemodel.New(atCall(1, func() {
			other.Configure(func(s *fakemodel.Server) { s.Models["fake"] = fakemodel.Model{Weights: "other"} })
			close(changed)
		}, fakemodel.Always("Answer: Lead")))
		if err := b.runOn(other); err != nil || b.heard.count("other weights") == 0 {
			t.Fatalf("got %v and %q", err, b.heard.messages)
		}
		for _, trial := range b.trials(20) {
			if trial.F1 != 1 {
				t.Errorf("%s has the answer %q", trial.SampleID, trial.Prediction)
			}
		}
	})
}

func TestAThoughtThatWasCutOffIsNoAnswer(t *testing.T) {
	for name, model := range map[string]fakemodel.Model{
		"by its template": {OpensThought: true}, "by a later reply": {},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, func(r fakemodel.Request) fakemodel.Reply {
				if about(r, "w40-1") && !model.OpensThought {
					return fakemodel.Reply{Text: "Hm.</think>Answer: Gold"}
				}
				return fakemodel.Reply{Text: "Answer: Gold\nBut I should check that once more"}
			})
			b.Settings.MaxTokens = 5
			b.install("fake", model)
			b.mustRun()
			if trial := b.trials(2)[0]; trial.Outcome != trace.OutOfTokens || trial.F1 != 0 {
				t.Errorf("got %+v", trial.Result)
			}
		})
	}
}

func TestOnlyARefusedPromptIsAnOverflow(t *testing.T) {
	b := newBench(t, func(fakemodel.Request) fakemodel.Reply {
		return fakemodel.Reply{Status: 400, Error: "the wait exceeds its limit: context deadline exceeded"}
	})
	if err := b.run(t.Context()); !errors.Is(err, ErrIncomplete) {
		t.Fatalf("got %v", err)
	}
	// The list of failures is only an aid.
	if err := os.WriteFile(filepath.Join(b.Dir, "failures.json"), []byte("[{\x00"), 0o644); err != nil {
		t.Fatal(err)
	}
	b.trials(0)
	b.failures()
	b.script(right)
	b.mustRun()
	b.trials(2)
}

func TestAnAccentCountsHoweverItIsWritten(t *testing.T) {
	b := newBench(t, fakemodel.Always("Answer: Cre\u0301py"))
	b.Series[0] = edited(b.Series[0], func(s *tasks.Sample) { s.Answers = []string{"Cr\u00e9py"} })
	if b.mustRun(); b.trials(2)[0].F1 != 1 {
		t.Error("the right answer scores nothing")
	}
}

func TestARunKeepsTheRuleThatItBeganWith(t *testing.T) {
	b := newBench(t, fakemodel.Always("Answer: 5"))
	under := func(rule tasks.Rule, count int) {
		b.Series[0] = edited(wordSeries(40, count), func(s *tasks.Sample) { s.Rule, s.Answers = rule, []string{"-5"} })
		b.Series[0].Version = 0
		b.mustRun()
	}
	under(tasks.RuleHotpot, 1)
	under(tasks.RuleText, 2)
	if b.trials(2)[1].F1 != 1 || b.heard.count("began with") != 1 {
		t.Errorf("the run changed its rule, or did not say so: %q", b.heard.messages)
	}
	b.Dir = filepath.Join(t.TempDir(), "new")
	if under(tasks.RuleText, 1); b.trials(1)[0].F1 != 0 {
		t.Error("a new run takes 5 for -5")
	}
}

func TestSamplesThatAreNotNeededAreNotLookedAt(t *testing.T) {
	b := newBench(t, right)
	var named atomic.Int64
	id := b.Series[0].ID
	b.Series[0].Count, b.Series[0].ID = 1_000_000, func(index int) string {
		named.Add(1)
		return id(index)
	}
	b.Enough = func(scores []trace.Score) bool { return len(scores) == 10 }
	for range 2 {
		b.mustRun()
	}
	if b.trials(10); named.Load() > 1000 || b.open().Manifest.Plan[0].Samples != 10 {
		t.Errorf("%d samples were named, for the plan %+v", named.Load(), b.open().Manifest.Plan)
	}
}
