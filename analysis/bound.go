package analysis

import (
	"fmt"
	"math"
)

// Ceilings are the paper's upper bounds on single-pass accuracy.
type Ceilings struct {
	// Exact solves Theorem 1, and Linear is equation 4.
	Exact, Linear float64
	// Uniform is equation 5. It is a bound only where demand equals the answer bits.
	Uniform float64
}

// Bound gives the ceilings for a demand β, a capacity C and log₂ of the number
// of answers, all in bits.
func Bound(demand, capacity, answerBits float64) (Ceilings, error) {
	switch {
	case !(demand >= 0 && capacity >= 0) || math.IsInf(demand+capacity, 0):
		return Ceilings{}, fmt.Errorf("demand and capacity must be finite and at least 0, not %v and %v", demand, capacity)
	case !(answerBits >= 1) || math.IsInf(answerBits, 0):
		return Ceilings{}, fmt.Errorf("the answer bits must be finite and at least 1, which is two answers, not %v", answerBits)
	case demand > answerBits:
		return Ceilings{}, fmt.Errorf("a demand of %v bits is more than an answer of %v bits can hold", demand, answerBits)
	}
	return Ceilings{
		Exact:   exactBound(demand, capacity, answerBits),
		Linear:  min(1, 1-(demand-capacity-1)/answerBits),
		Uniform: min(1, (capacity+1)/demand),
	}, nil
}

// exactBound finds the greatest accuracy a with h(a) + (1-a)·log(M-1) ≥ β - C, where M
// is the number of answers and h the binary entropy. The left side equals
// log M - KL(a ‖ 1/M), a form that neither overflows nor cancels at large M.
func exactBound(demand, capacity, answerBits float64) float64 {
	if demand <= capacity {
		return 1
	}
	chance := math.Exp2(-answerBits)
	maxDivergence := answerBits - demand + capacity // in bits
	if maxDivergence == 0 {
		return chance
	}
	// The divergence rises from a = 1/M on. Bisect until no float lies between the ends.
	low, high := chance, 1.0
	for a := (low + high) / 2; low < a && a < high; a = (low + high) / 2 {
		divergence := a*(math.Log2(a)+answerBits) + (1-a)*(math.Log1p(-a)-math.Log1p(-chance))/math.Ln2
		if divergence <= maxDivergence {
			low = a
		} else {
			high = a
		}
	}
	return low
}

// A Curve holds the parameters of equations 6 and 7.
type Curve struct {
	Alpha, Gamma, Beta0, Capacity float64
}

// Demand is equation 6: β = β₀ + α·L·γ^(h-1).
func (c Curve) Demand(hops, length int) float64 {
	return c.Beta0 + c.Alpha*float64(length)*math.Pow(c.Gamma, float64(hops-1))
}

// Accuracy is equation 7 at a demand: min(1, (C+1)/β).
func (c Curve) Accuracy(demand float64) float64 { return min(1, (c.Capacity+1)/demand) }

// ChainSuccess is equation 8: the product of each step's chance of being right,
// given that those before it were (equation 9).
func ChainSuccess(steps ...float64) float64 {
	success := 1.0
	for _, p := range steps {
		success *= p
	}
	return success
}

// ChainBound is equation 10: (1-ε)^hops, a lower bound on success where no step
// errs more often than ε. The paper's K counts bridge entities, so hops is K+1.
func ChainBound(stepError float64, hops int) float64 { return math.Pow(1-stepError, float64(hops)) }

// OutputEntropy bounds the bits in a reply over a vocabulary V of 2 or more: of
// exactly m tokens, m·log V (equation 16), and of at most m, log((V^(m+1)-1)/(V-1))
// (equation 17).
func OutputEntropy(vocabulary, tokens int) (fixed, variable float64) {
	v, m := float64(vocabulary), float64(tokens)
	fixed = m * math.Log2(v)
	return fixed, fixed + (math.Log1p(-math.Pow(v, -m-1))-math.Log1p(-1/v))/math.Ln2
}
