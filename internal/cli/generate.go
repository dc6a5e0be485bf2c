package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/urfave/cli/v3"

	"fano/internal/usage"
	"fano/tasks"
)

func generateCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "generate", Usage: "write samples as JSON Lines",
		Description: `Examples:
   fano generate --hops 2 --lengths 500 --samples 1
   fano generate --preset paper --out paper.jsonl`,
		Flags:  append(gridFlags(), &cli.StringFlag{Name: "out", Usage: "write to `FILE` (default: standard output)"}),
		Action: env.generate,
	}
}

func (env Env) generate(ctx context.Context, c *cli.Command) error {
	grid, err := gridOf(ctx, c, nil, "")
	if err != nil {
		return err
	}
	defer grid.close()
	for _, warning := range grid.warnings() {
		env.say("Warning: " + warning)
	}
	path := c.String("out")
	if path == "" {
		return writeSamples(ctx, env.Stdout, grid.series)
	}
	if sameFile(path, c.String("data")) {
		return usage.Errorf("--out would overwrite the --data file %s; name another", path)
	}
	file, err := os.Create(path)
	if err != nil {
		return usage.Errorf("%w; give --out a file that can be written", err)
	}
	if err := cmp.Or(writeSamples(ctx, file, grid.series), file.Close()); err != nil {
		if info, statErr := os.Lstat(path); statErr == nil && info.Mode().IsRegular() {
			_ = os.Remove(path) // its first lines would pass for the whole grid
		}
		return err
	}
	return nil
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && first.Mode().IsRegular() && os.SameFile(first, second)
}

func writeSamples(ctx context.Context, w io.Writer, all []tasks.Series) error {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	for _, series := range all {
		for index := 0; index < series.Count && ctx.Err() == nil; index++ {
			sample, err := series.Sample(index)
			if err != nil {
				return err
			}
			if err := encoder.Encode(sample); err != nil {
				return err
			}
		}
	}
	return errors.Join(buffered.Flush(), ctx.Err())
}
