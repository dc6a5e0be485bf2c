// Package doctor checks a server and a model before a long run.
//
// It judges the set-up and never the model's answers, so a weak model passes. A
// check fails when scores could not be trusted or a run could not finish, and warns
// when a run would be sound but slower or narrower than expected.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"fano/engine"
)

// A Status is how a check came out.
type Status string

// The statuses. A check is skipped when one that it needs has failed.
const (
	OK      Status = "ok"
	Warn    Status = "warn"
	Fail    Status = "fail"
	Skipped Status = "skipped"
)

// A Result is one check's outcome. Every warning and failure has a Remedy.
type Result struct {
	Check   string
	Status  Status
	Finding string
	Remedy  string
}

func ok(format string, args ...any) Result {
	return Result{Status: OK, Finding: fmt.Sprintf(format, args...)}
}

func warn(finding, remedy string) Result {
	return Result{Status: Warn, Finding: finding, Remedy: remedy}
}
func fail(finding, remedy string) Result {
	return Result{Status: Fail, Finding: finding, Remedy: remedy}
}
func skip(reason string) Result { return Result{Status: Skipped, Finding: reason} }

// failure splits one of the engine's errors, which end in "; remedy".
func failure(err error) Result {
	text := strings.Join(strings.Fields(err.Error()), " ")
	if at := strings.LastIndex(text, "; "); at >= 0 {
		return fail(text[:at], text[at+2:])
	}
	return fail(text, "see the server's log, and that this model answers without fano")
}

// Options describe the run that is planned.
type Options struct {
	// Length is its longest context, and MaxTokens its longest reply.
	Length, MaxTokens int
	// Think is whether the run lets the model think.
	Think bool
	// Patience limits each check that needs no load.
	Patience time.Duration
}

const ollama = "Ollama"

// oldestServer is the first Ollama that can be told not to cut a prompt.
const oldestServer = "0.12.6"

// Server checks the outcome of engine.Connect.
func Server(server *engine.Server, connectErr error) (result Result) {
	defer func() { result.Check = "server" }()
	if connectErr != nil {
		return failure(connectErr)
	}
	info := server.Info()
	finding := fmt.Sprintf("%s (%s)", strings.TrimSpace(info.Kind+" "+info.Version), info.Host)
	switch version := "v" + info.Version; {
	case info.Kind != ollama:
	case !semver.IsValid(version) || info.Version == "0.0.0":
		return warn(finding+" is not a numbered release", "if a later check fails, use a release from "+oldestServer+" on")
	case semver.Compare(version, "v"+oldestServer) < 0:
		return fail(finding+" cuts long prompts silently", "install Ollama "+oldestServer+" or later")
	}
	return ok("%s", finding)
}

// An exam holds what one model's checks learn for each other.
type exam struct {
	Options
	model    *engine.Model
	onOllama bool
	// halted is why the remaining checks are skipped.
	halted    string
	placement engine.Placement
	// rendered is a conversation as the template lays it out.
	rendered string
	// longPrompt is the last that was sent, if it arrived whole. long and written
	// are the replies that show the speeds.
	longPrompt    string
	long, written engine.Reply
}

// checkLimit is several times what the probes are sized for.
const checkLimit = 2 * time.Minute

// Model checks one model. server is nil if it could not be reached.
func Model(ctx context.Context, server *engine.Server, entry engine.Entry, options Options) []Result {
	e := &exam{Options: options}
	local, openErr := e.open(ctx, server, entry)
	local.Check = "model"
	results := []Result{local}
	for _, check := range []struct {
		name string
		run  func(context.Context) (Result, error)
	}{
		{"window", e.window}, {"device", e.device}, {"template", e.template}, {"thinking", e.thinking},
		{"long prompt", e.bothEnds}, {"prefix cache", e.cache}, {"speed", e.speed},
		{"oversized prompt", e.refusal}, // last, as it may load the model anew
	} {
		result := skip(e.halted)
		if check.name == "template" && errors.Is(openErr, engine.ErrNoTemplate) {
			result = failure(openErr)
		} else if e.halted == "" {
			result = e.run(ctx, check.name, check.run)
		}
		result.Check = check.name
		results = append(results, result)
	}
	return results
}

func (e *exam) open(ctx context.Context, server *engine.Server, entry engine.Entry) (Result, error) {
	if server == nil {
		e.halted = "needs a server"
		return skip(e.halted), nil
	}
	e.onOllama = server.Info().Kind == ollama
	var err error
	switch e.model, err = server.Open(ctx, entry); {
	case errors.Is(err, engine.ErrNoTemplate):
		e.halted = "needs a template"
		return ok("%s is local", entry.Name), err
	case err != nil:
		e.halted = "needs a model"
		return failure(err), err
	}
	info := e.model.Info()
	if info.Unverified != "" {
		return ok("%s is served, with no digest to verify its weights: %s", info.Name, info.Unverified), nil
	}
	return ok("%s is local: %s", info.Name, strings.Join(strings.Fields(
		fmt.Sprintf("%s %s %s", info.Architecture, info.Quantization, gigabytes(info.Bytes))), " ")), nil
}

func (e *exam) run(ctx context.Context, name string, check func(context.Context) (Result, error)) Result {
	limit := min(e.Patience, checkLimit)
	switch name {
	case "window": // the engine watches a load, which may take longer than the patience
		limit = 12 * e.Patience
	case "oversized prompt":
		limit = e.Patience
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	result, err := check(ctx)
	switch {
	case err == nil:
		return result
	case ctx.Err() != nil || errors.Is(err, engine.ErrServerGone):
		e.halted = "the server stopped answering"
		return fail(fmt.Sprintf("no answer within %s", limit), "see that the server runs and has no other work, or choose a smaller model")
	default:
		return failure(err)
	}
}

func gigabytes(bytes int64) string { return fmt.Sprintf("%.2f GB", float64(bytes)/1e9) }
