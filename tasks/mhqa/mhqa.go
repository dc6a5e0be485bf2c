// Package mhqa generates the synthetic multi-hop question answering benchmark:
// a chain of facts about invented entities, hidden among look-alike chains and
// noise in a context of a chosen length.
//
// A score should measure reasoning and nothing else. So a question has exactly
// one answer, which needs every hop, and the gold chain is one of several that
// are built alike: only the question, and the positions that the paper fixes,
// single it out. A sample depends only on the seed, its cell and its index, on
// every platform. The protocol is the paper's; all text is our own.
package mhqa

import (
	"cmp"
	"fmt"
	"math"

	"fano/tasks"
)

// Name is the task's name in flags, ids and traces.
const Name = "mhqa"

const (
	// version must rise with any change, in code or data, that alters a sample.
	version   = 1
	maxHops   = 8
	maxLength = 128_000
)

// Wording is how methods speak of this task.
var Wording = tasks.Wording{Source: "text", Answer: "the name alone", StepLimit: 12}

// Ladder lists hops and lengths from easy to hard.
var Ladder = [][2]int{{1, 20}, {1, 60}, {1, 150}, {1, 400}, {2, 500}, {3, 1000}, {4, 2000}, {4, 4000}, {6, 8000}, {8, 16_000}, {8, 32_000}, {8, 100_000}}

// A Config describes the samples of one cell.
type Config struct {
	Seed int64
	// Length is the context's length in cl100k tokens.
	Hops, Length int
	// Distractors is the share of the context that look-alike chains fill at 1 hop.
	Distractors float64
	Count       int
	// Names is TypedNames or PlainNames. Empty means PlainNames.
	Names string
}

// New returns the series that a Config describes, ready for runner.Run, or an error
// that names the flag to change.
func New(c Config) (tasks.Series, error) {
	c.Names = cmp.Or(c.Names, PlainNames)
	load, ok := libraries[c.Names]
	if !ok {
		return tasks.Series{}, fmt.Errorf("there is no --names %q: use %s or %s", c.Names, TypedNames, PlainNames)
	}
	lib, err := load()
	if err != nil {
		return tasks.Series{}, err
	}
	if err := c.validate(lib); err != nil {
		return tasks.Series{}, err
	}
	// A negative zero would otherwise be a variant of its own.
	c.Distractors = math.Abs(c.Distractors)
	g := generator{c, lib}
	return tasks.Series{
		Task:    Name,
		Variant: g.variant(),
		Hops:    c.Hops,
		Length:  c.Length,
		Version: version,
		Count:   c.Count,
		Wording: Wording,
		ID:      g.id,
		Sample:  g.sample,
	}, nil
}

func (c Config) validate(lib *library) error {
	switch {
	case c.Hops < 1 || c.Hops > maxHops:
		return fmt.Errorf("--hops %d is out of range: use 1 to %d", c.Hops, maxHops)
	case c.Length > maxLength:
		return fmt.Errorf("--lengths %d is too long: use at most %d tokens", c.Length, maxLength)
	case c.Length < lib.minLength(c.Hops):
		return fmt.Errorf("--lengths %d is too short for a %d-hop question: use at least %d tokens",
			c.Length, c.Hops, lib.minLength(c.Hops))
	case math.IsNaN(c.Distractors) || c.Distractors < 0 || c.Distractors > 1:
		return fmt.Errorf("--distractors %g is not a share: use a number from 0 to 1", c.Distractors)
	case c.Count < 0:
		return fmt.Errorf("--samples %d is negative: use a positive number", c.Count)
	}
	return nil
}

// minLength is the shortest context, in tokens, that holds the gold chain and one decoy of any template.
func (lib *library) minLength(hops int) int {
	least := 0
	for _, t := range lib.templates {
		least = max(least, 2*totalTokens(t[:hops].shortestWordings()))
	}
	return least
}
