package openai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"fano/engine/internal/backend"
)

// Chat implements backend.Backend.
func (m *Model) Chat(ctx context.Context, request backend.Request, emit func(backend.Token) error) (backend.Reply, error) {
	reply, err := m.complete(ctx, request, request.Sampling.MaxTokens, emit)
	if !backend.IsTooLong(err) {
		return reply, err
	}
	// vLLM also refuses a prompt that fits, if the longest reply would not. Other servers
	// let that reply run until the window is full, and a score must not depend on which it is.
	tooLong := err
	if request.Sampling.MaxTokens > 1 {
		reply, err = m.complete(ctx, request, 1, backend.Discard)
	}
	if backend.IsTooLong(err) {
		return backend.Reply{Stop: backend.StopRefused}, nil
	}
	if err != nil {
		return backend.Reply{}, err
	}
	room := m.window - reply.PromptTokens
	if room < 1 {
		return backend.Reply{}, fmt.Errorf("%w; the prompt alone fits, so lower --max-tokens or give the server a larger window", tooLong)
	}
	return m.complete(ctx, request, min(room, request.Sampling.MaxTokens), emit)
}

// complete makes one call, with a reply of at most limit tokens.
func (m *Model) complete(ctx context.Context, request backend.Request, limit int, emit func(backend.Token) error) (backend.Reply, error) {
	route, body, err := m.wireRequest(ctx, request)
	if err != nil {
		return backend.Reply{}, err
	}
	body["max_tokens"] = limit
	stream := replyStream{emit: emit}
	if err := m.server.client.Stream(ctx, route, body, stream.read); err != nil {
		return backend.Reply{}, err
	}
	reply := stream.reply
	switch {
	case stream.finishReason == "" || reply.PromptTokens == 0 && !stream.done:
		return backend.Reply{}, backend.ErrUnfinished
	case reply.PromptTokens == 0:
		return backend.Reply{}, backend.Lasting{Err: errors.New("the server did not count the prompt's tokens, so nothing shows that it was whole; use a server that obeys stream_options.include_usage")}
	case m.window > 0 && reply.PromptTokens <= m.window && reply.PromptTokens+reply.OutputTokens > m.window+1:
		return backend.Reply{}, backend.Lasting{Err: errors.New("the server dropped a part of the prompt to make room for the reply; start it without context shifting")}
	case stream.finishReason == "stop":
		reply.Stop = backend.StopFinished
	case stream.finishReason == "length":
		reply.Stop = backend.StopAtLength(request, reply.OutputTokens)
	default:
		return backend.Reply{}, fmt.Errorf("the server ended a reply for the reason %q", stream.finishReason)
	}
	return reply, nil
}

// conversation is the part of a request that goes into the chat template.
func (m *Model) conversation(request backend.Request) Body {
	var messages []Body
	for _, message := range request.Messages {
		messages = append(messages, Body{"role": message.Role, "content": message.Content})
	}
	return Body{"model": m.id, "messages": messages, "chat_template_kwargs": Body{"enable_thinking": request.Sampling.Think}}
}

// wireRequest sets every option, so that no default of the server or the model applies.
// A prompt with a date is rendered first, and sent with the date pinned.
func (m *Model) wireRequest(ctx context.Context, request backend.Request) (route string, body Body, err error) {
	s := request.Sampling
	dialect := m.server.dialect
	body = Body{
		"model": m.id, "stream": true, "stream_options": Body{"include_usage": true},
		"temperature": s.Temperature, "top_p": s.TopP, "top_k": cmp.Or(s.TopK, -1), "min_p": s.MinP, "seed": s.Seed,
		"presence_penalty": 0, "frequency_penalty": 0,
	}
	maps.Copy(body, dialect.Options)
	if len(m.dateFormats) > 0 {
		maps.Copy(body, dialect.RenderedOptions(s))
		body["prompt"], err = m.Render(ctx, request)
		return "v1/completions", body, err
	}
	maps.Copy(body, m.conversation(request))
	if s.TopLogprobs > 0 {
		body["logprobs"] = true
		body["top_logprobs"] = s.TopLogprobs
	}
	return "v1/chat/completions", body, nil
}
