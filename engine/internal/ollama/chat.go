package ollama

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/backend"
)

// keepAlive outlasts any pause within a run, whatever the server's own setting.
const keepAlive = 30 * time.Minute

// Chat implements backend.Backend.
func (m *model) Chat(ctx context.Context, request backend.Request, emit func(backend.Token) error) (backend.Reply, error) {
	m.server.called.Store(m.calledTag, true)
	var logprobs []backend.Logprob
	var last *api.ChatResponse // the chunk that says Done
	err := m.send(ctx, m.wireRequest(request), func(chunk api.ChatResponse) error {
		if logprobs == nil && len(chunk.Logprobs) > 0 {
			for _, top := range chunk.Logprobs[0].TopLogprobs {
				logprobs = append(logprobs, backend.Logprob{Token: top.Token, Value: top.Logprob})
			}
		}
		token := backend.Token{Text: chunk.Message.Content, Thinking: chunk.Message.Thinking}
		if chunk.Done {
			last = &chunk
		}
		if chunk.Done && token == (backend.Token{}) {
			return nil
		}
		return emit(token)
	})
	switch {
	case last != nil:
		return ending(request, last, logprobs)
	case backend.IsTooLong(err):
		return backend.Reply{Stop: backend.StopRefused}, nil
	case err == nil:
		return backend.Reply{}, backend.ErrUnfinished
	case strings.Contains(err.Error(), "token repeat limit"): // since 0.30; before, the stream just ends
		return backend.Reply{Stop: backend.StopLoop}, nil
	}
	return backend.Reply{}, err
}

func ending(request backend.Request, last *api.ChatResponse, logprobs []backend.Logprob) (backend.Reply, error) {
	reply := backend.Reply{
		Logprobs:     logprobs,
		PromptTokens: last.PromptEvalCount, CachedTokens: last.PromptEvalCachedCount, OutputTokens: last.EvalCount,
		Load: last.LoadDuration, Prefill: last.PromptEvalDuration, Decode: last.EvalDuration,
	}
	switch last.DoneReason {
	case "stop":
		reply.Stop = backend.StopFinished
	case "length":
		reply.Stop = backend.StopAtLength(request, last.EvalCount)
	default:
		return backend.Reply{}, fmt.Errorf("the server ended a reply for the reason %q", last.DoneReason)
	}
	return reply, nil
}

// wireRequest sets every option, so that no default of a Modelfile or a server
// version applies. It is a map because api.Options would drop the zeros.
func (m *model) wireRequest(request backend.Request) *api.ChatRequest {
	s := request.Sampling
	wire := &api.ChatRequest{
		Model: m.calledTag,
		Think: &api.ThinkValue{Value: s.Think && !m.thinksUnasked},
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
	if options := m.server.options; options.Threads > 0 {
		wire.Options["num_thread"] = options.Threads
	}
	if !m.server.options.Brief {
		wire.KeepAlive = &api.Duration{Duration: keepAlive}
	}
	for _, message := range request.Messages {
		wire.Messages = append(wire.Messages, api.Message{Role: message.Role, Content: message.Content})
	}
	return wire
}
