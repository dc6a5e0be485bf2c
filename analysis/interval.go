// Package analysis turns traces and score tables into estimates. Its functions
// are pure and seeded. An estimate comes with its interval and sample count, and
// one that the data cannot carry is withheld as NaN, never guessed.
package analysis

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// errorRate is that of every interval: they are all 95% intervals.
const errorRate = 0.05

// An Estimate is a value with its 95% interval. What is withheld is NaN.
type Estimate struct {
	Value, Low, High float64
	// N counts the trials behind it.
	N int
}

func withheld() Estimate { return Estimate{math.NaN(), math.NaN(), math.NaN(), 0} }

// Known reports whether there is a value.
func (e Estimate) Known() bool { return !math.IsNaN(e.Value) }

// A clustered mean gathers weighted values from 0 to 1 by base chain, since
// trials on one chain are not independent.
type clustered struct {
	// index gives each chain's position in weights and sums.
	index   map[string]int
	weights []float64
	sums    []float64
	// n counts the values.
	n int
}

func (c *clustered) add(chain string, value, weight float64) {
	i, ok := c.index[chain]
	if !ok {
		if c.index == nil {
			c.index = map[string]int{}
		}
		i = len(c.weights)
		c.index[chain] = i
		c.weights = append(c.weights, 0)
		c.sums = append(c.sums, 0)
	}
	c.weights[i] += weight
	c.sums[i] += weight * value
	c.n++
}

// estimate returns the mean with an interval that errs with at most the given
// rate. Each end is a quantile of the mean under Dirichlet weights on the chains
// and on one more imagined at 0 or at 1 (Gaffke's bound), taken from the beta
// distribution with the same two moments. For scores of only 0 and 1 this is
// exactly the Clopper-Pearson interval, and it has width even when all agree.
func (c *clustered) estimate(rate float64) Estimate {
	if c.n == 0 {
		return withheld()
	}
	var total, squaredWeights, mean, meanSquare float64
	for i, weight := range c.weights {
		total += weight
		squaredWeights += weight * weight
		mean += c.sums[i]
		meanSquare += c.sums[i] * c.sums[i] / weight
	}
	mean /= total
	meanSquare /= total
	effectiveChains := total * total / squaredWeights // Kish's effective sample size
	low, high := limits(mean, meanSquare, effectiveChains, rate)
	return Estimate{mean, low, high, c.n}
}

// Proportion gives a mean of n independent scores the interval that it would have
// if each were 0 or 1, which is the widest.
func Proportion(mean float64, n int) Estimate {
	low, high := limits(mean, mean, float64(n), errorRate)
	return Estimate{mean, low, high, n}
}

// limits returns the interval that estimate describes. With one value imagined at 0 or 1,
// a Dirichlet-weighted mean of n+1 values has their mean m, and their variance over n+2.
// The beta distribution with those moments has α+β = m(1-m)/variance - 1.
func limits(mean, meanSquare, chains, rate float64) (low, high float64) {
	end := func(imagined, quantile float64) float64 {
		m := (chains*mean + imagined) / (chains + 1)
		variance := ((chains*meanSquare+imagined)/(chains+1) - m*m) / (chains + 2)
		if variance < 1e-14 { // every value equals the imagined one
			return imagined
		}
		size := m*(1-m)/variance - 1
		return distuv.Beta{Alpha: m * size, Beta: (1 - m) * size}.Quantile(quantile)
	}
	return min(end(0, rate/2), mean), max(end(1, 1-rate/2), mean)
}
