package prose

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"fano/tasks"
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// joiners stand in lower case inside names and titles.
	joiners = wordSet("a an the of in on at to for from by with and or de del la le van von der")
	// openers are capitalised only because they begin a sentence.
	openers = wordSet(`a an the of in on at to for from by with and or so thus therefore hence it its this that these there they he
		she we i is was are were has had did does what which who whom whose where when how according based as since given after
		finally consequently however then now answer question step yes no not if from observation thought action intermediate final`)
)

var signedNumber = regexp.MustCompile(`^[-−\p{Sc}]{1,2}\d`)

// StartsUpper reports whether a word is capitalised or a number.
func StartsUpper(word string) bool {
	for _, r := range word {
		return unicode.IsUpper(r) || unicode.IsDigit(r) || signedNumber.MatchString(word)
	}
	return false
}

// NameWords is the most words that a name is taken to have.
const NameWords = 8

// IsName reports whether text is a few capitalised words or numbers.
func IsName(text string) bool {
	words := strings.Fields(text)
	return len(words) > 0 && len(words) <= NameWords && slices.ContainsFunc(words, StartsUpper) &&
		!slices.ContainsFunc(words, func(word string) bool { return !StartsUpper(word) && !joiners[word] })
}

// SharedWords counts the words of substance that text has from the question.
func SharedWords(text, question string) int {
	asked := wordSet(PlainWords(question))
	shared := 0
	for word := range wordSet(PlainWords(text)) {
		if asked[word] && !openers[word] {
			shared++
		}
	}
	return shared
}

var (
	possessive    = regexp.MustCompile(`['’]s\b`)
	withoutQuotes = strings.NewReplacer("“", "", "”", "")
)

// PlainWords is text in lower case, without punctuation, articles or possessives.
func PlainWords(text string) string {
	return tasks.Normalize(withoutQuotes.Replace(possessive.ReplaceAllString(norm.NFC.String(text), "")))
}

var copula = regexp.MustCompile(` (?:is|was|are|were) `)

// Restates reports whether text is a sentence made from the question, as opposed
// to an answer that happens to share a word with it.
func Restates(text, question string) bool {
	shared := SharedWords(text, question)
	return !IsName(TrimDecoration(text)) && (shared >= 2 || shared == 1 && (copula.MatchString(text) || linksTwoNames(text)))
}

// linksTwoNames reports whether text has the shape of "Oda Venn joined Brimlow Mills".
func linksTwoNames(text string) bool {
	words := strings.Fields(text)
	return len(words) >= 3 && StartsUpper(words[0]) && !openers[strings.ToLower(words[0])] && StartsUpper(words[len(words)-1])
}

// NewNames returns the distinct runs of capitalised words and numbers in a
// sentence that the question does not have.
func NewNames(sentence, question string) []string {
	asked := wordSet(PlainWords(question))
	seen := map[string]bool{}
	isNew := func(word string) bool { return !asked[word] && !joiners[word] }
	var names, run []string
	endRun := func() {
		for len(run) > 0 && !StartsUpper(run[len(run)-1]) {
			run = run[:len(run)-1]
		}
		name := strings.Join(run, " ")
		if name != "" && !seen[name] && slices.ContainsFunc(strings.Fields(PlainWords(name)), isNew) {
			names = append(names, name)
			seen[name] = true
		}
		run = nil
	}
	for i, raw := range strings.Fields(sentence) {
		word := TrimDecoration(possessive.ReplaceAllString(strings.Trim(raw, "()!"), ""))
		opener := openers[strings.ToLower(word)]
		switch {
		case StartsUpper(word) && (!opener || i > 0 && len(run) > 0):
			run = append(run, word)
		case len(run) > 0 && (word == "of" || joiners[word] && !opener):
			run = append(run, word)
		default:
			endRun()
		}
		if strings.ContainsAny(raw[len(raw)-1:], `,;:")`) || possessive.MatchString(raw) {
			endRun()
		}
	}
	endRun()
	return names
}
