package runner

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"fano/engine"
	"fano/runner/method"
	"fano/runner/trace"
)

// Solve plays one method on one problem, and stores nothing.
func Solve(ctx context.Context, model *engine.Model, settings trace.Settings, m method.Method, problem method.Problem) (method.Result, error) {
	const bytesPerToken = 4 // a guess will do, as the window grows if it has to
	shown := min(len(problem.Context)/bytesPerToken, cmp.Or(m.Shows, math.MaxInt)) + len(problem.Question)/bytesPerToken
	need := engine.Need{ContextTokens: shown, ReplyTokens: settings.MaxTokens, Workload: engine.Workload{Calls: 1}}
	if _, err := model.Prepare(ctx, need); err != nil {
		return method.Result{}, err
	}
	p := &trialRunner{model: storedModel(model.Info()), settings: settings, sample: &trace.Sample{Context: problem.Context}, known: map[string]trace.Call{}}
	p.makeCall = func(ctx context.Context, asked newCall) (trace.Call, error) {
		reply, err := model.Chat(ctx, asked.request())
		if reply.Stop == engine.StopRefused {
			err = fmt.Errorf("a prompt does not fit the %d tokens that %s holds; use a model or a server with a larger window", reply.Placement.Window, model.Info().Name)
		}
		return asked.answered(reply), err
	}
	return m.Solve(ctx, problem, p)
}
