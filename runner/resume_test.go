package runner

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"

	"fano/engine"
	"fano/internal/fakemodel"
	"fano/internal/usage"
	"fano/runner/trace"
	"fano/tasks"
)

// atCall runs a script, and does something first when the nth call arrives.
func atCall(n int64, do func(), script func(fakemodel.Request) fakemodel.Reply) func(fakemodel.Request) fakemodel.Reply {
	var calls atomic.Int64
	return func(r fakemodel.Request) fakemodel.Reply {
		if calls.Add(1) == n {
			do()
		}
		return script(r)
	}
}

func TestResumeRepeatsOnlyTheCallInFlight(t *testing.T) {
	b := newBench(t, restless)
	b.Methods = methods("self-refine", "self-consistency", "infoqa")
	b.Series[0].Count = 1
	b.mustRun()
	want, calls := b.trials(3), len(b.fake.Calls())

	for stopAt := 1; stopAt <= calls; stopAt++ {
		ctx, cancel := context.WithCancel(t.Context())
		b.Dir, b.fake = t.TempDir(), fakemodel.New(atCall(int64(stopAt), cancel, func(r fakemodel.Request) fakemodel.Reply {
			if ctx.Err() != nil {
				return fakemodel.Reply{Stall: true}
			}
			return restless(r)
		}))
		if err := b.run(ctx); !errors.Is(err, context.Canceled) {
			t.Fatalf("stopped at call %d: got %v", stopAt, err)
		}
		b.script(restless)
		b.mustRun()
		b.wantCalls(calls+1, 1)
		for i, got := range b.trials(3) {
			if got.Result != want[i].Result || !reflect.DeepEqual(got.Steps, want[i].Steps) {
				t.Errorf("stopped at call %d: got %+v, want %+v", stopAt, got.Result, want[i].Result)
			}
		}
	}
}

func TestDrainKeepsTheCallInFlight(t *testing.T) {
	drain := make(chan struct{})
	b := newBench(t, atCall(2, func() { close(drain) }, restless))
	b.Methods, b.Drain = methods("self-refine"), drain
	if err := b.run(t.Context()); !errors.Is(err, ErrDrained) {
		t.Fatalf("got %v", err)
	}
	b.wantCalls(2, 0)
	b.trials(0)

	b.Drain = nil
	b.mustRun()
	b.wantCalls(6, 0)
	b.trials(2)
}

func TestFinishedRunLoadsNothing(t *testing.T) {
	b := newBench(t, right)
	b.mustRun()
	b.fake = fakemodel.New(right)
	b.mustRun()
	b.wantCalls(0, 0)
	if loads, starts := b.fake.Loads(), len(b.open().Manifest.Starts); loads != 0 || starts != 1 {
		t.Errorf("%d loads and %d starts, want 0 and 1", loads, starts)
	}
}

func TestExtendingMakesOnlyNewCalls(t *testing.T) {
	b := newBench(t, restless)
	b.Methods = methods("cot")
	b.install("other", fakemodel.Model{Weights: "other"})
	for _, step := range []struct {
		extend        func()
		trials, calls int
	}{
		{func() {}, 2, 2},
		{func() { b.Series[0].Count = 3 }, 3, 3},
		{func() { b.Series = append(b.Series, wordSeries(60, 1)) }, 4, 4},
		{func() { b.Methods = methods("self-refine") }, 8, 12}, // its draft is the stored CoT call
		{func() { b.Models = append(b.Models, engine.Entry{Name: "other", Tag: "other"}) }, 12, 24},
		{func() { b.Series[0].Count = 1 }, 12, 24},
	} {
		step.extend()
		b.mustRun()
		b.trials(step.trials)
		b.wantCalls(step.calls, 0)
	}
	planned := 0
	for _, cell := range b.open().Manifest.Plan {
		planned += cell.Samples
	}
	if planned != 12 {
		t.Errorf("the plan has %d trials, want 12", planned)
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*bench){
		"--seed 1, not 2":               func(b *bench) { b.Settings.Seed = 2 },
		"--temperature 0.2, not 0":      func(b *bench) { b.Settings.Temperature = 0 },
		"--max-tokens 100, not 7":       func(b *bench) { b.Settings.MaxTokens = 7 },
		"other weights for fake":        func(b *bench) { b.install("fake", fakemodel.Model{Weights: "new"}) },
		"another chat template":         func(b *bench) { b.install("fake", fakemodel.Model{Template: "new"}) },
		"of the direct prompts, not 99": func(b *bench) { b.Methods[0].Version = 99 },
		"of the words generator, not 2": func(b *bench) { b.Series[0].Version = 2 },
		"another wording":               func(b *bench) { b.Series[0].Wording.StepLimit++ },
		`for the sample "w40-0"`: func(b *bench) {
			b.Series[0] = edited(b.Series[0], func(s *tasks.Sample) { s.Answers = []string{"Lead"} })
			b.Series[0].Version = 0
		},
		`the sample "w40-1", which`: func(b *bench) { b.Dropped = func(_, _, id string) bool { return id == "w40-1" } },
	} {
		t.Run(want, func(t *testing.T) {
			b := newBench(t, right)
			b.mustRun()
			before := b.open().Manifest
			b.Series[0].Count++
			change(b)
			if err := b.run(t.Context()); !usage.Is(err) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
			b.wantCalls(2, 0)
			if !reflect.DeepEqual(b.open().Manifest, before) {
				t.Error("the refused run changed the manifest")
			}
		})
	}
}

func TestFailingDiskEndsTheRunAndLosesNoCall(t *testing.T) {
	b := newBench(t, right)
	obstacle := filepath.Join(b.Dir, "traces", ".draft")
	if err := os.MkdirAll(obstacle, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := b.run(t.Context()); err == nil || errors.Is(err, ErrIncomplete) || usage.Is(err) {
		t.Fatalf("got %v, want the disk's error", err)
	}
	b.trials(0)
	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	b.mustRun()
	b.trials(2)
	b.wantCalls(2, 0)
}

func TestNoCallFollowsOneThatCouldNotBeJournalled(t *testing.T) {
	b := newBench(t, right)
	b.script(atCall(1, func() { _ = os.MkdirAll(filepath.Join(b.Dir, "journal.jsonl", "obstacle"), 0o755) }, right))
	if err := b.run(t.Context()); err == nil || !strings.Contains(err.Error(), "journal") {
		t.Fatalf("got %v", err)
	}
	b.wantCalls(1, 0)
}

func TestServerFaultIsNoRowAndIsTriedAgain(t *testing.T) {
	b := newBench(t, func(r fakemodel.Request) fakemodel.Reply {
		if about(r, "w40-0") && len(r.Messages) > 1 {
			return fakemodel.Reply{Status: 400, Error: "out of luck"}
		}
		return right(r)
	})
	b.Methods = methods("self-refine")
	if err := b.run(t.Context()); !errors.Is(err, ErrIncomplete) || !strings.Contains(err.Error(), "out of luck") {
		t.Fatalf("got %v", err)
	}
	if trial, failures := b.trials(1)[0], b.failures(); trial.SampleID != "w40-1" || len(failures) != 1 || failures[0].SampleID != "w40-0" {
		t.Errorf("stored %s, with the failures %+v", trial.SampleID, failures)
	}

	b.script(right)
	b.mustRun()
	b.trials(2)
	b.wantCalls(7, 1)
	if failures := b.failures(); len(failures) > 0 {
		t.Errorf("still failed: %+v", failures)
	}
}

func TestBrokenReplyIsNotGraded(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		var calls atomic.Int64
		b := benchOf(t, func(r fakemodel.Request) fakemodel.Reply {
			switch calls.Add(1) {
			case 1:
				return fakemodel.Reply{Text: "Answer: Lead\n", Error: "the runner crashed"}
			case 3:
				return fakemodel.Reply{Text: "Answer: Lead\n", Stall: true}
			}
			return right(r)
		})
		b.mustRun()
		for _, trial := range b.trials(2) {
			if trial.F1 != 1 || len(trial.Calls) != 1 || trial.OutputTokens != 2 {
				t.Errorf("got %+v", trial)
			}
		}
	})
}

func TestGoneServerIsWaitedForOnce(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		b := benchOf(t, right)
		b.script(func(fakemodel.Request) fakemodel.Reply {
			b.fake.Configure(func(s *fakemodel.Server) { s.Down = true })
			return fakemodel.Reply{Status: 500}
		})
		b.Series = append(b.Series, wordSeries(5000, 2), wordSeries(9000, 2))
		var waits atomic.Int64
		server := engine.NewServer(b.fake, engine.ServerOptions{Notify: func(message string) {
			waits.Add(int64(strings.Count(message, "waiting")))
		}})
		b.Servers = []*engine.Server{server}
		if err := Run(t.Context(), b.Config, b.Work); !errors.Is(err, ErrIncomplete) || !errors.Is(err, engine.ErrServerGone) || waits.Load() != 1 {
			t.Errorf("got %v after %d waits", err, waits.Load())
		}
		b.trials(0)
	})
}

func TestWindowThatWillNotLoadSparesTheOtherLengths(t *testing.T) {
	b := newBench(t, right)
	b.fake.LoadsUpTo, b.Series = 8000, []tasks.Series{wordSeries(40, 5), wordSeries(20000, 1)}
	if err := b.run(t.Context()); !errors.Is(err, ErrIncomplete) || b.heard.count("out of memory") != 1 {
		t.Fatalf("got %v, and heard %q", err, b.heard.messages)
	}
	b.trials(5)
	b.fake.LoadsUpTo = 0
	b.mustRun()
	b.trials(6)
}

func TestSecondRunIsLockedOut(t *testing.T) {
	b := newBench(t, right)
	second := make(chan error, 1)
	b.script(atCall(1, func() { second <- Run(t.Context(), b.Config, b.Work) }, right))
	b.mustRun()
	if err := <-second; !errors.Is(err, trace.ErrBadRun) || !strings.Contains(err.Error(), "another fano") {
		t.Errorf("got %v", err)
	}
	b.trials(2)
}
