package mhqa

import (
	"strings"

	"fano/tasks/internal/seeded"
)

// The number of sentences in a paragraph.
const (
	shortestParagraph = 4
	longestParagraph  = 9
)

// evidenceOrder lists the hops, from 0, in the order in which the context states
// them: the paper's Table 1 up to 4 hops, and beyond it e2 first, e1 last and
// the rest shuffled.
func evidenceOrder(s seeded.Stream, hops int) []int {
	if table := [][]int{{0}, {1, 0}, {1, 2, 0}, {1, 3, 2, 0}}; hops <= len(table) {
		return table[hops-1]
	}
	order := make([]int, hops)
	for i := range order {
		order[i] = (i + 1) % hops
	}
	seeded.Shuffle(s, order[1:hops-1])
	return order
}

// interleave sets the i-th of h evidence sentences into the filler so that its
// middle is as near as can be to i/(h+1) of all tokens.
func interleave(evidence, filler []span) []span {
	total := totalTokens(evidence) + totalTokens(filler)
	sentences := make([]span, 0, len(evidence)+len(filler))
	written := 0
	for i, gold := range evidence {
		start := total*(i+1)/(len(evidence)+1) - gold.tokens/2
		for len(filler) > 0 && written+filler[0].tokens/2 < start {
			sentences = append(sentences, filler[0])
			written += filler[0].tokens
			filler = filler[1:]
		}
		sentences = append(sentences, gold)
		written += gold.tokens
	}
	return append(sentences, filler...)
}

// paragraphs joins sentences into a text. It doesn't know which are evidence, so
// its breaks can't give them away.
func paragraphs(s seeded.Stream, sentences []span) string {
	var text strings.Builder
	separator := ""
	left := 0 // sentences in this paragraph
	for _, sentence := range sentences {
		if left == 0 {
			left = shortestParagraph + s.Below(longestParagraph-shortestParagraph+1)
		}
		text.WriteString(separator)
		text.WriteString(sentence.text)
		separator = " "
		left--
		if left == 0 {
			separator = "\n\n"
		}
	}
	return text.String()
}
