package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"sync"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/openai"
)

// A meter is a proxy that adds up the server's work. The /v1 routes return no
// timings and take no window, so it turns their calls into native ones with
// Ollama's own code, and gives every call the same window.
type meter struct {
	server *server
	window int
	url    string
	stop   func()

	// mu is held through a call, as the server has one slot anyway.
	mu sync.Mutex
	// native is fano's latest request.
	native *api.ChatRequest
	work   work
	// logged is how many prompts the server's log had at the last reset.
	logged int
	// uncounted means that a reply gave no count of cached tokens.
	uncounted bool
	fault     error
}

type work struct {
	requests         []*api.ChatRequest
	prefill, decode  time.Duration
	computed, output int
}

func startMeter(s *server, window int) (*meter, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	m := &meter{server: s, window: window, url: "http://" + listener.Addr().String()}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /api/chat", m.serveNative)
	routes.HandleFunc("POST /v1/chat/completions", m.serveOpenAI)
	routes.Handle("/", httputil.NewSingleHostReverseProxy(s.url))
	proxy := &http.Server{Handler: routes}
	m.stop = func() { _ = proxy.Close() }
	go func() { _ = proxy.Serve(listener) }()
	return m, nil
}

func (m *meter) reference() *api.ChatRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.native
}

// likeFano fills in what /v1 cannot say, such as top_k, as a Modelfile would.
func (m *meter) likeFano(messages []api.Message, options map[string]any) *api.ChatRequest {
	request := *m.reference()
	request.Messages = messages
	request.Options = maps.Clone(request.Options)
	for _, name := range []string{"num_predict", "temperature", "top_p", "seed"} {
		delete(request.Options, name)
		if value, ok := options[name]; ok {
			request.Options[name] = value
		}
	}
	return &request
}

// reset leaves the model loaded, its cache cold and the totals at zero.
func (m *meter) reset(ctx context.Context) error {
	hello := m.likeFano([]api.Message{{Role: "user", Content: "Hello."}}, map[string]any{"num_predict": 1})
	if err := m.server.unload(ctx, hello.Model); err != nil {
		return err
	}
	if _, err := m.chat(ctx, hello, ignore); err != nil {
		return err
	}
	prompts, err := m.server.computedPrompts()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.work = work{}
	m.logged = len(prompts)
	m.uncounted = false
	m.fault = nil
	return err
}

func (m *meter) total() (work, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	w := m.work
	if m.fault != nil || !m.uncounted {
		return w, m.fault
	}
	prompts, err := m.server.computedPrompts()
	if err != nil || len(prompts) == m.logged {
		return w, cmp.Or(err, errors.New("neither the server's replies nor its log say how many prompt tokens it computed"))
	}
	w.computed = 0
	for _, tokens := range prompts[m.logged:] {
		w.computed += tokens
	}
	return w, nil
}

func replyLimit(r *api.ChatRequest) int { return number(r.Options["num_predict"]) }

func number(option any) int {
	if value, ok := option.(float64); ok {
		return int(value)
	}
	value, _ := option.(int)
	return value
}

// isRefusalProbe recognises the prompt with which fano proves that the server cuts none.
func isRefusalProbe(r *api.ChatRequest) bool {
	return replyLimit(r) == 1 && strings.HasPrefix(r.Messages[0].Content, "x 7 x 7 ")
}

// chat makes and records a call, and returns its whole reply.
func (m *meter) chat(ctx context.Context, r *api.ChatRequest, each api.ChatResponseFunc) (last api.ChatResponse, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r.Options["num_ctx"] = m.window
	r.Stream = new(true)
	var text strings.Builder
	began := time.Now()
	var first time.Time
	chunks := 0
	err = m.server.client.Chat(ctx, r, func(chunk api.ChatResponse) error {
		chunks++
		if chunks == 1 {
			first = time.Now()
		}
		last = chunk
		text.WriteString(chunk.Message.Content)
		return each(chunk)
	})
	last.Message = api.Message{Role: "assistant", Content: text.String()}
	switch {
	case chunks == 0:
		if !isRefusalProbe(r) {
			m.fault = cmp.Or(m.fault, fmt.Errorf("the server failed a call (is --window too small?): %w", cmp.Or(err, errors.New("no reply"))))
		}
		return last, err
	case !last.Done: // cut off as a loop, by fano or the server, which then gives no counts
		last.PromptEvalDuration = first.Sub(began)
		last.EvalDuration = time.Since(first)
		last.EvalCount = chunks
	case last.DoneReason == "length" && last.EvalCount < replyLimit(r):
		m.fault = cmp.Or(m.fault, errors.New("a reply filled the window; raise --window or drop the longest length"))
	}
	m.work.requests = append(m.work.requests, r)
	m.work.prefill += last.PromptEvalDuration
	m.work.decode += last.EvalDuration
	m.work.output += last.EvalCount
	if last.PromptEvalCachedCount == nil {
		m.uncounted = true
	} else {
		m.work.computed += last.PromptEvalCount - *last.PromptEvalCachedCount
	}
	return last, err
}

func (m *meter) serveNative(w http.ResponseWriter, r *http.Request) {
	request := new(api.ChatRequest)
	if err := json.NewDecoder(r.Body).Decode(request); err != nil || len(request.Messages) == 0 || request.Options == nil {
		fail(w, errors.New("the meter takes only fano's chat calls"))
		return
	}
	if isRefusalProbe(request) { // it must outgrow the real window, not the one that fano asked for
		request.Messages[0].Content = strings.Repeat("x 7 ", m.window/2+256)
	}
	m.mu.Lock()
	m.native = request
	m.mu.Unlock()
	begun := false
	_, err := m.chat(r.Context(), request, func(chunk api.ChatResponse) error {
		begun = true
		return errors.Join(json.NewEncoder(w).Encode(chunk), http.NewResponseController(w).Flush())
	})
	if err != nil && begun {
		_ = json.NewEncoder(w).Encode(map[string]string{"error": err.Error()})
	} else if err != nil {
		fail(w, err)
	}
}

func (m *meter) serveOpenAI(w http.ResponseWriter, r *http.Request) {
	var request openai.ChatCompletionRequest
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil || len(request.Messages) == 0 || request.Stream {
		fail(w, errors.New("the meter takes only chat completions without streaming"))
		return
	}
	native, err := openai.FromChatRequest(request)
	if err != nil {
		fail(w, err)
		return
	}
	// A reply that the server stops as a loop stands, as it does for fano.
	reply, err := m.chat(r.Context(), m.likeFano(native.Messages, native.Options), ignore)
	if err != nil && !strings.Contains(err.Error(), "token repeat limit") {
		fail(w, err)
		return
	}
	reply.DoneReason = cmp.Or(reply.DoneReason, "length")
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(openai.ToChatCompletion("chatcmpl-0", reply))
}

func fail(w http.ResponseWriter, err error) {
	status, ok := errors.AsType[api.StatusError](err)
	if !ok {
		status = api.StatusError{StatusCode: http.StatusBadRequest, ErrorMessage: err.Error()}
	}
	w.WriteHeader(status.StatusCode)
	_ = json.NewEncoder(w).Encode(map[string]string{"error": status.ErrorMessage})
}
