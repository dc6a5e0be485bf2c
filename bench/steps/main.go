// Steps tries each step of InfoQA by itself on real questions. The model takes one
// step, and MuSiQue's own decomposition stands in for the others, so that one step's
// mistake does not count against the next. It prints what the model wrote, as JSON
// Lines, for a reader to judge.
//
//	go run ./bench/steps -model smollm3-3b -each 4 musique_ans_v1.0_dev.jsonl
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"

	"fano/engine"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

func main() {
	host := flag.String("host", "", "the Ollama server (default: as for fano)")
	model := flag.String("model", "", "an installed model")
	each := flag.Int("each", 4, "how many questions to take of each hop count")
	flag.Parse()
	if flag.NArg() != 1 || *model == "" {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/steps -model NAME [-host SERVER] [-each N] MUSIQUE.jsonl")
		os.Exit(2)
	}
	if err := run(context.Background(), *host, *model, flag.Arg(0), *each); err != nil {
		fmt.Fprintln(os.Stderr, "steps:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, host, name, path string, each int) (err error) {
	records, err := readRecords(path, each)
	if err != nil {
		return err
	}
	server, err := engine.Connect(ctx, host, engine.ServerOptions{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	model, err := server.Open(ctx, engine.Entry{Name: name, Tag: name})
	if err != nil {
		return err
	}
	output := json.NewEncoder(os.Stdout)
	for _, r := range records {
		result, err := trySteps(ctx, model, r)
		if err != nil {
			return fmt.Errorf("%s: %w", r.ID, err)
		}
		if err := output.Encode(result); err != nil {
			return err
		}
	}
	return nil
}

// A result holds the model's try at each step, beside what it was given.
type result struct {
	ID       string `json:"id"`
	Question string `json:"question"`
	// First and Last are the dataset's first and last hop.
	First hop `json:"first"`
	Last  hop `json:"last"`

	SubQuestion string `json:"sub_question"`
	Finding     string `json:"finding"`
	Contracted  string `json:"contracted"`
	// Stopped is whether InfoQA ended once the last hop, asked alone, had its answer.
	Stopped bool `json:"stopped"`
}

func trySteps(ctx context.Context, model *engine.Model, r record) (result, error) {
	first, last := r.hop(0), r.hop(len(r.Decomposition)-1)
	decomposed, err1 := oneHop(ctx, r.Question, partModel{model, first, []string{"decompose"}})
	answered, err2 := oneHop(ctx, r.Question, partModel{model, first, []string{"answer"}})
	contracted, err3 := oneHop(ctx, r.Question, partModel{model, first, []string{"contract"}})
	ended, err4 := oneHop(ctx, last.Question, partModel{model, last, []string{"decompose", "contract"}})
	return result{
		ID: r.ID, Question: r.Question, First: first, Last: last,
		SubQuestion: firstStep(decomposed).SubQuestion, Finding: firstStep(answered).Finding,
		Contracted: firstStep(contracted).Contracted, Stopped: ended.Outcome == trace.Answered,
	}, errors.Join(err1, err2, err3, err4)
}

func firstStep(r method.Result) trace.Step {
	if len(r.Steps) == 0 {
		return trace.Step{}
	}
	return r.Steps[0]
}

// oneHop runs InfoQA for a single hop.
func oneHop(ctx context.Context, question string, model partModel) (method.Result, error) {
	all := method.All()
	infoQA := all[slices.IndexFunc(all, func(m method.Method) bool { return m.Name == "infoqa" })]
	wording := tasks.PlainWording()
	wording.StepLimit = 1
	return infoQA.Solve(ctx, method.Problem{Context: model.gold.paragraph, Question: question, Wording: wording}, model)
}

// A partModel passes the calls of some roles to a model, and answers the others itself.
type partModel struct {
	model *engine.Model
	gold  hop
	roles []string
}

func (m partModel) Ask(ctx context.Context, prompt method.Prompt) (method.Reply, error) {
	if !slices.Contains(m.roles, prompt.Role) {
		replies := map[string]string{"decompose": "Sub-question: " + m.gold.Question, "answer": "Answer: " + m.gold.Answer, "contract": "Done"}
		return method.Reply{Text: replies[prompt.Role]}, nil
	}
	text := prompt.Text
	if prompt.Show != nil {
		text = m.gold.paragraph + "\n\n" + text
	}
	const maxTokens, window = 256, 1536
	reply, err := m.model.Chat(ctx, engine.Request{
		Messages: []engine.Message{{Role: "user", Content: text}},
		Sampling: engine.Sampling{TopP: 1, TopK: 1, MaxTokens: maxTokens}, Window: window,
	})
	if reply.Stop != engine.StopFinished {
		return method.Reply{Text: reply.Text, Cut: trace.OutOfTokens}, err
	}
	return method.Reply{Text: reply.Text}, err
}
