// Package trace is the run directory: the Parquet records, the manifest and the
// call journal. It is the only link between running and analysing, and knows
// nothing of either.
//
// Every file in a directory is complete at every moment, because files are only
// ever replaced by a rename. A call is durable as soon as it is journalled.
package trace

import (
	"fmt"
	"strings"
)

// An Outcome says how a trial ended.
type Outcome string

const (
	// Answered means that an answer was extracted, right or wrong.
	Answered Outcome = "answered"
	// Unparsed means that the finished reply held no answer.
	Unparsed Outcome = "unparsed"
	// OutOfTokens means that the model's output reached its limit or filled the window.
	OutOfTokens Outcome = "out_of_tokens"
	// Looped means that the reply was cut off while repeating itself.
	Looped Outcome = "looped"
	// OutOfSteps means that a multi-call method reached its step limit.
	OutOfSteps Outcome = "out_of_steps"
	// Overflow means that the context does not fit the model's window. It is the
	// one outcome that stays out of the score.
	Overflow Outcome = "overflow"
)

// Outcomes lists every outcome, in the order of the tables.
func Outcomes() []Outcome {
	return []Outcome{Answered, Unparsed, OutOfTokens, Looped, OutOfSteps, Overflow}
}

// A Cell names the trials that are scored together.
type Cell struct {
	Model   string `parquet:"model,dict" json:"model"`
	Task    string `parquet:"task,dict" json:"task"`
	Variant string `parquet:"variant,dict" json:"variant"`
	Method  string `parquet:"method,dict" json:"method"`
	// Hops and Length are 0, and null in Parquet, for a dataset that lacks them.
	Hops   int `parquet:"hops,optional" json:"hops"`
	Length int `parquet:"length,optional" json:"length"`
}

// A Result is a trial without its text, light enough to hold a whole run in memory.
type Result struct {
	TrialID string `parquet:"trial_id"`
	Cell
	SampleID  string `parquet:"sample_id,dict"`
	BaseChain string `parquet:"base_chain,dict"`
	// F1 and ExactMatch mean nothing when the outcome is Overflow.
	F1         float64 `parquet:"f1"`
	ExactMatch bool    `parquet:"exact_match"`
	Outcome    Outcome `parquet:"outcome,dict"`
	// Chance is the score of a blind guess; 0 when unknown.
	Chance float64 `parquet:"chance"`
	// ContextTokens is the context's length in cl100k tokens, and ServerTokens the
	// server's own count of the first prompt that shows it.
	ContextTokens int `parquet:"context_tokens"`
	ServerTokens  int `parquet:"server_tokens,optional"`
	// InputTokens and OutputTokens are the cost: the distinct prompt tokens and
	// the output that the trial would need if it ran alone.
	InputTokens  int `parquet:"input_tokens"`
	OutputTokens int `parquet:"output_tokens"`
	// Stale marks a trial whose later prompts today's extractor would change. It
	// stays out of the score until it is run again.
	Stale bool `parquet:"stale"`
}

// A Score is the little of a trial that decides whether more are needed.
type Score struct {
	F1, Chance float64
	BaseChain  string
	Overflow   bool
}

// Score returns the result's score.
func (r Result) Score() Score { return Score{r.F1, r.Chance, r.BaseChain, r.Outcome == Overflow} }

// SampleKey returns the key of the trial's sample.
func (r Result) SampleKey() SampleKey { return SampleKey{r.Task, r.Variant, r.SampleID} }

// A Trial is one method on one sample with one model: a row of traces/*.parquet.
type Trial struct {
	Result
	Question   string   `parquet:"question,dict"`
	Answers    []string `parquet:"answers,list"`
	Prediction string   `parquet:"prediction"`
	Steps      []Step   `parquet:"steps,list"`
	Calls      []Call   `parquet:"calls,list"`
}

// A Step is one hop of a multi-call method.
type Step struct {
	SubQuestion string `parquet:"sub_question" json:"sub_question"`
	Finding     string `parquet:"finding" json:"finding"`
	// Quote is the sentence of the context that the model gave for its finding.
	Quote string `parquet:"quote" json:"quote"`
	// QuoteAt is the byte of the context at which it starts, where the method knows that.
	QuoteAt int `parquet:"quote_at" json:"quote_at"`
	// Contracted is the question that remained after this step.
	Contracted string `parquet:"contracted" json:"contracted"`
	// Inputs counts the inputs of a walk that the step took; 0 for other tasks.
	Inputs int `parquet:"inputs" json:"inputs"`
}

// A Call is one request to the model, and its reply.
type Call struct {
	// Key is a hash of weights, template, messages, sampling options and seed.
	Key string `parquet:"key" json:"key"`
	// Role is the call's part in its method, such as "decompose".
	Role string `parquet:"role,dict" json:"role"`
	// Continues is the number, from 1, of the trial's earlier call whose messages
	// and reply come before Messages; 0 for none.
	Continues int       `parquet:"continues" json:"continues"`
	Messages  []Message `parquet:"messages,list" json:"messages"`
	Options   Options   `parquet:"options" json:"options"`

	Reply      string `parquet:"reply" json:"reply"`
	Thinking   string `parquet:"thinking" json:"thinking"`
	StopReason string `parquet:"stop_reason,dict" json:"stop_reason"`
	// Logprobs holds the likeliest first tokens, for a call that chooses.
	Logprobs []Logprob `parquet:"logprobs,list" json:"logprobs,omitempty"`

	// PromptTokens includes cached tokens. It is Estimated for a reply cut off
	// as a loop, of which the server gives no counts.
	PromptTokens int  `parquet:"prompt_tokens" json:"prompt_tokens"`
	Estimated    bool `parquet:"estimated" json:"estimated"`
	// CachedTokens is nil where the server does not report it.
	CachedTokens *int `parquet:"cached_tokens" json:"cached_tokens"`
	OutputTokens int  `parquet:"output_tokens" json:"output_tokens"`
	// Cold marks the call that first showed the server this context, and so the
	// one whose prefill time covers its whole prompt.
	Cold           bool    `parquet:"cold" json:"cold"`
	LoadSeconds    float64 `parquet:"load_seconds" json:"load_seconds"`
	PrefillSeconds float64 `parquet:"prefill_seconds" json:"prefill_seconds"`
	DecodeSeconds  float64 `parquet:"decode_seconds" json:"decode_seconds"`
}

// A Logprob is a token, and the natural logarithm of its probability.
type Logprob struct {
	Token string  `parquet:"token,dict" json:"token"`
	Value float64 `parquet:"value" json:"value"`
}

// Options are what a call was sent with. Penalties are always off.
type Options struct {
	Temperature float64 `parquet:"temperature" json:"temperature"`
	TopP        float64 `parquet:"top_p" json:"top_p"`
	TopK        int     `parquet:"top_k" json:"top_k"`
	MinP        float64 `parquet:"min_p" json:"min_p"`
	Seed        int32   `parquet:"seed" json:"seed"`
	MaxTokens   int     `parquet:"max_tokens" json:"max_tokens"`
	Think       bool    `parquet:"think" json:"think"`
	TopLogprobs int     `parquet:"top_logprobs" json:"top_logprobs"`
	Window      int     `parquet:"window" json:"window"`
}

// A Message is one turn. It refers to the context instead of copying it: its
// content is each span of the context followed by a blank line, and then Text.
type Message struct {
	Role    string `parquet:"role,dict" json:"role"`
	Context []Span `parquet:"context,list" json:"context"`
	Text    string `parquet:"text" json:"text"`
}

// A Span is the bytes of a context from Start up to Stop.
type Span struct {
	Start int `parquet:"start" json:"start"`
	Stop  int `parquet:"stop" json:"stop"`
}

// Prompt rebuilds, to the byte, the conversation that calls[index] sent. The
// messages that it returns have all their content in Text.
func Prompt(calls []Call, index int, context string) ([]Message, error) {
	var turns []Message
	call := calls[index]
	earlier := call.Continues - 1
	if earlier >= index {
		return nil, fmt.Errorf("call %d continues call %d, which does not come before it", index+1, call.Continues)
	}
	if earlier >= 0 {
		var err error
		if turns, err = Prompt(calls, earlier, context); err != nil {
			return nil, err
		}
		turns = append(turns, Message{Role: "assistant", Text: calls[earlier].Reply})
	}
	for _, message := range call.Messages {
		var content strings.Builder
		for _, span := range message.Context {
			if span.Start < 0 || span.Start > span.Stop || span.Stop > len(context) {
				return nil, fmt.Errorf("call %d shows bytes %d to %d of a context of %d", index+1, span.Start, span.Stop, len(context))
			}
			content.WriteString(context[span.Start:span.Stop])
			content.WriteString("\n\n")
		}
		content.WriteString(message.Text)
		turns = append(turns, Message{Role: message.Role, Text: content.String()})
	}
	return turns, nil
}

// Brief returns the call's prompt with a few words in brackets in place of the
// context, of so many bytes, and of earlier turns.
func (c Call) Brief(contextBytes int) string {
	var parts []string
	if c.Continues > 0 {
		parts = append(parts, fmt.Sprintf("[the conversation of call %d]", c.Continues))
	}
	for _, message := range c.Messages {
		for _, span := range message.Context {
			if span == (Span{Stop: contextBytes}) {
				parts = append(parts, "[the context]")
			} else {
				parts = append(parts, fmt.Sprintf("[bytes %d to %d of the context]", span.Start, span.Stop))
			}
		}
		parts = append(parts, message.Text)
	}
	return strings.Join(parts, "\n")
}

// A SampleKey identifies a sample within a run.
type SampleKey struct {
	Task    string `parquet:"task,dict" json:"task"`
	Variant string `parquet:"variant,dict" json:"variant"`
	ID      string `parquet:"sample_id" json:"sample_id"`
}

// anyVariant is where a sample's calls are kept. Variants that differ only in what
// some methods do, such as a chunk size, then share the calls of the others.
func (k SampleKey) anyVariant() SampleKey { return SampleKey{Task: k.Task, ID: k.ID} }

// A Sample is a row of samples/*.parquet.
type Sample struct {
	SampleKey
	// Digest changes with anything that the model sees or is scored against.
	Digest        string   `parquet:"digest"`
	Hops          int      `parquet:"hops,optional"`
	Length        int      `parquet:"length,optional"`
	Context       string   `parquet:"context"`
	ContextTokens int      `parquet:"context_tokens"`
	Question      string   `parquet:"question"`
	Answers       []string `parquet:"answers,list"`
	Evidence      []string `parquet:"evidence,list"`
	Chain         []string `parquet:"chain,list"`
	BaseChain     string   `parquet:"base_chain"`
	Decoys        []string `parquet:"decoys,list"`
	Chance        float64  `parquet:"chance"`
	Rule          string   `parquet:"rule,dict"`

	// The rest is empty unless the task is sequential.
	Start        string       `parquet:"start"`
	Inputs       []string     `parquet:"inputs,list"`
	Chunk        int          `parquet:"chunk"`
	StepQuestion string       `parquet:"step_question"`
	Transitions  []Transition `parquet:"transitions,list"`
}

// A Transition is a row of a machine's table.
type Transition struct {
	From  string `parquet:"from,dict"`
	Input string `parquet:"input,dict"`
	To    string `parquet:"to,dict"`
}
