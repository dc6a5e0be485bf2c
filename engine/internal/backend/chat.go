package backend

import (
	"net/http"
	"regexp"
	"time"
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
	// 0 leaves it to a Model that was prepared, which grows it when a call needs more.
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
	// Estimated means that PromptTokens was worked out after all, by a prepared Model.
	Estimated bool
	// CachedTokens is nil when the server does not say.
	CachedTokens *int
	OutputTokens int
	// Prefill covers only the tokens that were not cached.
	Load, Prefill, Decode time.Duration
	// Placement is where the call ran, if its window was left to a prepared Model.
	Placement Placement
}

// A Logprob is a token that a reply could have begun with, and the natural logarithm of its probability.
type Logprob struct {
	Token string
	Value float64
}

// Cramped reports whether it was the window that ended a call.
func (s Stop) Cramped() bool { return s == StopRefused || s == StopWindowFull }

// StopAtLength tells the two limits apart, for which servers have the one word "length".
func StopAtLength(request Request, outputTokens int) Stop {
	if outputTokens < request.Sampling.MaxTokens {
		return StopWindowFull
	}
	return StopMaxTokens
}

// tooLong covers the wordings of Ollama, llama-server, vLLM, SGLang and LM Studio, and
// not "context deadline exceeded".
var tooLong = regexp.MustCompile(`(?i)\b(?:exceeds?|longer than|greater than)\b[^:;]{0,40}\b(?:context (?:length|size|window)|model length)` +
	`|exceed_context_size|maximum context length|context length of only`)

// IsTooLong recognises the refusal of a request that does not fit the window.
func IsTooLong(err error) bool {
	refused := HasStatus(err, http.StatusBadRequest) || HasStatus(err, http.StatusRequestEntityTooLarge)
	return refused && tooLong.MatchString(err.Error())
}
