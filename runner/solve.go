package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"fano/engine"
	"fano/runner/method"
	"fano/runner/trace"
)

// Solve plays one method on one problem, and stores nothing.
func Solve(ctx context.Context, model *engine.Model, settings trace.Settings, m method.Method, problem method.Problem) (method.Result, error) {
	const leastBytesPerToken = 3
	shown := min(len(problem.Context)/leastBytesPerToken, cmp.Or(m.Shows, unknownWindow)) + len(problem.Question)/leastBytesPerToken
	placement, err := model.Load(ctx, windowAround(float64(shown), settings, cmp.Or(model.Info().Window, unknownWindow)))
	if err == nil {
		err = model.ProveRefusal(ctx, placement.Window)
	}
	if err != nil {
		return method.Result{}, err
	}
	p := &player{model: storedModel(model.Info()), settings: settings, sample: &trace.Sample{Context: problem.Context}, known: map[string]trace.Call{}}
	p.make = func(ctx context.Context, asked newCall) (trace.Call, error) {
		request := asked.request()
		request.Window = placement.Window
		reply, err := model.Chat(ctx, request)
		if reply.Stop == engine.StopRefused {
			err = errOverflow
		}
		return asked.answered(reply, placement.Window), err
	}
	result, err := m.Solve(ctx, problem, p)
	if errors.Is(err, errOverflow) {
		err = fmt.Errorf("a prompt does not fit the %d tokens that %s holds; use a model with a larger window", placement.Window, model.Info().Name)
	}
	return result, err
}
