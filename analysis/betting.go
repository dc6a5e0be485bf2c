package analysis

import (
	"math"
	"sort"
)

// A betting confidence sequence (Waudby-Smith and Ramdas, 2024) for the mean of
// values from -1 to 1. To rule out a mean of m or less, a gambler stakes a share c
// of their wealth on each value x, which multiplies it by 1 + c(x-m)/(1+m). If the
// mean is at most m that wealth ever reaches 1/α with a chance of at most α
// (Ville's inequality), so it may be watched all the time.

// The wealth is split over these stakes. Each starts with its weight, and bets its share on
// every value. The middle ones suit models that disagree on about a tenth of the samples,
// the low ones a close call, and the high ones models that seldom disagree or lie far apart.
var stakes = [...]struct{ share, weight float64 }{{0.04, 0.03}, {0.12, 0.07}, {0.28, 0.2}, {0.45, 0.45}, {0.65, 0.17}, {0.9, 0.08}}

// A gambler tries to rule out all means on one side of a bound.
type gambler struct {
	// sign is 1 to rule out means up to bound, and -1 for those from bound up.
	sign, bound float64
	logWealth   [len(stakes)]float64
}

func (g *gambler) add(x float64) {
	gain := g.sign * (x - g.bound) / (1 + g.sign*g.bound)
	for i, stake := range stakes {
		g.logWealth[i] += math.Log1p(stake.share * gain)
	}
}

// hasWon reports whether the wealth has reached 1/rate, which rules the means out at that error rate.
func (g *gambler) hasWon(rate float64) bool {
	wealth := 0.0
	for i, stake := range stakes {
		wealth += stake.weight * math.Exp(g.logWealth[i])
	}
	return wealth >= 1/rate
}

// bettingLimit is the lower limit of the mean for a sign of 1, and the upper for -1. It
// bisects a grid from -1 to 1 for the last bound that a gambler rules out.
func bettingLimit(values []float64, sign, rate float64) float64 {
	const steps = 1 << 16
	at := func(i int) float64 { return sign * (2*float64(i)/steps - 1) }
	return at(sort.Search(steps, func(i int) bool {
		g := gambler{sign: sign, bound: at(i + 1)}
		for _, x := range values {
			g.add(x)
		}
		return !g.hasWon(rate)
	}))
}

// furtherValues guesses how many more values like these would rule out the bound,
// or is NaN if they never would. A stake whose log wealth grows by r a value wins alone
// after -ln(rate·weight)/r values, and the guess is that of the quickest stake.
func furtherValues(values []float64, sign, bound, rate float64) float64 {
	g := gambler{sign: sign, bound: bound}
	for _, x := range values {
		g.add(x)
	}
	fewest := math.Inf(1)
	for i, stake := range stakes {
		growth := g.logWealth[i] / float64(len(values))
		if growth > 0 {
			fewest = min(fewest, -math.Log(rate*stake.weight)/growth-float64(len(values)))
		}
	}
	if math.IsInf(fewest, 1) {
		return math.NaN()
	}
	return math.Ceil(max(fewest, 1))
}
