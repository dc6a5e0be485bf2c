package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"fano/analysis"
	"fano/internal/begun"
	"fano/internal/names"
	"fano/internal/table"
	"fano/internal/usage"
	"fano/runner"
	"fano/runner/trace"
)

func runCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "run", Usage: "run a grid on a model, store every call and print the scores",
		Description: `The same command again resumes the run, or extends it with more samples, cells, methods or models.

Examples:
   fano run --model qwen3-8b
   fano run --model qwen3-14b --preset paper --dry-run
   fano run --model qwen3-14b --preset paper --precision 0.06 --budget 8h
   fano run --model ./model.gguf --hops 2,4 --lengths 1k,8k --methods cot,infoqa --samples 100
   fano run --model qwen3-8b --task fsm --hops 5,20,100 --lengths 500 --methods cot,infoqa,turn-by-turn
   fano run --model gemma3:12b --data questions.jsonl`,
		Flags: slices.Concat(
			[]cli.Flag{
				&cli.StringSliceFlag{Name: "model", Usage: "a catalogue `NAME`, an installed Ollama tag or a .gguf file; repeatable (default: the catalogue's)"},
				methodsFlag(),
			},
			gridFlags(),
			[]cli.Flag{
				&cli.FloatFlag{Name: "precision", HideDefault: true, Usage: "stop a cell early once its F1 interval has this `HALF-WIDTH`"},
				&cli.BoolFlag{Name: "dry-run", Usage: "measure a few samples and forecast the run, storing nothing"},
				&cli.StringFlag{Name: "shard", Usage: "run part `I/N` of the grid, from 0 (default: the Slurm job array's task)"},
			},
			runningFlags(),
		),
		Action: env.run,
	}
}

func (env Env) run(ctx context.Context, c *cli.Command) error {
	view, err := viewOf(c)
	if err != nil {
		return err
	}
	config, err := env.configOf(ctx, c, c.StringSlice("model"))
	if err != nil {
		return err
	}
	if config.Shard, err = shardOf(c); err != nil {
		return err
	}
	if config.Shard.Count > 0 {
		config.Dir = filepath.Join(config.Dir, config.Shard.Dir())
	}
	grid, err := planGrid(ctx, c, &config, nil, begun.Read(config.Dir).Names())
	if err != nil {
		return err
	}
	defer grid.close()
	work := runner.Work{Series: grid.series}
	if c.IsSet("precision") {
		if config.Shard.Count > 1 {
			return usage.Errorf("--precision needs a whole cell, and a shard sees a part of it; leave it out, or use several --host")
		}
		if err := within("precision", c.Float("precision"), 0.001, 0.5); err != nil {
			return err
		}
		work.Enough = analysis.Precise(c.Float("precision"))
	}
	progress := newRunProgress(env)
	config.Progress = progress
	if c.Bool("dry-run") {
		return env.dryRun(ctx, c, config, work, view.format)
	}
	err = withServers(ctx, c, &config, func(ctx context.Context) error { return runner.Run(ctx, config, work) })
	if !progress.finish() || !worthReporting(config.Dir, err) {
		return err
	}
	// A run that stopped early still gets its report.
	_, reportErr := env.writeReport(view, config.Dir, config.Dir)
	return cmp.Or(err, reportErr)
}

func shardOf(c *cli.Command) (shard trace.Shard, err error) {
	text := c.String("shard")
	source := "--shard"
	slurm := func(name string) int {
		value, _ := strconv.Atoi(os.Getenv("SLURM_ARRAY_TASK_" + name))
		return value
	}
	if !c.IsSet("shard") {
		if slurm("COUNT") == 0 {
			return shard, nil
		}
		step := max(slurm("STEP"), 1)
		if slurm("MAX") > 0 && (slurm("MAX")-slurm("MIN"))/step+1 != slurm("COUNT") {
			return shard, usage.Errorf("the job array has gaps, so its tasks cannot be numbered; give --shard I/N")
		}
		text = fmt.Sprintf("%d/%d", (slurm("ID")-slurm("MIN"))/step, slurm("COUNT"))
		source = "the job array's shard"
	}
	index, count, _ := strings.Cut(text, "/")
	shard.Count, _ = strconv.Atoi(strings.TrimSpace(count))
	if shard.Index, err = strconv.Atoi(strings.TrimSpace(index)); err != nil || shard.Index < 0 || shard.Index >= shard.Count || shard.Count > trace.MostShards {
		return shard, usage.Errorf("%s cannot be %q; give --shard I/N with I from 0 to N-1, such as 0/4, and N at most %d", source, text, trace.MostShards)
	}
	return shard, nil
}

func (env Env) dryRun(ctx context.Context, c *cli.Command, config runner.Config, work runner.Work, format table.Format) error {
	var forecasts []runner.Forecast
	env.say("Measuring a few samples.")
	if err := withServers(ctx, c, &config, func(ctx context.Context) (err error) {
		forecasts, err = runner.DryRun(ctx, config, work)
		return err
	}); err != nil {
		return err
	}
	t := table.Table{
		Title:   "Forecast for the trials that " + config.Dir + " lacks",
		Columns: []string{"model", "trials", "calls", "prompt_tokens", "output_tokens", "disk_mb", "seconds", "seconds_low", "seconds_high", "measured"},
	}
	var total runner.Forecast
	for _, f := range forecasts {
		whole := func(value float64) int { return int(value + 0.5) }
		t.Add(f.Model, f.Trials, whole(f.Calls), whole(f.PromptTokens), whole(f.OutputTokens), table.Number{Value: f.Disk / 1e6, Decimals: 1},
			whole(f.Time.Seconds()), whole(f.Least.Seconds()), whole(f.Most.Seconds()), f.Measured)
		total.Time += f.Time
		total.Least += f.Least
		total.Most += f.Most
	}
	t.Notes = []string{fmt.Sprintf("About %s, and likely %s to %s. The report and its figures take up to 30 MB more.",
		names.Duration(total.Time), names.Duration(total.Least), names.Duration(total.Most))}
	if work.Enough != nil {
		t.Notes = append(t.Notes, "--precision can only lower these figures.")
	}
	return t.Write(env.Stdout, format)
}
