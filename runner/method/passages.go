package method

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"fano/internal/prose"
	"fano/runner/trace"
)

// A passage is a sentence of the context, with what it takes to read it alone.
type passage struct {
	trace.Span
	// heading is the title above it, and antecedent the sentence that its opening
	// pronoun points back to. Either may be empty.
	heading, antecedent trace.Span
}

// spans lists the parts that are not empty, in the context's order.
func (p passage) spans() (all []trace.Span) {
	for _, span := range []trace.Span{p.heading, p.antecedent, p.Span} {
		if span.Stop > span.Start {
			all = append(all, span)
		}
	}
	return all
}

const (
	// maxPassageBytes cuts text that has no sentences.
	maxPassageBytes = 800
	// shortLine is less than any width at which prose is wrapped.
	shortLine = 60
)

var (
	paragraph   = regexp.MustCompile(`(?:[^\S\n]*\S[^\n]*(?:\n|$))+`)
	ownLine     = regexp.MustCompile(`^\s*(?:#{1,6} |[-*•>] |\d+[.)] |\|)`)
	pronoun     = regexp.MustCompile(`^(?:It|Its|He|His|She|Her|They|Their|This|These)\b`)
	sentenceCut = regexp.MustCompile(`[.!?]["”*)]*[\s\p{Zs}]+|[。！？]`)
)

// passagesOf cuts a context into sentences. A Markdown heading holds until the next
// one, and a title line for the paragraph that it opens.
func passagesOf(context string) (all []passage) {
	var section trace.Span
	for _, at := range paragraph.FindAllStringIndex(context, -1) {
		heading := section
		var antecedent trace.Span
		blocks := blocksOf(context, at[0], at[1])
		for i, block := range blocks {
			text := context[block.Start:block.Stop]
			last, _ := utf8.DecodeLastRuneInString(text)
			if strings.HasPrefix(text, "#") && ownLine.MatchString(text) && len(text) < maxPassageBytes {
				section, heading = block, block
				continue
			}
			isTitleLine := i == 0 && len(blocks) > 1 && len(text) < shortLine && !strings.ContainsRune(".!?。", last) && !ownLine.MatchString(text)
			if isTitleLine {
				heading = block // and a passage, as it may be a line like any other
			}
			for _, span := range sentenceSpans(context, block) {
				next := passage{Span: span}
				if heading != block {
					next.heading = heading
				}
				if pronoun.MatchString(context[span.Start:span.Stop]) {
					next.antecedent = antecedent
				} else if heading != block {
					antecedent = span
				}
				all = append(all, next)
			}
		}
	}
	return all
}

// blocksOf joins a paragraph's lines where they are only wrapped.
func blocksOf(context string, start, stop int) (blocks []trace.Span) {
	wrapped := false
	for line := range strings.Lines(context[start:stop]) {
		span := trimmed(context, trace.Span{Start: start, Stop: start + len(line)})
		first, _ := utf8.DecodeRuneInString(context[span.Start:span.Stop])
		if n := len(blocks); n > 0 && !ownLine.MatchString(line) && (wrapped || unicode.IsLower(first) && context[blocks[n-1].Start] != '#') {
			blocks[n-1].Stop = span.Stop
		} else {
			blocks = append(blocks, span)
		}
		start += len(line)
		wrapped = span.Stop-span.Start >= shortLine && first != '#'
	}
	return blocks
}

// sentenceSpans cuts a block into sentences, and any that is too long again at a space.
func sentenceSpans(context string, block trace.Span) (spans []trace.Span) {
	start := block.Start
	add := func(stop int) {
		for start < stop {
			cut := stop
			if stop-start > maxPassageBytes {
				cut = start + maxPassageBytes
				if space := strings.LastIndexAny(context[start:cut], " \n"); space > 0 {
					cut = start + space
				}
				for cut > start+1 && !utf8.RuneStart(context[cut]) {
					cut--
				}
			}
			if span := trimmed(context, trace.Span{Start: start, Stop: cut}); span.Stop > span.Start {
				spans = append(spans, span)
			}
			start = cut
		}
	}
	for _, end := range sentenceCut.FindAllStringIndex(context[block.Start:block.Stop], -1) {
		if mark := block.Start + end[0]; !prose.EndsInAbbreviation(context[start : mark+1]) {
			add(block.Start + end[1])
		}
	}
	add(block.Stop)
	return spans
}

func trimmed(context string, span trace.Span) trace.Span {
	text := strings.TrimLeftFunc(context[span.Start:span.Stop], unicode.IsSpace)
	start := span.Stop - len(text)
	return trace.Span{Start: start, Stop: start + len(strings.TrimRightFunc(text, unicode.IsSpace))}
}
