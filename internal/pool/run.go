package pool

import (
	"cmp"
	"crypto/sha256"
	"fmt"

	"fano/runner/trace"
)

// A Run is one run directory of a pool.
type Run struct {
	*trace.Run
	// labels holds the label of each model whose name alone would be ambiguous.
	labels map[string]string
	// argument is the directory that the user named. A shard lies within it.
	argument string
	// missingTrials counts the planned trials that it does not hold.
	missingTrials int
	// replyHashes caches the result of hashReplies.
	replyHashes map[string][sha256.Size]byte
}

// Label returns what the pool calls one of the run's models: its name or, where runs
// are kept apart, its name and a directory, as in "qwen3-8b [seed-2]".
func (r *Run) Label(model string) string { return cmp.Or(r.labels[model], model) }

// Model returns the run's model with a name, or the zero Model.
func (r *Run) Model(name string) trace.Model {
	for _, model := range r.Manifest.Models {
		if model.Name == name {
			return model
		}
	}
	return trace.Model{}
}

// hashReplies returns a hash of each trial's replies and result. The key includes the
// model's weights and template, because other weights are expected to reply otherwise,
// and are kept apart model by model.
func (r *Run) hashReplies() (map[string][sha256.Size]byte, error) {
	if r.replyHashes != nil {
		return r.replyHashes, nil
	}
	hashes := map[string][sha256.Size]byte{}
	for trial, err := range r.Trials() {
		if err != nil {
			return nil, err
		}
		if trial.Stale {
			continue
		}
		text := fmt.Append(nil, trial.F1, trial.Outcome)
		for _, call := range trial.Calls {
			text = fmt.Appendf(text, "%q", call.Reply)
		}
		model := r.Model(trial.Model)
		hashes[trial.TrialID+model.Weights+model.Template] = sha256.Sum256(text)
	}
	r.replyHashes = hashes
	return hashes, nil
}
