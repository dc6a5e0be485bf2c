package trace

import (
	"fmt"
	"maps"
	"slices"
)

// Revise offers every stored trial, with its sample, to be changed in place. It
// must come before anything is added.
func (w *Writer) Revise(change func(*Trial, *Sample) (changed bool, err error)) error {
	paths, err := partFiles(w.trials.dir)
	if err != nil {
		return err
	}
	var samples partCache[Sample]
	for _, path := range paths {
		trials, err := readParquet[Trial](path)
		if err != nil {
			return err
		}
		dirty := false
		for i := range trials {
			sample, err := w.findSample(&samples, trials[i].SampleKey())
			if err != nil {
				return err
			}
			changed, err := change(&trials[i], sample)
			if err != nil {
				return err
			}
			dirty = dirty || changed
			if trials[i].Stale {
				w.stale[trials[i].TrialID] = path
			}
		}
		if dirty {
			if err := writeParquet(path, trials); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) findSample(cache *partCache[Sample], key SampleKey) (*Sample, error) {
	place, ok := w.places[key]
	if !ok {
		return nil, fmt.Errorf("%w: %s lacks the sample %s of its traces; restore its samples folder", ErrBadRun, w.dir, key.ID)
	}
	rows, err := cache.read(place.path)
	if err != nil {
		return nil, err
	}
	return &rows[place.row], nil
}

// A place is where a row is stored.
type place struct {
	path string
	row  int
}

// Reopen takes out the stale trials that are to be run again. Their calls go to
// the journal first, so that no reply is lost and those still needed are not made
// twice.
func (w *Writer) Reopen(wanted func(trialID string) bool) error {
	for _, path := range slices.Compact(slices.Sorted(maps.Values(w.stale))) {
		trials, err := readParquet[Trial](path)
		if err != nil {
			return err
		}
		all := len(trials)
		trials = slices.DeleteFunc(trials, func(trial Trial) bool {
			if !trial.Stale || !wanted(trial.TrialID) {
				return false
			}
			for _, call := range trial.Calls {
				w.journal.remember(trial.SampleKey(), call)
			}
			delete(w.done, trial.TrialID)
			w.counts[trial.Cell]--
			return true
		})
		if len(trials) == all {
			continue
		}
		if err := w.journal.rewrite(); err != nil {
			return err
		}
		if err := writeParquet(path, trials); err != nil {
			return err
		}
		w.parts = partCache[Trial]{}
	}
	return nil
}

// HasStale reports whether the run held a stale trial when it was opened, or Revise made one.
func (w *Writer) HasStale() bool { return len(w.stale) > 0 }
