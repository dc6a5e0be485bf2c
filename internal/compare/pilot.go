package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"fano/internal/names"
	"fano/runner"
	"fano/runner/trace"
	"fano/tasks"
)

// A Ladder is one task's cells from easy to hard.
type Ladder struct {
	Rungs []tasks.Series
	// Trial holds the same cells under another seed, for the pilot alone.
	Trial []tasks.Series
	// First is the rung at which the pilot begins.
	First int
}

// PilotSamples is how many samples the pilot takes at a rung.
const PilotSamples = 16

// A level is how the base does at a rung.
type level int

const (
	ceiling level = iota + 1
	between
	floor
)

// pilot finds cells at which the base can both lose and gain.
func (c *comparison) pilot(ctx context.Context) (err error) {
	session, err := c.openBase(ctx, trace.PilotDir, c.Settings.Seed)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(session.Close(), err) }()
	for _, ladder := range c.Ladders {
		rungs, note, err := climb(len(ladder.Rungs), ladder.First, func(rung int) (level, error) { return c.measureLevel(ctx, session, ladder.Trial[rung]) })
		if err != nil {
			return err
		}
		for _, rung := range rungs {
			c.Series = append(c.Series, ladder.Rungs[rung])
		}
		if note != "" {
			c.record.Notes = append(c.record.Notes, fmt.Sprintf("In the pilot on %s, %s %s.", ladder.Rungs[0].Task, c.record.Base, note))
		}
	}
	return nil
}

// climb goes up from the ceiling or down from the floor until it has found a rung
// between them, and then tries the next one too.
func climb(count, first int, try func(rung int) (level, error)) (rungs []int, note string, err error) {
	levels := make([]level, count)
	step := 1
	for rung := first; rung >= 0 && rung < count; rung += step {
		if levels[rung], err = try(rung); err != nil {
			return nil, "", err
		}
		if rung == first && levels[rung] == floor {
			step = -1
		}
		if levels[rung] == between {
			rungs = append(rungs, rung)
		}
		overshot := step > 0 && levels[rung] == floor || step < 0 && levels[rung] == ceiling
		if overshot || len(rungs) == 2 {
			break
		}
	}
	slices.Sort(rungs)
	if rungs != nil {
		return rungs, "", nil
	}
	for rung := range slices.Backward(levels) {
		if levels[rung] == ceiling {
			return []int{rung}, "was at the ceiling wherever it was above the floor, so the hardest such cell is used", nil
		}
	}
	return nil, "stayed at the guessing floor down to the easiest cell, so no candidate can be called good enough there; try another method or your own --data", nil
}

// measureLevel runs the base on one rung. It is at the ceiling above an F1 of 0.9, and at
// the floor within the lowest quarter of the way from guessing to 1.
func (c *comparison) measureLevel(ctx context.Context, session *runner.Session, series tasks.Series) (level, error) {
	if err := session.Run(ctx, runner.Work{Series: []tasks.Series{series}, OneRound: true}); err != nil {
		return 0, err
	}
	var f1, chance, n float64
	for _, m := range c.Methods {
		for index := range series.Count {
			if score, ok := session.Score(c.record.Base, m.Name, &series, index); ok {
				f1 += score.F1 // an overflow scores 0, and so counts as too hard
				chance += score.Chance
				n++
			}
		}
	}
	f1 /= max(n, 1)
	chance /= max(n, 1)
	c.Progress.Notify(fmt.Sprintf("Pilot at %s and %s tokens: F1 %.2f, where a guess gets %.2f.", names.Hops(series.Hops), names.Length(series.Length), f1, chance))
	switch {
	case f1 > 0.9:
		return ceiling, nil
	case f1 < chance+0.25*(1-chance):
		return floor, nil
	}
	return between, nil
}
