package engine

import (
	"context"
	"fmt"
	"time"

	"fano/engine/internal/backend"
	"fano/engine/internal/retry"
)

// watch returns a context that ends with the first error of check, which is called from time to time.
func (s *Server) watch(ctx context.Context, check func(context.Context) error) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	ticks := time.NewTicker(min(time.Second, s.options.Patience/4+1))
	go func() {
		defer ticks.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticks.C:
				if err := check(ctx); err != nil {
					cancel(err)
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func checkSilence(since time.Time, allowed time.Duration) error {
	if silence := time.Since(since); silence > allowed {
		return fmt.Errorf("%w for %s", retry.ErrStalled, silence.Round(time.Second))
	}
	return nil
}

// watchForSilence ends a call once the server has sent no token, to any call, for as
// long as allowance says.
func (s *Server) watchForSilence(ctx context.Context, allowance func() time.Duration) (context.Context, context.CancelFunc) {
	start := time.Now().UnixNano()
	return s.watch(ctx, func(context.Context) error {
		return checkSilence(time.Unix(0, max(start, s.lastHeard.Load())), allowance())
	})
}

// watchLoad lets a load go on for as long as the server answers, up to a generous limit.
// A load sends no tokens, and one that is aborted has to start from nothing.
func (s *Server) watchLoad(ctx context.Context) (context.Context, context.CancelFunc) {
	start := time.Now()
	lastAnswer := time.Now()
	limit := backend.LoadLimit(s.options.Patience)
	return s.watch(ctx, func(ctx context.Context) error {
		if time.Since(start) > limit {
			return backend.Lasting{Err: fmt.Errorf("the server had not finished after %s; if it is only slow, raise --patience", limit)}
		}
		ctx, cancel := context.WithTimeout(ctx, s.options.Patience)
		defer cancel()
		if retry.Ping(ctx, s.connection) == nil {
			lastAnswer = time.Now()
		}
		return checkSilence(lastAnswer, s.options.Patience)
	})
}
