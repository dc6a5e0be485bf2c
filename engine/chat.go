package engine

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"fano/engine/internal/backend"
	"fano/engine/internal/retry"
)

// Chat makes one call, retrying faults and stalls with backoff. If the model is no
// longer the one that was opened, it fails with ErrServerGone.
func (m *Model) Chat(ctx context.Context, request Request) (Reply, error) {
	if request.Sampling.MaxTokens < 1 || request.Window < 0 {
		return Reply{}, errIncompleteRequest
	}
	if request.Window == 0 {
		return m.chatAsPrepared(ctx, request)
	}
	return m.call(ctx, request)
}

var errIncompleteRequest = errors.New("a chat request needs a positive MaxTokens and Window, or a prepared model in place of the Window")

// call is Chat in the request's own window.
func (m *Model) call(ctx context.Context, request Request) (Reply, error) {
	stalls := 0
	return retry.Call(ctx, m.server.connection, m.server.options, func() (Reply, error) {
		reply, err := m.attempt(ctx, request, stalls)
		if errors.Is(err, retry.ErrStalled) {
			stalls++
		}
		if err == nil {
			err = m.checkUnchanged(ctx, reply)
		}
		if err != nil {
			return Reply{}, err
		}
		return reply, nil
	})
}

func promptBytes(request Request) (bytes int) {
	for _, message := range request.Messages {
		bytes += len(message.Content)
	}
	return bytes
}

// slack allows for prefill that slows as the prompt grows, and for a load from a cold disk.
const slack = 4

// attempt makes one call under the stall watch and the loop guard.
func (m *Model) attempt(ctx context.Context, request Request, stalls int) (Reply, error) {
	// Before its first token a call may have to load the model again, and must read the prompt.
	// That time is doubled after each stall, in case the server was only slower than we knew.
	bytes := int64(promptBytes(request))
	startup := time.Duration(m.slowestLoad.Load()+m.prefillPace.Load()*bytes) * slack << stalls
	var begun atomic.Bool
	ctx, stop := m.server.watchForSilence(ctx, func() time.Duration {
		if begun.Load() {
			return m.server.options.Patience
		}
		return m.server.options.Patience + startup
	})
	defer stop()

	written := &transcript{request: request, start: time.Now()}
	ending, err := m.backend.Chat(ctx, request, func(token Token) error {
		begun.Store(true)
		m.server.lastHeard.Store(time.Now().UnixNano())
		return written.add(token)
	})
	if err != nil && ctx.Err() != nil {
		return Reply{}, context.Cause(ctx)
	}
	reply, err := written.finish(ending, err)
	const leastTimedBytes = 500 // shorter prompts are mostly overhead
	if bytes >= leastTimedBytes {
		raise(&m.prefillPace, int64(reply.Prefill)/bytes)
	}
	return reply, err
}

// A transcript gathers the tokens of one reply.
type transcript struct {
	request        Request
	text, thinking strings.Builder
	guard          loopGuard
	tokens         int
	start, first   time.Time
}

var errLooping = errors.New("the reply repeats itself")

func (t *transcript) add(token Token) error {
	t.text.WriteString(token.Text)
	t.thinking.WriteString(token.Thinking)
	if t.tokens == 0 {
		t.first = time.Now()
	}
	t.tokens++
	if t.request.OnToken != nil {
		t.request.OnToken()
	}
	t.guard.add(token.Thinking + token.Text)
	if t.tokens > t.request.LoopGrace && t.guard.looping(t.request.Messages) {
		return errLooping
	}
	return nil
}

// finish joins the tokens with what the back end returned, into a reply or a fault.
func (t *transcript) finish(reply Reply, err error) (Reply, error) {
	stoppedByServer := errors.Is(err, backend.ErrUnfinished) && t.guard.stuckOnOneToken()
	if reply.Stop == StopLoop || errors.Is(err, errLooping) || stoppedByServer {
		reply = Reply{Stop: StopLoop, OutputTokens: t.tokens}
	} else if err != nil {
		return Reply{}, err
	}
	reply.Text = t.text.String()
	reply.Thinking = t.thinking.String()
	if reply.Prefill == 0 && reply.Decode == 0 && t.tokens > 0 { // the server gave no times
		reply.Prefill = t.first.Sub(t.start)
		reply.Decode = time.Since(t.first)
	}
	return reply, nil
}
