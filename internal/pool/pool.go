// Package pool reads stored runs and merges their trials, so that shards and repeated
// runs are scored together. Runs that may not mix are kept apart under different model
// labels, with a warning, and a trial that several runs hold counts once.
package pool

import (
	"fmt"
	"os"
	"slices"

	"fano/analysis"
	"fano/runner/trace"
)

// A Pool is the trials of one run or several.
type Pool struct {
	// Runs are in the order in which they were named.
	Runs []*Run
	// Grids holds the scores, with each model under its label.
	Grids   []analysis.Grid
	Speeds  analysis.Speeds
	Samples SampleStatistics
	// Warnings says what was kept apart, repeated or missing.
	Warnings []string
	// MissingShards means that a part of a sharded run is absent or unfinished.
	MissingShards bool

	entries map[Key]*Entry
	byCell  map[trace.Cell][]*Entry
}

// A Key identifies a trial within a pool. Its Model is the model's label.
type Key struct {
	trace.Cell
	SampleID string
}

// An Entry is a trial without its calls, steps, question and answers, so that whole
// runs fit in memory. Its Model is the model's label.
type Entry struct {
	trace.Trial
	Run *Run
	// TextBytes is the size of its calls' prompts, thinking and replies, without the context.
	TextBytes    int
	SampleDigest string
	Diagnosis    analysis.Diagnosis
}

// Key returns the entry's key.
func (e *Entry) Key() Key { return Key{e.Cell, e.SampleID} }

// Entry returns the trial with a key, or nil.
func (p *Pool) Entry(key Key) *Entry { return p.entries[key] }

// InCell returns a cell's trials, in no particular order.
func (p *Pool) InCell(cell trace.Cell) []*Entry { return p.byCell[cell] }

// OfModel returns the trials of the model with a label, in no particular order.
func (p *Pool) OfModel(label string) []*Entry {
	var entries []*Entry
	for _, e := range p.entries {
		if e.Model == label {
			entries = append(entries, e)
		}
	}
	return entries
}

// Diagnosis is the analysis.Diagnoses of the pool's grids.
func (p *Pool) Diagnosis(score *analysis.Score, sampleID string) analysis.Diagnosis {
	return p.entries[Key{score.Cell, sampleID}].Diagnosis
}

// Read pools the runs in some directories.
func Read(dirs ...string) (*Pool, error) { return (&loader{}).load(dirs) }

// ReadApart is Read for the sides of a comparison. It pools the shards within each
// directory, and never one directory with another.
func ReadApart(dirs ...string) (*Pool, error) { return (&loader{apart: true}).load(dirs) }

// A loader builds a Pool.
type loader struct {
	*Pool
	apart    bool
	failures []trace.Failure
	plan     []trace.PlannedCell
	// shardSums holds the samples that the shards read so far have planned for each cell.
	shardSums map[shardedCell]int
}

func (l *loader) warn(format string, args ...any) {
	l.Warnings = append(l.Warnings, fmt.Sprintf(format, args...))
}

func (l *loader) load(dirs []string) (*Pool, error) {
	l.Pool = &Pool{Speeds: analysis.Speeds{}, entries: map[Key]*Entry{}, byCell: map[trace.Cell][]*Entry{}}
	l.shardSums = map[shardedCell]int{}
	if err := l.open(dirs); err != nil {
		return nil, err
	}
	if err := l.labelModels(); err != nil {
		return nil, err
	}
	for _, run := range l.Runs {
		if err := l.read(run); err != nil {
			return nil, err
		}
	}
	l.score()
	l.checkShards()
	return l.Pool, nil
}

// open reads the manifests. A run that is named twice is opened once.
func (l *loader) open(dirs []string) error {
	for _, argument := range dirs {
		for _, dir := range RunsIn(argument) {
			stored, err := trace.Open(dir)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(l.Runs, func(r *Run) bool { return sameDirectory(r.Dir, dir) }) {
				l.Runs = append(l.Runs, &Run{Run: stored, labels: map[string]string{}, argument: argument})
			}
		}
	}
	return nil
}

func sameDirectory(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// read adds a run's failures, plan and trials.
func (l *loader) read(run *Run) error {
	_, failures, err := run.Results()
	if err != nil {
		return err
	}
	for _, failure := range failures {
		failure.Model = run.Label(failure.Model)
		l.failures = append(l.failures, failure)
	}
	l.addPlan(run)
	bySample := map[trace.SampleKey][]*Entry{}
	repeated := 0
	for trial, err := range run.Trials() {
		if err != nil {
			return err
		}
		trial.Model = run.Label(trial.Model)
		if !trial.Stale {
			run.missingTrials--
		}
		e := newEntry(trial, run)
		if earlier := l.entries[e.Key()]; earlier != nil && !earlier.Stale {
			repeated++
			continue
		}
		l.Speeds.Add(trial)
		l.entries[e.Key()] = e
		bySample[e.SampleKey()] = append(bySample[e.SampleKey()], e)
	}
	if repeated > 0 {
		l.warn("%s repeats %d of the trials of a run named before it. Their replies are the same, and each counts once.", run.Dir, repeated)
	}
	return l.diagnose(run, bySample)
}

// newEntry keeps the trial's steps, which diagnose needs and then drops.
func newEntry(trial trace.Trial, run *Run) *Entry {
	e := &Entry{Trial: trace.Trial{Result: trial.Result, Prediction: trial.Prediction, Steps: trial.Steps}, Run: run}
	for _, call := range trial.Calls {
		e.TextBytes += len(call.Reply) + len(call.Thinking) + len(call.Brief(0))
	}
	return e
}

// diagnose reads a run's samples, and completes the entries of each.
func (l *loader) diagnose(run *Run, bySample map[trace.SampleKey][]*Entry) error {
	for sample, err := range run.Samples() {
		if err != nil {
			return err
		}
		l.Samples.add(sample)
		examiner := analysis.Examine(sample)
		for _, e := range bySample[sample.SampleKey] {
			e.Diagnosis = examiner.Diagnose(e.Trial)
			e.Steps = nil
			e.SampleDigest = sample.Digest
		}
		delete(bySample, sample.SampleKey)
	}
	for missing := range bySample {
		return fmt.Errorf("%w: %s lacks the sample %s of its traces; restore its samples folder", trace.ErrBadRun, run.Dir, missing.ID)
	}
	return nil
}

// score makes the grids. A failure counts once, and only if no run has its trial.
func (l *loader) score() {
	results := make([]trace.Result, 0, len(l.entries))
	for _, e := range l.entries {
		results = append(results, e.Result)
		l.byCell[e.Cell] = append(l.byCell[e.Cell], e)
	}
	var failures []trace.Failure
	counted := map[Key]bool{}
	for _, failure := range l.failures {
		key := Key{failure.Cell, failure.SampleID}
		if !counted[key] && l.entries[key] == nil {
			failures = append(failures, failure)
		}
		counted[key] = true
	}
	l.Grids = analysis.Grids(results, failures, l.plan)
}
