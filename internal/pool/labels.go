package pool

import (
	"fmt"
	"path/filepath"
	"slices"

	"fano/internal/compat"
	"fano/internal/names"
	"fano/runner/trace"
)

// A group is the runs whose trials of one model are scored together.
type group []*Run

// labelModels decides which runs are pooled. For each of its models, a run joins the first
// group with whose every member it may mix. If a model ends up with several groups, each
// gets a label of its own, so that no cell mixes them.
func (l *loader) labelModels() error {
	groups := map[string][]group{} // by model
	for i, run := range l.Runs {
		separate, err := l.separateFrom(run, l.Runs[:i])
		if err != nil {
			return err
		}
		for _, model := range run.Manifest.Models {
			staysApart := func(member *Run) bool { return separate[member] || !l.checkSameModel(member, run, model) }
			at := slices.IndexFunc(groups[model.Name], func(g group) bool { return !slices.ContainsFunc(g, staysApart) })
			if at < 0 {
				groups[model.Name] = append(groups[model.Name], group{run})
			} else {
				groups[model.Name][at] = append(groups[model.Name][at], run)
			}
		}
	}
	for model, ofModel := range groups {
		if len(ofModel) == 1 {
			continue
		}
		for _, g := range ofModel {
			for _, run := range g {
				run.labels[model] = fmt.Sprintf("%s [%s]", model, l.shortName(g[0]))
			}
		}
	}
	return nil
}

// separateFrom returns the earlier runs with which a run pools none of its models, and
// warns of each conflict.
func (l *loader) separateFrom(run *Run, earlierRuns []*Run) (map[*Run]bool, error) {
	separate := map[*Run]bool{}
	for _, earlier := range earlierRuns {
		compared := l.apart && earlier.argument != run.argument
		conflicts, err := inputConflicts(earlier, run)
		// The sides of a comparison are expected to reply differently.
		if conflicts == nil && err == nil && !compared {
			conflicts, err = replyConflicts(earlier, run)
		}
		if err != nil {
			return nil, err
		}
		if conflicts != nil {
			l.warnApart(earlier, run, conflicts)
		}
		separate[earlier] = compared || conflicts != nil
	}
	return separate, nil
}

// checkSameModel reports whether an earlier run has the same model under this name, and warns if not.
func (l *loader) checkSameModel(earlier, run *Run, model trace.Model) bool {
	conflicts := compat.Models(earlier.Model(model.Name), model)
	if conflicts != nil {
		l.warnApart(earlier, run, conflicts)
	}
	return conflicts == nil
}

func (l *loader) warnApart(earlier, later *Run, conflicts []compat.Conflict) {
	l.warn("%s differs from %s, which has %s. Their trials are kept apart.", later.Dir, earlier.Dir, compat.Join(conflicts))
}

// shortName is the last element of a run's path, or the whole path if another run shares that.
func (l *loader) shortName(run *Run) string {
	base := filepath.Base(run.Dir)
	if slices.ContainsFunc(l.Runs, func(other *Run) bool { return other != run && filepath.Base(other.Dir) == base }) {
		return filepath.Clean(run.Dir)
	}
	return base
}

// inputConflicts checks what two runs gave their models: settings, prompts, tasks and samples.
func inputConflicts(earlier, later *Run) ([]compat.Conflict, error) {
	if conflicts := compat.Runs(earlier.Manifest, later.Manifest); conflicts != nil {
		return conflicts, nil
	}
	for _, task := range earlier.Manifest.Tasks {
		other, shared := compat.FindTask(later.Manifest, task.Name, task.Variant)
		if shared && compat.NeedsSampleCheck(task, other) {
			return sampleConflicts(earlier, later)
		}
	}
	return nil, nil
}

// sampleConflicts finds the first sample that two runs hold with different content.
func sampleConflicts(earlier, later *Run) ([]compat.Conflict, error) {
	digests := map[trace.SampleKey]string{}
	for _, run := range []*Run{earlier, later} {
		for sample, err := range run.Samples() {
			if err != nil {
				return nil, err
			}
			if digest, seen := digests[sample.SampleKey]; seen {
				if conflicts := compat.Samples(sample.ID, digest, sample.Digest); conflicts != nil {
					return conflicts, nil
				}
			}
			digests[sample.SampleKey] = sample.Digest
		}
	}
	return nil, nil
}

// replyConflicts finds the trials that both runs hold with different results. If those
// were pooled, the order of the runs would choose the score.
func replyConflicts(earlier, later *Run) ([]compat.Conflict, error) {
	if a, b := earlier.Manifest.Shard, later.Manifest.Shard; a.Count == b.Count && a != b {
		return nil, nil // shards of one run share no trial, and there may be thousands of them
	}
	first, err := earlier.hashReplies()
	if err != nil {
		return nil, err
	}
	second, err := later.hashReplies()
	if err != nil {
		return nil, err
	}
	differing := 0
	for trial, hash := range second {
		if other, shared := first[trial]; shared && other != hash {
			differing++
		}
	}
	if differing == 0 {
		return nil, nil
	}
	return []compat.Conflict{compat.Conflict("other replies or scores in " + names.Count(differing, "shared trial"))}, nil
}
