package method

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"fano/internal/prose"
	"fano/runner/trace"
)

// An index ranks a context's passages by BM25. The libraries that offer it are
// search engines, with files, goroutines and no fixed order for ties.
type index struct {
	context  string
	passages []passage
	// postings lists, for each term, the passage of each of its occurrences, in order.
	postings map[string][]int32
	// lengths counts the terms of each passage.
	lengths    []float64
	meanLength float64
	// stems caches the stem of each word.
	stems map[string]string
}

func newIndex(context string) *index {
	x := &index{context: context, passages: passagesOf(context), postings: map[string][]int32{}, stems: map[string]string{}}
	for i := range x.passages {
		terms := x.terms(x.text(i))
		for _, term := range terms {
			x.postings[term] = append(x.postings[term], int32(i))
		}
		x.lengths = append(x.lengths, float64(len(terms)))
		x.meanLength += float64(len(terms)) / float64(len(x.passages))
	}
	return x
}

func (x *index) sentence(i int) string { return x.context[x.passages[i].Start:x.passages[i].Stop] }

// text is a passage as the model sees it.
func (x *index) text(i int) string {
	var parts []string
	for _, span := range x.passages[i].spans() {
		parts = append(parts, x.context[span.Start:span.Stop])
	}
	return strings.Join(parts, "\n")
}

// spans shows passages in the given order, each heading only where it changes.
func (x *index) spans(passages []int) (all []trace.Span) {
	var last []trace.Span
	for _, i := range passages {
		own := x.passages[i].spans()
		for _, span := range own {
			if !slices.Contains(last, span) {
				all = append(all, span)
			}
		}
		last = own
	}
	return all
}

// A word of Chinese or Japanese has no spaces around it, so each character is one.
var word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\p{Han}\p{Hiragana}\p{Katakana}\s\pP\pS\pZ]+`)

// terms returns the stems of the words of substance.
func (x *index) terms(text string) (terms []string) {
	for _, w := range word.FindAllString(strings.ToLower(text), -1) {
		stem, known := x.stems[w]
		if !known && !english.IsStopWord(w) {
			stem = english.Stem(w, true)
			x.stems[w] = stem
		}
		if stem != "" {
			terms = append(terms, stem)
		}
	}
	return terms
}

// A query gives each term a weight.
type query map[string]float64

// nameWeight puts passages about the right thing before those that only use the right words.
const nameWeight = 3

func (x *index) queryOf(question string) query {
	q := query{}
	for _, w := range word.FindAllString(question, -1) {
		for _, term := range x.terms(w) {
			q[term] = max(q[term], 1)
			if prose.StartsUpper(w) {
				q[term] = nameWeight
			}
		}
	}
	return q
}

// BM25's constants. b is low because a short sentence is not more to the point than a long one.
const bm25K, bm25B = 1.2, 0.1

// rank returns every passage, the best first and ties in the context's order, by
// Σ weight · ln(1 + (N-n+½)/(n+½)) · f(k+1) / (f + k(1 - b + b·length/mean)).
func (x *index) rank(q query) (order []int) {
	scores := make([]float64, len(x.passages))
	for _, term := range slices.Sorted(maps.Keys(q)) { // a fixed order, since sums are rounded
		counts := map[int32]float64{}
		for _, i := range x.postings[term] {
			counts[i]++
		}
		n := float64(len(counts))
		rarity := math.Log(1 + (float64(len(scores))-n+0.5)/(n+0.5))
		for i, f := range counts {
			scores[i] += q[term] * rarity * f * (bm25K + 1) / (f + bm25K*(1-bm25B+bm25B*x.lengths[i]/x.meanLength))
		}
	}
	for i := range scores {
		order = append(order, i)
		scores[i] = math.Round(scores[i] * 1e6) // so that ties are the same on every processor
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return order
}

// page takes passages from the front of order, up to maxCount and pageBytes, but at least one.
func (x *index) page(order []int, maxCount int) []int {
	size := 0
	for n, i := range order {
		size += len(x.text(i))
		if n == maxCount || n > 0 && size > pageBytes {
			return order[:n]
		}
	}
	return order
}

// pageBytes is about 1,000 tokens of prose.
const pageBytes = 4000
