package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"fano/runner/method"
	"fano/runner/trace"
)

// Rescored says what Rescore did.
type Rescored struct {
	// Trials counts all that were read. Of them, Skipped were made with prompts that
	// this build lacks, and Stale need calls that were never made.
	Trials, Skipped, Stale int
	Changes                []Change
}

// A Change is a trial before and after rescoring, without its calls.
type Change struct{ Before, After trace.Trial }

var errNeverAsked = errors.New("the method would now send another prompt")

func neverAsk(context.Context, newCall) (trace.Call, error) { return trace.Call{}, errNeverAsked }

// Rescore replays each trial's method against its stored replies, which it never
// changes. It can be stopped at any moment: each file is replaced whole or not at all.
func Rescore(ctx context.Context, dirs ...string) (done Rescored, err error) {
	for i := 0; i < len(dirs) && err == nil; i++ {
		err = done.add(ctx, dirs[i], func(*trace.Trial) bool { return true })
	}
	return done, err
}

func (done *Rescored) add(ctx context.Context, dir string, wanted func(*trace.Trial) bool) (err error) {
	if _, err := trace.Open(dir); err != nil {
		return err
	}
	store, err := trace.OpenWriter(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	manifest := store.Manifest()
	return store.Revise(func(trial *trace.Trial, sample *trace.Sample) (changed bool, err error) {
		if !wanted(trial) {
			return false, nil
		}
		done.Trials++
		before := *trial
		if replayed, err := replay(ctx, manifest, trial, sample); err != nil {
			return false, err
		} else if !replayed {
			done.Skipped++
		}
		if trial.Stale {
			done.Stale++
		}
		changed = trial.Result != before.Result || trial.Prediction != before.Prediction || !slices.Equal(trial.Steps, before.Steps)
		if changed {
			done.Changes = append(done.Changes, Change{trace.Trial{Result: before.Result, Prediction: before.Prediction}, trace.Trial{Result: trial.Result, Prediction: trial.Prediction}})
		}
		return changed, ctx.Err()
	})
}

// replay updates a trial, unless this build cannot play its method.
func replay(ctx context.Context, manifest trace.Manifest, trial *trace.Trial, sample *trace.Sample) (replayed bool, err error) {
	methods := method.All()
	at := slices.IndexFunc(methods, func(m method.Method) bool { return m.Name == trial.Method })
	if at < 0 {
		return false, nil
	}
	m, ok := methods[at].AtVersion(manifest.Prompts[trial.Method])
	if !ok {
		return false, nil
	}
	model := slices.IndexFunc(manifest.Models, func(m trace.Model) bool { return m.Name == trial.Model })
	task := slices.IndexFunc(manifest.Tasks, func(t trace.Task) bool { return t.Name == trial.Task && t.Variant == trial.Variant })
	p := &trialRunner{settings: manifest.Settings, sample: sample, known: map[string]trace.Call{}, makeCall: neverAsk}
	if model < 0 || task < 0 || json.Unmarshal(manifest.Tasks[task].Wording, &p.wording) != nil {
		return false, fmt.Errorf("%w: its manifest lacks the model or the task of the trial %s; restore the manifest", trace.ErrBadRun, trial.TrialID)
	}
	p.model = manifest.Models[model]
	for _, call := range trial.Calls {
		if !wasCramped(call, p.model) {
			p.known[call.Key] = call
		}
	}

	again, err := p.run(ctx, m)
	// A method that now ends sooner keeps the calls that it no longer needs.
	needed := trial.Calls[:min(len(again.Calls), len(trial.Calls))]
	if errors.Is(err, errNeverAsked) || !slices.EqualFunc(again.Calls, needed, func(a, b trace.Call) bool { return a.Key == b.Key }) {
		trial.Stale = true
		return true, nil
	}
	again.Calls = trial.Calls
	*trial = again
	return true, err
}
