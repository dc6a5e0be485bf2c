// Package engine gives a model to call, whatever serves it: Ollama, llama-server, vLLM or
// another OpenAI-compatible server. It also has the catalogue, and installs models on Ollama.
//
// Its stance is distrust. A server will cut a prompt, end a stream early or
// apply a model's hidden defaults without saying so; each of these is ruled out
// or turned into an error here, so that none becomes a wrong answer. No server's
// own types leave the package.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"fano/engine/internal/openai"
	"fano/engine/internal/retry"
)

// DefaultPatience is how long a silent or unreachable server is waited for.
const DefaultPatience = 5 * time.Minute

// A Connection is one kind of server's side of a Server.
type Connection interface {
	Info() ServerInfo
	// Open finds an entry's model.
	Open(ctx context.Context, entry Entry) (Backend, error)
	// Ping succeeds if the server is there.
	Ping(ctx context.Context) error
	Close() error
}

// A Server is a connection to a model server. It is safe for concurrent use.
type Server struct {
	connection Connection
	options    ServerOptions
	// lastHeard is when any call last got a token, in Unix nanoseconds. A call
	// that waits for a slot has not stalled while others move.
	lastHeard atomic.Int64
	// prepared is the model that Prepare loaded last, unless something has since displaced it.
	prepared atomic.Pointer[Model]
}

// NewServer puts this package's guards around a connection that Connect cannot make.
func NewServer(connection Connection, options ServerOptions) *Server {
	return &Server{connection: connection, options: withDefaults(options)}
}

func withDefaults(options ServerOptions) ServerOptions {
	options.Patience = cmp.Or(options.Patience, DefaultPatience)
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	return options
}

// Info describes the server.
func (s *Server) Info() ServerInfo { return s.connection.Info() }

// Patience is how long the server is waited for.
func (s *Server) Patience() time.Duration { return s.options.Patience }

// Close stops a private server and all its processes, and unloads what it loaded on another.
func (s *Server) Close() error { return s.connection.Close() }

// Open finds an entry's model on the server without loading it. Ollama first gets a
// copy of a local GGUF file; nothing is downloaded.
func (s *Server) Open(ctx context.Context, entry Entry) (*Model, error) {
	opened, err := s.connection.Open(ctx, entry)
	if err != nil {
		return nil, err
	}
	info, err := retry.Query(ctx, s.connection, s.options, opened.Describe)
	if err != nil {
		return nil, fmt.Errorf("asking the server about %s: %w", entry.Name, err)
	}
	return newModel(s, opened, info), nil
}

// Advice names the settings that would spare a user's own server work, or is "".
func (s *Server) Advice(w Workload) string {
	if advisor, ok := s.connection.(interface{ Advice(Workload) string }); ok {
		return advisor.Advice(w)
	}
	return ""
}

// Served names the models of a server that has only those that it was started with.
// It returns none for Ollama and for a private server.
func (s *Server) Served(ctx context.Context) ([]string, error) {
	if fixed, ok := s.connection.(*openai.Server); ok {
		return fixed.Served(ctx)
	}
	return nil, nil
}
