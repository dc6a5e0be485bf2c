package runner

import (
	"slices"

	"fano/engine"
	"fano/runner/trace"
)

// A server that was started with too small a window refuses prompts and ends replies that
// the model itself could hold. Those outcomes are the server's, so they last only until
// the run meets a larger window.

// wasCramped reports whether a call was ended by a smaller window than the model has now.
func wasCramped(call trace.Call, model trace.Model) bool {
	return engine.Stop(call.StopReason).Cramped() && model.Unverified != "" && call.Options.Window < model.Window
}

// markCramped makes the trials with such calls stale, so that they are run again.
func (s *Session) markCramped() error {
	grown := map[string]trace.Model{}
	for _, now := range s.models {
		if now.Unverified != "" && now.Window > s.knownModel(now.Name).Window {
			grown[now.Name] = now
		}
	}
	if len(grown) > 0 {
		err := s.store.Revise(func(trial *trace.Trial, _ *trace.Sample) (changed bool, err error) {
			changed = slices.ContainsFunc(trial.Calls, func(call trace.Call) bool { return wasCramped(call, grown[trial.Model]) })
			trial.Stale = trial.Stale || changed
			return changed, nil
		})
		if err != nil {
			return err
		}
	}
	for _, now := range s.models {
		s.manifest.Models[s.modelAt(now.Name)].Window = now.Window
	}
	return nil
}
