package openai

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"time"

	"fano/engine/internal/backend"
	"fano/engine/internal/transport"
)

// A chunk is one server-sent event of the chat route or the completion route.
type chunk struct {
	Choices []struct {
		Text  string
		Delta struct {
			Content string
			// Thinking has one name on llama-server and another on vLLM.
			ReasoningContent string `json:"reasoning_content"`
			Reasoning        string
		}
		Logprobs     logprobs
		FinishReason string `json:"finish_reason"`
	}
	Usage *struct {
		PromptTokens     int `json:"prompt_tokens"`
		CompletionTokens int `json:"completion_tokens"`
		Details          struct {
			CachedTokens *int `json:"cached_tokens"`
		} `json:"prompt_tokens_details"`
	}
	// Timings is llama-server's.
	Timings *struct {
		PrefillMilliseconds float64 `json:"prompt_ms"`
		DecodeMilliseconds  float64 `json:"predicted_ms"`
	}
	Error any
}

type logprobs struct {
	Content []struct {
		Top []struct {
			Token   string
			Logprob *float64
		} `json:"top_logprobs"`
	}
	// ByToken is the older form, which vLLM's completion route has.
	ByToken []map[string]float64 `json:"top_logprobs"`
}

// ofFirstToken returns the alternatives to a chunk's first token, the likeliest first.
func (l logprobs) ofFirstToken() (list []backend.Logprob) {
	if len(l.Content) > 0 {
		for _, top := range l.Content[0].Top {
			if top.Logprob != nil { // JSON has no minus infinity
				list = append(list, backend.Logprob{Token: top.Token, Value: *top.Logprob})
			}
		}
	} else if len(l.ByToken) > 0 {
		for _, token := range slices.Sorted(maps.Keys(l.ByToken[0])) {
			list = append(list, backend.Logprob{Token: token, Value: l.ByToken[0][token]})
		}
	}
	slices.SortStableFunc(list, func(a, b backend.Logprob) int { return cmp.Compare(b.Value, a.Value) })
	return list
}

// A replyStream gathers the events of one reply.
type replyStream struct {
	emit         func(backend.Token) error
	reply        backend.Reply
	finishReason string
	// done means that the server said it had no more to send.
	done bool
}

func (s *replyStream) read(body io.Reader) error {
	const longestEvent = 16 << 20 // bytes
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, longestEvent)
	for lines.Scan() {
		data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		data = bytes.TrimSpace(data)
		if !isData {
			continue
		}
		if string(data) == "[DONE]" {
			s.done = true
			continue // to the body's end, so that the connection is used again
		}
		if err := s.add(data); err != nil {
			return err
		}
	}
	return lines.Err()
}

func (s *replyStream) add(data []byte) error {
	var event chunk
	if err := json.Unmarshal(data, &event); err != nil {
		return fmt.Errorf("reading the server's reply: %w", err)
	}
	if event.Error != nil {
		return streamError(data)
	}
	if usage := event.Usage; usage != nil {
		s.reply.PromptTokens = usage.PromptTokens
		s.reply.CachedTokens = usage.Details.CachedTokens
		s.reply.OutputTokens = usage.CompletionTokens
	}
	if timings := event.Timings; timings != nil {
		s.reply.Prefill = time.Duration(timings.PrefillMilliseconds * float64(time.Millisecond))
		s.reply.Decode = time.Duration(timings.DecodeMilliseconds * float64(time.Millisecond))
	}
	if len(event.Choices) == 0 {
		return nil
	}
	choice := event.Choices[0]
	s.finishReason = cmp.Or(choice.FinishReason, s.finishReason)
	if s.reply.Logprobs == nil {
		s.reply.Logprobs = choice.Logprobs.ofFirstToken()
	}
	token := backend.Token{Text: choice.Text + choice.Delta.Content, Thinking: cmp.Or(choice.Delta.ReasoningContent, choice.Delta.Reasoning)}
	if token == (backend.Token{}) {
		return nil
	}
	return s.emit(token)
}

// streamError reads an error that came after the status 200. It may name a status of its own.
func streamError(data []byte) error {
	var event struct{ Error struct{ Code int } }
	_ = json.Unmarshal(data, &event)
	return backend.StatusError{Code: cmp.Or(event.Error.Code, http.StatusInternalServerError), Message: transport.MessageIn(data)}
}
