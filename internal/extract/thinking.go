package extract

import (
	"regexp"
	"slices"
	"strings"
)

// thinkingMarks holds the patterns that open and close a thought in each family.
var thinkingMarks = []struct{ opens, closes string }{
	// Qwen, DeepSeek, EXAONE, Seed and most others
	{`(?i:<(?:\w{1,12}[:_])?(?:think(?:ing)?|thoughts?|reasoning|scratchpad)>)`, `(?i:</(?:\w{1,12}[:_])?(?:think(?:ing)?|thoughts?|reasoning|scratchpad)>)`},
	{`\[THINK\]`, `\[/THINK\]`},                        // Magistral
	{`◁think▷`, `◁/think▷`},                            // Kimi
	{`<\|channel>(?:thought)?`, `<channel\|>`},         // Gemma 4
	{`<unused94>(?:thought)?`, `<unused95>`},           // MedGemma
	{`<\|begin_of_thought\|>`, `<\|end_of_thought\|>`}, // OpenThinker
	{`<\|START_THINKING\|>`, `<\|END_THINKING\|>`},     // Command
	{`<\|inner_prefix\|>`, `<\|inner_suffix\|>`},       // Apertus
	// Granite and Apriel
	{`\A\s*Here is my thought process:`, `(?m:^Here is my response:)`},
	{`\A\s*Here are my reasoning steps:`, `\[BEGIN FINAL RESPONSE\]`},
	// gpt-oss, with its tokens and as it reads when a server drops them
	{`<\|channel\|>(?:analysis|commentary)(?:<\|message\|>)?`, `(?:<\|end\|>\s?)?(?:<\|start\|>assistant)?<\|channel\|>final\s?(?:<\|message\|>)?`},
	{`\Aanalysis\B`, `assistantfinal`},
}

// thinkingMark matches any of them. Its group is set for one that closes.
var thinkingMark = func() *regexp.Regexp {
	var opens, closes []string
	for _, marks := range thinkingMarks {
		opens = append(opens, marks.opens)
		closes = append(closes, marks.closes)
	}
	return regexp.MustCompile(`(` + strings.Join(closes, "|") + `)|` + strings.Join(opens, "|"))
}()

// markSigns lists texts of which every mark holds one. Most replies hold none, and
// looking for these is far quicker than matching the pattern.
var markSigns = []string{"<", "[", "◁", "Here ", "analysis", "assistantfinal"}

// marksIn returns the submatch indices of the first n marks, or of all if n is negative.
func marksIn(text string, n int) [][]int {
	if !slices.ContainsFunc(markSigns, func(sign string) bool { return strings.Contains(text, sign) }) {
		return nil
	}
	return thinkingMark.FindAllStringSubmatchIndex(text, n)
}

// SplitThinking parts what a model wrote into its reply and the thinking that
// leaked into it. A closing mark alone ends thinking that the template began, and
// thinking that is never closed runs to the end.
func SplitThinking(text string) (reply, thinking string) {
	var said, thought []string
	inside := false // a thought
	start := 0
	for _, mark := range marksIn(text, -1) {
		piece := text[start:mark[0]]
		closes := mark[2] >= 0
		if _, ended := ownTurn(piece); ended && !inside {
			break // what follows is a turn that the model made up
		}
		if inside || closes {
			thought = append(thought, piece)
		} else {
			said = append(said, piece)
		}
		inside = !closes
		start = mark[1]
	}
	if start == 0 {
		return text, ""
	}
	if inside {
		thought = append(thought, text[start:])
	} else {
		said = append(said, text[start:])
	}
	return strings.TrimLeft(strings.Join(said, ""), " \r\n"), strings.TrimSpace(strings.Join(thought, "\n"))
}

// BeginsInThought reports whether text closes a thought that it did not open, which
// shows that the model's chat template opens one.
func BeginsInThought(text string) bool {
	marks := marksIn(text, 1)
	if len(marks) == 0 {
		return false
	}
	before := text[:marks[0][0]]
	closes := marks[0][2] >= 0
	return closes && strings.TrimSpace(before) != ""
}
