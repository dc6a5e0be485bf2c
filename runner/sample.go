package runner

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"strings"

	"fano/engine"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

// A serverFault is an error of the server that outlasted the retries, as opposed
// to one of the disk, which ends the run.
type serverFault struct{ error }

func (f serverFault) Unwrap() error { return f.error }

// asFault marks an error of the engine, unless it shows that no reply of the server can be trusted.
func asFault(err error) error {
	if err == nil || errors.Is(err, engine.ErrCutsPrompts) {
		return err
	}
	return serverFault{err}
}

// runSample runs a claim's methods and stores their trials. A sample that is not
// done is for another host, or another start.
func (sc *scheduler) runSample(ctx context.Context, batch *batch, c claim) (done bool, err error) {
	if sc.draining() {
		return false, ErrDrained
	}
	sample, err := sc.addSample(c.queue.series, c.index)
	if err != nil {
		return false, err
	}
	model := sc.knownModel(sc.models[c.queue.model].Name)
	known, err := sc.store.RecallFor(sample.SampleKey, model.Weights)
	if err != nil {
		return false, err
	}
	maps.DeleteFunc(known, func(_ string, call trace.Call) bool { return wasCramped(call, model) })
	live := &liveCalls{session: sc.Session, batch: batch, sample: &sample}
	runner := &trialRunner{
		model: model, settings: sc.config.Settings, sample: &sample, wording: c.queue.series.Wording,
		known: known, makeCall: live.makeCall,
	}
	for _, m := range c.methods {
		trial, err := runner.run(ctx, m)
		switch {
		case err == nil:
			err = sc.store.AddTrial(trial)
		case !errors.As(err, new(serverFault)) || ctx.Err() != nil:
		case !c.last:
			return false, sc.afterFault(ctx, batch, trial, err)
		default:
			sc.store.AddFailure(trace.Failure{TrialID: trial.TrialID, Cell: trial.Cell, SampleID: trial.SampleID, Error: err.Error()})
			sc.update(func() {
				sc.lastFault = err
				sc.lost = true
			})
			err = sc.afterFault(ctx, batch, trial, err)
		}
		if err != nil {
			// A sample that has stalled every host must not go round for ever.
			return c.last && errors.Is(err, engine.ErrServerGone), err
		}
		sc.config.Progress.Trial()
	}
	return true, nil
}

func (s *Session) addSample(series *tasks.Series, index int) (trace.Sample, error) {
	sample, defused, err := s.storedSample(series, index)
	if err == nil && defused {
		err = s.warn("some samples hold a model's control tokens, such as <|im_end|>; a space was put into each so that it stays text")
	}
	if err == nil && s.keptRules[variantOf(series)] != nil {
		err = s.warn("%s keeps the official scripts' rule that the run began with, under which 5 matches -5; a new --out directory gets today's", series.Variant)
	}
	if err == nil && series.Warning != "" {
		err = s.warn("%s", series.Warning)
	}
	if err == nil {
		s.store.AddSample(sample)
	}
	return sample, err
}

// afterFault returns an error if the server fails on anything at all, and not just on this trial.
func (s *Session) afterFault(ctx context.Context, b *batch, trial trace.Trial, fault error) error {
	if errors.Is(fault, engine.ErrServerGone) {
		return fault
	}
	s.config.Progress.Notify(fmt.Sprintf("The server failed on %s with %s%s: %v", trial.SampleID, trial.Method, s.on(b.host), fault))
	_, err := b.model.Chat(ctx, engine.Request{
		Messages: []engine.Message{{Role: "user", Content: "Hello."}}, Sampling: engine.Sampling{TopP: 1, TopK: 1, MaxTokens: 1},
	})
	return asFault(err)
}

var contextSeed = maphash.MakeSeed()

// liveCalls sends one sample's new calls to the model and journals them.
type liveCalls struct {
	session *Session
	batch   *batch
	sample  *trace.Sample
}

// tokensPerStep is room for a reply to quote a rule and name a state. A right walk
// may repeat itself, so only what runs on past that can be a loop.
const tokensPerStep = 60

func (c newCall) request() engine.Request {
	o := c.Options
	request := engine.Request{LoopGrace: tokensPerStep * c.steps, Sampling: engine.Sampling{
		Temperature: o.Temperature, TopP: o.TopP, TopK: o.TopK, MinP: o.MinP, Seed: o.Seed, MaxTokens: o.MaxTokens, Think: o.Think,
		TopLogprobs: o.TopLogprobs,
	}}
	for _, turn := range c.turns {
		request.Messages = append(request.Messages, engine.Message{Role: turn.Role, Content: turn.Text})
	}
	return request
}

func (c newCall) answered(reply engine.Reply) trace.Call {
	call := c.Call
	text, leaked := method.SplitThinking(reply.Text)
	call.Options.Window = reply.Placement.Window
	call.Estimated = reply.Estimated
	call.Reply = text
	call.Thinking = reply.Thinking + leaked
	call.StopReason = string(reply.Stop)
	for _, logprob := range reply.Logprobs {
		call.Logprobs = append(call.Logprobs, trace.Logprob(logprob))
	}
	call.PromptTokens = reply.PromptTokens
	call.CachedTokens = reply.CachedTokens
	call.OutputTokens = reply.OutputTokens
	call.LoadSeconds = reply.Load.Seconds()
	call.PrefillSeconds = reply.Prefill.Seconds()
	call.DecodeSeconds = reply.Decode.Seconds()
	return call
}

func (l *liveCalls) makeCall(ctx context.Context, asked newCall) (trace.Call, error) {
	s := l.session
	model := l.batch.model
	if s.draining() {
		return asked.Call, ErrDrained
	}
	request := asked.request()
	request.OnToken = s.config.Progress.Token
	reply, err := model.Chat(ctx, request)
	if err != nil {
		return asked.Call, asFault(err)
	}
	call := asked.answered(reply)
	if showsWhole(call, l.sample) {
		_, shown := model.shown.LoadOrStore(maphash.String(contextSeed, l.sample.Context), true)
		call.Cold = !shown
	}
	if err := s.store.Journal(l.sample.SampleKey, call); err != nil {
		return call, err
	}
	if err := s.noteLoad(l.batch, reply.Placement); err != nil { // the call may have needed a larger window
		return call, err
	}
	if err := s.learnFrom(model.Info().Name, reply.Text); err != nil {
		return call, err
	}
	return call, s.warnOfThinking(model.Info(), call)
}

func (s *Session) warnOfThinking(model engine.ModelInfo, call trace.Call) error {
	thought := strings.TrimSpace(call.Thinking) != ""
	switch {
	case thought && !call.Options.Think:
		return s.warn("%s thinks although it was told not to; its thinking is not graded, but it spends the reply's tokens", model.Name)
	// Such a server may not say whether the model can think, and ignores what it does not know.
	case !thought && call.Options.Think && model.Unverified != "" && engine.Stop(call.StopReason) == engine.StopFinished:
		return s.warn("%s gave a reply without thinking, so the server or the model may ignore --think", model.Name)
	}
	return nil
}
