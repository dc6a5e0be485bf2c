// Package compat decides whether the trials of two runs may mix. Resuming a run,
// pooling runs in a report and going on with a comparison all ask here, so that they
// cannot disagree.
//
// Each check takes the earlier side first and returns its conflicts, none if the two
// may mix. What is done about a conflict is the caller's choice.
package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"fano/runner/trace"
	"fano/tasks"
)

// A Conflict says what the earlier side has that the later one contradicts. It is a
// phrase for people, which completes "the run has ..." or "it was run with ...".
type Conflict string

func conflictf(format string, args ...any) Conflict { return Conflict(fmt.Sprintf(format, args...)) }

// Join lists conflicts in one phrase.
func Join(conflicts []Conflict) string {
	phrases := make([]string, len(conflicts))
	for i, conflict := range conflicts {
		phrases[i] = string(conflict)
	}
	return strings.Join(phrases, ", and ")
}

// Runs checks what all of a run's models share: the settings, and the prompts and tasks
// that both runs have. It leaves out the models, since a conflict over one model does
// not concern the others, and the shards, which differ between the parts of one run.
func Runs(earlier, later trace.Manifest) []Conflict {
	conflicts := Settings(earlier.Settings, later.Settings)
	for _, method := range slices.Sorted(maps.Keys(earlier.Prompts)) {
		if version, shared := later.Prompts[method]; shared {
			conflicts = append(conflicts, Prompts(method, earlier.Prompts[method], version)...)
		}
	}
	for _, task := range earlier.Tasks {
		other, shared := FindTask(later, task.Name, task.Variant)
		if !shared {
			continue
		}
		// The variants of a task have the same conflicts, which are named once.
		for _, conflict := range Tasks(task, other) {
			if !slices.Contains(conflicts, conflict) {
				conflicts = append(conflicts, conflict)
			}
		}
	}
	return conflicts
}

// Settings checks the seed and the sampling options.
func Settings(earlier, later trace.Settings) []Conflict {
	var conflicts []Conflict
	for _, difference := range earlier.Differences(later) {
		conflicts = append(conflicts, Conflict(difference))
	}
	return conflicts
}

// Prompts checks two versions of a method's prompts.
func Prompts(method string, earlier, later int) []Conflict {
	if earlier == later {
		return nil
	}
	return []Conflict{conflictf("version %d of the %s prompts, not %d", earlier, method, later)}
}

// FindTask returns a manifest's entry for one variant of a task.
func FindTask(manifest trace.Manifest, name, variant string) (trace.Task, bool) {
	for _, task := range manifest.Tasks {
		if task.Name == name && task.Variant == variant {
			return task, true
		}
	}
	return trace.Task{}, false
}

// Tasks checks two entries for the same variant of a task. See also NeedsSampleCheck.
func Tasks(earlier, later trace.Task) []Conflict {
	switch {
	case !sameWording(earlier.Wording, later.Wording):
		return []Conflict{conflictf("another wording of the task %s", earlier.Name)}
	case earlier.Version != later.Version && !NeedsSampleCheck(earlier, later):
		return []Conflict{conflictf("version %d of the %s generator, not %d", earlier.Version, earlier.Name, later.Version)}
	}
	return nil
}

// sameWording compares the decoded values, because a manifest on disk is indented and one
// in memory is not.
func sameWording(a, b json.RawMessage) bool {
	var first, second tasks.Wording
	if json.Unmarshal(a, &first) != nil || json.Unmarshal(b, &second) != nil {
		return bytes.Equal(a, b)
	}
	return reflect.DeepEqual(first, second)
}

// NeedsSampleCheck reports whether either side read the task from a file. A file has no
// version and may have been edited, so the caller must also check each shared sample.
func NeedsSampleCheck(earlier, later trace.Task) bool {
	return earlier.Version == 0 || later.Version == 0
}

// Samples checks the digests that two runs have for the sample with this id.
func Samples(id, earlierDigest, laterDigest string) []Conflict {
	if earlierDigest == laterDigest {
		return nil
	}
	return []Conflict{conflictf("another context, question or answer for the sample %q", id)}
}

// Shards checks that a directory goes on with the same part of the grid.
func Shards(earlier, later trace.Shard) []Conflict {
	switch earlier {
	case later:
		return nil
	case trace.Shard{}:
		return []Conflict{"no --shard"}
	}
	return []Conflict{conflictf("--shard %d/%d", earlier.Index, earlier.Count)}
}
