package method

import (
	"context"
	"math"
	"slices"
	"strings"

	"fano/runner/trace"
)

const (
	// letters label a choice. The first is "None", because small models shun the first.
	letters = "ABCDEFGHI"
	// sharedWord is what a word in common with the goal adds to a passage's log-probability.
	// It outweighs a small model's doubts, and not a large one's certainty.
	sharedWord = 1.5
	// A lead under closeCall is checked with the passages moved round, which cancels a taste for some letters.
	closeCall  = 1.0
	mostOrders = 3
)

// An option is a line of a choice.
type option struct{ Letter, Text string }

// choose has the model pick the passage about a name that says what a goal asks for.
// It is false if none does.
func (t *trail) choose(ctx context.Context, name, goal string, passages []int) (int, bool, error) {
	n, orders := len(passages), min(len(passages), mostOrders)
	sums := make([]float64, n+1) // "None" is the last
	starts, scores := t.headStarts(goal, passages), make([]float64, n+1)
	for order := range orders {
		shift := order * n / orders
		odds, err := t.odds(ctx, name, goal, slices.Concat(passages[shift:], passages[:shift]))
		if err != nil || odds == nil {
			return 0, false, err
		}
		sums[n] += odds[0]
		for at, value := range odds[1:] {
			sums[(at+shift)%n] += value
		}
		for i, sum := range sums {
			scores[i] = starts[i] + sum/float64(order+1)
		}
		if ranked := slices.Sorted(slices.Values(scores)); ranked[n]-ranked[n-1] >= closeCall {
			break
		}
	}
	if best := slices.Index(scores, slices.Max(scores)); best < n {
		return passages[best], true, nil
	}
	return 0, false, nil
}

// odds returns the log-probability of "None", and then of each passage. It is nil if
// the model thought of no letter, or shared words would earn it a score that is not its own.
func (t *trail) odds(ctx context.Context, name, goal string, passages []int) ([]float64, error) {
	data := promptData{Step: trace.Step{SubQuestion: goal}, Options: []option{{letters[:1], "None"}}}
	for n, i := range passages {
		text := t.sentence(i)
		if !mentions(text, name) { // its heading or antecedent has it, but would pass for a fact of its own
			text = name + ": " + text
		}
		data.Options = append(data.Options, option{letters[n+1 : n+2], strings.Join(strings.Fields(text), " ")})
	}
	reply, err := ask(ctx, t.model, Prompt{Role: "choose", Choice: true}, "choose", data)
	tokens := reply.Logprobs
	if len(tokens) == 0 { // an old server tells only what was written
		tokens = []trace.Logprob{{Token: reply.Text}, {Value: -sharedWord / 2}}
	}
	odds, lettered := make([]float64, len(data.Options)), false
	for i, o := range data.Options {
		// A letter that is not listed is less likely than the last token that is.
		sum := math.Exp(tokens[len(tokens)-1].Value) / 2
		for _, token := range tokens {
			if strings.TrimSpace(token.Token) == o.Letter {
				sum, lettered = sum+math.Exp(token.Value), true
			}
		}
		odds[i] = math.Round(math.Log(sum)*1e6) / 1e6 // alike on every processor
	}
	if !lettered {
		return nil, err
	}
	return odds, err
}

// headStarts returns what each passage gets for its shared words, and a 0 for "None".
func (t *trail) headStarts(goal string, passages []int) []float64 {
	scores := make([]float64, len(passages)+1)
	for term, weight := range t.queryOf(goal) {
		for n, i := range passages {
			if weight != nameWeight && slices.Contains(t.terms(t.sentence(i)), term) {
				scores[n] += sharedWord
			}
		}
	}
	return scores
}
