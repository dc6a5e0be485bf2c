// Package fakeollama is a scripted Ollama for tests of faults and speed. It counts
// a word as a token, and keeps a real server's rules about windows and limits.
package fakeollama

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Model is an installed model.
type Model struct {
	Weights  string // any text; its hash is the digest
	Template string
	Window   int
	Thinks   bool
	Remote   bool
}

// A Request is a chat request as it arrived.
type Request struct {
	Model           string
	Messages        []struct{ Role, Content string }
	Options         map[string]any
	Think           *bool
	Truncate, Shift *bool
	TopLogprobs     int `json:"top_logprobs"`
	KeepAlive       any `json:"keep_alive"`
}

// Last is the last message's content.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1].Content }

// Option returns a whole-number option.
func (r Request) Option(name string) int {
	value, _ := r.Options[name].(float64)
	return int(value)
}

// A Reply is what the script wants done with a request.
type Reply struct {
	Text, Thinking string
	// Logprobs is sent with the first word, if it was asked for.
	Logprobs []map[string]any
	// Status, if set, is sent with Error as its message, or with no body at all.
	Status int
	// Error without a Status follows the text in mid-stream.
	Error string
	// Unfinished ends the stream after the text, and Stall keeps it open.
	Unfinished, Stall bool
}

// A Server is a running fake. Change its fields only through Configure.
type Server struct {
	URL    string
	Models map[string]Model
	// Script answers all calls but the one-token probes.
	Script  func(Request) Reply
	Version string
	// GPUShare is the part of a loaded model that sits on the GPU.
	GPUShare float64
	// SlotBytes is the memory that it takes besides 1,000 bytes of weights.
	SlotBytes int
	// CutsPrompts makes it cut oversized prompts, as old servers do, and IgnoresWindow
	// take them whole, as on MLX.
	CutsPrompts, IgnoresWindow bool
	// Forgets keeps it from holding on to requests, for runs of any size.
	Forgets bool
	// Down makes every route fail.
	Down bool
	// CreatedTemplate is the one that it shows for a model that was created on it.
	CreatedTemplate string
	// Library holds the models that can be pulled.
	Library map[string]Model

	mu      sync.Mutex
	calls   []Request
	loads   int
	loaded  string
	window  int
	created map[string]json.RawMessage
}

// Start runs a server with one model, "fake", until the test ends.
func Start(tb testing.TB, script func(Request) Reply) *Server {
	s := &Server{Models: map[string]Model{"fake:latest": {}}, Script: script, Version: "0.24.0", created: map[string]json.RawMessage{}}
	server := httptest.NewServer(s)
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Always is a script with a single reply.
func Always(text string) func(Request) Reply {
	return func(Request) Reply { return Reply{Text: text} }
}

// Configure changes the server between or during calls.
func (s *Server) Configure(change func(*Server)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s)
}

// Calls returns the requests that reached the script.
func (s *Server) Calls() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

// Loads counts how often a model or window had to be loaded.
func (s *Server) Loads() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.loads
}

// Loaded returns the tag of the model that is loaded, if any.
func (s *Server) Loaded() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.loaded
}

// Created returns the request that created a model.
func (s *Server) Created(tag string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.created[tag])
}

type object = map[string]any

func send(w http.ResponseWriter, value object) { _ = json.NewEncoder(w).Encode(value) }

func refuse(w http.ResponseWriter, status int, message string) {
	w.WriteHeader(status)
	if message != "" {
		send(w, object{"error": message})
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var request Request
	_ = json.Unmarshal(body, &request)
	if !strings.Contains(request.Model, ":") {
		request.Model += ":latest"
	}
	s.mu.Lock()
	if r.URL.Path == "/api/chat" && !s.Down {
		s.mu.Unlock()
		s.chat(w, r, request)
		return
	}
	defer s.mu.Unlock()
	if s.Down {
		refuse(w, http.StatusBadGateway, "down")
		return
	}
	s.manage(w, r.URL.Path, request.Model, body)
}

func (s *Server) manage(w http.ResponseWriter, path, tag string, body []byte) {
	model, installed := s.Models[tag]
	switch path {
	case "/api/version":
		send(w, object{"version": s.Version})
	case "/api/tags":
		var list []object
		for name, m := range s.Models {
			list = append(list, object{"name": name, "size": 1 << 30, "digest": fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, m))), "remote_host": when(m.Remote, "https://example.invalid")})
		}
		send(w, object{"models": list})
	case "/api/ps":
		send(w, object{"models": []object{{"name": s.loaded, "size": 1000 + s.SlotBytes, "size_vram": int(float64(1000+s.SlotBytes) * s.GPUShare), "context_length": s.window}}})
	case "/api/generate": // only called to unload
		s.loaded = ""
	case "/api/show":
		if !installed {
			refuse(w, http.StatusNotFound, "model not found")
			return
		}
		send(w, object{
			"modelfile":    fmt.Sprintf("# a comment\nFROM /models/blobs/sha256-%x\n", sha256.Sum256([]byte(model.Weights))),
			"template":     cmp.Or(model.Template, "{{ .Messages }}"),
			"parameters":   "stop    \"<|im_end|>\"\ntemperature    0.6",
			"capabilities": strings.Fields("completion " + when(model.Thinks, "thinking")),
			"model_info":   object{"general.architecture": "llama", "llama.context_length": model.trainedWindow()},
		})
	case "/api/pull":
		if model, ok := s.Library[tag]; ok {
			s.Models[tag] = model
			send(w, object{"status": "pulling abc", "total": 2e6, "completed": 2e6})
			send(w, object{"status": "success"})
		} else {
			send(w, object{"error": "pull model manifest: file does not exist"})
		}
	case "/api/create":
		s.Models[tag], s.created[tag] = Model{Template: s.CreatedTemplate}, body
		send(w, object{"status": "success"})
	default:
		if fmt.Sprintf("/api/blobs/sha256:%x", sha256.Sum256(body)) != path {
			refuse(w, http.StatusBadRequest, "digest mismatch")
		}
	}
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (m Model) trainedWindow() int { return cmp.Or(m.Window, 40960) }

func (s *Server) chat(w http.ResponseWriter, r *http.Request, request Request) {
	prompt := 0
	for _, message := range request.Messages {
		prompt += len(strings.Fields(message.Content))
	}
	s.mu.Lock()
	window := min(request.Option("num_ctx"), s.Models[request.Model].trainedWindow())
	if s.loaded != request.Model || s.window != window {
		s.loaded, s.window, s.loads = request.Model, window, s.loads+1
	}
	if s.CutsPrompts {
		prompt = min(prompt, window)
	}
	tooLong, script := prompt > window && !s.IgnoresWindow, s.Script
	if request.Option("num_predict") == 1 && request.TopLogprobs == 0 {
		script = Always("probe")
	} else if !tooLong && !s.Forgets {
		s.calls = append(s.calls, request)
	}
	s.mu.Unlock()
	if tooLong {
		refuse(w, http.StatusBadRequest, "the input length exceeds the context length")
		return
	}
	reply := script(request)
	if reply.Status != 0 {
		refuse(w, reply.Status, reply.Error)
		return
	}
	if request.TopLogprobs == 0 {
		reply.Logprobs = nil
	}
	written, reason := stream(w, reply, min(request.Option("num_predict"), window-prompt))
	switch {
	case reply.Stall:
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	case reply.Error != "":
		send(w, object{"error": reply.Error})
	case !reply.Unfinished:
		// 1,000 prompt tokens and 50 reply tokens a second.
		send(w, object{"done": true, "done_reason": reason, "prompt_eval_count": prompt, "eval_count": written,
			"prompt_eval_duration": prompt * 1e6, "eval_duration": written * 2e7})
	}
}

func stream(w http.ResponseWriter, reply Reply, limit int) (written int, reason string) {
	for _, part := range [][2]string{{"thinking", reply.Thinking}, {"content", reply.Text}} {
		for word := range strings.SplitAfterSeq(part[1], " ") {
			if word == "" {
				continue
			}
			if written >= limit {
				return written, "length"
			}
			written++
			chunk := object{"message": object{"role": "assistant", part[0]: word}}
			if written == 1 && reply.Logprobs != nil {
				chunk["logprobs"] = []object{{"token": word, "top_logprobs": reply.Logprobs}}
			}
			send(w, chunk)
		}
	}
	return written, "stop"
}
