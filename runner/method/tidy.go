package method

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"fano/tasks"
)

var (
	latexText    = regexp.MustCompile(`\\(?:text|textbf|mathrm|mathbf|boxed)\{([^{}]*)\}`)
	leadingBold  = regexp.MustCompile(`^\*\*([^*]+)\*\*(?:$|[\s.,;])`)
	markerAgain  = regexp.MustCompile(`(?i)^(?:(?:the )?(?:final |correct )?(?:answer|name(?: alone)?)(?:\s*:| is\b:?)|it(?: is|'s| was)\b)\s*`)
	explanation  = regexp.MustCompile(`(?:,? (?:because|since|as (?:stated|mentioned|shown|per)|according to|based on)\b|, (?:as|which|who)\b| \(\p{Ll}| [—–-] \p{Ll}|—\p{Ll}).*$`)
	verdict      = regexp.MustCompile(`(?i)^(yes|no)[,;] `)
	abbreviation = regexp.MustCompile(`(?:^|[\s.])(?:\p{Lu}|Jr|Sr|St|Mt|Dr|Mr|Mrs|Ms|Inc|Ltd|Co|Corp|Bros|vs|No|Gen|Prof|Rev|Ft)\.$`)
	// What follows "the answer is" when the sentence is about the answer, and does not give it.
	commentary  = regexp.MustCompile(`^(?:(?:still|indeed|already|not) )?(?:correct|incorrect|right|wrong|accurate|unchanged|the same|as follows|supported|based|found|derived|consistent|given|in the (?:text|passage))\b|^(?i:no(?:thing| changes?| corrections?)? (?:is |are )?(?:needs?|needed|wrong)\b)`)
	sentenceEnd = regexp.MustCompile(`[.!?]["”*]*\s+`)
)

// isDecoration covers markup, quotes and emoji.
func isDecoration(r rune) bool {
	return strings.ContainsRune("*_`\"“”‘$<>[]{}#:", r) || r != '°' && unicode.In(r, unicode.White_Space, unicode.So, unicode.Variation_Selector)
}

// tidy strips what models put around an answer: markup, quotes, a full stop, an
// explanation, or a sentence that restates the question.
func tidy(value, question string) string {
	value = latexText.ReplaceAllString(latexText.ReplaceAllString(value, "$1"), "$1")
	value = strings.NewReplacer(`\(`, "", `\)`, "", `\[`, "", `\]`, "", `\ `, " ").Replace(value)
	value = listMarker.ReplaceAllString(strings.TrimLeft(value, " :"), "")
	if bold := leadingBold.FindStringSubmatch(value); bold != nil && !strings.HasSuffix(bold[1], ":") && sharedWords(bold[1], question) == 0 {
		value = bold[1]
	}
	value = markerAgain.ReplaceAllString(trimDecoration(strings.ReplaceAll(value, "**", "")), "")
	if first := sentences(value); len(first) > 0 {
		value = first[0]
	}
	if commentary.MatchString(value) {
		return ""
	}
	if match := verdict.FindStringSubmatch(value); match != nil {
		return match[1]
	}
	if names := ofAskedKind(newNames(value, question), question); len(names) == 1 && restates(value, question) && !choosesFrom(value, question) {
		return names[0]
	}
	if short := trimDecoration(explanation.ReplaceAllString(value, "")); isName(short) {
		return short
	}
	return trimDecoration(value)
}

func trimDecoration(value string) string {
	for {
		trimmed := strings.TrimRight(strings.TrimFunc(value, isDecoration), ",;")
		if !abbreviation.MatchString(trimmed) || len(trimmed) == 2 {
			trimmed = strings.TrimSuffix(trimmed, ".")
		}
		if len(trimmed) > 1 && slices.Contains([]string{"''", "()"}, trimmed[:1]+trimmed[len(trimmed)-1:]) {
			trimmed = trimmed[1 : len(trimmed)-1]
		}
		if trimmed == value {
			return value
		}
		value = trimmed
	}
}

// sentences splits text at line breaks and full stops, but not after an initial,
// an abbreviation or a list's number.
func sentences(text string) []string {
	var found []string
	for line := range strings.Lines(text) {
		line = listMarker.ReplaceAllString(strings.TrimSpace(line), "")
		start := 0
		for _, end := range sentenceEnd.FindAllStringIndex(line, -1) {
			if !abbreviation.MatchString(line[max(start, end[0]-8) : end[0]+1]) {
				found = append(found, strings.TrimSpace(line[start:end[1]]))
				start = end[1]
			}
		}
		if start < len(line) {
			found = append(found, line[start:])
		}
	}
	return found
}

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

func startsUpper(word string) bool {
	for _, r := range word {
		return unicode.IsUpper(r) || unicode.IsDigit(r)
	}
	return false
}

// isName reports whether text is a few capitalised words or numbers.
func isName(text string) bool {
	words := strings.Fields(text)
	return len(words) > 0 && len(words) <= bareWords && slices.ContainsFunc(words, startsUpper) &&
		!slices.ContainsFunc(words, func(word string) bool { return !startsUpper(word) && !joiners[word] })
}

// sharedWords counts the words of substance that text has from the question.
func sharedWords(text, question string) int {
	asked, shared := wordSet(plainWords(question)), 0
	for word := range wordSet(plainWords(text)) {
		if asked[word] && !openers[word] {
			shared++
		}
	}
	return shared
}

var possessive = regexp.MustCompile(`['’]s\b`)

func plainWords(text string) string {
	return tasks.Normalize(strings.NewReplacer("“", "", "”", "").Replace(possessive.ReplaceAllString(text, "")))
}

var copula = regexp.MustCompile(` (?:is|was|are|were) `)

// restates reports whether text is a sentence made from the question, as opposed
// to an answer that happens to share a word with it.
func restates(text, question string) bool {
	shared := sharedWords(text, question)
	return !isName(trimDecoration(text)) && (shared >= 2 || shared == 1 && (copula.MatchString(text) || linksTwoNames(text)))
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
		if wordSet(plainWords(name))[strings.ToLower(kind[1])] {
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

// linksTwoNames reports whether text has the shape of "Oda Venn joined Brimlow Mills".
func linksTwoNames(text string) bool {
	words := strings.Fields(text)
	return len(words) >= 3 && startsUpper(words[0]) && !openers[strings.ToLower(words[0])] && startsUpper(words[len(words)-1])
}

// newNames returns the distinct runs of capitalised words and numbers in a
// sentence that the question does not have.
func newNames(sentence, question string) []string {
	asked := wordSet(plainWords(question))
	var names, run []string
	endRun := func() {
		for len(run) > 0 && !startsUpper(run[len(run)-1]) {
			run = run[:len(run)-1]
		}
		name := strings.Join(run, " ")
		if slices.ContainsFunc(strings.Fields(plainWords(name)), func(w string) bool { return !asked[w] && !joiners[w] }) && !slices.Contains(names, name) {
			names = append(names, name)
		}
		run = nil
	}
	for i, raw := range strings.Fields(sentence) {
		word := trimDecoration(possessive.ReplaceAllString(strings.Trim(raw, "()!"), ""))
		switch opener := openers[strings.ToLower(word)]; {
		case startsUpper(word) && (!opener || i > 0 && len(run) > 0):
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
