package fsm

import (
	"slices"
	"strings"
	"sync"

	"fano/tasks"
	"fano/tasks/internal/seeded"
)

// No name contains another, and each state and input is one cl100k token, so that
// all rules are equally long. States are capitalised, as names that a reader of a
// reply can tell from the words around them.
var (
	stateNames = strings.Fields(`Apple River Tiger Cloud Stone Horse Lemon Tower Ocean Chair Piano Eagle Bread Candle Forest Garden
		Island Mirror Rocket Window Bridge Castle Coffee Desert Dragon Hammer Monkey Rabbit Valley Winter Cotton Butter`)
	inputNames = strings.Fields("red blue green yellow black white pink brown gray purple orange gold")
)

const (
	ruleFrame = "If %s is at %s and gets %s, it goes to %s.\n"
	// fillerFrame uses up what is too short for a rule.
	fillerFrame   = "%s is idle.\n"
	questionFrame = "%s is at " + tasks.StartMark + " and gets " + tasks.InputsMark + ". Where does it go in the end?"

	// The lengths of the frames in cl100k tokens, with any names in them.
	ruleTokens   = 15
	fillerTokens = 5
)

// machineNames holds enough for the longest context of the smallest machines.
// All have five letters and two tokens, at the start of a line and after a space.
var machineNames = sync.OnceValue(func() (names []string) {
	const wanted, consonants, vowels = 1600, "bdfgklmnprstvz", "aeiou"
	s := seeded.New("fsm machine names")
	known := slices.Concat(stateNames, inputNames)
	for len(names) < wanted {
		name := ""
		for _, letters := range []string{strings.ToUpper(consonants), vowels, consonants, vowels, "klmnrs"} {
			name += string(seeded.Pick(s, []byte(letters)))
		}
		overlaps := func(word string) bool {
			a, b := strings.ToLower(name), strings.ToLower(word)
			return strings.Contains(a, b) || strings.Contains(b, a)
		}
		alone, _ := tasks.CountTokens(name)
		spaced, _ := tasks.CountTokens(" " + name)
		if alone == 2 && spaced == 2 && !slices.Contains(names, name) && !slices.ContainsFunc(known, overlaps) {
			names = append(names, name)
		}
	}
	return names
})
