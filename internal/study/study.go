// Package study decides which questions are put to a grid of scores, and answers them
// with package analysis: which methods are contrasted, which of the paper's claims can
// be tested, and whether they hold. It returns data, and leaves the wording to the report.
package study

import (
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"fano/analysis"
	"fano/internal/pool"
)

// A Study is a grid and all that is worked out from it.
type Study struct {
	analysis.Grid
	// Threshold is the F1 at which reach is read.
	Threshold float64
	// Block is the cells on which methods are compared.
	Block analysis.Block

	// These have an entry for each method. They are slow, so each is worked out once.
	GridFits, FreeFits func() []analysis.Fit
	TheoryTests        func() []analysis.Rivals

	// MethodDifferences sets InfoQA against each other method or, without it, all against all.
	MethodDifferences func() []Difference
	// Executions has an entry for each cell whose trials took a walk in turns.
	Executions func() []Execution

	// The rest is unset in a study of a bare score table.

	// Sequential means that the task is a walk, whose hops are steps.
	Sequential bool
	Speeds     analysis.Speeds
	Diagnoses  analysis.Diagnoses
	// Replication is nil unless the paper has this model and task.
	Replication *Replication
}

// OfGrids returns a study of each grid of a bare score table.
func OfGrids(grids []analysis.Grid, threshold float64) []*Study {
	var studies []*Study
	for _, g := range grids {
		s := &Study{
			Grid: g, Threshold: threshold, Block: analysis.Shared(g),
			GridFits: perMethod(g, g.GridFit), FreeFits: perMethod(g, g.FreeFit), TheoryTests: perMethod(g, g.Rivals),
		}
		s.MethodDifferences = sync.OnceValue(s.contrastMethods)
		s.Executions = sync.OnceValue(s.findExecutions)
		studies = append(studies, s)
	}
	return studies
}

// OfPool returns a study of each grid of some stored runs.
func OfPool(p *pool.Pool, threshold float64) ([]*Study, error) {
	studies := OfGrids(p.Grids, threshold)
	for _, s := range studies {
		s.Sequential = p.Samples.Sequential(s.Task, s.Variant)
		s.Speeds = p.Speeds
		s.Diagnoses = p.Diagnosis
		if err := s.findReplication(p.Runs); err != nil {
			return nil, err
		}
	}
	return studies, nil
}

// perMethod returns a function that does the work for all methods in parallel, once.
func perMethod[T any](g analysis.Grid, work func(method string) T) func() []T {
	return sync.OnceValue(func() []T {
		results := make([]T, len(g.Methods))
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for i, method := range g.Methods {
			group.Go(func() error {
				results[i] = work(method)
				return nil
			})
		}
		_ = group.Wait() // no work fails
		return results
	})
}

// HasLengths is false for a dataset that gives none.
func (s *Study) HasLengths() bool { return s.Lengths[len(s.Lengths)-1] > 0 }

// HasReach is false for a single length, which has no curve to read.
func (s *Study) HasReach() bool { return s.HasLengths() && len(s.Lengths) > 1 }

// ChainBreaks returns the methods that recorded steps, and where the chains of each broke.
func (s *Study) ChainBreaks() (methods []string, breaks [][]analysis.Break) {
	for _, method := range s.Methods {
		if found := s.Breaks(method, s.Diagnoses); found != nil {
			methods = append(methods, method)
			breaks = append(breaks, found)
		}
	}
	return methods, breaks
}

// An Execution belongs to a cell of a sequential task.
type Execution struct {
	Cell *analysis.Score
	analysis.Execution
}

// TaskAccuracy is the share of trials that took the whole walk without a wrong turn.
func (e Execution) TaskAccuracy() analysis.Estimate { return e.Turns[len(e.Turns)-1].Task }

func (s *Study) findExecutions() []Execution {
	var all []Execution
	for _, cell := range s.Scores() {
		if e, ok := cell.Execution(s.Diagnoses); ok {
			all = append(all, Execution{cell, e})
		}
	}
	return all
}

// LongestWalks returns, for each method and length, the cell with the most steps.
func (s *Study) LongestWalks() (cells []*analysis.Score, executions []analysis.Execution) {
	for _, e := range s.Executions() {
		isLonger := func(other Execution) bool {
			return other.Cell.Method == e.Cell.Method && other.Cell.Length == e.Cell.Length && other.Cell.Hops > e.Cell.Hops
		}
		if !slices.ContainsFunc(s.Executions(), isLonger) {
			cells = append(cells, e.Cell)
			executions = append(executions, e.Execution)
		}
	}
	return cells, executions
}
