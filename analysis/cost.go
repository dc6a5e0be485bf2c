package analysis

import (
	"cmp"
	"math"

	"fano/runner/trace"
)

// Speeds gathers how fast each model read and wrote. A trial's own timings would
// mislead, because whichever method came first paid for the shared context.
type Speeds map[speedKey]*speed

// allLengths is the length in a speedKey that sums over all of them.
const allLengths = -1

type speedKey struct {
	model  string
	length int
}

// Each average is in seconds a token.
type speed struct{ prefill, decode average }

// Add notes the timings of a trial's calls.
func (s Speeds) Add(trial trace.Trial) {
	for _, key := range []speedKey{{trial.Model, trial.Length}, {trial.Model, allLengths}} {
		if s[key] == nil {
			s[key] = &speed{}
		}
		for _, call := range trial.Calls {
			computed := call.PromptTokens
			if call.CachedTokens != nil {
				computed -= *call.CachedTokens
			}
			if call.Cold && call.PrefillSeconds > 0 && computed > 0 {
				s[key].prefill.addTotal(call.PrefillSeconds, float64(computed))
			}
			if call.DecodeSeconds > 0 && call.Options.TopLogprobs == 0 { // a choice's one token comes with the prefill
				s[key].decode.addTotal(call.DecodeSeconds, float64(call.OutputTokens))
			}
		}
	}
}

// Seconds is what so many tokens would take in a cell, or NaN. It uses the speed at the
// cell's length if that was measured, and else the model's speed over all lengths.
func (s Speeds) Seconds(cell trace.Cell, input, output float64) float64 {
	for _, length := range []int{cell.Length, allLengths} {
		if speed := s[speedKey{cell.Model, length}]; speed != nil && speed.prefill.n > 0 && speed.decode.n > 0 {
			return input*speed.prefill.value() + output*speed.decode.value()
		}
	}
	return math.NaN()
}

// Rates returns the tokens a second that a model read and wrote in one call, or NaN.
func (s Speeds) Rates(model string) (prefill, decode float64) {
	all := cmp.Or(s[speedKey{model, allLengths}], &speed{})
	return 1 / all.prefill.value(), 1 / all.decode.value()
}

// A Cost is what a method spends on a trial, and how often that buys an exactly
// right answer. What is unknown is NaN.
type Cost struct {
	Tokens, Seconds, Right float64
}

// Cost averages over a block's cells, each with equal weight.
func (g Grid) Cost(method string, block Block, speeds Speeds) Cost {
	var tokens, seconds, right average
	for _, cell := range g.cells(method, block) {
		tokens.add(cell.InputTokens + cell.OutputTokens)
		seconds.add(speeds.Seconds(cell.Cell, cell.InputTokens, cell.OutputTokens))
		right.add(cell.ExactMatch)
	}
	return Cost{tokens.value(), seconds.value(), right.value()}
}
