// Package backend is the seam between package engine and each kind of server.
//
// A back end only translates: it makes one attempt, and reports what the server said.
// Retries, the stall watch, the loop guard, the size of a window and the proof that no
// prompt is cut are the same for every server, so package engine wraps them around it.
package backend

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// A Backend is one model on one server. It must be safe for concurrent use.
type Backend interface {
	// Describe says which model the server has under this name now. It follows
	// every reply, so it should be cheap.
	Describe(ctx context.Context) (ModelInfo, error)
	// Prepare loads the model with a window of so many tokens, and with the slots for
	// a workload. The zero Workload keeps the slots as they are; with any other, no
	// call is in flight.
	Prepare(ctx context.Context, window int, w Workload) (Placement, error)
	// Chat passes a reply to emit piece by piece, and returns how it ended: all of the
	// Reply but its text. An error from emit ends the call, and is returned.
	Chat(ctx context.Context, request Request, emit func(Token) error) (Reply, error)
}

// A Token is the next piece of a reply.
type Token struct{ Text, Thinking string }

// A Renderer is a Backend that can show a request as its chat template lays it out.
type Renderer interface {
	Render(ctx context.Context, request Request) (string, error)
}

// Probe is a request for a single token. It has the window of the real calls, so that
// it causes no reload.
func Probe(text string, window int) Request {
	return Request{Messages: []Message{{"user", text}}, Sampling: Sampling{TopP: 1, TopK: 1, MaxTokens: 1}, Window: window}
}

// Greet shows that a model answers, and makes a server that loads on demand load it.
func Greet(ctx context.Context, b Backend, window int) error {
	_, err := b.Chat(ctx, Probe("Hello.", window), Discard)
	return err
}

// Discard is the emit of a call whose text does not matter.
func Discard(Token) error { return nil }

var (
	// ErrServerGone is engine.ErrServerGone.
	ErrServerGone = errors.New("the server is gone")
	// ErrNotServed is engine.ErrNotServed.
	ErrNotServed = errors.New("is not served")
	// ErrUnfinished is a stream that ended without saying why.
	ErrUnfinished = errors.New("the server ended a reply without finishing it")
)

// A StatusError is an HTTP status other than success.
type StatusError struct {
	Code    int
	Message string
}

func (e StatusError) Error() string {
	status := fmt.Sprintf("%d %s", e.Code, http.StatusText(e.Code))
	if e.Message == "" {
		return status
	}
	return status + ": " + e.Message
}

// HasStatus reports whether err is that HTTP status.
func HasStatus(err error, code int) bool {
	status, ok := errors.AsType[StatusError](err)
	return ok && status.Code == code
}

// A Lasting error would come again, so the request is not repeated.
type Lasting struct{ Err error }

func (e Lasting) Error() string { return e.Err.Error() }
func (e Lasting) Unwrap() error { return e.Err }
