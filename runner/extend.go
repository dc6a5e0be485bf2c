package runner

import (
	"encoding/json"
	"fmt"

	"fano/internal/compat"
	"fano/internal/usage"
	"fano/runner/trace"
	"fano/tasks"
)

// extendManifest adds this start's models, methods and tasks to the stored manifest.
// It refuses a start whose trials could not be mixed with the stored ones.
func (s *Session) extendManifest(sc *scheduler) error {
	s.manifest = s.store.Manifest()
	if isNew := s.manifest.Format == 0; isNew {
		s.manifest.Settings = s.config.Settings
		s.manifest.Shard = s.config.Shard
	}
	conflicts := compat.Settings(s.manifest.Settings, s.config.Settings)
	conflicts = append(conflicts, compat.Shards(s.manifest.Shard, s.config.Shard)...)
	conflicts = append(conflicts, s.extendModels()...)
	conflicts = append(conflicts, s.extendMethods()...)
	// Checking a file's samples is slow, so this stops at the first conflict.
	for i := 0; i < len(sc.work.Series) && len(conflicts) == 0; i++ {
		var err error
		if conflicts, err = s.extendTasks(&sc.work.Series[i]); err != nil {
			return err
		}
	}
	conflicts = append(conflicts, s.checkDroppedSamples()...)
	if len(conflicts) > 0 {
		return usage.Errorf("%s was run with %s; keep to that, or name a new directory with --out", s.config.Dir, compat.Join(conflicts))
	}
	return nil
}

// extendMethods adds the new methods to the manifest, and checks the known ones.
func (s *Session) extendMethods() []compat.Conflict {
	if s.manifest.Prompts == nil {
		s.manifest.Prompts = map[string]int{}
	}
	var conflicts []compat.Conflict
	for _, m := range s.config.Methods {
		if stored, known := s.manifest.Prompts[m.Name]; known {
			conflicts = append(conflicts, compat.Prompts(m.Name, stored, m.Version)...)
		} else {
			s.manifest.Prompts[m.Name] = m.Version
		}
	}
	return conflicts
}

// extendModels adds the new models to the manifest, and checks the known ones.
func (s *Session) extendModels() []compat.Conflict {
	var conflicts []compat.Conflict
	for _, model := range s.models {
		i := s.modelAt(model.Name)
		if i < 0 {
			s.manifest.Models = append(s.manifest.Models, model)
			continue
		}
		found := compat.ResumedModel(s.manifest.Models[i], model)
		conflicts = append(conflicts, found...)
		if found == nil && model.OpensThought {
			s.manifest.Models[i].OpensThought = true
		}
	}
	return conflicts
}

// extendTasks adds a series' task to the manifest if it is new, and otherwise checks it.
func (s *Session) extendTasks(series *tasks.Series) ([]compat.Conflict, error) {
	wording, err := json.Marshal(series.Wording)
	if err != nil {
		return nil, err
	}
	task := trace.Task{Name: series.Task, Variant: series.Variant, Version: series.Version, Wording: wording}
	stored, known := compat.FindTask(s.manifest, task.Name, task.Variant)
	if !known {
		s.manifest.Tasks = append(s.manifest.Tasks, task)
		return nil, nil
	}
	if err := json.Unmarshal(stored.Wording, new(tasks.Wording)); err != nil {
		return nil, fmt.Errorf("%w: the manifest in %s is damaged (%w); restore it from a copy", trace.ErrBadRun, s.config.Dir, err)
	}
	conflicts := compat.Tasks(stored, task)
	if conflicts == nil && compat.NeedsSampleCheck(stored, task) {
		return s.checkSamples(series)
	}
	return conflicts, nil
}

// checkSamples finds the first stored sample of a series that its file now gives differently.
func (s *Session) checkSamples(series *tasks.Series) ([]compat.Conflict, error) {
	for index := range series.Count {
		key := keyOf(series, index)
		storedDigest := s.store.SampleDigest(key)
		if storedDigest == "" || s.unchanged[key] {
			continue
		}
		s.unchanged[key] = true
		sample, _, err := s.storedSample(series, index)
		// The digest covers the scoring rule, and the run may have begun under a former one.
		for i := 0; i < len(formerRules) && err == nil && sample.Digest != storedDigest; i++ {
			s.keptRules[variantOf(series)] = formerRules[i]
			sample, _, err = s.storedSample(series, index)
		}
		if err != nil {
			return nil, err
		}
		if conflicts := compat.Samples(sample.ID, storedDigest, sample.Digest); conflicts != nil {
			return conflicts, nil
		}
	}
	return nil, nil
}

// checkDroppedSamples finds a stored sample that has left its file. Editing a record that
// has no id gives it a new one, and the old sample would go on counting beside it.
func (s *Session) checkDroppedSamples() []compat.Conflict {
	if s.config.Dropped == nil {
		return nil
	}
	for _, key := range s.store.SampleKeys() {
		if s.config.Dropped(key.Task, key.Variant, key.ID) {
			return []compat.Conflict{compat.Conflict(fmt.Sprintf("the sample %q, which has since been changed or removed in the file", key.ID))}
		}
	}
	return nil
}

// storePlan stores the manifest with the samples that are now asked of each cell.
func (s *Session) storePlan(sc *scheduler) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	position := map[trace.Cell]int{}
	for i, planned := range s.manifest.Plan {
		position[planned.Cell] = i
	}
	for _, q := range sc.queues {
		for _, m := range q.methods {
			cell := sc.cellOf(q, m.Name)
			count := sc.countWanted(q, m.Name, 0)
			at, planned := position[cell]
			switch {
			case !planned && count > 0:
				s.manifest.Plan = append(s.manifest.Plan, trace.PlannedCell{Cell: cell, Samples: count})
			case planned && q.tallies[m.Name].isFull(): // it stopped early, at the precision that was asked
				s.manifest.Plan[at].Samples = q.tallies[m.Name].seen
			case planned:
				s.manifest.Plan[at].Samples = max(s.manifest.Plan[at].Samples, count)
			}
		}
	}
	return s.store.SetManifest(s.manifest)
}
