package engine

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fano/engine/internal/retry"
	"fano/internal/fakeollama"
)

func TestEveryOptionIsSent(t *testing.T) {
	fake := fakeollama.Start(t, fakeollama.Always("ok"))
	_, err := openFake(t, fake).Chat(t.Context(), question("Who?"))
	must(t, err)
	sent := fake.Calls()[0]
	want := map[string]any{
		"temperature": 0.0, "seed": 0.0, "top_p": 1.0, "top_k": 0.0, "min_p": 0.0, "typical_p": 1.0,
		"repeat_penalty": 1.0, "repeat_last_n": 64.0, "presence_penalty": 0.0, "frequency_penalty": 0.0,
		"num_predict": 2000.0, "num_ctx": 4096.0, "num_batch": 512.0, "stop": []any{"<|im_end|>"},
	}
	if !reflect.DeepEqual(sent.Options, want) {
		t.Errorf("sent %v, want %v", sent.Options, want)
	}
	for name, flag := range map[string]*bool{"think": sent.Think, "truncate": sent.Truncate, "shift": sent.Shift} {
		if flag == nil || *flag {
			t.Errorf("%s was not sent as false, and unset means true", name)
		}
	}
}

func TestUnlimitedRequestIsRefused(t *testing.T) {
	request := question("Who?")
	request.Sampling.MaxTokens = 0 // unlimited, to a server
	_, err := openFake(t, fakeollama.Start(t, fakeollama.Always("ok"))).Chat(t.Context(), request)
	wantError(t, err, "MaxTokens")
}

func TestHowRepliesEnd(t *testing.T) {
	const repeatLimit = "prediction aborted, token repeat limit reached"
	for _, test := range []struct {
		name              string
		script            fakeollama.Reply
		window, maxTokens int
		stop              Stop
		text, thinking    string
	}{
		{"finished", fakeollama.Reply{Text: "a b"}, 256, 9, StopFinished, "a b", ""},
		{"thinking apart", fakeollama.Reply{Thinking: "hm", Text: "a"}, 256, 9, StopFinished, "a", "hm"},
		{"token limit", fakeollama.Reply{Text: "a b c"}, 256, 2, StopMaxTokens, "a b ", ""},
		{"limit spent on thinking", fakeollama.Reply{Thinking: "a b c", Text: "d"}, 256, 2, StopMaxTokens, "", "a b "},
		{"window full", fakeollama.Reply{Text: "a b c"}, 4, 9, StopWindowFull, "a ", ""},
		{"prompt too long", fakeollama.Reply{Text: "a"}, 2, 9, StopRefused, "", ""},
		{"old server's repeat stop", fakeollama.Reply{Text: strings.Repeat("# ", 31), Unfinished: true}, 256, 200, StopLoop, strings.Repeat("# ", 31), ""},
		{"new server's repeat stop", fakeollama.Reply{Text: strings.Repeat("# ", 101), Error: repeatLimit}, 256, 200, StopLoop, strings.Repeat("# ", 101), ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			fake := fakeollama.Start(t, func(fakeollama.Request) fakeollama.Reply { return test.script })
			request := question("Who owns it?")
			request.Window, request.Sampling.MaxTokens = test.window, test.maxTokens
			reply, err := openFake(t, fake).Chat(t.Context(), request)
			must(t, err)
			if reply.Stop != test.stop || reply.Text != test.text || reply.Thinking != test.thinking {
				t.Errorf("got %+v, want %s with %q after thinking %q", reply, test.stop, test.text, test.thinking)
			}
			if calls := len(fake.Calls()); calls > 1 {
				t.Errorf("the model's own outcome was tried %d times", calls)
			}
		})
	}
}

var faults = map[string]fakeollama.Reply{
	"500":                      {Status: 500, Error: "model runner has unexpectedly stopped"},
	"500 that says context":    {Status: 500, Error: "failed to create context"},
	"503 without a body":       {Status: 503},
	"429":                      {Status: 429, Error: "slow down"},
	"error in mid-stream":      {Text: "Answer: Wro", Error: "unexpected EOF"},
	"unfinished stream":        {Text: "Answer: Wro", Unfinished: true},
	"unfinished after repeats": {Text: strings.Repeat("no ", 10), Unfinished: true},
	"stall before a token":     {Stall: true},
	"stall in mid-stream":      {Text: "Answer: Wro", Stall: true},
}

// faultyModel gives fault for the first failures calls, and then a good reply.
func faultyModel(t *testing.T, fault fakeollama.Reply, failures int64) *Model {
	var calls atomic.Int64
	model := openFake(t, fakeollama.Start(t, func(fakeollama.Request) fakeollama.Reply {
		if calls.Add(1) <= failures {
			return fault
		}
		return fakeollama.Reply{Text: "Answer: Right"}
	}))
	if fault.Stall {
		model.server.options.Patience = 200 * time.Millisecond
	}
	return model
}

func TestFaultsAreRetriedAndNeverBecomeReplies(t *testing.T) {
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reply, err := faultyModel(t, fault, 1).Chat(t.Context(), question("Who?"))
			if err != nil || reply.Text != "Answer: Right" || reply.Stop != StopFinished {
				t.Errorf("after a passing fault: got %+v, %v", reply, err)
			}
			reply, err = faultyModel(t, fault, retry.MaxAttempts).Chat(t.Context(), question("Who?"))
			if err == nil || !reflect.DeepEqual(reply, Reply{}) {
				t.Errorf("after a lasting fault: got %+v, %v", reply, err)
			}
		})
	}
}

func TestRejectionsAreNotRetried(t *testing.T) {
	for _, status := range []int{400, 401, 404} {
		reply, err := faultyModel(t, fakeollama.Reply{Status: status, Error: "no"}, 1).Chat(t.Context(), question("Who?"))
		if err == nil {
			t.Errorf("status %d was tried again, and gave %+v", status, reply)
		}
	}
}

func TestServerThatGoesAway(t *testing.T) {
	fake := fakeollama.Start(t, fakeollama.Always("ok"))
	setDown := func(down bool) { fake.Configure(func(s *fakeollama.Server) { s.Down = down }) }
	model := openFake(t, fake)

	setDown(true)
	model.server.options.Notify = func(string) { setDown(false) }
	if reply, err := model.Chat(t.Context(), question("Who?")); err != nil || reply.Text != "ok" {
		t.Errorf("after it came back: got %+v, %v", reply, err)
	}

	setDown(true)
	model.server.options.Notify, model.server.options.Patience = func(string) {}, 100*time.Millisecond
	if _, err := model.Chat(t.Context(), question("Who?")); !errors.Is(err, ErrServerGone) {
		t.Errorf("while it stays away: got %v", err)
	}
}

func TestCancelledCallIsNoReply(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	request := question("Who?")
	request.OnToken = cancel
	model := openFake(t, fakeollama.Start(t, func(fakeollama.Request) fakeollama.Reply { return faults["stall in mid-stream"] }))
	if reply, err := model.Chat(ctx, request); !errors.Is(err, context.Canceled) || !reflect.DeepEqual(reply, Reply{}) {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestProveRefusal(t *testing.T) {
	fake := fakeollama.Start(t, nil)
	model := openFake(t, fake)
	must(t, model.ProveRefusal(t.Context(), 1024))
	fake.Configure(func(s *fakeollama.Server) { s.IgnoresWindow = true })
	must(t, model.ProveRefusal(t.Context(), 1024))
	fake.Configure(func(s *fakeollama.Server) { s.CutsPrompts = true })
	wantError(t, model.ProveRefusal(t.Context(), 1024), "cut an oversized prompt")
}

func TestProbesCauseNoReload(t *testing.T) {
	fake := fakeollama.Start(t, fakeollama.Always("ok"))
	model := openFake(t, fake)
	_, err := model.Load(t.Context(), 4096)
	must(t, err)
	count, err := model.CountPrompt(t.Context(), "one two three", 4096)
	must(t, err)
	_, err = model.Chat(t.Context(), question("Who?"))
	must(t, errors.Join(err, model.ProveRefusal(t.Context(), 4096)))
	if count != 3 || fake.Loads() != 1 {
		t.Errorf("counted %d tokens with %d loads, want 3 with 1", count, fake.Loads())
	}
}

func TestPlacement(t *testing.T) {
	for device, share := range map[string]float64{"gpu": 1, "spill": 0.6, "cpu": 0} {
		fake := fakeollama.Start(t, nil)
		fake.Configure(func(s *fakeollama.Server) {
			s.GPUShare, s.Models["fake:latest"] = share, fakeollama.Model{Window: 2048}
		})
		placement, err := openFake(t, fake).Load(t.Context(), 8192)
		must(t, err)
		if placement.Device() != device || placement.Window != 2048 {
			t.Errorf("got %s with %+v, want %s with the trained window", placement.Device(), placement, device)
		}
	}
	if device := (Placement{}).Device(); device != "unknown" {
		t.Errorf("a server that says nothing gives %s", device)
	}
}

func TestAModelLeavesTheGPUWithTheConnection(t *testing.T) {
	for brief, want := range map[bool]string{false: "", true: "fake:latest"} {
		fake := fakeollama.Start(t, fakeollama.Always("ok"))
		server := connect(t, fake.URL, ServerOptions{Brief: brief, Threads: 3})
		_, err := open(t, server, fakeEntry).Chat(t.Context(), question("Who?"))
		must(t, errors.Join(err, server.Close()))
		if sent := fake.Calls()[0]; fake.Loaded() != want || (sent.KeepAlive == nil) != brief || sent.Option("num_thread") != 3 {
			t.Errorf("with Brief %t, %q is loaded after %+v", brief, fake.Loaded(), sent)
		}
	}
}

func TestOwnOllamaIsToldWhatWouldHelp(t *testing.T) {
	advice := connect(t, fakeollama.Start(t, nil).URL, ServerOptions{}).Advice(Workload{Asides: true})
	if !strings.Contains(advice, "OLLAMA_NUM_PARALLEL=3, OLLAMA_NEW_ENGINE=1 and OLLAMA_MULTIUSER_CACHE=1") {
		t.Errorf("got %q", advice)
	}
}
