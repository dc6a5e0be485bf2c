package runner

import (
	"errors"
	"testing"
	"time"

	"fano/engine"
	"fano/internal/fakemodel"
	"fano/internal/usage"
	"fano/runner/trace"
	"fano/tasks"
)

// These tests are of servers that have only the models and the window that they were started with.

func fixedServer(model string, window int) *fakemodel.Server {
	server := fakemodel.New(right)
	server.Fixed, server.Models = true, map[string]fakemodel.Model{model: {Weights: model, Window: window}}
	return server
}

func TestWhatASmallWindowCrampedIsRunAgainInALargerOne(t *testing.T) {
	b := newBench(t, right)
	b.fake = fixedServer("fake", 1024)
	b.Series = []tasks.Series{wordSeries(40, 1), wordSeries(2000, 1)}
	b.mustRun()
	if trials := b.trials(2); trials[0].F1 != 1 || trials[1].Outcome != trace.Overflow || b.heard.count("a window of 1024 tokens, and contexts of 2000") != 1 {
		t.Fatalf("got %+v, and heard %q", trials, b.heard.messages)
	}
	b.fake = fixedServer("fake", 4096)
	b.mustRun()
	for _, trial := range b.trials(2) {
		if trial.F1 != 1 || trial.Stale {
			t.Errorf("got %+v", trial.Result)
		}
	}
	b.wantCalls(1, 0)
}

func TestEachServerGetsTheWorkOfItsOwnModel(t *testing.T) {
	b := newBench(t, right)
	b.fake = fixedServer("fake", 4096)
	other := fixedServer("other", 4096)
	if err := b.runOn(other); err != nil || b.heard.count(other.Name+" does not serve fake") != 1 {
		t.Errorf("with a server that has nothing to do: got %v, and heard %q", err, b.heard.messages)
	}
	b.Models = append(b.Models, engine.Entry{Name: "other", Tag: "other"})
	if err := b.runOn(other); err != nil || len(b.fake.Calls()) != 2 || len(other.Calls()) != 2 {
		t.Fatalf("got %v after %d and %d calls", err, len(b.fake.Calls()), len(other.Calls()))
	}
	b.trials(4)

	b.Series[0].Count = 3
	other.Script = func(fakemodel.Request) fakemodel.Reply { return fakemodel.Reply{Status: 400} }
	if err := b.runOn(other); !errors.Is(err, ErrIncomplete) || len(b.failures()) != 1 {
		t.Errorf("when a model's only server fails: got %v and %+v", err, b.failures())
	}
	b.Models = append(b.Models, engine.Entry{Name: "third", Tag: "third"})
	if err := b.runOn(other); !usage.Is(err) || !errors.Is(err, engine.ErrNotServed) {
		t.Errorf("with a model that no server has: got %v", err)
	}
}

func TestAServerThatTookTheProbeWholeMayStillCutALongerPrompt(t *testing.T) {
	b := newBench(t, right)
	b.fake.CutsAt = 2500
	b.mustRun()
	b.trials(2)
	b.Methods = talk(3000)
	if err := b.run(t.Context()); !errors.Is(err, engine.ErrCutsPrompts) {
		t.Errorf("got %v", err)
	}
	b.trials(2)
}

func TestTheOnlyServerOfAModelIsWaitedFor(t *testing.T) {
	for absence, want := range map[time.Duration]error{time.Minute: nil, time.Hour: ErrIncomplete} {
		onFakeClock(t, func(t *testing.T) {
			b := benchOf(t, right)
			b.fake = fixedServer("fake", 4096)
			b.Models = append(b.Models, engine.Entry{Name: "other", Tag: "other"})
			other := fixedServer("other", 4096)
			setDown := func(down bool) { other.Configure(func(s *fakemodel.Server) { s.Down = down }) }
			other.Script = atCall(1, func() { setDown(true) }, right)
			defer time.AfterFunc(absence, func() { setDown(false) }).Stop()
			if err := b.runOn(other); !errors.Is(err, want) {
				t.Errorf("after %s away: got %v", absence, err)
			}
		})
	}
}
