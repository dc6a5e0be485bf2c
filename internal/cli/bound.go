package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"fano/analysis"
	"fano/internal/table"
	"fano/internal/usage"
)

func boundCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "bound", Usage: "print the paper's ceilings on single-pass accuracy",
		Description: `Examples:
   fano bound --demand 400 --capacity 200 --answer-bits 400
   fano bound --demand 60 --vocabulary 151936 --max-tokens 2`,
		Flags: []cli.Flag{
			&cli.FloatFlag{Name: "demand", HideDefault: true, Usage: "the task's information demand β, in `BITS`"},
			&cli.FloatFlag{Name: "capacity", HideDefault: true, Usage: "the entropy C of the model's output, in `BITS`"},
			&cli.FloatFlag{Name: "answer-bits", HideDefault: true, Usage: "log₂ of the number of answers, in `BITS` (default: the demand)"},
			&cli.IntFlag{Name: "vocabulary", Config: decimal, HideDefault: true, Usage: "with --max-tokens, take the capacity of a reply over `N` different tokens"},
			&cli.IntFlag{Name: "max-tokens", Config: decimal, HideDefault: true, Usage: "that reply has at most `N` tokens"},
			formatFlag(),
		},
		Action: env.bound,
	}
}

func (env Env) bound(_ context.Context, c *cli.Command) error {
	format, err := formatOf(c)
	if err != nil {
		return err
	}
	t := table.Table{Columns: []string{"exact", "linear", "uniform"}, Notes: []string{"exact solves Theorem 1, linear is equation 4, and uniform equation 5."}}
	demand := c.Float("demand")
	capacity := c.Float("capacity")
	fromReply := c.IsSet("vocabulary") || c.IsSet("max-tokens")
	switch {
	case !c.IsSet("demand") || c.IsSet("capacity") == fromReply:
		return usage.Errorf("give --demand, and either --capacity or --vocabulary with --max-tokens")
	case fromReply && (c.Int("vocabulary") < 2 || c.Int("max-tokens") < 1):
		return usage.Errorf("give a --vocabulary of 2 or more with a --max-tokens of 1 or more")
	case fromReply:
		var fixedLength float64
		fixedLength, capacity = analysis.OutputEntropy(c.Int("vocabulary"), c.Int("max-tokens"))
		t.Notes = append(t.Notes, fmt.Sprintf("The capacity is %.6g bits (equation 17), and %.6g at a fixed length (equation 16).", capacity, fixedLength))
	}
	answerBits := demand
	if c.IsSet("answer-bits") {
		answerBits = c.Float("answer-bits")
	}
	ceilings, err := analysis.Bound(demand, capacity, answerBits)
	if err != nil {
		return usage.Errorf("%w; change --demand, --capacity or --answer-bits", err)
	}
	if demand != answerBits {
		env.say("Warning: the uniform ceiling holds only where --demand equals --answer-bits.")
	}
	t.Add(ceilings.Exact, ceilings.Linear, ceilings.Uniform)
	return t.Write(env.Stdout, format)
}
