package doctor

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"fano/engine"
	"fano/internal/fakeollama"
)

// A patient is a healthy server on a GPU until a field says otherwise. It does its
// own chatting, with a cache and a template, and counts a word as a token.
type patient struct {
	*fakeollama.Server
	// layout is the template, with U, A and V for the turns.
	layout, reply, thinking string
	// keeps is how many tokens of a prompt arrive, grants the largest window, and
	// memory the largest that loads.
	keeps, grants, memory                            int
	noCache, countsCache, spellsMarkers, hangs, cuts bool
	// think is the planned run's.
	think    bool
	perToken time.Duration

	mu     sync.Mutex
	window int
	cached []string
	// busy is the time that the prompts would have taken.
	busy time.Duration
}

type object = map[string]any

func (p *patient) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var answer object
	switch r.URL.Path {
	case "/api/chat":
		var status int
		status, answer = p.chat(r)
		w.WriteHeader(status)
	case "/api/ps":
		answer = object{"models": []object{{"size": 1000, "size_vram": int(1000 * p.GPUShare), "context_length": p.window}}}
	default:
		p.Server.ServeHTTP(w, r)
		return
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (p *patient) chat(r *http.Request) (int, object) {
	var request struct {
		fakeollama.Request
		Render bool `json:"_debug_render_only"`
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	text := request.Last()
	if p.spellsMarkers {
		text = strings.ReplaceAll(text, "|", " | ")
	}
	words := strings.Fields(text)
	p.window = min(request.Option("num_ctx"), cmp.Or(p.grants, 1e9))
	switch {
	case p.window > cmp.Or(p.memory, 1e9):
		return http.StatusBadRequest, object{"error": "out of memory"}
	case request.Render && p.hangs:
		<-r.Context().Done()
	case request.Render:
		layout := cmp.Or(p.layout, "<|user|>U<|bot|>A<|user|>V<|bot|>")
		return http.StatusOK, object{"_debug_info": object{"rendered_template": strings.NewReplacer("U", "Quince", "A", "Walnut", "V", "Juniper").Replace(layout)}}
	case len(words) > p.window && !p.cuts:
		return http.StatusBadRequest, object{"error": "the input exceeds the context length"}
	}
	words = words[max(0, len(words)-min(p.window, cmp.Or(p.keeps, 1e9))):]
	reused := 0
	for !p.noCache && reused < min(len(words)-1, len(p.cached)) && words[reused] == p.cached[reused] {
		reused++
	}
	prefill := time.Duration(len(words)-reused) * cmp.Or(p.perToken, 100*time.Microsecond)
	p.cached, p.busy = words, p.busy+prefill
	answer := object{
		"message": object{"content": cmp.Or(p.reply, "Banana."), "thinking": p.thinking}, "done": true, "done_reason": "stop",
		"prompt_eval_count": len(words), "prompt_eval_duration": prefill, "eval_count": 10, "eval_duration": time.Second / 5,
	}
	if p.countsCache {
		answer["prompt_eval_cached_count"] = reused
	}
	return http.StatusOK, answer
}

func (p *patient) install(model fakeollama.Model) { p.Models["fake:latest"] = model }

func examine(t *testing.T, harm func(*patient)) (*patient, []Result) {
	p := &patient{Server: fakeollama.Start(t, nil)}
	p.Configure(func(s *fakeollama.Server) {
		s.GPUShare = 1
		harm(p)
	})
	host := httptest.NewServer(p)
	defer host.Close()
	server, err := engine.Connect(t.Context(), host.URL, engine.ServerOptions{})
	options := Options{Length: 10000, MaxTokens: 4096, Think: p.think, Patience: time.Minute}
	if p.hangs {
		options.Patience = 2 * time.Second
	}
	return p, append([]Result{Server(server, err)}, Model(t.Context(), server, engine.Entry{Name: "fake", Tag: "fake"}, options)...)
}

func TestEachCheckFindsItsFault(t *testing.T) {
	for _, test := range []struct {
		name string
		harm func(*patient)
		// want lists every warning and failure.
		want string
	}{
		{"healthy, with a model that talks nonsense", func(*patient) {}, ""},
		{"healthy, counting its cache", func(p *patient) { p.countsCache = true }, ""},
		{"an empty thought", func(p *patient) { p.reply = "<think>\n</think>Banana." }, ""},
		{"down", func(p *patient) { p.Down = true }, "server fail"},
		{"old", func(p *patient) { p.Version = "0.12.3" }, "server fail"},
		{"built from source", func(p *patient) { p.Version = "0.0.0" }, "server warn"},
		{"remote", func(p *patient) { p.install(fakeollama.Model{Remote: true}) }, "model fail"},
		{"absent", func(p *patient) { clear(p.Models) }, "model fail"},
		{"a capped window", func(p *patient) { p.grants = 4096 }, "window fail"},
		{"too little memory", func(p *patient) { p.memory = 4096 }, "window fail"},
		{"no memory", func(p *patient) { p.memory = 1 }, "window fail"},
		{"a short model", func(p *patient) { p.install(fakeollama.Model{Window: 8192}) }, "window warn"},
		{"a spill", func(p *patient) { p.GPUShare = 0.8 }, "device warn"},
		{"no GPU", func(p *patient) { p.GPUShare = 0 }, "device warn"},
		{"no template", func(p *patient) { p.install(fakeollama.Model{Template: "{{ .Prompt }}"}) }, "template fail"},
		{"no roles", func(p *patient) { p.layout = "U\nA\nV\n" }, "template fail"},
		{"lost turns", func(p *patient) { p.layout = "<|user|>V<|bot|>" }, "template fail"},
		{"another family's template", func(p *patient) { p.spellsMarkers = true }, "template warn"},
		{"a hang", func(p *patient) { p.hangs = true }, "template fail"},
		{"thinking", func(p *patient) { p.thinking = "Hm." }, "thinking fail"},
		{"thinking that was asked for", func(p *patient) {
			p.install(fakeollama.Model{Thinks: true})
			p.think, p.thinking = true, "Hm."
		}, ""},
		{"none that was asked for", func(p *patient) {
			p.install(fakeollama.Model{Thinks: true})
			p.think = true
		}, "thinking warn"},
		{"thinking asked of a model that cannot", func(p *patient) { p.think = true }, "thinking fail"},
		{"thinking in the text", func(p *patient) { p.reply = "<think>Hm" }, "thinking fail"},
		{"a closing tag alone", func(p *patient) { p.reply = "Hm.</think>Banana." }, "thinking fail"},
		{"a thought begun by the template", func(p *patient) { p.layout = "<|user|>U<|bot|>A<|user|>V<|bot|><think>\n" }, "thinking fail"},
		{"a prompt's start lost", func(p *patient) { p.keeps = 16000 }, "long prompt fail"},
		{"no cache, by the time", func(p *patient) { p.noCache = true }, "prefix cache warn"},
		{"no cache, by the count", func(p *patient) { p.noCache, p.countsCache = true, true }, "prefix cache warn"},
		{"slow", func(p *patient) { p.perToken = time.Second / 50 }, "speed warn"},
		{"cutting", func(p *patient) { p.cuts = true }, "oversized prompt fail"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			_, results := examine(t, test.harm)
			var got []string
			for _, r := range results {
				found := r.Status == Warn || r.Status == Fail
				if found {
					got = append(got, r.Check+" "+string(r.Status))
				}
				if found != (r.Remedy != "") || r.Finding == "" || r.Status == Skipped && !strings.HasSuffix(test.want, "fail") {
					t.Errorf("%+v lacks a finding, a remedy or a cause", r)
				}
			}
			if strings.Join(got, ", ") != test.want || len(results) != 10 {
				t.Errorf("got %q, want %q, in %+v", got, test.want, results)
			}
		})
	}
}

func TestProbesAreSizedFromTheSpeed(t *testing.T) {
	for _, rate := range []time.Duration{11, 100, 1000} {
		// The worst case: nothing is cached, and the oversized prompt is read.
		p, _ := examine(t, func(p *patient) { p.perToken, p.noCache, p.cuts = time.Second/rate, true, true })
		if p.busy > 90*time.Second {
			t.Errorf("at %d tokens a second the prompts would take %s", rate, p.busy)
		}
	}
}

func TestDisk(t *testing.T) {
	dir := t.TempDir()
	for bytes, want := range map[int64]Status{1e8: Fail, 1e9: Warn, 1e10: OK} {
		if got := checkDisk(filepath.Join(dir, "runs", "new"), func(string) (int64, error) { return bytes, nil }); got.Status != want {
			t.Errorf("%d bytes: got %+v", bytes, got)
		}
	}
	if got := checkDisk(dir, func(string) (int64, error) { return 0, errors.ErrUnsupported }); got.Status != Warn {
		t.Errorf("unknown space: got %+v", got)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the check left %v", left)
	}
	if got := Disk(filepath.Join(os.Args[0], "runs")); got.Status != Fail {
		t.Errorf("under a file: got %+v", got)
	}
	if bytes, err := freeBytes(dir); err != nil || bytes <= 0 {
		t.Errorf("got %d free bytes, %v", bytes, err)
	}
}
