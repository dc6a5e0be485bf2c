package extract

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"fano/internal/prose"
	"fano/tasks"
)

// candidates yields the texts that may hold the answer, the likeliest first: those
// after a firm marker from last to first, then those after a loose one, and then
// what the reply concludes with.
func candidates(reply, question string, finished bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		lines := beforeInventedQuestions(linesOf(reply), question)
		if !yieldMarked(firm, lines, yield) || !finished {
			return
		}
		if yieldMarked(loose, lines, yield) {
			yield(conclusion(lines, question))
		}
	}
}

var (
	bullet   = regexp.MustCompile(`^[-*•>]\s+`)
	numbered = regexp.MustCompile(`^\d+[.)]\s+`)
	// firstItem tells a list of one from "1. FC Selm".
	firstItem = regexp.MustCompile(`^1[.)]\s+\W*\p{Lu}\p{Ll}\D*$`)
)

// linesOf returns the lines that say something, without the bullets and numbers of lists.
func linesOf(reply string) (lines []string) {
	numbers := 0
	for line := range strings.Lines(reply) {
		line = strings.TrimSpace(line)
		isFence := strings.HasPrefix(line, "```") && strings.Count(line, "```") != 2
		if isFence || strings.Trim(line, "`*-_=\\[]$ ") == "" {
			continue
		}
		if numbered.MatchString(line) {
			numbers++
		}
		lines = append(lines, bullet.ReplaceAllString(line, ""))
	}
	for i, line := range lines {
		if numbers > 1 || firstItem.MatchString(line) {
			lines[i] = numbered.ReplaceAllString(line, "")
		}
	}
	return lines
}

// yieldMarked yields the marked values from last to first, and reports whether yield wants
// more. A marker that ends its line has the next line for its value.
func yieldMarked(kind markers, lines []string, yield func(string) bool) bool {
	for i, line := range slices.Backward(lines) {
		values := kind.values(line)
		if last := len(values) - 1; last >= 0 && strings.Trim(values[last], " :*_$") == "" && i+1 < len(lines) {
			values[last] = lines[i+1]
		}
		for _, value := range slices.Backward(values) {
			if !yield(value) {
				return false
			}
		}
	}
	return true
}

var newQuestion = regexp.MustCompile(`(?i)^\W*(?:question|q)[\s\d*]*:[*\s]*(.*)`)

// beforeInventedQuestions drops the questions that a model goes on to invent after it has
// answered. Questions that lead up to its answer stay.
func beforeInventedQuestions(lines []string, question string) []string {
	if !slices.ContainsFunc(lines, newQuestion.MatchString) {
		return lines // and spare the search for markers in every line
	}
	question = tasks.Normalize(question)
	// final means that the last answer was called final, and inSubQuestion that the last
	// question was not the one asked.
	var answered, final, inSubQuestion bool
	for i, line := range lines {
		match := newQuestion.FindStringSubmatch(line)
		switch {
		case match == nil && len(firm.values(line)) > 0:
			answered = true
			final = strings.Contains(strings.ToLower(line), "final answer")
		case match == nil:
		case tasks.Normalize(match[1]) == question:
			inSubQuestion = false
		case final || answered && !inSubQuestion:
			return lines[:i]
		default:
			inSubQuestion = true
		}
	}
	return lines
}

var concludes = regexp.MustCompile(`(?i)^\W*(?:so|thus|therefore|hence|in conclusion|consequently|this means)\b`)

// conclusion reads a finished reply that has no marker. It returns the sentence that
// concludes it, a name at either end, or else the last sentence that best restates the question.
func conclusion(lines []string, question string) string {
	statements := statementsIn(lines)
	if len(statements) == 0 {
		return ""
	}
	for _, sentence := range slices.Backward(statements) {
		if concludes.MatchString(sentence) && prose.Restates(sentence, question) {
			return sentence
		}
	}
	for _, end := range []string{statements[len(statements)-1], statements[0]} {
		if prose.IsName(tidy(end, question)) && !prose.Restates(end, question) {
			return end
		}
	}
	best, mostShared := "", 0
	for _, sentence := range statements {
		if shared := prose.SharedWords(sentence, question); shared >= mostShared && prose.Restates(sentence, question) {
			best, mostShared = sentence, shared
		}
	}
	isWholeReply := len(statements) == 1 && len(lines) == 1
	if best == "" && isWholeReply && len(strings.Fields(tidy(statements[0], question))) <= prose.NameWords {
		return statements[0]
	}
	return best
}

// statementsIn leaves out the sentences that ask, or that only announce what follows.
func statementsIn(lines []string) (statements []string) {
	for _, line := range lines {
		for _, sentence := range prose.Sentences(line) {
			if !strings.HasSuffix(strings.TrimRight(sentence, `*"`), "?") && !strings.HasSuffix(strings.TrimRight(sentence, "*"), ":") {
				statements = append(statements, sentence)
			}
		}
	}
	return statements
}
