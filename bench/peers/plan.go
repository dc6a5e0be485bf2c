package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ollama/ollama/api"

	"fano/runner/trace"
)

// A plan is the calls that fano made, for a peer to make too. python/plan.py reads it.
type plan struct {
	URL       string  `json:"url"`
	Model     string  `json:"model"`
	MaxTokens int     `json:"max_tokens"`
	TopP      float64 `json:"top_p"`
	Serial    bool    `json:"serial"`
	ByContext bool    `json:"by_context"`
	Trials    []trial `json:"trials"`
}

type trial struct {
	Sample  string   `json:"sample"`
	Method  string   `json:"method"`
	Answers []string `json:"answers"`
	Calls   []call   `json:"calls"`
}

// A call has only its last message: a peer continues from its own replies.
type call struct {
	Key         string  `json:"key"`
	Text        string  `json:"text"`
	Continues   bool    `json:"continues"`
	Temperature float64 `json:"temperature"`
	Seed        int32   `json:"seed"`
}

func readPlan(dir string) (p plan, err error) {
	run, err := trace.Open(dir)
	if err != nil {
		return p, err
	}
	contexts := map[trace.SampleKey]string{}
	for sample, err := range run.Samples() {
		if err != nil {
			return p, err
		}
		contexts[sample.SampleKey] = sample.Context
	}
	for stored, err := range run.Trials() {
		if err != nil {
			return p, err
		}
		if stored.Outcome == trace.Overflow {
			return p, fmt.Errorf("the model cannot hold %d tokens of context; leave that out of --lengths", stored.Length)
		}
		t := trial{Sample: stored.SampleID, Method: stored.Method, Answers: stored.Answers}
		for i, c := range stored.Calls {
			messages, err := trace.Prompt(stored.Calls, i, contexts[stored.SampleKey()])
			if err != nil {
				return p, err
			}
			t.Calls = append(t.Calls, call{c.Key, messages[len(messages)-1].Text, c.Continues > 0, c.Options.Temperature, c.Options.Seed})
			p.MaxTokens = c.Options.MaxTokens
			p.TopP = c.Options.TopP
		}
		p.Trials = append(p.Trials, t)
	}
	slices.SortStableFunc(p.Trials, func(a, b trial) int { return cmp.Compare(a.Sample, b.Sample) })
	return p, nil
}

// check fails unless a peer sent the plan's prompts and no others, with its reply
// limit. Identical calls may have been made once.
func (p plan) check(requests []*api.ChatRequest) error {
	type prompt struct {
		first, last string
		messages    int
	}
	sent, most, least, seen := map[prompt]int{}, map[prompt]int{}, map[prompt]int{}, map[string]bool{}
	for _, t := range p.Trials {
		var now prompt
		for _, c := range t.Calls {
			if c.Continues {
				now = prompt{now.first, c.Text, now.messages + 2}
			} else {
				now = prompt{c.Text, c.Text, 1}
			}
			most[now]++
			if !seen[c.Key] {
				seen[c.Key] = true
				least[now]++
			}
		}
	}
	for _, r := range requests {
		now := prompt{r.Messages[0].Content, r.Messages[len(r.Messages)-1].Content, len(r.Messages)}
		sent[now]++
		if most[now] == 0 {
			return fmt.Errorf("it sent a prompt that fano did not: %.80q", now.last)
		}
		if limit := replyLimit(r); limit != p.MaxTokens {
			return fmt.Errorf("it asked for replies of %d tokens, not %d", limit, p.MaxTokens)
		}
	}
	for wanted := range most {
		if n := sent[wanted]; n < least[wanted] || n > most[wanted] {
			return fmt.Errorf("it sent a prompt %d times in place of %d: %.80q", n, most[wanted], wanted.last)
		}
	}
	return nil
}
