package trace

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// A Run is a run directory, open for reading. It may be read while it is written.
type Run struct {
	Dir      string
	Manifest Manifest
}

// IsRun reports whether a directory has a manifest.
func IsRun(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, manifestFile))
	return err == nil
}

// Open reads a run directory's manifest.
func Open(dir string) (*Run, error) {
	manifest, err := readManifest(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("%w: %s has no %s; name a directory that \"fano run\" wrote", ErrBadRun, dir, manifestFile)
	}
	if err != nil {
		return nil, err
	}
	return &Run{dir, manifest}, nil
}

// Results returns every trial without its text, and the failures that still have no trial.
func (r *Run) Results() ([]Result, []Failure, error) {
	failures, err := readFailures(r.Dir)
	if err != nil {
		return nil, nil, err
	}
	var results []Result
	seen := map[string]bool{}
	for result, err := range rowsIn[Result](filepath.Join(r.Dir, tracesDir)) {
		if err != nil {
			return nil, nil, err
		}
		if seen[result.TrialID] {
			return nil, nil, duplicateTrialError(r.Dir, result.TrialID)
		}
		seen[result.TrialID] = true
		results = append(results, result)
	}
	return results, slices.DeleteFunc(failures, func(f Failure) bool { return seen[f.TrialID] }), nil
}

func duplicateTrialError(dir, trialID string) error {
	return fmt.Errorf("%w: %s holds the trial %s twice; remove the files that were copied into it", ErrBadRun, filepath.Join(dir, tracesDir), trialID)
}

// Trials yields every trial. An error ends the sequence.
func (r *Run) Trials() iter.Seq2[Trial, error] {
	return rowsIn[Trial](filepath.Join(r.Dir, tracesDir))
}

// Samples yields every sample. An error ends the sequence.
func (r *Run) Samples() iter.Seq2[Sample, error] {
	return rowsIn[Sample](filepath.Join(r.Dir, samplesDir))
}
