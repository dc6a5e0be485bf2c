package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ollama/ollama/api"
)

// A Message is one turn of a conversation.
type Message struct {
	// Role is "user" or "assistant".
	Role    string
	Content string
}

// Sampling holds every option that changes what a model writes. Penalties are
// always off.
type Sampling struct {
	Temperature float64
	TopP        float64
	TopK        int
	MinP        float64
	Seed        int32
	MaxTokens   int
	Think       bool
	// TopLogprobs asks for that many of the likeliest first tokens, up to 20.
	TopLogprobs int
}

// A Request is one chat call.
type Request struct {
	Messages []Message
	Sampling Sampling
	// Window is the tokens to hold prompt and reply. Changing it reloads the model.
	Window int
	// LoopGrace is how many tokens a reply may run to before repetition counts
	// as a loop, for tasks whose right replies are repetitive.
	LoopGrace int
	// OnToken, if set, is called for each token as it arrives.
	OnToken func()
}

// A Stop says why a reply ended.
type Stop string

const (
	// StopFinished means that the model ended the reply itself.
	StopFinished Stop = "finished"
	// StopMaxTokens means that the reply reached Sampling.MaxTokens.
	StopMaxTokens Stop = "max_tokens"
	// StopWindowFull means that prompt and reply filled the window.
	StopWindowFull Stop = "window_full"
	// StopLoop means that the reply was cut off while repeating itself.
	StopLoop Stop = "loop"
	// StopRefused means that the prompt alone is larger than the window.
	StopRefused Stop = "refused"
)

// A Reply is what a model did with a request. A fault of the server is never a Reply.
type Reply struct {
	Text     string
	Thinking string
	Stop     Stop
	// Logprobs is empty unless it was asked for, and from servers before 0.12.11.
	Logprobs []Logprob
	// PromptTokens counts cached tokens too. It is 0 after StopLoop and
	// StopRefused, for which the server gives no counts.
	PromptTokens int
	// CachedTokens is nil when the server does not say.
	CachedTokens *int
	OutputTokens int
	// Prefill covers only the tokens that were not cached.
	Load, Prefill, Decode time.Duration
}

// A Logprob is a token that a reply could have begun with, and the natural logarithm of its probability.
type Logprob struct {
	Token string
	Value float64
}

// Chat makes one call, retrying faults and stalls with backoff. If the model is no
// longer the one that was opened, it fails with ErrServerGone.
func (m *Model) Chat(ctx context.Context, request Request) (Reply, error) {
	if request.Sampling.MaxTokens < 1 || request.Window < 1 {
		return Reply{}, errors.New("a chat request needs a positive MaxTokens and Window")
	}
	stalls := 0
	return persist(ctx, m.server, func() (Reply, error) {
		reply, err := m.chatOnce(ctx, request, stalls)
		if errors.Is(err, errStalled) {
			stalls++
		} else if err == nil {
			err = m.checkUnchanged(ctx)
		}
		return reply, err
	})
}

// prefillSlack allows for prefill that slows as the prompt grows.
const prefillSlack = 4

var errLooping = errors.New("the reply repeats itself")

func (m *Model) chatOnce(ctx context.Context, request Request, stalls int) (Reply, error) {
	promptBytes := 0
	for _, message := range request.Messages {
		promptBytes += len(message.Content)
	}
	var begun atomic.Bool
	ctx, cancel := m.server.watchForSilence(ctx, func() time.Duration {
		if begun.Load() {
			return m.server.options.Patience
		}
		// Doubled after each stall, in case the server was only slower than we knew.
		return m.server.options.Patience + time.Duration(prefillSlack*m.prefillPace.Load()*int64(promptBytes))<<stalls
	})
	defer cancel()

	stream := &replyStream{request: request, start: time.Now()}
	err := m.send(ctx, m.wireRequest(request), func(chunk api.ChatResponse) error {
		begun.Store(true)
		m.server.lastHeard.Store(time.Now().UnixNano())
		return stream.add(chunk)
	})
	if stream.last == nil && ctx.Err() != nil {
		return Reply{}, context.Cause(ctx)
	}
	reply, err := stream.finish(err)
	const leastTimedBytes = 500 // shorter prompts are mostly overhead
	if pace := int64(reply.Prefill) / int64(max(promptBytes, 1)); promptBytes >= leastTimedBytes && pace > m.prefillPace.Load() {
		m.prefillPace.Store(pace)
	}
	return reply, err
}

// wireRequest sets every option, so that no default of a Modelfile or a server
// version applies. It is a map because api.Options would drop the zeros.
func (m *Model) wireRequest(request Request) *api.ChatRequest {
	s := request.Sampling
	wire := &api.ChatRequest{
		Model:     m.calledTag,
		Think:     &api.ThinkValue{Value: s.Think && !m.thinksUnasked},
		KeepAlive: &api.Duration{Duration: 30 * time.Minute},
		// Without both, an overlong prompt silently loses its start.
		Truncate: new(false), Shift: new(false),
		Logprobs: s.TopLogprobs > 0, TopLogprobs: s.TopLogprobs,
		Options: map[string]any{
			"temperature": s.Temperature, "top_p": s.TopP, "top_k": s.TopK, "min_p": s.MinP, "typical_p": 1,
			"repeat_penalty": 1, "repeat_last_n": 64, "presence_penalty": 0, "frequency_penalty": 0,
			"seed": s.Seed, "num_predict": s.MaxTokens, "stop": m.stops,
			"num_ctx": request.Window, "num_batch": 512,
		},
	}
	for _, message := range request.Messages {
		wire.Messages = append(wire.Messages, api.Message{Role: message.Role, Content: message.Content})
	}
	return wire
}

// A replyStream gathers the chunks of one reply.
type replyStream struct {
	request        Request
	text, thinking strings.Builder
	logprobs       []Logprob
	guard          loopGuard
	tokens         int
	start, first   time.Time
	last           *api.ChatResponse // the chunk that says Done
}

func (s *replyStream) add(chunk api.ChatResponse) error {
	s.text.WriteString(chunk.Message.Content)
	s.thinking.WriteString(chunk.Message.Thinking)
	if s.logprobs == nil && len(chunk.Logprobs) > 0 {
		for _, top := range chunk.Logprobs[0].TopLogprobs {
			s.logprobs = append(s.logprobs, Logprob{top.Token, top.Logprob})
		}
	}
	if chunk.Done {
		s.last = &chunk
		return nil
	}
	if s.tokens++; s.tokens == 1 {
		s.first = time.Now()
	}
	if s.request.OnToken != nil {
		s.request.OnToken()
	}
	s.guard.add(chunk.Message.Thinking + chunk.Message.Content)
	if s.tokens > s.request.LoopGrace && s.guard.looping(s.request.Messages) {
		return errLooping
	}
	return nil
}

// finish turns the stream and the client's error into a reply or a fault.
func (s *replyStream) finish(err error) (Reply, error) {
	reply := Reply{Text: s.text.String(), Thinking: s.thinking.String(), Logprobs: s.logprobs, OutputTokens: s.tokens}
	switch {
	case s.last != nil:
		return s.counted(reply)
	case isTooLong(err):
		return Reply{Stop: StopRefused}, nil
	case errors.Is(err, errLooping),
		err != nil && strings.Contains(err.Error(), "token repeat limit"), // since 0.30
		err == nil && s.guard.stuckOnOneToken():                           // before, the stream just ends
		reply.Stop = StopLoop
		if s.tokens > 0 {
			reply.Prefill, reply.Decode = s.first.Sub(s.start), time.Since(s.first)
		}
		return reply, nil
	case err == nil:
		return Reply{}, errors.New("the server ended a reply without finishing it")
	default:
		return Reply{}, err
	}
}

func (s *replyStream) counted(reply Reply) (Reply, error) {
	last := s.last
	switch {
	case last.DoneReason == "stop":
		reply.Stop = StopFinished
	case last.DoneReason == "length" && last.EvalCount < s.request.Sampling.MaxTokens:
		reply.Stop = StopWindowFull
	case last.DoneReason == "length":
		reply.Stop = StopMaxTokens
	default:
		return Reply{}, fmt.Errorf("the server ended a reply for the reason %q", last.DoneReason)
	}
	reply.PromptTokens, reply.CachedTokens, reply.OutputTokens = last.PromptEvalCount, last.PromptEvalCachedCount, last.EvalCount
	reply.Load, reply.Prefill, reply.Decode = last.LoadDuration, last.PromptEvalDuration, last.EvalDuration
	return reply, nil
}

// tooLong covers the servers' wordings, and not "context deadline exceeded".
var tooLong = regexp.MustCompile(`(?i)\b(?:exceeds?|longer than)\b[^:;]{0,40}\bcontext (?:length|size|window)|exceed_context_size`)

// isTooLong recognises a refused prompt.
func isTooLong(err error) bool {
	var status api.StatusError
	return errors.As(err, &status) && tooLong.MatchString(status.ErrorMessage) &&
		(status.StatusCode == http.StatusBadRequest || status.StatusCode == http.StatusRequestEntityTooLarge)
}
