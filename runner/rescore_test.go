package runner

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"fano/internal/fakemodel"
	"fano/runner/trace"
)

// tamper changes stored trials, as if an older extractor had made them.
func (b *bench) tamper(change func(*trace.Trial)) {
	b.t.Helper()
	store, err := trace.OpenWriter(b.Dir)
	if err == nil {
		err = store.Revise(func(trial *trace.Trial, _ *trace.Sample) (bool, error) {
			change(trial)
			return true, nil
		})
	}
	if err != nil || store.Close() != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) rescore(changes, stale int) {
	b.t.Helper()
	if done, err := Rescore(b.t.Context(), b.Dir); err != nil || len(done.Changes) != changes || done.Stale != stale || done.Skipped != 0 {
		b.t.Fatalf("got %+v, %v; want %d changes and %d stale", done, err, changes, stale)
	}
}

func TestRescoreRestoresWhatTheRepliesSay(t *testing.T) {
	b := newBench(t, restless)
	b.Methods = methods("direct", "self-refine", "self-consistency", "infoqa", "infoqa-no-pruning")
	b.mustRun()
	want, calls := b.trials(10), len(b.fake.Calls())
	b.rescore(0, 0)
	b.tamper(func(trial *trace.Trial) {
		if trial.Method == "direct" {
			trial.Outcome, trial.Prediction, trial.F1, trial.ExactMatch = trace.Unparsed, "", 0, false
		}
	})
	// A rescore that was killed leaves only its draft.
	if err := os.WriteFile(filepath.Join(b.Dir, "traces", ".draft"), []byte("PAR1"), 0o644); err != nil {
		t.Fatal(err)
	}
	b.rescore(2, 0)
	if got := b.trials(10); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	b.wantCalls(calls, 0)
}

func TestStaleTrialIsRedoneFromItsFirstChangedPrompt(t *testing.T) {
	b := newBench(t, func(r fakemodel.Request) fakemodel.Reply {
		if strings.Contains(r.Last(), "Sub-question:") {
			return fakemodel.Reply{Text: "Sub-question: Who is first?"}
		} else if strings.Contains(r.Last(), "New question:") {
			return fakemodel.Reply{Text: "Done"}
		}
		return right(r)
	})
	b.Methods, b.Series[0].Count = methods("direct", "infoqa"), 1
	b.mustRun()
	b.wantCalls(4, 0)
	b.tamper(func(trial *trace.Trial) {
		if trial.Method == "infoqa" { // today's reading of the second reply leads to another third prompt
			trial.Calls[1].Reply = "Answer: Silver"
		}
	})
	b.rescore(1, 1)
	b.rescore(0, 1)

	b.Methods = methods("direct")
	b.mustRun()
	if stale := b.trials(2)[1]; !stale.Stale || len(stale.Calls) != 3 {
		t.Errorf("a run that does not ask for it changed the stale trial: %+v", stale)
	}
	b.Methods = methods("direct", "infoqa")
	b.mustRun()
	b.wantCalls(5, 0)
	if redone := b.trials(2)[1]; redone.Stale || redone.Prediction != "Silver" {
		t.Errorf("got %+v", redone)
	}
	if journal, _ := os.ReadFile(filepath.Join(b.Dir, "journal.jsonl")); !strings.Contains(string(journal), "Who is first? Gold") {
		t.Errorf("the call that is no longer needed was lost: %s", journal)
	}
}
