package pool

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"fano/runner/trace"
)

// SampleStatistics measures the stored samples for the paper's Table 1. A sample that
// several runs hold counts once.
type SampleStatistics struct {
	seen       map[sampleVersion]bool
	groups     map[GroupKey]*SampleGroup
	sequential map[taskVariant]bool
}

type sampleVersion struct {
	trace.SampleKey
	digest string
}

type taskVariant struct{ task, variant string }

// A GroupKey names a SampleGroup.
type GroupKey struct {
	Task, Variant string
	Hops          int
}

// A SampleGroup is the samples of one task, variant and hop count.
type SampleGroup struct {
	GroupKey
	// ByLength counts the samples of each length.
	ByLength map[int]int
	// Orders holds each order in which a context states its evidence, such as "e2, e1".
	Orders map[string]bool
	// LengthError is the most tokens by which a context misses its length, or NaN.
	LengthError float64

	// positionSums adds up, over the located samples, where the first piece of evidence
	// stands, then the second, and so on.
	positionSums []float64
	located      int
}

// maxEvidence is the most pieces of evidence whose order and positions fit a table.
const maxEvidence = 8

// Groups returns the groups by task, variant and hop count.
func (s *SampleStatistics) Groups() []*SampleGroup {
	return slices.SortedFunc(maps.Values(s.groups), func(a, b *SampleGroup) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.Hops, b.Hops))
	})
}

// Sequential reports whether a task's samples are walks.
func (s *SampleStatistics) Sequential(task, variant string) bool {
	return s.sequential[taskVariant{task, variant}]
}

func (s *SampleStatistics) add(sample trace.Sample) {
	if s.seen == nil {
		s.seen = map[sampleVersion]bool{}
		s.groups = map[GroupKey]*SampleGroup{}
		s.sequential = map[taskVariant]bool{}
	}
	version := sampleVersion{sample.SampleKey, sample.Digest}
	if s.seen[version] {
		return
	}
	s.seen[version] = true
	key := GroupKey{sample.Task, sample.Variant, sample.Hops}
	if s.groups[key] == nil {
		s.groups[key] = &SampleGroup{GroupKey: key, ByLength: map[int]int{}, Orders: map[string]bool{}, LengthError: math.NaN()}
	}
	g := s.groups[key]
	g.ByLength[sample.Length]++
	lengthError := math.Abs(float64(sample.ContextTokens - sample.Length))
	if sample.Length > 0 && (math.IsNaN(g.LengthError) || lengthError > g.LengthError) {
		g.LengthError = lengthError
	}
	if len(sample.Inputs) > 0 {
		s.sequential[taskVariant{sample.Task, sample.Variant}] = true
	} else if len(sample.Evidence) == sample.Hops && sample.Hops > 0 && sample.Hops <= maxEvidence {
		g.locateEvidence(sample)
	}
}

// locateEvidence passes over a sample whose context lacks a piece of its evidence.
func (g *SampleGroup) locateEvidence(sample trace.Sample) {
	var middles []float64
	for _, sentence := range sample.Evidence {
		at := strings.Index(sample.Context, sentence)
		if at < 0 {
			return
		}
		middles = append(middles, (float64(at)+float64(len(sentence))/2)/float64(len(sample.Context)))
	}
	g.located++
	if g.positionSums == nil {
		g.positionSums = make([]float64, len(middles))
	}
	var order []string
	for i, middle := range slices.Sorted(slices.Values(middles)) {
		g.positionSums[i] += middle
		order = append(order, fmt.Sprint("e", slices.Index(middles, middle)+1))
	}
	g.Orders[strings.Join(order, ", ")] = true
}

// Positions returns where the pieces of evidence stand, from first to last. A position is
// the mean share of the context's bytes that come before the sentence's middle.
func (g *SampleGroup) Positions() []float64 {
	positions := make([]float64, len(g.positionSums))
	for i, sum := range g.positionSums {
		positions[i] = sum / float64(g.located)
	}
	return positions
}
