package compat

import (
	"testing"

	"fano/runner/trace"
)

func wantConflicts(t *testing.T, got []Conflict, want string) {
	t.Helper()
	if Join(got) != want {
		t.Errorf("got %q, want %q", Join(got), want)
	}
}

func TestModels(t *testing.T) {
	first := trace.Model{Name: "m", Weights: "0123456789abcdef"}
	second := trace.Model{Name: "m", Weights: "fedcba9876543210"}
	split := trace.Model{Name: "m", Weights: first.Weights + "/" + second.Weights}
	served := trace.Model{Name: "m", Weights: "unverified:abc", Unverified: "m.gguf, 5 GB"}
	retemplated := trace.Model{Name: "m", Weights: first.Weights, Template: "other"}

	wantConflicts(t, Models(first, second), "other weights for m (sha256 0123456789ab, not fedcba987654)")
	wantConflicts(t, Models(served, first), `other weights for m (unverified "m.gguf, 5 GB", not sha256 0123456789ab)`)
	wantConflicts(t, Models(first, served), `other weights for m (sha256 0123456789ab, not unverified "m.gguf, 5 GB")`)
	wantConflicts(t, Models(first, retemplated), "another chat template or system prompt for m")
	wantConflicts(t, ResumedModel(first, split), "")
	if SameModel(first, split) || ResumedModel(split, first) == nil {
		t.Error("a split model passes for its first part outside a resumed run of the first release")
	}
	if !SameModel(first, trace.Model{Name: "copy", Weights: first.Weights}) {
		t.Error("a name makes another model")
	}
}

func TestRuns(t *testing.T) {
	manifest := func(version int, wording string) trace.Manifest {
		task := trace.Task{Name: "t", Version: version, Wording: []byte(wording)}
		return trace.Manifest{Prompts: map[string]int{"cot": 1}, Tasks: []trace.Task{task}}
	}
	const wording = `{"source":"text"}`
	earlier := manifest(1, wording)
	wantConflicts(t, Runs(earlier, trace.Manifest{}), "")
	wantConflicts(t, Runs(earlier, manifest(1, `{ "source": "text" }`)), "")
	wantConflicts(t, Runs(earlier, manifest(0, wording)), "") // a file, whose samples are checked
	wantConflicts(t, Runs(earlier, manifest(2, wording)), "version 1 of the t generator, not 2")
	wantConflicts(t, Runs(earlier, manifest(1, `{"source":"rules"}`)), "another wording of the task t")
	later := trace.Manifest{Settings: trace.Settings{Seed: 2}, Prompts: map[string]int{"cot": 3, "direct": 1}}
	wantConflicts(t, Runs(earlier, later), "--seed 0, not 2, and version 1 of the cot prompts, not 3")
}

func TestShards(t *testing.T) {
	shard := trace.Shard{Index: 0, Count: 2}
	wantConflicts(t, Shards(shard, shard), "")
	wantConflicts(t, Shards(shard, trace.Shard{}), "--shard 0/2")
	wantConflicts(t, Shards(trace.Shard{}, shard), "no --shard")
}
