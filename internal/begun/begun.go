// Package begun tells what a run began with. Defaults change between releases, and
// a run must go on as it was under the same command.
package begun

import (
	"os"
	"path/filepath"
	"strings"

	"fano/runner/trace"
	"fano/tasks/mhqa"
)

// A Run is the manifests of a run's parts, the nearest first. A new run has none.
type Run []trace.Manifest

// Read returns what is stored of the run that dir is, or is a part of. A shard that
// starts late follows another shard, and the parts of a comparison follow each other.
// A manifest that cannot be read is left for its own run to report.
func Read(dir string) Run {
	parent := filepath.Dir(dir)
	dirs := []string{dir, filepath.Join(dir, trace.PilotDir)}
	name := filepath.Base(dir)
	switch {
	case name == trace.PilotDir || name == trace.ReseededDir:
		dirs = append(dirs, parent)
	case isShard(name):
		dirs = append(dirs, firstShard(parent))
	}
	var run Run
	for _, dir := range dirs {
		if part, err := trace.Open(dir); err == nil {
			run = append(run, part.Manifest)
		}
	}
	return run
}

func isShard(name string) bool { return strings.HasPrefix(name, "shard-") }

// firstShard returns the directory of the first shard that has begun, or else dir.
func firstShard(dir string) string {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); isShard(entry.Name()) && trace.IsRun(path) {
			return path
		}
	}
	return dir
}

// Names returns how the run's first generated multi-hop samples name their entities,
// or "" if it has none.
func (r Run) Names() string {
	for _, manifest := range r {
		for _, task := range manifest.Tasks {
			if task.Name == mhqa.Name && task.Version > 0 {
				return mhqa.NamesOf(task.Variant)
			}
		}
	}
	return ""
}

// PromptVersion returns the version of a method's prompts, or 0 if the run lacks the method.
func (r Run) PromptVersion(method string) int {
	for _, manifest := range r {
		if version, ok := manifest.Prompts[method]; ok {
			return version
		}
	}
	return 0
}

// ModelTag returns what the server called a model, or "" if the run lacks the model.
func (r Run) ModelTag(name string) string {
	for _, manifest := range r {
		for _, model := range manifest.Models {
			if model.Name == name {
				return model.Tag
			}
		}
	}
	return ""
}
