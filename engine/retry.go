package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/ollama/ollama/api"
)

const maxAttempts = 5

// firstPause is a variable so that tests need not wait.
var firstPause = 250 * time.Millisecond

var errStalled = errors.New("the server went silent")

// retry makes up to maxAttempts attempts, over about four seconds of pauses.
func retry[T any](ctx context.Context, attempt func() (T, error), options ...backoff.RetryOption) (T, error) {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.Multiplier = firstPause, 2
	return backoff.Retry(ctx, attempt, append(options,
		backoff.WithBackOff(pauses), backoff.WithMaxTries(maxAttempts), backoff.WithMaxElapsedTime(0))...)
}

// persist retries a request through the faults that can pass: errors of the
// server, cut connections, silence, and a server that is gone for a while.
func persist[T any](ctx context.Context, s *Server, request func() (T, error)) (T, error) {
	return retry(ctx, func() (T, error) {
		result, err := request()
		if err == nil || ctx.Err() != nil {
			return result, err
		}
		if isRejection(err) || errors.Is(err, ErrServerGone) {
			return result, backoff.Permanent(err)
		}
		if waitErr := s.awaitReturn(ctx, errors.Is(err, errStalled)); waitErr != nil {
			return result, backoff.Permanent(waitErr)
		}
		return result, err
	}, backoff.WithNotify(func(err error, _ time.Duration) {
		s.options.Notify(fmt.Sprintf("Trying again after a server fault: %v", err))
	}))
}

// ask is persist for a request that takes no time to answer.
func ask[T any](ctx context.Context, s *Server, request func(context.Context) (T, error)) (T, error) {
	return persist(ctx, s, func() (T, error) {
		ctx, cancel := context.WithTimeout(ctx, s.options.Patience)
		defer cancel()
		return request(ctx)
	})
}

// isRejection reports whether the server understood the request and would turn
// it down again.
func isRejection(err error) bool {
	var status api.StatusError
	return errors.As(err, new(api.AuthorizationError)) || errors.As(err, &status) && status.StatusCode < http.StatusInternalServerError &&
		status.StatusCode != http.StatusRequestTimeout && status.StatusCode != http.StatusTooManyRequests
}

// ErrServerGone means that the server did not come back within the patience, or
// that it now has another model under the same name.
var ErrServerGone = errors.New("the server is gone")

// awaitReturn waits until the server answers again. A private one is restarted.
func (s *Server) awaitReturn(ctx context.Context, stalled bool) error {
	if s.private != nil {
		if stalled {
			s.private.stopIfOlder(s.options.Patience)
		}
		if err := s.private.ensureRunning(ctx); err != nil {
			return fmt.Errorf("%w: %w", ErrServerGone, err)
		}
	}
	if stalled && s.options.Spare {
		return fmt.Errorf("%w: %w", ErrServerGone, errStalled)
	}
	_, err := version(ctx, s.client)
	if err == nil {
		return nil
	} else if s.options.Spare {
		return fmt.Errorf("%w: %w", ErrServerGone, err)
	}
	s.options.Notify(fmt.Sprintf("The server does not answer; waiting up to %s for it.", s.options.Patience))
	_, err = backoff.Retry(ctx, func() (string, error) { return version(ctx, s.client) },
		backoff.WithBackOff(backoff.NewConstantBackOff(min(time.Second, s.options.Patience/10))), backoff.WithMaxElapsedTime(s.options.Patience))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrServerGone, err)
	}
	return nil
}

// watchForSilence returns a context that ends with errStalled once the server has
// sent no token, to any call, for as long as allowance says.
func (s *Server) watchForSilence(ctx context.Context, allowance func() time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	start := time.Now().UnixNano()
	go func() {
		ticks := time.NewTicker(min(time.Second, s.options.Patience/4+1))
		defer ticks.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case now := <-ticks.C:
				if silence := time.Duration(now.UnixNano() - max(start, s.lastHeard.Load())); silence > allowance() {
					cancel(fmt.Errorf("%w for %s", errStalled, silence.Round(time.Second)))
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
