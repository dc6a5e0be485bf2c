package method

import "context"

// singlePass is a baseline of one call, whose prompt template bears its name.
func singlePass(name string) Method {
	return Method{Name: name, Version: 1, Solve: func(ctx context.Context, p Problem, model Model) (Result, error) {
		return solveOnce(ctx, p, model, name)
	}}
}

func solveOnce(ctx context.Context, p Problem, model Model, template string) (Result, error) {
	reply, err := ask(ctx, model, Prompt{Role: "answer", Show: p.Whole()}, template, promptData{Problem: p})
	return p.answerIn(reply), err
}
