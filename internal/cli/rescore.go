package cli

import (
	"context"
	"fmt"

	"github.com/urfave/cli/v3"

	"fano/internal/names"
	"fano/internal/pool"
	"fano/internal/report"
	"fano/internal/table"
	"fano/runner"
)

func rescoreCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "rescore", Usage: "extract and score a run's stored replies again, with no model", ArgsUsage: "DIR",
		Description: `It prints the trials that changed, and writes the report again.

Example:
   fano rescore runs/qwen3-8b`,
		Flags:  []cli.Flag{thresholdFlag(), formatFlag()},
		Action: env.rescore,
	}
}

func (env Env) rescore(ctx context.Context, c *cli.Command) error {
	args, err := arguments(c, 1, 1)
	if err != nil {
		return err
	}
	view, err := viewOf(c)
	if err != nil {
		return err
	}
	rescored, err := runner.Rescore(ctx, pool.RunsIn(args[0])...)
	if err != nil && len(rescored.Changes) == 0 {
		return err
	}
	// What was changed before an error or Ctrl-C stays changed, and so is told.
	if len(rescored.Changes) > 0 || view.format.ForPrograms() {
		if err := changeTable(rescored.Changes).Write(env.Stdout, view.format); err != nil {
			return err
		}
	}
	env.say(fmt.Sprintf("%d of %s changed.", len(rescored.Changes), names.Count(rescored.Trials, "trial")))
	if err != nil {
		return err
	}
	if rescored.Stale > 0 {
		env.say(fmt.Sprintf("Stale, because their later prompts would now differ: %d. The run's own command redoes them.", rescored.Stale))
	}
	if rescored.Skipped > 0 {
		env.say(fmt.Sprintf("Left as they were, because this fano has other prompts for their method: %d.", rescored.Skipped))
	}
	r, err := report.Load(view.threshold, args[0])
	if err != nil {
		return err
	}
	return r.Write(args[0], view.format)
}

func changeTable(changes []runner.Change) table.Table {
	t := table.Table{Columns: []string{"sample_id", "model", "method", "old_outcome", "outcome", "old_prediction", "prediction", "old_f1", "f1", "stale"}}
	for _, c := range changes {
		t.Add(c.After.SampleID, c.After.Model, c.After.Method, string(c.Before.Outcome), string(c.After.Outcome),
			c.Before.Prediction, c.After.Prediction, shownF1(c.Before), shownF1(c.After), c.After.Stale)
	}
	return t
}
