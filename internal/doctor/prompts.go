package doctor

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"fano/engine"
)

const (
	// probeTime is what the longest prompt is sized to take.
	probeTime = 12 * time.Second
	sentence  = "The ferry left the north pier at dawn and came back with apples and mail.\n"
	// slack is for tokens that merge across a boundary.
	slack = 3
)

// prompt starts with random digits, so that no cache has seen it. They stand apart,
// so that any tokenizer spends the same on them each time.
func prompt(sentences int) string {
	var text strings.Builder
	for range 6 {
		fmt.Fprintf(&text, "%d ", rand.IntN(10))
	}
	return text.String() + "Notes:\n" + strings.Repeat(sentence, sentences)
}

// read has the model read a text and a question, and write one token.
func (e *exam) read(ctx context.Context, text, question string) (engine.Reply, error) {
	start := time.Now()
	reply, err := e.model.Chat(ctx, engine.Request{
		Messages: []engine.Message{{Role: "user", Content: text + question}},
		Sampling: engine.Sampling{TopP: 1, TopK: 1, MaxTokens: 1}, Window: e.placement.Window,
	})
	if reply.Prefill <= 0 {
		reply.Prefill = time.Since(start)
	}
	return reply, err
}

// prefillRate is in tokens a second.
func (e *exam) prefillRate() float64 { return float64(e.long.PromptTokens) / e.long.Prefill.Seconds() }

// bothEnds needs no answer from the model. Each sentence costs the same, so two
// short prompts give the token count of any long one, and a lost part shows in it.
// The prompts grow until they fill the window or their time.
func (e *exam) bothEnds(ctx context.Context) (Result, error) {
	const question = "What came back?"
	remedy := "switch the server's truncation off, or give it a larger window"
	if e.onOllama {
		remedy = "use Ollama " + oldestServer + " or later with no proxy in between, or pass --host private"
	}
	one, err := e.read(ctx, prompt(1), question)
	if err != nil {
		return Result{}, err
	}
	text := prompt(2)
	two, err := e.read(ctx, text, question)
	if err != nil {
		return Result{}, err
	}
	each := two.PromptTokens - one.PromptTokens
	if each <= 0 {
		return fail("a longer prompt does not count as more tokens", remedy), nil
	}
	e.longPrompt = text
	e.long = two
	frame := one.PromptTokens - each
	fitting := (e.placement.Window - frame - 64) / each
	for sentences := 2; ; {
		affordable := int(min(e.prefillRate()*probeTime.Seconds(), 1e9)) / each
		next := min(sentences*4, fitting, max(affordable, 8))
		if next <= sentences || next < fitting && next < sentences*3/2 {
			break
		}
		sentences = next
		text = prompt(next)
		e.longPrompt = ""
		reply, err := e.read(ctx, text, question)
		switch sent := frame + sentences*each; {
		case err != nil:
			return Result{}, err
		case reply.Stop == engine.StopRefused:
			return fail(fmt.Sprintf("%d tokens were refused in a window of %d", sent, e.placement.Window), remedy), nil
		case reply.PromptTokens < sent-slack:
			return fail(fmt.Sprintf("only %d of %d tokens arrived", reply.PromptTokens, sent), remedy), nil
		}
		e.longPrompt = text
		e.long = reply
		if sentences < fitting && reply.Prefill > probeTime/2 {
			break
		}
	}
	if e.long.PromptTokens < e.placement.Window*3/4 {
		return ok("both ends of %d tokens arrived; more would be slow here", e.long.PromptTokens), nil
	}
	return ok("both ends of %d tokens arrived", e.long.PromptTokens), nil
}

// cache asks a second question about the long prompt. Older servers do not count
// cached tokens, so there the time tells.
func (e *exam) cache(ctx context.Context) (Result, error) {
	if e.longPrompt == "" {
		return skip("needs the long prompt"), nil
	}
	again, err := e.read(ctx, e.longPrompt, "Who left?")
	if err != nil {
		return Result{}, err
	}
	finding := fmt.Sprintf("a second question took %s, the first %s", rounded(again.Prefill), rounded(e.long.Prefill))
	works := again.Prefill < e.long.Prefill/3
	if again.CachedTokens != nil {
		finding = fmt.Sprintf("a second question reused %d of %d tokens", *again.CachedTokens, again.PromptTokens)
		works = *again.CachedTokens > again.PromptTokens/2
	}
	if !works {
		return warn(finding+", so every call pays for its context",
			"keep other clients off the server, or pass --host private; Gemma 3 needs Ollama 0.30 or later, and hybrid models reuse only long contexts"), nil
	}
	return ok("%s", finding), nil
}

func (e *exam) speed(context.Context) (Result, error) {
	if e.long.PromptTokens == 0 {
		return skip("needs the long prompt"), nil
	}
	const replyTokens, slow = 300, time.Minute
	seconds := float64(e.Length) / e.prefillRate()
	finding := fmt.Sprintf("reads %.0f tokens/s", e.prefillRate())
	if e.written.OutputTokens > 1 && e.written.Decode > 0 {
		rate := float64(e.written.OutputTokens) / e.written.Decode.Seconds()
		seconds += float64(min(replyTokens, e.MaxTokens)) / rate
		finding += fmt.Sprintf(", writes %.1f", rate)
	}
	call := time.Duration(min(seconds, 1e9) * float64(time.Second))
	finding += fmt.Sprintf(": %s or more for a call on %d tokens", rounded(call), e.Length)
	if call > slow {
		return warn(finding, "use a GPU, a smaller model, shorter --lengths or --preset demo"), nil
	}
	return ok("%s", finding), nil
}

// refusal takes a small window unless the large one is quick to fill, because a
// server that fails this check reads a whole window of text.
func (e *exam) refusal(ctx context.Context) (Result, error) {
	window := e.placement.Window
	slowToFill := e.long.PromptTokens == 0 || float64(window) > e.prefillRate()*probeTime.Seconds()
	if slowToFill && !e.placement.Fixed {
		placement, err := e.model.Load(ctx, min(window, tinyWindow))
		if err != nil {
			return Result{}, err
		}
		window = placement.Window
	}
	if err := e.model.ProveRefusal(ctx, window); err != nil {
		return Result{}, err
	}
	// The proof passes a server that refuses and one that takes it whole. This tells which it is.
	tokens, err := e.model.CountPrompt(ctx, strings.Repeat("x 7 ", window/2+256), window)
	if tokens > 0 {
		return ok("taken whole, with %d tokens in a window of %d", tokens, window), err
	}
	return ok("refused, in a window of %d tokens", window), err
}

func rounded(d time.Duration) time.Duration {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond)
	case d < time.Minute:
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}
