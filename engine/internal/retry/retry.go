// Package retry repeats a request through the faults that can pass: errors of the
// server, cut connections, silence, and a server that is gone for a while.
package retry

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"fano/engine/internal/backend"
)

// MaxAttempts is how often a request is made at most.
const MaxAttempts = 5

// FirstPause is a variable so that tests need not wait.
var FirstPause = 250 * time.Millisecond

// ErrStalled is the cause of a request that was ended for the server's silence.
var ErrStalled = errors.New("the server went silent")

// Do makes up to MaxAttempts attempts, over about four seconds of pauses.
func Do[T any](ctx context.Context, attempt func() (T, error), options ...backoff.RetryOption) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = FirstPause
	pauses.Multiplier = 2
	return backoff.Retry(ctx, attempt, append(options,
		backoff.WithBackOff(pauses), backoff.WithMaxTries(MaxAttempts), backoff.WithMaxElapsedTime(0))...)
}

// A Server can be asked whether it is there.
type Server interface {
	Ping(ctx context.Context) error
}

// A restarter is a Server that may be a process of our own.
type restarter interface {
	// Restart starts the process again if it has died, or if hung is set.
	Restart(ctx context.Context, hung bool) error
}

// Call repeats a request, and waits for the server between the attempts.
func Call[T any](ctx context.Context, server Server, options backend.ServerOptions, request func() (T, error)) (T, error) {
	return Do(ctx, func() (T, error) {
		result, err := request()
		if err == nil || ctx.Err() != nil {
			return result, err
		}
		if wouldRecur(err) {
			return result, backoff.Permanent(err)
		}
		if waitErr := awaitReturn(ctx, server, options, errors.Is(err, ErrStalled)); waitErr != nil {
			return result, backoff.Permanent(fmt.Errorf("%w: %w", backend.ErrServerGone, waitErr))
		}
		return result, err
	}, backoff.WithNotify(func(err error, _ time.Duration) {
		options.Notify(fmt.Sprintf("Trying again after a server fault: %v", err))
	}))
}

// Query is Call for a request that takes no time to answer.
func Query[T any](ctx context.Context, server Server, options backend.ServerOptions, request func(context.Context) (T, error)) (T, error) {
	return Call(ctx, server, options, func() (T, error) {
		ctx, cancel := context.WithTimeout(ctx, options.Patience)
		defer cancel()
		return request(ctx)
	})
}

// wouldRecur reports whether another attempt is pointless, as when the server
// understood the request and turned it down.
func wouldRecur(err error) bool {
	if errors.Is(err, backend.ErrServerGone) || errors.As(err, new(backend.Lasting)) {
		return true
	}
	status, ok := errors.AsType[backend.StatusError](err)
	isBusy := status.Code == http.StatusRequestTimeout || status.Code == http.StatusTooManyRequests
	return ok && status.Code < http.StatusInternalServerError && !isBusy
}

// Ping asks whether a server is there, and does not wait long for the answer.
func Ping(ctx context.Context, server Server) error {
	ctx, cancel := context.WithTimeout(ctx, backend.PingLimit)
	defer cancel()
	return server.Ping(ctx)
}

// awaitReturn waits until the server answers again, unless others can take its work.
func awaitReturn(ctx context.Context, server Server, options backend.ServerOptions, stalled bool) error {
	if own, ok := server.(restarter); ok {
		if err := own.Restart(ctx, stalled); err != nil {
			return err
		}
	}
	if stalled && options.Spare {
		return ErrStalled
	}
	if err := Ping(ctx, server); err == nil || options.Spare {
		return err
	}
	options.Notify(fmt.Sprintf("The server does not answer; waiting up to %s for it.", options.Patience))
	pause := min(time.Second, options.Patience/10)
	_, err := backoff.Retry(ctx, func() (struct{}, error) { return struct{}{}, Ping(ctx, server) },
		backoff.WithBackOff(backoff.NewConstantBackOff(pause)), backoff.WithMaxElapsedTime(options.Patience))
	return err
}
