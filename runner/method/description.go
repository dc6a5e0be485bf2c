package method

import (
	"regexp"
	"slices"
	"strings"
)

// A description is a stretch of a question that runs from a "the" to the end of the
// next name, such as "the author of Emma". What it describes can take its place.
type description struct {
	question    string
	start, stop int
	name        string
}

var (
	article = regexp.MustCompile(`\bthe `)
	// described has at least two words before its name, since "the film Emma" only labels one.
	described = regexp.MustCompile(`^the (?:\p{Ll}[\p{L}-]* ){2,}(\p{Lu}[\p{L}\p{N}.-]*(?: (?:(?:of|the|and|de|van|von) )*[\p{Lu}\p{N}][\p{L}\p{N}.-]*)*)(?: \([^()]*\))?`)
	isBefore  = regexp.MustCompile(`(?i)(?:\b(?:is|are|was|were)|['’]s) $`)
	// closes is what may follow a description. More, and it has probably not ended at its name.
	closes = regexp.MustCompile(`^(?: \p{Ll}+){0,2} ?\??\s*$`)
)

// descriptionsIn returns those at the end of a question, from the inside out.
// It leaves out one that is all that the question asks for.
func descriptionsIn(question string) (all []description) {
	for _, at := range article.FindAllStringIndex(question, -1) {
		match := described.FindStringSubmatch(question[at[0]:])
		if match == nil {
			continue
		}
		d := description{question, at[0], at[0] + len(match[0]), strings.TrimSuffix(match[1], ".")}
		rest := question[d.stop:]
		whole := isBefore.MatchString(question[:d.start]) && !word.MatchString(rest)
		if !whole && closes.MatchString(rest) && !strings.HasPrefix(d.text(), "the same ") {
			all = append(all, d)
		}
	}
	slices.Reverse(all)
	return all
}

func (d description) text() string { return d.question[d.start:d.stop] }

// replacedBy returns the question with a name in the description's place.
func (d description) replacedBy(name string) string {
	return d.question[:d.start] + name + d.question[d.stop:]
}
