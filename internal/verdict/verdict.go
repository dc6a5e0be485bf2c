// Package verdict pairs the stored trials of a base model and its candidates, and judges
// each candidate. A verdict is never stored: it is always worked out from the traces.
// The statistics are analysis.Rule's, and the wording is the report's.
package verdict

import (
	"cmp"
	"math"
	"slices"

	"fano/analysis"
	"fano/internal/pool"
	"fano/runner/trace"
)

// A Comparison sets candidates against a base.
type Comparison struct {
	// Margin is the loss in F1 that is still good enough.
	Margin float64
	// Base has the pairs of the candidate that has the most, with itself on both sides.
	Base       Contender
	Candidates []Contender
	// Warnings says what the pilot found, which trials were left out, and where the models
	// differ in more than their quantization.
	Warnings []string
	// Reseeded counts the samples that the base also answered under another seed, and
	// Flips those of them on which its score changed.
	Reseeded, Flips int
}

// A Contender is one model of a comparison.
type Contender struct {
	Label string
	Model trace.Model
	Run   *pool.Run
	// Pairs holds those that the judgement rests on.
	Pairs []Pair
	analysis.Judgement
}

// A Pair is the base's trial and a candidate's, on one sample with one method.
type Pair struct{ Base, Candidate *pool.Entry }

func newContender(run *pool.Run, model string) Contender {
	return Contender{Label: run.Label(model), Model: run.Model(model), Run: run}
}

// judge adds a candidate, with the verdict on its pairs.
func (c *Comparison) judge(candidate Contender, pairs []Pair, rule analysis.Rule) {
	scores := make([]analysis.Pair, len(pairs))
	for i, pair := range pairs {
		scores[i] = analysis.Pair{Base: pair.Base.Score(), Candidate: pair.Candidate.Score()}
	}
	candidate.Judgement = rule.Judge(scores)
	// The rule may stop early, and passes over a pair that the base's window could not hold.
	candidate.Pairs = slices.DeleteFunc(pairs[:candidate.Used], func(pair Pair) bool { return pair.Base.Outcome == trace.Overflow })
	if len(candidate.Pairs) > len(c.Base.Pairs) {
		c.Base.Pairs = nil
		for _, pair := range candidate.Pairs {
			c.Base.Pairs = append(c.Base.Pairs, Pair{pair.Base, pair.Base})
		}
	}
	c.Candidates = append(c.Candidates, candidate)
}

func (c *Comparison) warnOfUnlikeModels() {
	for _, candidate := range c.Candidates {
		if warning := analysis.Unlike(c.Base.Model, candidate.Model); warning != "" {
			c.Warnings = append(c.Warnings, warning)
		}
	}
}

// SmallestGood returns the smallest candidate that is good enough, if there is one.
func (c *Comparison) SmallestGood() (Contender, bool) {
	good := slices.DeleteFunc(slices.Clone(c.Candidates), func(k Contender) bool { return k.Verdict != analysis.GoodEnough })
	if len(good) == 0 {
		return Contender{}, false
	}
	return slices.MinFunc(good, func(a, b Contender) int { return cmp.Compare(a.Model.Bytes, b.Model.Bytes) }), true
}

// FurtherHours is how long a candidate's further pairs would take on both models, or NaN.
func (c *Comparison) FurtherHours(candidate Contender, speeds analysis.Speeds) float64 {
	base, _ := c.Base.Seconds(speeds)
	own, _ := candidate.Seconds(speeds)
	return candidate.Further * (base + own) / 3600
}

// Seconds is what the model's trials would take if they ran alone, for each trial and
// for each exactly right answer. Both are NaN without pairs.
func (c Contender) Seconds(speeds analysis.Speeds) (perTrial, perRight float64) {
	if len(c.Pairs) == 0 {
		return math.NaN(), math.NaN()
	}
	var total, right float64
	for _, pair := range c.Pairs {
		own := pair.Candidate
		total += speeds.Seconds(own.Cell, float64(own.InputTokens), float64(own.OutputTokens))
		if own.ExactMatch {
			right++
		}
	}
	return total / float64(len(c.Pairs)), total / right
}

// LargestLoad returns the load in which the model took the most memory.
func (c Contender) LargestLoad() trace.Load {
	var largest trace.Load
	for _, start := range c.Run.Manifest.Starts {
		for _, load := range start.Loads {
			if load.Model == c.Model.Name && load.Bytes >= largest.Bytes {
				largest = load
			}
		}
	}
	return largest
}
