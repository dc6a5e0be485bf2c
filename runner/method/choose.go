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
	// sharedWordBonus is what a word in common with the goal adds to a passage's log-probability.
	// It outweighs a small model's doubts, and not a large one's certainty.
	sharedWordBonus = 1.5
	// Models favour some letters. So a lead of less than closeCall, in nats, is checked with
	// the passages in another order, up to maxOrders in all.
	closeCall = 1.0
	maxOrders = 3
)

// An option is a line of a choice.
type option struct{ Letter, Text string }

// choose has the model pick the passage about a name that says what a goal asks for.
// It is false if none does.
func (r *retriever) choose(ctx context.Context, name, goal string, passages []int) (int, bool, error) {
	n := len(passages)
	orders := min(n, maxOrders)
	sums := make([]float64, n+1) // "None" is the last
	bonuses := r.wordBonuses(goal, passages)
	scores := make([]float64, n+1)
	for order := range orders {
		shift := order * n / orders
		logProbs, err := r.logProbs(ctx, name, goal, slices.Concat(passages[shift:], passages[:shift]))
		if err != nil || logProbs == nil {
			return 0, false, err
		}
		sums[n] += logProbs[0]
		for at, value := range logProbs[1:] {
			sums[(at+shift)%n] += value
		}
		for i, sum := range sums {
			scores[i] = bonuses[i] + sum/float64(order+1)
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

// logProbs returns the log-probability of "None", and then of each passage. It is nil if no
// letter is among the model's likeliest tokens. The bonuses alone would then choose, and
// earn the model a score that is not its own.
func (r *retriever) logProbs(ctx context.Context, name, goal string, passages []int) ([]float64, error) {
	data := promptData{Step: trace.Step{SubQuestion: goal}, Options: []option{{letters[:1], "None"}}}
	for n, i := range passages {
		text := r.sentence(i)
		if !mentions(text, name) { // its heading or antecedent has it, but would pass for a fact of its own
			text = name + ": " + text
		}
		data.Options = append(data.Options, option{letters[n+1 : n+2], strings.Join(strings.Fields(text), " ")})
	}
	reply, err := ask(ctx, r.model, Prompt{Role: "choose", Choice: true}, "choose", data)
	tokens := reply.Logprobs
	if len(tokens) == 0 { // an old server tells only what was written
		tokens = []trace.Logprob{{Token: reply.Text}, {Value: -sharedWordBonus / 2}}
	}
	logProbs := make([]float64, len(data.Options))
	anyLetter := false
	for i, o := range data.Options {
		// A letter that is not listed is less likely than the last token that is.
		sum := math.Exp(tokens[len(tokens)-1].Value) / 2
		for _, token := range tokens {
			if strings.TrimSpace(token.Token) == o.Letter {
				sum += math.Exp(token.Value)
				anyLetter = true
			}
		}
		logProbs[i] = math.Round(math.Log(sum)*1e6) / 1e6 // alike on every processor
	}
	if !anyLetter {
		return nil, err
	}
	return logProbs, err
}

// wordBonuses returns what each passage gets for its shared words, and a 0 for "None".
func (r *retriever) wordBonuses(goal string, passages []int) []float64 {
	scores := make([]float64, len(passages)+1)
	for term, weight := range r.queryOf(goal) {
		for n, i := range passages {
			if weight != nameWeight && slices.Contains(r.terms(r.sentence(i)), term) {
				scores[n] += sharedWordBonus
			}
		}
	}
	return scores
}
