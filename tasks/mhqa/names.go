package mhqa

import (
	"cmp"
	"strings"

	"fano/tasks"
	"fano/tasks/internal/seeded"
)

// The ways of naming entities.
const (
	// TypedNames show their kind and are easy to tell apart: Foxhaven Farm, Emma Saltwick.
	TypedNames = "typed"
	// PlainNames are single words that look alike: Horavo, Horova.
	PlainNames = "plain"
)

const namesInVariant = ",names="

// NamesOf returns the way in which a variant of this task names its entities.
func NamesOf(variant string) string {
	_, names, _ := strings.Cut(variant, namesInVariant)
	return cmp.Or(names, PlainNames)
}

// A namePool is one way of naming entities.
type namePool interface {
	// tokens is the length of every name of a kind. A sentence's length then depends
	// on its wording alone, and the least length of a context holds for every seed.
	tokens(kind string) int
	newNamer() namer
	// scoring returns what counts as naming the answer in a context.
	scoring(answer, context string) (answers []string, rule tasks.Rule)
}

// A namer hands out the names of one sample, each at most once.
type namer interface {
	// draw names one chain, whose entities are of these kinds.
	draw(s seeded.Stream, kinds []string) []string
}

// inventedTokens is the length of an invented word: its stem and its ending.
const inventedTokens = 2

// hasTokens reports whether a word has that length both at the start of a
// paragraph and after a space.
func hasTokens(word string, tokens int) (bool, error) {
	for _, text := range []string{word, " " + word} {
		if s, err := measure(text); err != nil || s.tokens != tokens {
			return false, err
		}
	}
	return true, nil
}
