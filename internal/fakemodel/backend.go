package fakemodel

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"fano/engine"
)

type backend struct {
	server *Server
	entry  engine.Entry
}

func (b backend) Describe(ctx context.Context) (engine.ModelInfo, error) {
	s := b.server
	if err := s.Ping(ctx); err != nil {
		return engine.ModelInfo{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.Models[b.entry.Tag]
	info := engine.ModelInfo{
		Name: b.entry.Name, Tag: b.entry.Tag, Weights: "w" + m.Weights, Template: "t" + m.Template,
		Window: cmp.Or(m.Window, 40960), CanThink: m.Thinks, OpensThought: m.OpensThought,
	}
	if s.Fixed {
		info.Unverified = b.entry.Tag
	}
	return info, nil
}

func (b backend) Prepare(ctx context.Context, window int, w engine.Workload) (engine.Placement, error) {
	info, err := b.Describe(ctx)
	if err != nil {
		return engine.Placement{}, err
	}
	s := b.server
	s.mu.Lock()
	placement := engine.Placement{Window: min(window, info.Window), Fixed: s.Fixed, Calls: w.Calls, Bytes: 1000, GPUBytes: int64(1000 * s.GPUShare)}
	if s.Fixed {
		placement.Window = info.Window
	}
	var loadTime time.Duration
	if s.LoadsUpTo > 0 && window > s.LoadsUpTo {
		err = engine.StatusError{Code: http.StatusBadRequest, Message: "out of memory"}
	} else if s.loaded != info.Tag || s.window != placement.Window {
		s.loaded = info.Tag
		s.window = placement.Window
		s.loads++
		loadTime = s.LoadTime
	}
	s.mu.Unlock()
	select {
	case <-time.After(loadTime):
		return placement, err
	case <-ctx.Done():
		return placement, ctx.Err()
	}
}

func (b backend) Chat(ctx context.Context, request engine.Request, emit func(engine.Token) error) (engine.Reply, error) {
	if _, err := b.Prepare(ctx, request.Window, engine.Workload{}); err != nil {
		return engine.Reply{}, err
	}
	var reply engine.Reply
	for _, message := range request.Messages {
		reply.PromptTokens += len(strings.Fields(message.Content))
	}
	s, arrived := b.server, Request{b.entry.Tag, request}
	s.mu.Lock()
	script, limit := s.Script, min(request.Sampling.MaxTokens, s.window-reply.PromptTokens)
	if s.CutsAt > 0 {
		reply.PromptTokens = min(reply.PromptTokens, s.CutsAt)
		limit = request.Sampling.MaxTokens
	}
	if request.Sampling.MaxTokens == 1 && request.Sampling.TopLogprobs == 0 {
		script = Always("probe")
	} else if limit >= 0 {
		s.calls = append(s.calls, arrived)
	}
	s.mu.Unlock()
	if limit < 0 {
		return engine.Reply{Stop: engine.StopRefused}, nil
	}
	scripted := script(arrived)
	if scripted.Status != 0 {
		return engine.Reply{}, engine.StatusError{Code: scripted.Status, Message: scripted.Error}
	}
	tokens := tokensOf(scripted)
	reply.Logprobs = scripted.Logprobs
	reply.OutputTokens = min(len(tokens), limit)
	for _, token := range tokens[:reply.OutputTokens] {
		if err := emit(token); err != nil {
			return engine.Reply{}, err
		}
	}
	switch {
	case scripted.Stall:
		<-ctx.Done()
		return engine.Reply{}, ctx.Err()
	case scripted.Error != "":
		return engine.Reply{}, errors.New(scripted.Error)
	case len(tokens) <= limit:
		reply.Stop = engine.StopFinished
	case limit < request.Sampling.MaxTokens:
		reply.Stop = engine.StopWindowFull
	default:
		reply.Stop = engine.StopMaxTokens
	}
	// 1,000 prompt tokens and 50 reply tokens a second.
	reply.Prefill = time.Duration(reply.PromptTokens) * time.Millisecond
	reply.Decode = time.Duration(reply.OutputTokens) * 20 * time.Millisecond
	return reply, nil
}

func tokensOf(reply Reply) (tokens []engine.Token) {
	for word := range strings.SplitAfterSeq(reply.Thinking, " ") {
		tokens = append(tokens, engine.Token{Thinking: word})
	}
	for word := range strings.SplitAfterSeq(reply.Text, " ") {
		tokens = append(tokens, engine.Token{Text: word})
	}
	return slices.DeleteFunc(tokens, func(token engine.Token) bool { return token == engine.Token{} })
}
