package trace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// publishEvery bounds how far the Parquet files lag behind the journal.
const publishEvery = 20 * time.Second

// A Writer adds to a run directory, which it holds locked. It is safe for
// concurrent use.
type Writer struct {
	dir  string
	lock *flock.Flock

	mu          sync.Mutex
	manifest    Manifest
	journal     *journal
	samples     part[Sample]
	trials      part[Trial]
	failures    map[string]Failure
	lastPublish time.Time

	done    map[string]Score     // by trial id
	counts  map[Cell]int         // of trials
	digests map[SampleKey]string // of the stored samples
	// holders lists the closed parts that hold trials of a sample.
	holders map[SampleKey][]holder
	parts   partCache[Trial]
	// As the run was opened: where each sample is, and the part of each stale trial.
	places map[SampleKey]place
	stale  map[string]string
}

// OpenWriter opens a run directory, making it if need be. Its manifest is empty
// until the first SetManifest.
func OpenWriter(dir string) (*Writer, error) {
	for _, sub := range []string{tracesDir, samplesDir} {
		if err := os.MkdirAll(filepath.Join(dir, sub), 0o755); err != nil {
			return nil, fmt.Errorf("%w: %w; name a directory that can be written", ErrBadRun, err)
		}
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	if !locked {
		return nil, fmt.Errorf("%w: another fano is writing to %s; wait for it, or name another directory with --out", ErrBadRun, dir)
	}
	w := &Writer{
		dir: dir, lock: lock, lastPublish: time.Now(),
		samples: part[Sample]{dir: filepath.Join(dir, samplesDir)}, trials: part[Trial]{dir: filepath.Join(dir, tracesDir)},
		failures: map[string]Failure{}, done: map[string]Score{}, digests: map[SampleKey]string{}, holders: map[SampleKey][]holder{},
		counts: map[Cell]int{}, places: map[SampleKey]place{}, stale: map[string]string{},
	}
	if err := w.load(); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return w, nil
}

func (w *Writer) load() (err error) {
	w.manifest, err = readManifest(w.dir)
	isNew := errors.Is(err, fs.ErrNotExist)
	if err != nil && !isNew {
		return err
	}
	if w.journal, err = openJournal(filepath.Join(w.dir, journalFile)); err != nil {
		return err
	}
	if err := w.index(); err != nil {
		return err
	}
	if isNew {
		return w.checkUnused()
	}
	failures, err := readFailures(w.dir)
	for _, failure := range failures {
		if _, done := w.done[failure.TrialID]; !done {
			w.failures[failure.TrialID] = failure
		}
	}
	return err
}

// checkUnused refuses a directory without a manifest that has a run's other files. They
// belong to a run whose settings are lost, or to another program.
func (w *Writer) checkUnused() error {
	found := ""
	if len(w.done) > 0 {
		found = tracesDir
	}
	for _, name := range []string{journalFile, failuresFile} {
		if _, err := os.Stat(filepath.Join(w.dir, name)); err == nil {
			found = name
		}
	}
	if found == "" {
		return nil
	}
	return fmt.Errorf("%w: %s has %s but no %s; restore that, or name another directory with --out", ErrBadRun, w.dir, found, manifestFile)
}

// index notes which samples and trials are stored, and where. It reads only the light columns.
func (w *Writer) index() error {
	type sampleDigest struct {
		SampleKey
		Digest string `parquet:"digest"`
	}
	paths, err := partFiles(w.samples.dir)
	if err != nil {
		return err
	}
	for _, path := range paths {
		samples, err := readParquet[sampleDigest](path)
		if err != nil {
			return err
		}
		for row, sample := range samples {
			w.digests[sample.SampleKey] = sample.Digest
			w.places[sample.SampleKey] = place{path, row}
		}
	}
	type trialKey struct {
		TrialID string `parquet:"trial_id"`
		Stale   bool   `parquet:"stale"`
		Cell
		SampleID  string  `parquet:"sample_id"`
		BaseChain string  `parquet:"base_chain"`
		F1        float64 `parquet:"f1"`
		Chance    float64 `parquet:"chance"`
		Outcome   Outcome `parquet:"outcome"`
	}
	if paths, err = partFiles(w.trials.dir); err != nil {
		return err
	}
	for _, path := range paths {
		keys, err := readParquet[trialKey](path)
		if err != nil {
			return err
		}
		for _, key := range keys {
			if _, done := w.done[key.TrialID]; done {
				return duplicateTrialError(w.dir, key.TrialID)
			}
			w.done[key.TrialID] = Score{key.F1, key.Chance, key.BaseChain, key.Outcome == Overflow}
			w.counts[key.Cell]++
			w.noteHolder(SampleKey{key.Task, key.Variant, key.SampleID}, holder{path, key.Model})
			if key.Stale {
				w.stale[key.TrialID] = path
			}
		}
	}
	return nil
}

// A holder is a closed part with a model's trials.
type holder struct{ path, model string }

func (w *Writer) noteHolder(sample SampleKey, h holder) {
	sample = sample.anyVariant()
	if !slices.Contains(w.holders[sample], h) {
		w.holders[sample] = append(w.holders[sample], h)
	}
}

// Manifest returns the stored manifest. Its Format is 0 for a new run.
func (w *Writer) Manifest() Manifest {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.manifest
}

// SetManifest stores the manifest.
func (w *Writer) SetManifest(manifest Manifest) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	manifest.Format = formatVersion
	w.manifest = manifest
	return writeJSON(filepath.Join(w.dir, manifestFile), manifest)
}

// Has reports whether the run holds a trial.
func (w *Writer) Has(trialID string) bool {
	_, ok := w.Score(trialID)
	return ok
}

// Count returns how many trials of a cell the run holds.
func (w *Writer) Count(cell Cell) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.counts[cell]
}

// Score returns the score of a trial that the run holds.
func (w *Writer) Score(trialID string) (Score, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	score, ok := w.done[trialID]
	return score, ok
}

// SampleDigest returns the digest of a stored sample, or "".
func (w *Writer) SampleDigest(sample SampleKey) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.digests[sample]
}

// SampleKeys returns the keys of the stored samples, by id.
func (w *Writer) SampleKeys() []SampleKey {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.SortedFunc(maps.Keys(w.digests), func(a, b SampleKey) int { return strings.Compare(a.ID, b.ID) })
}

// AddSample stores a sample, unless the run holds one with its key.
func (w *Writer) AddSample(sample Sample) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.digests[sample.SampleKey] == "" {
		w.digests[sample.SampleKey] = sample.Digest
		w.samples.add(sample, len(sample.Context))
	}
}

// Recall returns, by key, every call that the run has made about a sample.
func (w *Writer) Recall(sample SampleKey) (map[string]Call, error) {
	return w.recall(sample, func(string) bool { return true })
}

// RecallFor is Recall without the files that hold only calls to other weights.
func (w *Writer) RecallFor(sample SampleKey, weights string) (map[string]Call, error) {
	return w.recall(sample, func(model string) bool {
		return slices.ContainsFunc(w.manifest.Models, func(m Model) bool { return m.Name == model && m.Weights == weights })
	})
}

func (w *Writer) recall(sample SampleKey, wanted func(model string) bool) (map[string]Call, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	sample = sample.anyVariant()
	calls := map[string]Call{}
	maps.Copy(calls, w.journal.calls[sample])
	gather := func(trials []Trial) {
		for i := range trials {
			if trials[i].SampleID == sample.ID && trials[i].Task == sample.Task {
				for _, call := range trials[i].Calls {
					calls[call.Key] = call
				}
			}
		}
	}
	gather(w.trials.rows)
	for _, h := range w.holders[sample] {
		if !wanted(h.model) {
			continue
		}
		trials, err := w.parts.read(h.path)
		if err != nil {
			return nil, err
		}
		gather(trials)
	}
	return calls, nil
}

// Journal makes a call durable.
func (w *Writer) Journal(sample SampleKey, call Call) error {
	w.mu.Lock()
	file, err := w.journal.append(sample, call)
	w.mu.Unlock()
	if err == nil {
		// Outside the lock, so that calls in flight together share one wait for the disk.
		// A file that was closed meanwhile was synced first.
		err = file.Sync()
		if errors.Is(err, os.ErrClosed) {
			return nil
		}
	}
	if err != nil {
		return fmt.Errorf("journalling a call: %w", err)
	}
	return nil
}

// AddTrial stores a trial whose sample was added and whose calls were journalled.
// It reaches the Parquet files a little later; a crash before then costs only a replay.
func (w *Writer) AddTrial(trial Trial) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, done := w.done[trial.TrialID]; done {
		return fmt.Errorf("the trial %s is stored already", trial.TrialID)
	}
	w.done[trial.TrialID] = trial.Score()
	w.counts[trial.Cell]++
	delete(w.failures, trial.TrialID)
	bytes := 0
	for _, call := range trial.Calls {
		bytes += len(call.Reply) + len(call.Thinking)
	}
	w.trials.add(trial, bytes)
	if w.trials.full() || w.samples.full() || time.Since(w.lastPublish) > publishEvery {
		return w.publish()
	}
	return nil
}

// AddFailure records that the server failed on a trial.
func (w *Writer) AddFailure(failure Failure) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.failures[failure.TrialID] = failure
}

// publish writes in an order that is safe against a crash between any two steps: samples
// before the trials that refer to them, and trials before their calls leave the journal.
func (w *Writer) publish() error {
	w.lastPublish = time.Now()
	if err := w.samples.publish(); err != nil {
		return err
	}
	if w.samples.full() {
		w.samples.next()
	}
	fresh := w.trials.rows[w.trials.published:]
	if err := w.trials.publish(); err != nil {
		return err
	}
	w.journal.forget(fresh)
	if w.trials.full() {
		for _, trial := range w.trials.rows {
			w.noteHolder(trial.SampleKey(), holder{w.trials.path, trial.Model})
		}
		w.trials.next()
	}
	return cmp.Or(w.journal.rewrite(), w.publishFailures())
}

func (w *Writer) publishFailures() error {
	path := filepath.Join(w.dir, failuresFile)
	if len(w.failures) == 0 {
		return removeIfThere(path)
	}
	return writeJSON(path, slices.SortedFunc(maps.Values(w.failures), func(a, b Failure) int {
		return strings.Compare(a.TrialID, b.TrialID)
	}))
}

// Close publishes what is left and releases the lock.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return errors.Join(w.publish(), w.lock.Close())
}
