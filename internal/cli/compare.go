package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v3"

	"fano/analysis"
	"fano/internal/begun"
	"fano/internal/compare"
	"fano/internal/names"
	"fano/internal/pool"
	"fano/internal/report"
	"fano/internal/usage"
	"fano/runner"
	"fano/runner/trace"
	"fano/tasks"
	"fano/tasks/mhqa"
)

func compareCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "compare", Usage: "say whether each candidate model is good enough beside a base", ArgsUsage: "BASE CANDIDATE...",
		Description: `Each argument is a model, or all are finished runs. The exit status is 3 if a candidate is worse, else 4 if one is inconclusive.

Examples:
   fano compare qwen3-8b-q8_0 qwen3-8b
   fano compare f16.gguf q8_0.gguf q4_K_M.gguf --methods cot --hops 3 --lengths 4k --margin 0.03
   fano compare runs/qwen3-8b-q8_0 runs/qwen3-8b`,
		Flags: slices.Concat(
			[]cli.Flag{
				&cli.FloatFlag{Name: "margin", Value: 0.05, Usage: "the loss in `F1` that is still good enough"},
				&cli.IntFlag{Name: "max-pairs", Config: decimal, Value: 3000, Usage: "give up after `N` pairs"},
				methodsFlag(),
			},
			slices.DeleteFunc(gridFlags(), func(f cli.Flag) bool { return f.Names()[0] == "samples" }),
			runningFlags(),
		),
		Action: env.compare,
	}
}

// A verdictStatus ends the command with its own exit status, and no message.
type verdictStatus int

func (v verdictStatus) Error() string { return fmt.Sprint("exit status ", int(v)) }

const (
	statusWorse        verdictStatus = 3
	statusInconclusive verdictStatus = 4
)

func (env Env) compare(ctx context.Context, c *cli.Command) error {
	args, err := arguments(c, 2, math.MaxInt)
	if err != nil {
		return err
	}
	view, err := viewOf(c)
	if err := cmp.Or(err, within("margin", c.Float("margin"), 0.001, 0.5), within("max-pairs", float64(c.Int("max-pairs")), 1, 1e6)); err != nil {
		return err
	}
	var r *report.Report
	var out string
	var runErr error
	runs := 0
	for _, arg := range args {
		if pool.HoldsRun(arg) {
			runs++
		}
	}
	switch runs {
	case len(args):
		out = cmp.Or(c.String("out"), filepath.Join("runs", "compare_"+names.File(filepath.Base(args[0]))+"_"+names.File(filepath.Base(args[1]))))
		r, err = untilInterrupted(ctx, func() (*report.Report, error) { return report.Compare(view.threshold, c.Float("margin"), args...) })
	case 0:
		// A comparison that was cut short still reports on the pairs that it has.
		out, runErr = env.compareModels(ctx, c, args)
		if out == "" || !worthReporting(out, runErr) {
			return runErr
		}
		r, err = report.Load(view.threshold, out)
	default:
		return usage.Errorf("some arguments are runs and some are not; name only models, or only runs")
	}
	if err == nil {
		err = env.deliver(r, view, out, r.PrintVerdicts)
	}
	if err := cmp.Or(runErr, err); err != nil {
		return err
	}
	return statusOfVerdicts(r.Verdicts())
}

// statusOfVerdicts is nil only if every candidate was shown to be good enough.
func statusOfVerdicts(verdicts []analysis.Verdict) error {
	switch {
	case slices.Contains(verdicts, analysis.Worse):
		return statusWorse
	case len(verdicts) == 0 || slices.Contains(verdicts, analysis.Inconclusive):
		return statusInconclusive
	}
	return nil
}

func (env Env) compareModels(ctx context.Context, c *cli.Command, models []string) (dir string, err error) {
	shared, err := env.configOf(ctx, c, models)
	if err != nil {
		return "", err
	}
	config, grid, err := planComparison(ctx, c, shared, begunNamesOfComparison(ctx, c, shared))
	if err != nil {
		return "", err
	}
	defer grid.close()
	progress := newRunProgress(env)
	config.Progress = progress
	err = withServers(ctx, c, &config.Config, func(ctx context.Context) error { return compare.Run(ctx, config) })
	if !progress.finish() {
		return "", err
	}
	return config.Dir, err
}

// planComparison adds the grid and the directory. Close the grid after use.
func planComparison(ctx context.Context, c *cli.Command, shared runner.Config, begunNames string) (compare.Config, *grid, error) {
	// Without named cells, this grid only stands in for the tasks.
	grid, err := planGrid(ctx, c, &shared, &preset{methods: []string{"direct"}}, begunNames)
	if err != nil {
		return compare.Config{}, nil, err
	}
	config := compare.Config{Config: shared, Margin: c.Float("margin"), MaxPairs: c.Int("max-pairs"), FromFile: grid.file != nil}
	if grid.ladders == nil {
		config.Series = grid.series
	}
	for _, rungs := range grid.ladders {
		config.Ladders = append(config.Ladders, compare.Ladder{Rungs: rungs.series, Trial: rungs.reseeded, First: rungs.first})
	}
	if cells := len(config.Series) * len(config.Methods); !config.FromFile && config.MaxPairs < cells {
		return config, nil, usage.Errorf("--max-pairs %d cannot cover %d cells; raise it, or name fewer", config.MaxPairs, cells)
	}
	if !c.IsSet("out") {
		config.Dir = filepath.Join("runs", fmt.Sprintf("compare_%s_%.3x", filepath.Base(config.Dir), sha256.Sum256(cellNames(config, grid.series))))
	}
	return config, grid, nil
}

// begunNamesOfComparison looks for the comparison that this command would go on with.
// Its default directory depends on the names, so it looks in that of each.
func begunNamesOfComparison(ctx context.Context, c *cli.Command, shared runner.Config) string {
	if c.IsSet("data") {
		return ""
	}
	for _, names := range []string{mhqa.TypedNames, mhqa.PlainNames} {
		if config, _, err := planComparison(ctx, c, shared, names); err == nil && trace.IsRun(config.Dir) {
			if begunNames := begun.Read(config.Dir).Names(); begunNames != "" {
				return begunNames
			}
		}
	}
	return ""
}

// cellNames is the text whose hash ends a comparison's default directory. It names the base,
// the cells and the methods, since a stored comparison refuses to go on with others.
func cellNames(config compare.Config, series []tasks.Series) (text []byte) {
	text = fmt.Appendln(text, config.Models[0].Name)
	for _, s := range series {
		text = fmt.Appendln(text, s.Task, s.Variant, s.Hops, s.Length)
	}
	for _, m := range config.Methods {
		text = fmt.Appendln(text, m.Name)
	}
	return text
}
