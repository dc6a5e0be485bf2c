// Package fakemodel is a scripted server within the test's own process, so that it needs
// no HTTP and can run on the fake clock of testing/synctest. It counts a word as a token,
// and keeps a real server's rules about windows and limits.
package fakemodel

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"fano/engine"
	"fano/internal/usage"
)

// A Model is one that the server has.
type Model struct {
	Weights, Template    string
	Window               int
	Thinks, OpensThought bool
}

// A Request is a call as it arrived.
type Request struct {
	Model string
	engine.Request
}

// Last is the last message's content.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1].Content }

// A Reply is what the script wants done with a request.
type Reply struct {
	Text, Thinking string
	Logprobs       []engine.Logprob
	// Status, if set, is returned at once, with Error as its message.
	Status int
	// Error without a Status follows the text.
	Error string
	// Stall sends nothing after the text.
	Stall bool
}

// A Server is an engine.Connection. Once it is in use, change its fields only through Configure.
type Server struct {
	Name   string
	Models map[string]Model
	// Script answers all calls but the one-token probes.
	Script func(Request) Reply
	// GPUShare is the part of a loaded model that sits on the GPU.
	GPUShare float64
	// LoadTime is how long a load takes. One with a window above LoadsUpTo fails, unless that is 0.
	LoadTime  time.Duration
	LoadsUpTo int
	// Fixed makes it like a llama-server: a model always has its whole Window, and no digest.
	Fixed bool
	// CutsAt, if set, is the tokens to which it cuts a prompt. It then refuses none.
	CutsAt int
	// Down makes everything fail.
	Down bool

	mu     sync.Mutex
	calls  []Request
	loads  int
	loaded string
	window int
}

var servers atomic.Int64

// New returns a server with one model, "fake".
func New(script func(Request) Reply) *Server {
	return &Server{Name: fmt.Sprint("server-", servers.Add(1)), Models: map[string]Model{"fake": {}}, Script: script}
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

// Loads counts how often a model or a window had to be loaded.
func (s *Server) Loads() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.loads
}

// Info implements engine.Connection.
func (s *Server) Info() engine.ServerInfo { return engine.ServerInfo{Kind: "fake", Host: s.Name} }

// Close implements engine.Connection.
func (s *Server) Close() error { return nil }

// Ping implements engine.Connection.
func (s *Server) Ping(context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Down {
		return errors.New("the server is down")
	}
	return nil
}

// Advice has something to say of calls without the context.
func (s *Server) Advice(w engine.Workload) string {
	if w.Asides {
		return "More slots would help."
	}
	return ""
}

// Open implements engine.Connection.
func (s *Server) Open(_ context.Context, entry engine.Entry) (engine.Backend, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.Models[entry.Tag]; !ok {
		return nil, usage.Errorf("%s %w", entry.Name, engine.ErrNotServed)
	}
	return backend{s, entry}, nil
}
