// Package shortform finds the words that can stand for a longer name in a text.
package shortform

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Of returns the words of a name that the text uses in that name only. Where there are
// several farms, "Foxhaven" is a short form of "Foxhaven Farm", and "Farm" is not.
func Of(name, text string) []string {
	words := strings.Fields(name)
	if len(words) < 2 {
		return nil
	}
	mentions := countWhole(text, name)
	var forms []string
	for _, word := range words {
		if mentions > 0 && countWhole(text, word) == mentions {
			forms = append(forms, word)
		}
	}
	return forms
}

// countWhole counts the places where a phrase stands with no letter on either side.
func countWhole(text, phrase string) int {
	pieces := strings.Split(text, phrase)
	count := 0
	for i := 1; i < len(pieces); i++ {
		before, _ := utf8.DecodeLastRuneInString(pieces[i-1])
		after, _ := utf8.DecodeRuneInString(pieces[i])
		if !unicode.IsLetter(before) && !unicode.IsLetter(after) {
			count++
		}
	}
	return count
}
