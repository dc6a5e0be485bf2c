package method

import (
	"context"
	"math"
	"testing"

	"fano/runner/trace"
	"fano/tasks/mhqa"
)

// readsNothing gives every letter the same odds, and always the same answer.
type readsNothing struct{}

func (readsNothing) Ask(_ context.Context, prompt Prompt) (Reply, error) {
	if !prompt.Choice {
		return Reply{Text: "Answer: Paris"}, nil
	}
	const letters = "ABCDEFGHI"
	reply := Reply{Text: "A"}
	for _, letter := range letters {
		reply.Logprobs = append(reply.Logprobs, trace.Logprob{Token: string(letter), Value: -math.Log(float64(len(letters)))})
	}
	return reply, nil
}

// blindScore returns the mean F1 of readsNothing and of a guess, at 1 to 3 hops and 2k tokens.
func blindScore(t *testing.T, m Method, names string) (f1, chance float64) {
	const mostHops, samples = 3, 24
	for hops := 1; hops <= mostHops; hops++ {
		series, err := mhqa.New(mhqa.Config{Names: names, Seed: 1, Hops: hops, Length: 2000, Distractors: 0.25})
		if err != nil {
			t.Fatal(err)
		}
		for index := 0; index < samples && m.Suits(series); index++ {
			sample, err := series.Sample(index)
			if err != nil {
				t.Fatal(err)
			}
			result, err := m.Solve(t.Context(), Problem{Context: sample.Context, Question: sample.Question, Wording: mhqa.Wording}, readsNothing{})
			if err != nil {
				t.Fatal(err)
			}
			score, _ := sample.Rule.Score(result.Answer, sample.Answers)
			f1 += score / (mostHops * samples)
			chance += sample.Chance / (mostHops * samples)
		}
	}
	return f1, chance
}

// With -v this prints the figures of docs/methods.md.
func TestAModelThatReadsNothingScoresNothing(t *testing.T) {
	for _, names := range []string{mhqa.PlainNames, mhqa.TypedNames} {
		for _, m := range All() {
			f1, chance := blindScore(t, m, names)
			// The manual says that this method's code finds answers for the model.
			if m.Name == "infoqa-retrieve" {
				t.Logf("%s with %s names: F1 %.2f, chance %.2f", m.Name, names, f1, chance)
			} else if f1 > 0 {
				t.Errorf("%s with %s names: F1 %.2f", m.Name, names, f1)
			}
		}
	}
}
