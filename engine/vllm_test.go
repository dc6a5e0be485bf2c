package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
)

// A standInVLLM answers as vLLM's source says that it would. A word is a token. No real one has been run.
type standInVLLM struct {
	// header comes before every prompt, as a chat template's would.
	header string
	owner  string
	root   string
	key    string
	// events replaces the stream of a reply, and overlong what is done with a prompt beyond the window.
	events   []string
	overlong func(w http.ResponseWriter)

	mu   sync.Mutex
	sent map[string]any
}

const standInWindow, standInModel = 1024, "Qwen/Qwen3-8B"

func (s *standInVLLM) start(t *testing.T) string {
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return server.URL
}

func (s *standInVLLM) open(t *testing.T) *Model {
	model := open(t, connect(t, s.start(t)+"/v1", ServerOptions{}), Entry{Name: "qwen3-8b", Tag: "qwen3:8b"})
	_, err := model.Prepare(t.Context(), Need{ReplyTokens: 100})
	must(t, err)
	return model
}

func (s *standInVLLM) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	text, _ := io.ReadAll(r.Body)
	var request struct {
		Messages  []Message
		Prompt    string
		Tokens    []rune
		MaxTokens int `json:"max_tokens"`
	}
	_ = json.Unmarshal(text, &request)
	prompt := request.Prompt
	for _, message := range request.Messages {
		prompt += s.header + message.Content
	}
	send := func(value map[string]any) { _ = json.NewEncoder(w).Encode(value) }
	if given := r.Header.Get("Authorization"); s.key != "" && given != "Bearer "+s.key && strings.HasPrefix(r.URL.Path, "/v1") {
		http.Error(w, "Incorrect key: "+given, http.StatusUnauthorized)
		return
	}
	switch r.URL.Path {
	case "/version":
		send(map[string]any{"version": "0.11.2"})
	case "/v1/models":
		send(map[string]any{"data": []any{map[string]any{"id": standInModel, "owned_by": cmp.Or(s.owner, "vllm"), "root": s.root, "max_model_len": standInWindow}}})
	case "/tokenize":
		send(map[string]any{"tokens": []rune(prompt)})
	case "/detokenize":
		send(map[string]any{"prompt": string(request.Tokens)})
	case "/v1/chat/completions", "/v1/completions":
		s.sent = nil
		_ = json.Unmarshal(text, &s.sent)
		s.complete(w, len(strings.Fields(prompt)), request.MaxTokens)
	default:
		http.NotFound(w, r)
	}
}

func (s *standInVLLM) complete(w http.ResponseWriter, prompt, limit int) {
	if prompt+limit > standInWindow && s.overlong != nil {
		s.overlong(w)
		return
	}
	if prompt+limit > standInWindow {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"error": {"message": "This model's maximum context length is %d tokens.", "type": "BadRequestError", "code": 400}}`, standInWindow)
		return
	}
	if s.events != nil && limit > 1 {
		writeEvents(w, s.events...)
		return
	}
	deltas := []string{`{"reasoning": "Hm."}`, `{"content": "Answer:"}`, `{"content": " Gold"}`}
	reason := "stop"
	if limit < len(deltas) {
		deltas, reason = deltas[:limit], "length"
	}
	writeEvents(w, `{"choices": [{"delta": {"role": "assistant", "content": ""}, "logprobs": null, "finish_reason": null}]}`)
	for _, delta := range deltas {
		writeEvents(w, `{"choices": [{"delta": `+delta+`}]}`)
	}
	writeEvents(w, finishEvent(reason), usageEvent(prompt, len(deltas)), "[DONE]")
}

func writeEvents(w io.Writer, events ...string) {
	for _, event := range events {
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

func finishEvent(reason string) string {
	return `{"choices": [{"delta": {}, "finish_reason": "` + reason + `"}]}`
}

func usageEvent(prompt, reply int) string {
	return fmt.Sprintf(`{"choices": [], "usage": {"prompt_tokens": %d, "completion_tokens": %d, "prompt_tokens_details": null}}`, prompt, reply)
}

// prepared is a question of so many words that leaves the window to the model.
func prepared(words int) Request {
	return Request{Messages: []Message{{Role: "user", Content: strings.Repeat("who ", words)}}, Sampling: Sampling{TopP: 1, MaxTokens: 100}}
}

func TestVLLMGetsEveryOptionAndKeepsThinkingApart(t *testing.T) {
	server := &standInVLLM{}
	reply, err := server.open(t).Chat(t.Context(), prepared(1))
	if err != nil || reply.Text != "Answer: Gold" || reply.Thinking != "Hm." || reply.Stop != StopFinished || reply.OutputTokens != 3 || reply.CachedTokens != nil {
		t.Errorf("got %+v, %v", reply, err)
	}
	var want map[string]any
	must(t, json.Unmarshal([]byte(`{"model": "Qwen/Qwen3-8B", "messages": [{"role": "user", "content": "who "}],
		"stream": true, "stream_options": {"include_usage": true}, "chat_template_kwargs": {"enable_thinking": false},
		"temperature": 0, "top_p": 1, "top_k": -1, "min_p": 0, "seed": 0, "max_tokens": 100,
		"presence_penalty": 0, "frequency_penalty": 0, "repetition_penalty": 1}`), &want))
	if !reflect.DeepEqual(server.sent, want) {
		t.Errorf("sent %v, want %v", server.sent, want)
	}
}

func TestVLLMsWindowEndsACallAsAnyOtherServersDoes(t *testing.T) {
	t.Setenv("FANO_API_KEY", "x") // taking it out of errors must leave their words whole
	model := (&standInVLLM{}).open(t)
	for words, want := range map[int]Stop{1000: StopFinished, 1022: StopWindowFull, 1024: StopRefused} {
		if reply, err := model.Chat(t.Context(), prepared(words)); err != nil || reply.Stop != want {
			t.Errorf("%d words: got %+v, %v, want %s", words, reply, err, want)
		}
	}
}

func TestABrokenStreamIsNoReply(t *testing.T) {
	const wrong = `{"choices": [{"delta": {"content": "Answer: Lead"}}]}`
	for want, events := range map[string][]string{
		"without finishing":    {wrong, "[DONE]"},
		"without finishing it": {wrong, finishEvent("stop")},
		"did not count":        {wrong, finishEvent("stop"), "[DONE]"},
		`reason "abort"`:       {wrong, finishEvent("abort"), usageEvent(1, 2), "[DONE]"},
		"engine is dead":       {wrong, `{"error": {"message": "engine is dead", "code": 500}}`, "[DONE]"},
		"context shifting":     {wrong, finishEvent("stop"), usageEvent(1000, 100), "[DONE]"},
	} {
		reply, err := (&standInVLLM{events: events}).open(t).Chat(t.Context(), prepared(1))
		if wantError(t, err, want); reply.Text != "" {
			t.Errorf("%s: got %+v", want, reply)
		}
	}
}

func TestAServerThatHidesAnOverlongPromptIsNotPrepared(t *testing.T) {
	for want, events := range map[string][]string{
		"cut an oversized prompt": {finishEvent("length"), usageEvent(standInWindow-1, 1), "[DONE]"},
		"without finishing":       nil,
		"did not count":           {finishEvent("stop"), usageEvent(0, 0), "[DONE]"},
	} {
		server := &standInVLLM{owner: "someone", overlong: func(w http.ResponseWriter) { writeEvents(w, events...) }}
		model := open(t, connect(t, server.start(t), ServerOptions{}), Entry{Name: standInModel})
		_, err := model.Prepare(t.Context(), Need{ReplyTokens: 100})
		wantError(t, err, want)
	}
}

func TestAServedModelIsKnownByWhatTheServerSays(t *testing.T) {
	standIn := &standInVLLM{root: "/models/a"}
	server := connect(t, standIn.start(t), ServerOptions{})
	if info := server.Info(); info.Kind != "vLLM" || info.Version != "0.11.2" {
		t.Errorf("got %+v", info)
	}
	_, err := server.Open(t.Context(), Entry{Name: "qwen3-14b", Tag: "qwen3:14b"})
	wantUsageError(t, err, `which has ["Qwen/Qwen3-8B"]`)
	wantUsageError(t, server.Pull(t.Context(), fakeEntry, nil), "only Ollama")

	model, twin := open(t, server, Entry{Name: standInModel}), open(t, server, Entry{Name: "twin", Tag: standInModel})
	if info := model.Info(); info.Unverified != standInModel+" from /models/a" || info.Weights == twin.Info().Weights {
		t.Errorf("got %+v, and the weights %s under another name", info, twin.Info().Weights)
	}
	standIn.root = "/models/b"
	_, err = model.Chat(t.Context(), question("Who?"))
	if wantError(t, err, "from /models/b, not"); !errors.Is(err, ErrServerGone) {
		t.Errorf("%v does not end the work on that server", err)
	}
}

func TestTodaysDateIsPinnedOnAServerThatHidesItsTemplate(t *testing.T) {
	digests := map[string]bool{}
	for _, day := range []time.Time{time.Now(), time.Now().AddDate(0, 0, 1)} {
		server := &standInVLLM{header: "Cutoff: June 2025. Today: " + day.Format("02 January 2006") + ". "}
		model := server.open(t)
		if got := server.sent["prompt"].(string); !strings.HasPrefix(got, "Cutoff: June 2025. Today: 01 July 2025. x 7") || server.sent["add_special_tokens"] != false {
			t.Errorf("the model got %.60q", got)
		}
		digests[model.Info().Template] = true
	}
	if len(digests) != 1 {
		t.Error("a run could not go on the next day")
	}
}

func TestSecretsAreSentAndNeverShown(t *testing.T) {
	address := (&standInVLLM{key: "sesame"}).start(t)
	for key, want := range map[string]string{"": "401 Unauthorized: the server wants a key", "hunter2": "401 Unauthorized: the server does not take the key"} {
		t.Setenv("FANO_API_KEY", key)
		_, err := Connect(t.Context(), address, ServerOptions{})
		if wantUsageError(t, err, want); strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the key is in %q", err)
		}
	}
	t.Setenv("FANO_API_KEY", "sesame")
	withLogin := strings.Replace(address, "//", "//me:hunter2@", 1)
	if info := connect(t, withLogin, ServerOptions{}).Info(); strings.Contains(fmt.Sprint(info), "hunter2") {
		t.Errorf("the password is in %+v", info)
	}
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "not allowed: "+r.Header.Get("Authorization"), http.StatusForbidden)
	}))
	defer echo.Close()
	_, err := Connect(t.Context(), echo.URL, ServerOptions{})
	wantError(t, err, "not allowed: Bearer xxxxx")
}

func TestOptionsThatARunningServerCannotTakeAreRefused(t *testing.T) {
	address := (&standInVLLM{}).start(t)
	for want, options := range map[string]ServerOptions{"leave out --threads": {Threads: 2}, "a running vLLM": {Engine: "ollama"}, "no --engine": {Engine: "vllm"}} {
		_, err := Connect(t.Context(), address, options)
		wantUsageError(t, err, want)
	}
}
