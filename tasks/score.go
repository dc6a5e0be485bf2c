package tasks

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// A Rule says how a prediction is scored.
type Rule string

const (
	// RuleHotpot is HotpotQA's word F1, in which a wrong yes or no earns nothing.
	RuleHotpot Rule = "hotpot"
	// RuleSquad is the word F1 of SQuAD and MuSiQue.
	RuleSquad Rule = "squad"
	// RuleExact gives 1 to an exact match after normalising, and otherwise 0.
	RuleExact Rule = "exact"
	// RuleText is RuleHotpot for users' own answers. It tells apart what the official
	// scripts do not, such as 5 and -5.
	RuleText Rule = "text"
	// RuleTextExact is RuleExact with the distinctions of RuleText.
	RuleTextExact Rule = "text-exact"
)

// Score returns a prediction's best F1 over the gold answers, and whether it
// matches one of them exactly.
func (r Rule) Score(prediction string, answers []string) (f1 float64, exact bool) {
	predicted := r.Normalize(prediction)
	for _, answer := range answers {
		gold := r.Normalize(answer)
		f1 = max(f1, r.f1(predicted, gold))
		exact = exact || predicted == gold
	}
	return f1, exact
}

// Normalize puts an answer in the form in which the rule compares it.
func (r Rule) Normalize(answer string) string {
	if r == RuleText || r == RuleTextExact {
		return normalizeText(answer)
	}
	return Normalize(answer)
}

func (r Rule) f1(predicted, gold string) float64 {
	allOrNothing := r == RuleExact || r == RuleTextExact ||
		r == RuleSquad && (predicted == "" || gold == "") ||
		(r == RuleHotpot || r == RuleText) && (isVerdict(predicted) || isVerdict(gold))
	switch {
	case !allOrNothing:
		return wordF1(strings.Fields(predicted), strings.Fields(gold))
	case predicted == gold:
		return 1
	default:
		return 0
	}
}

func isVerdict(answer string) bool {
	return answer == "yes" || answer == "no" || answer == "noanswer"
}

// wordF1 is 2PR/(P+R) over the two bags of words.
func wordF1(predicted, gold []string) float64 {
	unmatched := map[string]int{}
	for _, word := range gold {
		unmatched[word]++
	}
	shared := 0.0
	for _, word := range predicted {
		if unmatched[word] > 0 {
			unmatched[word]--
			shared++
		}
	}
	if shared == 0 {
		return 0
	}
	precision, recall := shared/float64(len(predicted)), shared/float64(len(gold))
	return 2 * precision * recall / (precision + recall)
}

var (
	asciiPunctuation = regexp.MustCompile(`[[:punct:]]`)
	// Python's \w, which Go's \b does not follow beyond ASCII.
	wordRun = regexp.MustCompile(`[\pL\pN_]+`)
)

// Normalize puts an answer in the form in which the official scripts compare
// it: lower case, without ASCII punctuation or articles, and singly spaced.
func Normalize(answer string) string {
	text := asciiPunctuation.ReplaceAllString(cases.Lower(language.Und).String(answer), "")
	text = wordRun.ReplaceAllStringFunc(text, func(word string) string {
		if word == "a" || word == "an" || word == "the" {
			return " "
		}
		return word
	})
	return strings.Join(strings.FieldsFunc(text, isPythonSpace), " ")
}

func isPythonSpace(r rune) bool {
	return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f
}
