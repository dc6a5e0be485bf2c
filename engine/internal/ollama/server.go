// Package ollama is the back end for Ollama, whether the user's own or a private one.
// It is the only kind of server that also installs models. Ollama's types stay in here
// and in package store.
package ollama

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/backend"
	"fano/engine/internal/retry"
	"fano/engine/internal/transport"
)

// A Server is a connection to an Ollama. It is safe for concurrent use.
type Server struct {
	http    *transport.Client
	client  *api.Client
	options backend.ServerOptions
	info    backend.ServerInfo
	// private is nil for a server that fano did not start.
	private *privateServer
	// called holds the tags that have had a call, and so may be loaded.
	called sync.Map
}

func newServer(client *transport.Client, options backend.ServerOptions) *Server {
	return &Server{
		http: client, client: api.NewClient(client.Address, client.HTTP), options: options,
		info: backend.ServerInfo{Kind: backend.Ollama, Host: client.Host()},
	}
}

// Dial reaches a running Ollama.
func Dial(ctx context.Context, client *transport.Client, options backend.ServerOptions) (*Server, error) {
	s := newServer(client, options)
	var err error
	s.info.Version, err = s.version(ctx)
	return s, err
}

func (s *Server) version(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, backend.PingLimit)
	defer cancel()
	var answer struct{ Version string }
	err := s.http.JSON(ctx, "api/version", nil, &answer)
	if err == nil && answer.Version == "" {
		err = errors.New("the answer names no version")
	}
	return answer.Version, err
}

// Info describes the server.
func (s *Server) Info() backend.ServerInfo { return s.info }

// Ping succeeds if the server answers.
func (s *Server) Ping(ctx context.Context) error {
	_, err := s.version(ctx)
	return err
}

// Close stops a private server. On any other it gives back the memory that fano took.
func (s *Server) Close() error {
	if s.private != nil {
		return s.private.Close()
	}
	if s.options.Brief {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for tag := range s.called.Range {
		unload := map[string]any{"model": tag, "keep_alive": 0}
		_ = s.http.JSON(ctx, "api/generate", unload, new(any)) // at worst it stays for keepAlive
	}
	return nil
}

// query makes a request of Ollama's own client, with retries.
func query[T any](ctx context.Context, s *Server, request func(context.Context) (T, error)) (T, error) {
	return retry.Query(ctx, s, s.options, func(ctx context.Context) (T, error) {
		result, err := request(ctx)
		if status, ok := errors.AsType[api.StatusError](err); ok {
			err = backend.StatusError{Code: status.StatusCode, Message: status.ErrorMessage}
		}
		return result, err
	})
}
