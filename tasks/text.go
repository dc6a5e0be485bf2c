package tasks

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// oneSpelling gives a single form to marks that people type in several.
var oneSpelling = strings.NewReplacer(
	"−", "-", "‐", "-", "‑", "-", "–", "-", "—", " ",
	"ʼ", "", "´", "", "`", "", // apostrophes that Unicode does not count as punctuation
)

var (
	thousands = regexp.MustCompile(`\b[1-9]\d{0,2}(?:,\d{3})+\b`)
	// rewrites are made in order.
	rewrites = []struct {
		pattern *regexp.Regexp
		text    string
	}{
		{regexp.MustCompile(`(-?)([\p{Sc}%‰])`), " $2 $1"},    // a unit is a word, so that "5 %" is "5%"
		{regexp.MustCompile(`(^|[\s(+-])\.(\d)`), "${1}0.$2"}, // .5
		{regexp.MustCompile(`(^|\s)\+(\d)`), "$1$2"},          // +5
	}
)

// normalizeText is Normalize for answers in any script, and for numbers and symbols. It
// drops all of Unicode's punctuation, except where that changes the meaning.
func normalizeText(answer string) string {
	text := oneSpelling.Replace(norm.NFC.String(cases.Fold().String(width.Fold.String(answer))))
	text = thousands.ReplaceAllStringFunc(text, func(number string) string { return strings.ReplaceAll(number, ",", "") })
	for _, rewrite := range rewrites {
		text = rewrite.pattern.ReplaceAllString(text, rewrite.text)
	}
	runes := []rune("  " + text + " ")
	var kept strings.Builder
	for i, r := range runes {
		if !unicode.IsPunct(r) || isMeaningful(runes[i-2:i], r, runes[i+1]) {
			kept.WriteRune(r)
		}
	}
	return strings.Join(withoutArticles(strings.Fields(kept.String())), " ")
}

// isMeaningful judges a punctuation mark by the two runes before it and the one after.
func isMeaningful(before []rune, mark, next rune) bool {
	last := before[1]
	switch {
	case mark == '%' || mark == '‰':
		return true
	case unicode.IsDigit(last) && unicode.IsDigit(next): // 3.14, 1/2, 2-1
		return true
	case mark == '#': // C#
		return unicode.IsLetter(last)
	case mark != '-':
		return false
	case unicode.IsDigit(next): // -5 and 1e-5, but not B-52
		return !unicode.IsLetter(last) || last == 'e' && unicode.IsDigit(before[0])
	default: // A-
		return unicode.IsLetter(last) && !unicode.IsLetter(next)
	}
}

// withoutArticles keeps a last word, which is no article: "A" or "vitamin A".
func withoutArticles(words []string) (kept []string) {
	for i, word := range words {
		if i == len(words)-1 || word != "a" && word != "an" && word != "the" {
			kept = append(kept, word)
		}
	}
	return kept
}
