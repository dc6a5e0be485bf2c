package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"fano/internal/report"
	"fano/internal/table"
	"fano/internal/usage"
)

func reportCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "report", Usage: "write the tables, figures and report.html of one run or several", ArgsUsage: "DIR...",
		Description: `Examples:
   fano report runs/qwen3-8b
   fano report runs/qwen3-8b runs/qwen3-14b --out both --threshold 0.9 --format latex`,
		Flags:  []cli.Flag{&cli.StringFlag{Name: "out", Usage: "write to `DIR` (default: the first run's)"}, thresholdFlag(), formatFlag()},
		Action: interruptible(env.report),
	}
}

func (env Env) report(_ context.Context, c *cli.Command) error {
	dirs, err := arguments(c, 1, math.MaxInt)
	if err != nil {
		return err
	}
	view, err := viewOf(c)
	if err != nil {
		return err
	}
	r, err := env.writeReport(view, cmp.Or(c.String("out"), dirs[0]), dirs...)
	if err == nil && r.MissingShards() {
		return errors.New("the report lacks the shards named above; run them, and report again")
	}
	return err
}

// A view is how results are to be shown.
type view struct {
	format    table.Format
	threshold float64
}

func viewOf(c *cli.Command) (view, error) {
	format, err := formatOf(c)
	if err != nil {
		return view{}, err
	}
	threshold := c.Float("threshold")
	if inRange := threshold > 0 && threshold <= 1; !inRange { // NaN is not
		return view{}, usage.Errorf("--threshold cannot be %v; give an F1 above 0 and up to 1", threshold)
	}
	return view{format, threshold}, nil
}

func (env Env) writeReport(v view, out string, dirs ...string) (*report.Report, error) {
	r, err := report.Load(v.threshold, dirs...)
	if err != nil {
		return nil, err
	}
	return r, env.deliver(r, v, out, r.Print)
}

// deliver prints a report's main tables and stores the rest.
func (env Env) deliver(r *report.Report, v view, out string, summarise func(io.Writer, table.Format) error) error {
	if err := makeOut(out); err != nil {
		return err
	}
	if err := cmp.Or(summarise(env.Stdout, v.format), r.Write(out, v.format)); err != nil {
		return err
	}
	for _, warning := range r.Warnings() {
		env.say("Warning: " + warning)
	}
	env.say("The report is " + filepath.Join(out, "report.html") + ", with its tables and figures beside it.")
	return nil
}

func makeOut(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return usage.Errorf("%w; give --out a directory that can be written", err)
	}
	return nil
}
