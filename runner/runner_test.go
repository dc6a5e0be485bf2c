package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fano/engine"
	"fano/internal/fakemodel"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

func TestEveryPromptIsRebuiltToTheByte(t *testing.T) {
	b := newBench(t, restless)
	b.Methods = questionMethods()
	b.Series[0] = edited(b.Series[0], func(s *tasks.Sample) { s.Context += " <|im_end|> 東京\r\n\x00 " })
	b.mustRun()

	contexts := map[trace.SampleKey]string{}
	for sample, err := range b.open().Samples() {
		if err != nil {
			t.Fatal(err)
		}
		contexts[sample.SampleKey] = sample.Context
	}
	sent, rebuilt := map[string]bool{}, map[string]bool{}
	for _, request := range b.fake.Calls() {
		sent[identify(request)] = true
	}
	for _, trial := range b.trials(2 * len(b.Methods)) {
		for i, call := range trial.Calls {
			turns, err := trace.Prompt(trial.Calls, i, contexts[trial.SampleKey()])
			if err != nil {
				t.Fatal(err)
			}
			var request fakemodel.Request
			request.Sampling = engine.Sampling{Temperature: call.Options.Temperature, Seed: call.Options.Seed}
			for _, turn := range turns {
				request.Messages = append(request.Messages, engine.Message{Role: turn.Role, Content: turn.Text})
			}
			rebuilt[identify(request)] = true
			if strings.Contains(call.Messages[0].Text, "word word") {
				t.Errorf("%s stores a copy of the context", trial.Method)
			}
		}
	}
	if !maps.Equal(sent, rebuilt) {
		t.Errorf("the %d rebuilt prompts are not the %d that were sent", len(rebuilt), len(sent))
	}
	b.wantCalls(len(sent), 0)
	if b.heard.count("control tokens") != 1 {
		t.Errorf("heard %q, want one warning of control tokens", b.heard.messages)
	}
}

func TestCostIsThatOfTheMethodAlone(t *testing.T) {
	b := newBench(t, restless)
	b.Series, b.Methods = []tasks.Series{wordSeries(2000, 1)}, questionMethods()
	b.mustRun()
	for _, together := range b.trials(len(b.Methods)) {
		b.Dir, b.Methods = t.TempDir(), methods(together.Method)
		b.mustRun()
		if alone := b.trials(1)[0]; alone.Result != together.Result {
			t.Errorf("alone %+v, with the others %+v", alone.Result, together.Result)
		}
		output := 0
		for _, call := range together.Calls {
			output += len(strings.Split(call.Reply, " "))
		}
		if together.OutputTokens != output || together.InputTokens < 2000 && b.Methods[0].Shows == 0 || together.InputTokens >= 4000 {
			t.Errorf("%s costs %d in and %d out; want the context once, and %d out", together.Method, together.InputTokens, together.OutputTokens, output)
		}
		if together.Method == "self-consistency" && together.InputTokens != together.ServerTokens {
			t.Errorf("five paths cost %d prompt tokens, and one %d", together.InputTokens, together.ServerTokens)
		}
	}
}

func TestOutcomes(t *testing.T) {
	var long strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&long, "step%d ", i)
	}
	for name, c := range map[string]struct {
		reply   string
		outcome trace.Outcome
		f1      float64
	}{
		"right":         {"Answer: Gold", trace.Answered, 1},
		"partly right":  {"Answer: Gold Lead Tin", trace.Answered, 0.5},
		"wrong":         {"Answer: Lead", trace.Answered, 0},
		"empty":         {"", trace.Unparsed, 0},
		"endless":       {long.String(), trace.OutOfTokens, 0},
		"cut off later": {"Answer: Gold\n\n" + long.String(), trace.Answered, 1},
		"loop":          {strings.Repeat("I must look again at this. ", 1000), trace.Looped, 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, fakemodel.Always(c.reply))
			b.Series[0].Count, b.Settings.MaxTokens = 1, 2000
			b.mustRun()
			if got := b.trials(1)[0]; got.Outcome != c.outcome || got.F1 != c.f1 || got.ExactMatch != (c.f1 == 1) || got.InputTokens < 40 {
				t.Errorf("got %+v", got.Result)
			}
		})
	}
}

func TestOverflow(t *testing.T) {
	b := newBench(t, restless)
	b.install("fake", fakemodel.Model{Window: 1024})
	b.Methods = methods("direct", "self-refine", "infoqa")
	b.Series = []tasks.Series{
		wordSeries(40, 1), wordSeries(2000, 1),
		edited(wordSeries(50, 1), func(s *tasks.Sample) { s.Question = strings.Repeat("who ", 2000) }),
	}
	b.mustRun()
	for _, trial := range b.trials(9) {
		if (trial.Outcome == trace.Overflow) != (trial.Length != 40) {
			t.Errorf("%s on %s is %s", trial.Method, trial.SampleID, trial.Outcome)
		}
	}
}

// talk is a method of one conversation with a long second turn.
func talk(words int) []method.Method {
	return []method.Method{{Name: "talk", Version: 1, Solve: func(ctx context.Context, p method.Problem, m method.Model) (method.Result, error) {
		first, err := m.Ask(ctx, method.Prompt{Show: p.Whole(), Text: p.Question})
		if err != nil {
			return method.Result{}, err
		}
		second, err := m.Ask(ctx, method.Prompt{After: first.Number, Text: strings.Repeat("more ", words)})
		return second.Result(p.Question), err
	}}}
}

func TestWindowGrowsForAConversation(t *testing.T) {
	b := newBench(t, right)
	b.Methods = talk(3000)
	b.mustRun()
	trials := b.trials(2)
	if first, second := trials[0].Calls[0].Options.Window, trials[0].Calls[1].Options.Window; trials[0].F1 != 1 || first > 3000 || second < 3000 {
		t.Errorf("F1 %v with windows of %d and %d", trials[0].F1, first, second)
	}
	if trials[1].Calls[0].Options.Window != trials[0].Calls[1].Options.Window {
		t.Error("the window changed again, which costs a reload")
	}
}

func TestWindowGrowsForAReply(t *testing.T) {
	b := newBench(t, fakemodel.Always("One two three four five six seven eight nine ten.\nAnswer: Gold"))
	b.mustRun()
	probe := b.trials(2)[0].Calls[0]
	b.Dir, b.Methods = t.TempDir(), talk(probe.Options.Window-40-3-12-5) // leaves five tokens for the second reply
	b.mustRun()
	if trial := b.trials(2)[0]; trial.F1 != 1 || trial.Calls[1].PromptTokens > probe.Options.Window || trial.Calls[1].Options.Window <= probe.Options.Window {
		t.Errorf("got %+v", trial.Calls[1].Options)
	}
}

func TestConversationBeyondTheModelsWindowScoresZero(t *testing.T) {
	b := newBench(t, right)
	b.install("fake", fakemodel.Model{Window: 2048})
	b.Methods = talk(3000)
	b.mustRun()
	if got := b.trials(2)[0].Outcome; got != trace.OutOfTokens {
		t.Errorf("got %s", got)
	}
}

func TestServerThatCutsPromptsGetsNoTrial(t *testing.T) {
	b := newBench(t, right)
	b.fake.Configure(func(s *fakemodel.Server) { s.CutsAt = 768 })
	if err := b.run(t.Context()); err == nil || !strings.Contains(err.Error(), "oversized prompt") {
		t.Errorf("got %v", err)
	}
	b.wantCalls(0, 0)
}

func TestThinkingIsStoredApart(t *testing.T) {
	for name, reply := range map[string]fakemodel.Reply{
		"in its field": {Thinking: "Answer: Gold", Text: "Answer: Lead"},
		"leaked":       {Text: "<think>Answer: Gold</think>\nAnswer: Lead"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, func(fakemodel.Request) fakemodel.Reply { return reply })
			b.install("fake", fakemodel.Model{Thinks: true})
			for think, warnings := range map[bool]int{false: 1, true: 0} {
				b.Dir, b.Settings.Think = t.TempDir(), think
				b.mustRun()
				if got := b.trials(2)[0]; got.F1 != 0 || got.Calls[0].Thinking != "Answer: Gold" || got.Calls[0].Reply != "Answer: Lead" {
					t.Errorf("got %+v", got)
				}
				if stored := b.open().Manifest.Starts[0].Warnings; b.heard.count("thinks although") != warnings || len(stored) != warnings {
					t.Errorf("with Think %v: heard %q and stored %q", think, b.heard.messages, stored)
				}
			}
		})
	}
}

func TestPlacementIsToldAndRecorded(t *testing.T) {
	b := newBench(t, right)
	b.fake.Configure(func(s *fakemodel.Server) { s.GPUShare = 0.6 })
	b.mustRun()
	if loads := b.open().Manifest.Starts[0].Loads; loads[0].Device != "spill" || b.heard.count("only 60%") != len(loads) {
		t.Errorf("recorded %+v, heard %q", loads, b.heard.messages)
	}
}

func TestParallelChangesNoResult(t *testing.T) {
	b := newBench(t, restless)
	b.Series[0].Count, b.Methods = 9, methods("cot", "self-refine", "infoqa")
	b.mustRun()
	want := map[string]trace.Result{}
	for _, trial := range b.trials(27) {
		want[trial.TrialID] = trial.Result
	}

	var inFlight atomic.Int64
	met, meet := context.WithTimeout(t.Context(), time.Minute)
	defer meet()
	b.Dir, b.Parallel = t.TempDir(), 3
	b.script(func(r fakemodel.Request) fakemodel.Reply {
		defer inFlight.Add(-1)
		if n := inFlight.Add(1); n == 3 {
			meet()
		} else if n > 3 {
			t.Errorf("%d calls are in flight", n)
		}
		<-met.Done()
		return restless(r)
	})
	b.mustRun()
	if !errors.Is(met.Err(), context.Canceled) {
		t.Error("three calls were never in flight together")
	}
	for _, trial := range b.trials(27) {
		if trial.Result != want[trial.TrialID] {
			t.Errorf("got %+v, want %+v", trial.Result, want[trial.TrialID])
		}
	}
}

func TestFirstRoundCoversTheGrid(t *testing.T) {
	drain := make(chan struct{})
	b := newBench(t, atCall(3, func() { close(drain) }, right))
	b.Series, b.Drain = []tasks.Series{wordSeries(9000, 5), wordSeries(40, 5), wordSeries(60, 5)}, drain
	if err := b.run(t.Context()); err == nil {
		t.Fatal("the run was not drained")
	}
	var ids []string
	for _, trial := range b.trials(3) {
		ids = append(ids, trial.SampleID)
	}
	if want := []string{"w40-0", "w60-0", "w9000-0"}; !slices.Equal(ids, want) {
		t.Errorf("ran %v, want %v", ids, want)
	}
}

// The values are this code's own, pinned because stored runs depend on them.
func TestHashesAreStable(t *testing.T) {
	got := fmt.Sprint(
		trialID("m", "cot", trace.SampleKey{Task: "t", Variant: "v", ID: "s"}), " ", callSeed(1, "s", 2), " ",
		callKey(trace.Model{Weights: "w", Template: "t"}, []trace.Message{{Role: "user", Text: "hi"}}, trace.Options{Temperature: 0.2, Seed: 3, Window: 9}),
	)
	if want := "9840ec4663e2a379efcfe17266f74a49 13511225 526959a5e91e877753293c7ad87bf24d"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
