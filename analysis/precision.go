package analysis

import "fano/runner/trace"

// Precise returns a test that is true of a cell's scores once its 95% interval is at most
// twice halfWidth wide. It looks at every tenth score, and less often from 500 on.
func Precise(halfWidth float64) func([]trace.Score) bool {
	return func(scores []trace.Score) bool {
		if len(scores)%(10*(1+len(scores)/500)) != 0 {
			return false
		}
		var mean clustered
		for _, score := range scores {
			mean.add(score.BaseChain, score.F1, 1)
		}
		e := mean.estimate(errorRate)
		return e.High-e.Low <= 2*halfWidth
	}
}
