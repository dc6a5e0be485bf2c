// Package prose takes text apart without a model: into sentences, names and what
// decorates them. Its word lists are English.
package prose

import (
	"regexp"
	"strings"
)

var (
	// Scripts with a full stop of their own need no space after it.
	sentenceEnd  = regexp.MustCompile(`[.!?]["”*]*\s+|[` + otherFullStops + `]\s*`)
	abbreviation = regexp.MustCompile(`(?:^|[\s.])(?:\p{Lu}|Jr|Sr|St|Mt|Dr|Mr|Mrs|Ms|Inc|Ltd|Co|Corp|Bros|vs|No|Gen|Prof|Rev|Ft)\.$`)
	listMarker   = regexp.MustCompile(`^(?:[-*•]|\d+[.)])\s+`)
	// ordinal is "3." or "am 3.", as German and its neighbours write "third".
	ordinal = regexp.MustCompile(`(?i)^(?:(?:am|im|vom|zum|de[rnms]?|die|das|dem) )?\d{1,3}\.$`)
)

// otherFullStops are those of Chinese and Japanese, Indian scripts, Urdu, Armenian,
// Amharic, Khmer and Burmese.
const otherFullStops = "。｡।॥۔։።។။"

// EndsInAbbreviation reports whether the full stop that ends text belongs to an
// initial or an abbreviation.
func EndsInAbbreviation(text string) bool {
	const longest = 9 // bytes, with the space before it
	return abbreviation.MatchString(text[max(0, len(text)-longest):])
}

// WithoutListMarker drops the bullet or the number that a line begins with.
func WithoutListMarker(line string) string { return listMarker.ReplaceAllString(line, "") }

// Sentences splits one line at its full stops, but not after an initial, an
// abbreviation or the ordinal of "1. FC Selm".
func Sentences(line string) []string {
	var found []string
	add := func(sentence string) {
		last := len(found) - 1
		if last >= 0 && ordinal.MatchString(found[last]) && (IsName(sentence) || !StartsUpper(sentence)) {
			found[last] += " " + sentence
		} else {
			found = append(found, sentence)
		}
	}
	start := 0
	for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
		if !EndsInAbbreviation(line[start : end[0]+1]) {
			add(strings.TrimSpace(line[start:end[1]]))
			start = end[1]
		}
	}
	if rest := strings.TrimSpace(line[start:]); rest != "" {
		add(rest)
	}
	return found
}
