package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"fano/engine"
	"fano/internal/doctor"
	"fano/internal/table"
	"fano/internal/usage"
)

func doctorCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "doctor", Usage: "check the server and a model before a long run", ArgsUsage: "[MODEL]",
		Description: `Each check ends as ok, warn, fail or skipped, and each finding has a remedy. The exit
status is 1 if a check failed. It takes a minute or two at most, besides loading the model.

Examples:
   fano doctor
   fano doctor --model smollm2-360m --lengths 500 --max-tokens 512`,
		Flags: append(callingFlags(), formatFlag(),
			&cli.StringSliceFlag{Name: "model", Usage: "a catalogue `NAME`, an installed tag or a .gguf path (default: the catalogue's)"},
			&cli.StringSliceFlag{Name: "lengths", Value: []string{"10k"}, Usage: "the planned run's context lengths in `TOKENS`; the longest counts"},
			&cli.IntFlag{Name: "max-tokens", Value: 4096, Config: decimal, Usage: "the planned run's longest reply in `TOKENS`"},
			&cli.BoolFlag{Name: "think", Usage: "the planned run lets the model think"},
			&cli.StringFlag{Name: "out", Value: "runs", Usage: "the `DIR` that the run will be written to"}),
		Action: env.examine,
	}
}

func (env Env) examine(ctx context.Context, c *cli.Command) error {
	format, formatErr := formatOf(c)
	lengths, lengthsErr := counts(c, "lengths", "500,2k")
	host, options, serverErr := serverChoice(c)
	entries, entriesErr := env.servedEntries(ctx, c, append(c.Args().Slice(), c.StringSlice("model")...))
	if err := cmp.Or(formatErr, lengthsErr, serverErr, entriesErr, within("max-tokens", float64(c.Int("max-tokens")), 1, 1e6)); err != nil {
		return err
	}
	if len(entries) > 1 {
		return usage.Errorf("%d models are named; check one at a time", len(entries))
	}
	options.Notify = env.say
	server, err := engine.Connect(ctx, host, options)
	if err == nil {
		defer server.Close()
		env.say("Checking " + entries[0].Name + "; this may take a minute or two.")
	} else if usage.Is(err) && host != "" && !strings.EqualFold(host, engine.Private) {
		return err // a mistyped address or key; a missing program is a finding
	}
	results := append([]doctor.Result{doctor.Server(server, err)}, doctor.Model(ctx, server, entries[0], doctor.Options{
		Length: slices.Max(lengths), MaxTokens: c.Int("max-tokens"), Think: c.Bool("think"), Patience: options.Patience,
	})...)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return env.writeResults(append(results, doctor.Disk(cmp.Or(c.String("out"), "."))), format)
}

func (env Env) writeResults(results []doctor.Result, format table.Format) error {
	t := table.Table{Columns: []string{"check", "status", "finding", "remedy"}}
	var failed []string
	for _, r := range results {
		t.Add(r.Check, string(r.Status), r.Finding, r.Remedy)
		if r.Remedy != "" && format == table.Text {
			t.Notes = append(t.Notes, fmt.Sprintf("Remedy for %s: %s.", r.Check, r.Remedy))
		}
		if r.Status == doctor.Fail {
			failed = append(failed, r.Check)
		}
	}
	if format == table.Text { // too wide for a terminal
		t.Drop("remedy")
	}
	if err := t.Write(env.Stdout, format); err != nil || len(failed) == 0 {
		return err
	}
	return fmt.Errorf("these checks failed: %s; apply their remedies and run the doctor again", strings.Join(failed, ", "))
}
