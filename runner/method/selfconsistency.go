package method

import (
	"context"

	"golang.org/x/text/unicode/norm"

	"fano/runner/trace"
	"fano/tasks"
)

// The paper's footnote 1.
var pathTemperatures = []float64{0.1, 0.3, 0.5, 0.7, 0.9}

// selfConsistency (Wang and others, 2023) samples chains of thought and votes.
func selfConsistency(ctx context.Context, p Problem, model Model) (Result, error) {
	var paths []Result
	for i, temperature := range pathTemperatures {
		prompt := Prompt{Role: "path", Show: p.Whole(), Path: i + 1, Temperature: &temperature}
		reply, err := ask(ctx, model, prompt, "cot", promptData{Problem: p})
		if err != nil {
			return Result{}, err
		}
		paths = append(paths, p.answerIn(reply))
	}
	return vote(paths, p.Rule), nil
}

// vote picks the commonest normalised answer. Paths without one have no vote. A
// tie goes to the earliest path, whose outcome also stands if none has a vote.
func vote(paths []Result, rule tasks.Rule) Result {
	ballot := func(path Result) string { return rule.Normalize(norm.NFC.String(path.Answer)) }
	votes := map[string]int{}
	for _, path := range paths {
		if path.Outcome == trace.Answered {
			votes[ballot(path)]++
		}
	}
	winner, most := paths[0], 0
	for _, path := range paths {
		if n := votes[ballot(path)]; path.Outcome == trace.Answered && n > most {
			winner, most = path, n
		}
	}
	return winner
}
