package mhqa

import (
	"slices"
	"strings"

	"fano/tasks"
	"fano/tasks/internal/seeded"
)

// plainPool holds names of one invented word, which does not show the entity's kind.
type plainPool []string

func loadPlainPool() (namePool, error) {
	var file struct{ Stems, Endings, Unfit, Taken string }
	if err := readData("plain.yaml", &file); err != nil {
		return nil, err
	}
	endings, unfit := strings.Fields(file.Endings), strings.Fields(file.Unfit)
	taken := map[string]bool{}
	for word := range strings.FieldsSeq(file.Taken) {
		taken[word] = true
	}
	var names plainPool
	for stem := range strings.FieldsSeq(file.Stems) {
		for _, ending := range endings {
			name := stem + ending
			lower := strings.ToLower(name)
			if taken[lower] || slices.ContainsFunc(unfit, func(part string) bool { return strings.Contains(lower, part) }) {
				continue
			}
			short, err := hasTokens(name, inventedTokens)
			if err != nil {
				return nil, err
			}
			if short {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

func (plainPool) tokens(string) int { return inventedTokens }

func (p plainPool) newNamer() namer { return plainNamer{p, map[string]bool{}} }

// scoring is HotpotQA's word F1, since no two names share a word.
func (plainPool) scoring(answer, _ string) ([]string, tasks.Rule) {
	return []string{answer}, tasks.RuleHotpot
}

type plainNamer struct {
	names []string
	used  map[string]bool
}

// draw always ends, because the longest context uses well under all of the names.
func (n plainNamer) draw(s seeded.Stream, kinds []string) []string {
	drawn := make([]string, 0, len(kinds))
	for len(drawn) < len(kinds) {
		if name := seeded.Pick(s, n.names); !n.used[name] {
			n.used[name] = true
			drawn = append(drawn, name)
		}
	}
	return drawn
}
