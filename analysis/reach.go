package analysis

import "math"

// DefaultThreshold is the F1 at which reach is read.
const DefaultThreshold = 0.8

// A Side says on which side of the tested lengths a crossing lies, if on either.
type Side string

// The sides.
const (
	Below  Side = "below"
	Beyond Side = "beyond"
)

// A Crossing is the length in tokens at which a curve falls to a threshold. If it
// is Censored, Length is the nearest tested one. A withheld Length is NaN.
type Crossing struct {
	Length   float64
	Censored Side
}

// Within returns the length, or NaN if it lies outside those tested.
func (c Crossing) Within() float64 {
	if c.Censored != "" {
		return math.NaN()
	}
	return c.Length
}

// A Reach is a crossing with its 95% interval.
type Reach struct {
	Crossing
	Low, High Crossing
	// Guessable means that a blind guess reaches the threshold at some length.
	Guessable bool
}

// Reach reads the length at which F1 falls to the threshold from a non-increasing
// fit, interpolated in log length. The interval runs from where the cells' lower
// limits cross the threshold to where their upper limits do. ok is false if no
// cell with a length has a score.
func (g Grid) Reach(method string, hops int, threshold float64) (reach Reach, ok bool) {
	var lengths, weights, values, lows, highs []float64
	for _, length := range g.Lengths {
		if s := g.At(method, hops, length); s != nil && length > 0 && s.F1.Known() {
			lengths = append(lengths, float64(length))
			weights = append(weights, float64(max(s.F1.N, 1)))
			values = append(values, s.F1.Value)
			lows = append(lows, s.F1.Low)
			highs = append(highs, s.F1.High)
			reach.Guessable = reach.Guessable || s.Chance >= threshold
		}
	}
	if lengths == nil {
		return reach, false
	}
	cross := func(values []float64) Crossing { return crossing(lengths, nonIncreasing(values, weights), threshold) }
	reach.Crossing = cross(values)
	reach.Low = cross(lows)
	reach.High = cross(highs)
	return reach, true
}

// nonIncreasing is weighted isotonic regression, by pooling adjacent violators.
func nonIncreasing(values, weights []float64) []float64 {
	type pool struct {
		mean, weight float64
		size         int
	}
	var pools []pool
	for i, value := range values {
		p := pool{value, weights[i], 1}
		for n := len(pools); n > 0 && pools[n-1].mean < p.mean; n-- {
			last := pools[n-1]
			p = pool{(last.mean*last.weight + p.mean*p.weight) / (last.weight + p.weight), last.weight + p.weight, last.size + p.size}
			pools = pools[:n-1]
		}
		pools = append(pools, p)
	}
	var fitted []float64
	for _, p := range pools {
		for range p.size {
			fitted = append(fitted, p.mean)
		}
	}
	return fitted
}

// crossing finds the last length at which a falling curve still holds the threshold.
func crossing(lengths, curve []float64, threshold float64) Crossing {
	const rounding = 1e-9
	held := -1 // the index of that length
	for i, value := range curve {
		if math.IsNaN(value) {
			return Crossing{Length: math.NaN()}
		}
		if value >= threshold-rounding {
			held = i
		}
	}
	switch {
	case held < 0:
		return Crossing{lengths[0], Below}
	case held == len(curve)-1 && curve[held] > threshold+rounding:
		return Crossing{lengths[held], Beyond}
	case curve[held] <= threshold+rounding:
		return Crossing{Length: lengths[held]}
	}
	// Interpolate linearly in log length.
	share := (curve[held] - threshold) / (curve[held] - curve[held+1])
	return Crossing{Length: lengths[held] * math.Pow(lengths[held+1]/lengths[held], share)}
}
