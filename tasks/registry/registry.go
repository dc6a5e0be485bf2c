// Package registry lists the tasks. A new task is a package and a line here.
package registry

import (
	"slices"
	"strings"

	"fano/internal/usage"
	"fano/tasks"
	"fano/tasks/fsm"
	"fano/tasks/mhqa"
)

// Options are the flags that shape samples. Each task reads those that concern it.
type Options struct {
	Seed                   int64
	Hops, Length           int
	Count                  int
	Distractors            float64
	States, Actions, Chunk int
	// Names is mhqa.TypedNames or mhqa.PlainNames. Empty means plain.
	Names string
}

// A Task makes samples and has words for them.
type Task struct {
	Name string
	// Ladder lists hops and lengths from easy to hard, for finding where a model is
	// between floor and ceiling.
	Ladder  [][2]int
	wording tasks.Wording
	series  func(Options) (tasks.Series, error)
}

var all = []Task{
	{mhqa.Name, mhqa.Ladder, mhqa.Wording, func(o Options) (tasks.Series, error) {
		return mhqa.New(mhqa.Config{Seed: o.Seed, Hops: o.Hops, Length: o.Length, Distractors: o.Distractors, Count: o.Count, Names: o.Names})
	}},
	{fsm.Name, fsm.Ladder, fsm.Wording, func(o Options) (tasks.Series, error) {
		return fsm.New(fsm.Config{Seed: o.Seed, Steps: o.Hops, Length: o.Length, States: o.States, Actions: o.Actions, Chunk: o.Chunk, Count: o.Count})
	}},
}

// Find returns the tasks with these names, or the default task for none.
func Find(names ...string) ([]Task, error) {
	if len(names) == 0 {
		return all[:1], nil
	}
	var found []Task
	for _, name := range names {
		i := slices.IndexFunc(all, func(t Task) bool { return t.Name == name })
		if i < 0 {
			var known []string
			for _, task := range all {
				known = append(known, task.Name)
			}
			return nil, usage.Errorf("there is no task %q; give --task %s", name, strings.Join(known, " or "))
		}
		found = append(found, all[i])
	}
	return found, nil
}

// Wording is how methods speak of the task.
func (t Task) Wording() tasks.Wording { return t.wording }

// Series returns the task's samples for one hop count and length.
func (t Task) Series(options Options) (tasks.Series, error) {
	series, err := t.series(options)
	return series, usage.Mark(err)
}
