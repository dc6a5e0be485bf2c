package extract

import (
	"regexp"
	"slices"
	"strings"

	"fano/internal/prose"
)

// tidy strips what models put around an answer. Each step sees what the last has left.
func tidy(value, question string) string {
	value = withoutLaTeX(value)
	value = bullet.ReplaceAllString(strings.TrimLeft(value, " :"), "")
	value = boldStart(value, question)
	value = markerAgain.ReplaceAllString(prose.TrimDecoration(strings.ReplaceAll(value, "**", "")), "")
	value = firstSentence(value)
	if commentary.MatchString(value) {
		return ""
	}
	return prose.TrimDecoration(withoutReasons(value, question))
}

var (
	markerAgain = regexp.MustCompile(`(?i)^(?:(?:the )?(?:final |correct )?(?:answer|name(?: alone)?)(?:\s*:| is\b:?)|it(?: is|'s| was)\b)\s*`)
	// What follows "the answer is" when the sentence is about the answer, and does not give it.
	commentary = regexp.MustCompile(`^(?:(?:still|indeed|already|not) )?(?:correct|incorrect|right|wrong|accurate|unchanged|the same|as follows|supported|based|found|derived|consistent|given|in the (?:text|passage))\b|^(?i:no(?:thing| changes?| corrections?)? (?:is |are )?(?:needs?|needed|wrong)\b)`)
)

// latex lists its commands in the order in which they are replaced.
var latex = []struct {
	command *regexp.Regexp
	text    string
}{
	{regexp.MustCompile(`(\d)(?:\\,|\{,\})(\d)`), "$1,$2"}, // thousands
	{regexp.MustCompile(`\\(?:[ ,;:]|(?:q?quad|thinspace|enspace|space)\b ?)`), " "},
	{regexp.MustCompile(`([\pL.}])~|~([\pL\\])`), "$1 $2"}, // a tie; between numbers it is a range
	{regexp.MustCompile(`\\[()[\]!]`), ""},
	{regexp.MustCompile(`\\([&%$#_])`), "$1"},
}

var (
	latexFont     = regexp.MustCompile(`\\(?:text(?:bf|it|rm|sf|tt)?|math(?:rm|bf|it|sf|tt)|mbox|boxed)\{`)
	withoutBraces = strings.NewReplacer("{", "", "}", "")
)

func withoutLaTeX(value string) string {
	plain := value
	for _, l := range latex {
		plain = l.command.ReplaceAllString(plain, l.text)
	}
	if latexFont.MatchString(plain) {
		plain = withoutBraces.Replace(latexFont.ReplaceAllString(plain, ""))
	}
	if plain == value {
		return value
	}
	return strings.Join(strings.Fields(plain), " ")
}

var leadingBold = regexp.MustCompile(`^\*\*([^*]+)\*\*(?:$|[\s.,;])`)

// boldStart returns the bold words that value begins with, unless they are a label or the question's.
func boldStart(value, question string) string {
	if bold := leadingBold.FindStringSubmatch(value); bold != nil && !strings.HasSuffix(bold[1], ":") && prose.SharedWords(bold[1], question) == 0 {
		return bold[1]
	}
	return value
}

func firstSentence(value string) string {
	if sentences := prose.Sentences(value); len(sentences) > 0 {
		return sentences[0]
	}
	return value
}

var (
	yesOrNo     = regexp.MustCompile(`(?i)^(yes|no)[,;] `)
	explanation = regexp.MustCompile(`(?:,? (?:because|since|as (?:stated|mentioned|shown|per)|according to|based on)\b|, (?:as|which|who)\b| \(\p{Ll}| [—–-] \p{Ll}|—\p{Ll}).*$`)
)

// withoutReasons takes the answer out of a sentence that explains it or restates the question.
func withoutReasons(sentence, question string) string {
	if match := yesOrNo.FindStringSubmatch(sentence); match != nil {
		return match[1]
	}
	if prose.Restates(sentence, question) && !choosesFrom(sentence, question) {
		if names := ofAskedKind(prose.NewNames(sentence, question), question); len(names) == 1 {
			return names[0]
		}
	}
	if short := prose.TrimDecoration(explanation.ReplaceAllString(sentence, "")); prose.IsName(short) {
		return short
	}
	return sentence
}

var askedKind = regexp.MustCompile(`^(?:\pL+ )?[Ww]h(?:ich|at) (\pL+)`)

// ofAskedKind keeps the farms among names if the question begins "Which farm", since a
// sentence that answers it may also name the entity in between. If no name shows that
// kind, it keeps them all.
func ofAskedKind(names []string, question string) []string {
	kind := askedKind.FindStringSubmatch(question)
	if kind == nil {
		return names
	}
	var kept []string
	for _, name := range names {
		if slices.Contains(strings.Fields(prose.PlainWords(name)), strings.ToLower(kind[1])) {
			kept = append(kept, name)
		}
	}
	if len(kept) == 0 {
		return names
	}
	return kept
}

var secondOption = regexp.MustCompile(` or (?:the )?["“]?[\p{Lu}\d]`)

// choosesFrom reports whether text answers "A or B?", so that a new name in it, such as
// a year, is only a reason. A text that repeats the "or" has it from a title.
func choosesFrom(text, question string) bool {
	return secondOption.MatchString(question) && !secondOption.MatchString(text)
}
