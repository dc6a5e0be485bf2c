package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"fano/analysis"
	"fano/internal/report"
	"fano/internal/usage"
)

func fitCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "fit", Usage: "fit the paper's equation 7 to a score table, or read off reach", ArgsUsage: "FILE",
		Description: `FILE is a CSV with the columns model, method, hops, length and f1, or a run's directory.

Examples:
   fano fit runs/qwen3-8b/tables/scores.csv
   fano fit scores.csv --table reach --threshold 0.9 --format json
   fano fit scores.csv --out drawn`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "table", Value: "grid", Usage: "print `TABLE`: grid (the paper's search), free, reach or rivals"},
			&cli.StringFlag{Name: "out", Usage: "also draw the scores and their fit, into `DIR`"},
			thresholdFlag(), formatFlag(),
		},
		Action: interruptible(env.fit),
	}
}

func (env Env) fit(_ context.Context, c *cli.Command) error {
	args, err := arguments(c, 1, 1)
	if err != nil {
		return err
	}
	view, err := viewOf(c)
	if err != nil {
		return err
	}
	chosen, err := report.FitTableCalled(strings.ToLower(c.String("table")))
	if err != nil {
		return err
	}
	grids, err := scoresIn(args[0])
	if err != nil {
		return err
	}
	if dir := c.String("out"); dir != "" {
		if err := makeOut(dir); err != nil {
			return err
		}
		if err := report.DrawScores(dir, grids, view.threshold); err != nil {
			return err
		}
		env.say("The figures are in " + filepath.Join(dir, "figures"))
	}
	return chosen.Print(env.Stdout, view.format, grids, view.threshold)
}

// scoresIn reads the scores of a run's directory, or of a score table.
func scoresIn(path string) ([]analysis.Grid, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		r, err := report.Load(analysis.DefaultThreshold, path)
		if err != nil {
			return nil, err
		}
		return r.Grids(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, usage.Errorf("%w; name a score table or a run's directory", err)
	}
	defer file.Close()
	return analysis.ReadTable(path, file)
}
