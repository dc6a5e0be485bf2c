package report

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"fano/analysis"
	"fano/runner/trace"
)

// A source is a run directory.
type source struct {
	*trace.Run
	// labels gives each model the name that it has in the report.
	labels map[string]string
	// given is the directory that was named, which a shard lies within.
	given string
	// lacking counts the planned trials that it does not hold.
	lacking int
	// prints holds what fingerprints has read.
	prints map[string][sha256.Size]byte
}

// An entry is a trial without its calls, so that a whole run fits in memory.
type entry struct {
	trace.Trial
	source *source
	// bytes is the text of its calls.
	bytes int
	// digest is its sample's.
	digest    string
	diagnosis analysis.Diagnosis
}

type entryKey struct {
	trace.Cell
	sample string
}

// A loader pools the trials of several runs.
type loader struct {
	*Report
	entries  map[entryKey]*entry
	results  []trace.Result
	failures []trace.Failure
	plan     []trace.PlannedCell
	sharded  map[shardedCell]int
	// apart keeps the given directories from being pooled.
	apart bool
}

// Load reads and scores runs. Reach is read at the threshold.
func Load(threshold float64, dirs ...string) (*Report, error) {
	l, err := load(threshold, false, dirs)
	if err != nil {
		return nil, err
	}
	for _, source := range l.sources {
		if err := l.readComparison(source); err != nil {
			return nil, err
		}
	}
	return l.Report, nil
}

func load(threshold float64, apart bool, dirs []string) (*loader, error) {
	l := &loader{Report: &Report{speeds: analysis.Speeds{}}, entries: map[entryKey]*entry{}, sharded: map[shardedCell]int{}, apart: apart}
	for _, given := range dirs {
		for _, dir := range RunsIn(given) {
			run, err := trace.Open(dir)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(l.sources, func(s *source) bool { return sameDirectory(s.Dir, dir) }) {
				l.sources = append(l.sources, &source{Run: run, labels: map[string]string{}, given: given})
			}
		}
	}
	if err := l.labelModels(); err != nil {
		return nil, err
	}
	for _, source := range l.sources {
		if err := l.read(source); err != nil {
			return nil, err
		}
	}
	if err := l.study(threshold); err != nil {
		return nil, err
	}
	l.checkShards()
	l.warnings = append(l.warnings, l.runWarnings()...)
	return l, nil
}

func sameDirectory(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

func (l *loader) read(source *source) error {
	_, failures, err := source.Results()
	if err != nil {
		return err
	}
	for _, failure := range failures {
		failure.Model = source.label(failure.Model)
		l.failures = append(l.failures, failure)
	}
	l.addPlan(source)
	bySample, repeated := map[trace.SampleKey][]*entry{}, 0
	for trial, err := range source.Trials() {
		if err != nil {
			return err
		}
		if trial.Model = source.label(trial.Model); !trial.Stale {
			source.lacking--
		}
		e, key := &entry{Trial: trial, source: source}, entryKey{trial.Cell, trial.SampleID}
		if earlier := l.entries[key]; earlier != nil && !earlier.Stale {
			repeated++
			continue
		}
		l.speeds.Add(trial)
		for _, call := range trial.Calls {
			e.bytes += len(call.Reply) + len(call.Thinking) + len(call.Brief(0))
		}
		e.Calls, e.Question, e.Answers = nil, "", nil
		l.entries[key], bySample[trial.SampleKey()] = e, append(bySample[trial.SampleKey()], e)
	}
	if repeated > 0 {
		l.warnings = append(l.warnings, fmt.Sprintf("%s repeats %d of the trials of a run named before it. Their replies are the same, and each counts once.", source.Dir, repeated))
	}
	return l.examine(source, bySample)
}

func (l *loader) examine(source *source, bySample map[trace.SampleKey][]*entry) error {
	for sample, err := range source.Samples() {
		if err != nil {
			return err
		}
		l.samples.add(sample)
		examiner := analysis.Examine(sample)
		for _, e := range bySample[sample.SampleKey] {
			e.diagnosis, e.Steps, e.digest = examiner.Diagnose(e.Trial), nil, sample.Digest
		}
		delete(bySample, sample.SampleKey)
	}
	for sample := range bySample {
		return fmt.Errorf("%w: %s lacks the sample %s of its traces; restore its samples folder", trace.ErrBadRun, source.Dir, sample.ID)
	}
	return nil
}

func (l *loader) study(threshold float64) error {
	byCell := map[trace.Cell][]*entry{}
	for _, e := range l.entries {
		l.results, byCell[e.Cell] = append(l.results, e.Result), append(byCell[e.Cell], e)
	}
	counted := map[entryKey]bool{}
	l.failures = slices.DeleteFunc(l.failures, func(f trace.Failure) bool {
		key := entryKey{f.Cell, f.SampleID}
		drop := counted[key] || l.entries[key] != nil // another run has it
		counted[key] = true
		return drop
	})
	entries := l.entries
	l.studies = studiesOf(analysis.Grids(l.results, l.failures, l.plan), threshold)
	for _, s := range l.studies {
		s.speeds, s.entries, s.sequential = l.speeds, byCell, l.samples.sequential[[2]string{s.Task, s.Variant}]
		s.diagnoses = func(score *analysis.Score, sample string) analysis.Diagnosis {
			return entries[entryKey{score.Cell, sample}].diagnosis
		}
		if err := s.findPublished(l.sources); err != nil {
			return err
		}
	}
	return nil
}
