package cli

import (
	"context"

	"github.com/urfave/cli/v3"

	"fano/internal/report"
)

func paperCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "paper", Usage: "draw the paper's figures and tables from its published numbers",
		Description: `Examples:
   fano paper
   fano paper --out paper --format latex`,
		Flags:  []cli.Flag{&cli.StringFlag{Name: "out", Value: "paper", Usage: "write to `DIR`"}, formatFlag()},
		Action: interruptible(env.paper),
	}
}

func (env Env) paper(_ context.Context, c *cli.Command) error {
	format, err := formatOf(c)
	if err != nil {
		return err
	}
	if err := makeOut(c.String("out")); err != nil {
		return err
	}
	if err := report.Paper(env.Stdout, c.String("out"), format); err != nil {
		return err
	}
	env.say("The tables and figures are in " + c.String("out"))
	return nil
}
