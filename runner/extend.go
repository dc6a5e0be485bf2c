package runner

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"fano/internal/usage"
	"fano/runner/trace"
	"fano/tasks"
)

// extendManifest adds this start's models, methods, tasks and cells to the
// stored manifest, and refuses whatever would give an old name a new meaning.
func (s *Session) extendManifest(b *board) error {
	s.manifest = s.store.Manifest()
	if s.manifest.Format == 0 {
		s.manifest.Settings, s.manifest.Shard = s.config.Settings, s.config.Shard
	}
	conflicts := s.manifest.Settings.Differences(s.config.Settings)
	if shard := s.manifest.Shard; shard != s.config.Shard {
		conflicts = append(conflicts, strings.Replace(fmt.Sprintf("--shard %d/%d", shard.Index, shard.Count), "--shard 0/0", "no --shard", 1))
	}
	conflicts = append(conflicts, s.extendModels()...)
	conflicts = append(conflicts, s.extendMethods()...)
	for i := 0; i < len(b.work.Series) && len(conflicts) == 0; i++ {
		conflict, err := s.extendTasks(&b.work.Series[i])
		if err != nil {
			return err
		}
		if conflict != "" {
			conflicts = append(conflicts, conflict)
		}
	}
	conflicts = append(conflicts, s.droppedSample()...)
	if len(conflicts) > 0 {
		return usage.Errorf("%s was run with %s; keep to that, or name a new directory with --out", s.config.Dir, strings.Join(conflicts, ", and "))
	}
	return nil
}

func (s *Session) extendModels() (conflicts []string) {
	for _, now := range s.models {
		switch i := s.modelAt(now.Name); {
		case i < 0:
			s.manifest.Models = append(s.manifest.Models, now)
		// The first release knew a split model by its first part alone.
		case s.manifest.Models[i].Weights != now.Weights && !strings.HasPrefix(now.Weights, s.manifest.Models[i].Weights+"/"):
			conflicts = append(conflicts, fmt.Sprintf("other weights for %s (sha256 %.12s, not %.12s)", now.Name, s.manifest.Models[i].Weights, now.Weights))
		case s.manifest.Models[i].Template != now.Template:
			conflicts = append(conflicts, "another chat template or system prompt for "+now.Name)
		case now.OpensThought:
			s.manifest.Models[i].OpensThought = true
		}
	}
	return conflicts
}

func (s *Session) extendMethods() (conflicts []string) {
	if s.manifest.Prompts == nil {
		s.manifest.Prompts = map[string]int{}
	}
	for _, m := range s.config.Methods {
		if stored, ok := s.manifest.Prompts[m.Name]; !ok {
			s.manifest.Prompts[m.Name] = m.Version
		} else if stored != m.Version {
			conflicts = append(conflicts, fmt.Sprintf("version %d of the %s prompts, not %d", stored, m.Name, m.Version))
		}
	}
	return conflicts
}

func (s *Session) extendTasks(series *tasks.Series) (conflict string, err error) {
	i := slices.IndexFunc(s.manifest.Tasks, func(t trace.Task) bool { return t.Name == series.Task && t.Variant == series.Variant })
	if i < 0 {
		wording, err := json.Marshal(series.Wording)
		s.manifest.Tasks = append(s.manifest.Tasks, trace.Task{Name: series.Task, Variant: series.Variant, Version: series.Version, Wording: wording})
		return "", err
	}
	stored := s.manifest.Tasks[i]
	var wording tasks.Wording
	if err := json.Unmarshal(stored.Wording, &wording); err != nil {
		return "", fmt.Errorf("%w: the manifest in %s is damaged (%w); restore it from a copy", trace.ErrBadRun, s.config.Dir, err)
	}
	if !reflect.DeepEqual(wording, series.Wording) {
		return "another wording of the task " + series.Task, nil
	}
	if stored.Version == 0 || series.Version == 0 { // from a file, which may have been edited
		return s.changedSample(series)
	}
	if stored.Version != series.Version {
		return fmt.Sprintf("version %d of the %s generator, not %d", stored.Version, series.Task, series.Version), nil
	}
	return "", nil
}

func (s *Session) changedSample(series *tasks.Series) (conflict string, err error) {
	for index := range series.Count {
		key := keyOf(series, index)
		stored := s.store.SampleDigest(key)
		if stored == "" || s.unchanged[key] {
			continue
		}
		s.unchanged[key] = true
		sample, _, err := s.storedSample(series, index)
		for i := 0; i < len(formerRules) && err == nil && sample.Digest != stored; i++ {
			s.keptRules[variantOf(series)] = formerRules[i]
			sample, _, err = s.storedSample(series, index)
		}
		if err != nil {
			return "", err
		}
		if sample.Digest != stored {
			return fmt.Sprintf("another context, question or answer for the sample %q", sample.ID), nil
		}
	}
	return "", nil
}

// droppedSample finds a sample that would go on counting beside its replacement.
// A record without an id becomes one when it is edited.
func (s *Session) droppedSample() (conflicts []string) {
	if s.config.Dropped == nil {
		return nil
	}
	for _, key := range s.store.SampleKeys() {
		if s.config.Dropped(key.Task, key.Variant, key.ID) {
			return []string{fmt.Sprintf("the sample %q, which has since been changed or removed in the file", key.ID)}
		}
	}
	return nil
}

// storePlan stores the manifest with the samples that are now asked of each cell.
func (s *Session) storePlan(b *board) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	position := map[trace.Cell]int{}
	for i, planned := range s.manifest.Plan {
		position[planned.Cell] = i
	}
	for _, l := range b.lines {
		for _, m := range l.methods {
			cell, count := b.cellOf(l, m.Name), b.countWanted(l, m.Name, 0)
			switch at, planned := position[cell]; {
			case !planned && count > 0:
				s.manifest.Plan = append(s.manifest.Plan, trace.PlannedCell{Cell: cell, Samples: count})
			case planned && l.tallies[m.Name].isFull():
				s.manifest.Plan[at].Samples = l.tallies[m.Name].seen
			case planned:
				s.manifest.Plan[at].Samples = max(s.manifest.Plan[at].Samples, count)
			}
		}
	}
	return s.store.SetManifest(s.manifest)
}
