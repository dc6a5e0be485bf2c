package analysis

import (
	"math"

	"fano/runner/trace"
)

// A Verdict says whether a candidate's loss in F1 is within a margin.
type Verdict string

// The verdicts.
const (
	GoodEnough   Verdict = "good enough"
	Worse        Verdict = "worse"
	Inconclusive Verdict = "inconclusive"
)

// A Pair is the base and a candidate on one sample with one method.
type Pair struct{ Base, Candidate trace.Score }

// A Rule decides verdicts. All of them together are wrong at most 5% of the time,
// however often they are looked at.
type Rule struct {
	Margin     float64
	Candidates int
	// Round is how many pairs cover each cell once. The rule looks after each round,
	// and stops at the first that decides. With 0 it looks once, at all pairs.
	Round int
}

// A Judgement is a verdict with its grounds.
type Judgement struct {
	Verdict Verdict
	// Settled means that more pairs would be wasted.
	Settled bool
	// AtFloor means that the base is not clearly above guessing, which withholds "good enough".
	AtFloor bool
	// Difference is candidate minus base. Its N counts the pairs that were judged, and
	// Used those that were read, which includes any that the base's window could not hold.
	Difference              Estimate
	Used                    int
	Base, Candidate, Chance float64
	// Lost and Gained count the pairs in which the candidate scored lower and higher.
	Lost, Gained int
	// Further guesses the pairs that an inconclusive verdict still needs; NaN if unknown.
	Further float64
}

// rate is the error rate for one side of one candidate's interval (Bonferroni).
func (r Rule) rate() float64 { return errorRate / 2 / float64(max(r.Candidates, 1)) }

// Judge reads pairs in the order in which they were drawn. Pairs on one base chain
// count as one value, their mean. A candidate whose window is too small scores 0.
func (r Rule) Judge(pairs []Pair) Judgement {
	if r.Round > 0 {
		pairs = pairs[:r.stoppingPoint(pairs)]
	}
	j := Judgement{Verdict: Inconclusive, Used: len(pairs), Difference: withheld(), Further: math.NaN()}
	var differences, overChance clustered
	var base, candidate, chance average
	for _, p := range pairs {
		if p.Base.Overflow {
			continue
		}
		differences.add(p.Base.BaseChain, p.Candidate.F1-p.Base.F1, 1)
		overChance.add(p.Base.BaseChain, p.Base.F1-p.Base.Chance, 1)
		base.add(p.Base.F1)
		candidate.add(p.Candidate.F1)
		chance.add(p.Base.Chance)
		j.Lost += int(indicator(p.Candidate.F1 < p.Base.F1))
		j.Gained += int(indicator(p.Candidate.F1 > p.Base.F1))
	}
	j.Base = base.value()
	j.Candidate = candidate.value()
	j.Chance = chance.value()
	if differences.n == 0 {
		return j
	}
	values := differences.means()
	b := r.newBets()
	var mean average
	for i, lead := range overChance.means() {
		b.add(values[i], lead)
		mean.add(values[i])
	}
	j.Difference = Estimate{mean.value(), bettingLimit(values, 1, r.rate()), bettingLimit(values, -1, r.rate()), differences.n}
	j.Verdict, j.Settled = b.verdict()
	// The floor is blamed once more pairs would not help, or it is all that stands in the
	// way, or the base's lead is so far no greater than the margin.
	blameFloor := j.Settled || b.smallLoss.hasWon(r.rate()) || j.Base-j.Chance <= r.Margin
	j.AtFloor = j.Verdict == Inconclusive && !b.aboveFloor() && blameFloor
	if !j.Settled {
		// Expect the verdict on the side of the margin where the mean now lies.
		side := math.Copysign(1, mean.value()+r.Margin)
		further := furtherValues(values, side, -r.Margin, r.rate())
		if mean.value() > -r.Margin && !b.aboveFloor() {
			further = max(further, furtherValues(overChance.means(), 1, 0, errorRate))
		}
		j.Further = math.Ceil(further * float64(differences.n) / float64(len(values))) // from chains to pairs
	}
	return j
}

// stoppingPoint is the first whole round that settles the matter, or else the last.
func (r Rule) stoppingPoint(pairs []Pair) int {
	b := r.newBets()
	for i, p := range pairs {
		if !p.Base.Overflow {
			b.add(p.Candidate.F1-p.Base.F1, p.Base.F1-p.Base.Chance)
		}
		if _, settled := b.verdict(); settled && (i+1)%r.Round == 0 {
			return i + 1
		}
	}
	return len(pairs) - len(pairs)%r.Round
}

// bets holds the four gamblers of a comparison.
type bets struct {
	Rule
	// These bet that the candidate loses less than the margin, and more than it.
	smallLoss, largeLoss gambler
	// These bet that the base's lead over guessing is above 0, and below the margin.
	someLead, smallLead gambler
	// lead is the base's F1 less that of a blind guess.
	lead average
}

func (r Rule) newBets() *bets {
	return &bets{
		Rule:      r,
		smallLoss: gambler{sign: 1, bound: -r.Margin},
		largeLoss: gambler{sign: -1, bound: -r.Margin},
		someLead:  gambler{sign: 1, bound: 0},
		smallLead: gambler{sign: -1, bound: r.Margin},
	}
}

func (b *bets) add(difference, lead float64) {
	b.smallLoss.add(difference)
	b.largeLoss.add(difference)
	b.someLead.add(lead)
	b.smallLead.add(lead)
	b.lead.add(lead)
}

// aboveFloor reports whether the base beats guessing by more than the margin. Otherwise
// even a candidate that guesses would be good enough.
func (b *bets) aboveFloor() bool { return b.lead.value() > b.Margin && b.someLead.hasWon(errorRate) }

func (b *bets) verdict() (verdict Verdict, settled bool) {
	switch {
	case b.largeLoss.hasWon(b.rate()):
		return Worse, true
	case b.smallLoss.hasWon(b.rate()) && b.aboveFloor():
		return GoodEnough, true
	}
	// With a base at the floor, more pairs are wasted only once "worse" is ruled out too,
	// since a candidate can still do worse than guessing.
	return Inconclusive, b.smallLoss.hasWon(b.rate()) && b.smallLead.hasWon(errorRate)
}

// means returns each chain's mean, in the order in which the chains came.
func (c *clustered) means() []float64 {
	means := make([]float64, len(c.sums))
	for i, sum := range c.sums {
		means[i] = sum / c.weights[i]
	}
	return means
}
