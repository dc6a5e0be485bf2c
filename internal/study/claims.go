package study

import (
	"math"
	"slices"

	"fano/analysis"
	"fano/internal/names"
)

// The methods that the paper's claims are about.
const (
	infoQA = "infoqa"
	cot    = "cot"
	direct = "direct"
)

// retrieval is not one of the paper's methods. It is contrasted apart from them, so that
// it does not widen their joint intervals.
const retrieval = "infoqa-retrieve"

// A Difference is a contrast with its paired estimate.
type Difference struct {
	analysis.Contrast
	analysis.Estimate
}

// A Sign says on which side of 0 a whole interval lies.
type Sign int

// The signs. An interval that holds 0, or is withheld, is Unclear.
const (
	Unclear Sign = iota
	Positive
	Negative
)

// Sign returns the sign of the difference's interval.
func (d Difference) Sign() Sign {
	switch {
	case d.Low > 0:
		return Positive
	case d.High < 0:
		return Negative
	}
	return Unclear
}

// estimate gives the contrasts intervals that hold together.
func (s *Study) estimate(contrasts []analysis.Contrast) []Difference {
	var all []Difference
	for i, e := range s.Differences(contrasts...) {
		all = append(all, Difference{contrasts[i], e})
	}
	return all
}

func (s *Study) contrastMethods() []Difference {
	methods := slices.DeleteFunc(slices.Clone(s.Methods), func(method string) bool { return method == retrieval })
	if slices.Contains(methods, infoQA) {
		return s.againstEach(infoQA, methods)
	}
	var contrasts []analysis.Contrast
	for i, method := range methods {
		for _, other := range methods[:i] {
			contrasts = append(contrasts, analysis.Between(method, other, s.Block))
		}
	}
	return s.estimate(contrasts)
}

// RetrievalDifferences sets InfoQA with retrieval against each other method.
func (s *Study) RetrievalDifferences() []Difference {
	if !slices.Contains(s.Methods, retrieval) {
		return nil
	}
	return s.againstEach(retrieval, s.Methods)
}

func (s *Study) againstEach(method string, others []string) []Difference {
	var contrasts []analysis.Contrast
	for _, other := range others {
		if other != method {
			contrasts = append(contrasts, analysis.Between(method, other, s.Block))
		}
	}
	return s.estimate(contrasts)
}

// Best returns the method with the highest mean F1, or "" if none has one.
func (s *Study) Best() string { return s.bestOf(func(string) bool { return true }) }

func (s *Study) bestOf(qualifies func(method string) bool) string {
	best := ""
	highest := math.Inf(-1)
	for _, method := range s.Methods {
		if mean := s.Average(method, s.Block).Value; qualifies(method) && mean > highest {
			best, highest = method, mean
		}
	}
	return best
}

// InfoQAOverBaseline is InfoQA's lead over the best baseline, if the grid has both.
func (s *Study) InfoQAOverBaseline() (Difference, bool) {
	return s.infoQAOver(s.bestOf(names.IsBaseline))
}

func (s *Study) infoQAOver(other string) (Difference, bool) {
	for _, d := range s.MethodDifferences() {
		if d.Method == infoQA && d.Other == other && d.Known() {
			return d, true
		}
	}
	return Difference{}, false
}

// A ClaimKind is one of the paper's findings.
type ClaimKind int

// The paper's findings.
const (
	FallsWithLength ClaimKind = iota
	FallsWithHops
	CoTBeatsDirect
	InfoQABeatsBaseline
	NeedsDecomposition
	NeedsPruning
)

// A Claim is a finding of the paper, tested here. It holds if its difference is Positive.
type Claim struct {
	Kind ClaimKind
	Difference
}

// Claims tests what the paper found, as far as the grid allows.
func (s *Study) Claims() []Claim {
	if len(s.Block.Lengths) == 0 {
		return nil
	}
	claims := s.trendClaims()
	if d, ok := s.InfoQAOverBaseline(); ok {
		claims = append(claims, Claim{InfoQABeatsBaseline, d})
	}
	if d, ok := s.infoQAOver("infoqa-no-decomposition"); ok {
		claims = append(claims, Claim{NeedsDecomposition, d})
	}
	if d, ok := s.infoQAOver("infoqa-no-pruning"); ok {
		claims = append(claims, Claim{NeedsPruning, d})
	}
	return claims
}

// trendClaims tests the claims about a single pass, on CoT or else on the first method.
func (s *Study) trendClaims() []Claim {
	method := s.Methods[0]
	if slices.Contains(s.Methods, cot) {
		method = cot
	}
	var kinds []ClaimKind
	var contrasts []analysis.Contrast
	add := func(kind ClaimKind, other string, block, otherBlock analysis.Block) {
		kinds = append(kinds, kind)
		contrasts = append(contrasts, analysis.Contrast{Method: method, Other: other, Block: block, OtherBlock: otherBlock})
	}
	hops, lengths := s.Block.Hops, s.Block.Lengths
	if last := len(lengths) - 1; last > 0 {
		add(FallsWithLength, method, analysis.Block{Hops: hops, Lengths: lengths[:1]}, analysis.Block{Hops: hops, Lengths: lengths[last:]})
	}
	if last := len(s.Hops) - 1; last > 0 {
		add(FallsWithHops, method, analysis.Block{Hops: s.Hops[:1], Lengths: lengths}, analysis.Block{Hops: s.Hops[last:], Lengths: lengths})
	}
	if method == cot && slices.Contains(s.Methods, direct) {
		add(CoTBeatsDirect, direct, s.Block, s.Block)
	}
	var claims []Claim
	for i, d := range s.estimate(contrasts) {
		if d.Known() {
			claims = append(claims, Claim{kinds[i], d})
		}
	}
	return claims
}
