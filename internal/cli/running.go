package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"fano/engine"
	"fano/internal/usage"
	"fano/runner"
	"fano/runner/trace"
)

// What run and compare share: their flags, their servers and their way of stopping.

func runningFlags() []cli.Flag {
	return slices.Concat(
		samplingFlags(),
		[]cli.Flag{
			&cli.IntFlag{Name: "parallel", Config: decimal, HideDefault: true, Usage: "keep `N` samples in flight on each host (default: as many as fit on a private Ollama, else 1)"},
			&cli.DurationFlag{Name: "budget", HideDefault: true, Usage: "be done, with a report, within this `TIME`, such as 8h"},
		},
		callingFlags(),
		[]cli.Flag{&cli.StringFlag{Name: "out", Usage: "the run's `DIR` (default: under runs/, named after the models)"}, thresholdFlag(), formatFlag()},
	)
}

// configOf reads all of a run's configuration but its servers and its grid.
func (env Env) configOf(ctx context.Context, c *cli.Command, models []string) (config runner.Config, err error) {
	config = runner.Config{Parallel: c.Int("parallel"), Drain: ctx.Done()}
	config.Settings, err = settingsOf(c)
	if c.IsSet("parallel") {
		err = cmp.Or(err, within("parallel", float64(config.Parallel), 1, 256))
	}
	if budget := c.Duration("budget"); budget > 0 {
		forReport := min(max(budget/20, 2*time.Second), time.Minute, budget/2)
		config.Deadline = time.Now().Add(budget - forReport)
	} else if c.IsSet("budget") {
		err = cmp.Or(err, usage.Errorf("--budget must be above 0; give a time such as 8h or 90m"))
	}
	if err != nil {
		return config, err
	}
	if config.Models, err = env.servedEntries(ctx, c, models); err != nil {
		return config, err
	}
	config.Dir = cmp.Or(c.String("out"), defaultDir(config, c.String("data")))
	return config, nil
}

// planGrid reads the grid, and adds its methods to the configuration. Close the grid after use.
func planGrid(ctx context.Context, c *cli.Command, config *runner.Config, fallback *preset, begunNames string) (*grid, error) {
	g, err := gridOf(ctx, c, fallback, begunNames)
	if err != nil {
		return nil, err
	}
	if config.Methods, err = g.methods(c); err != nil {
		g.close()
		return nil, err
	}
	if g.file != nil {
		config.Dropped = g.file.Dropped
	}
	return g, nil
}

// withServers connects to the hosts for as long as work takes. Ending ctx only
// drains the work, whose own context goes on.
func withServers(ctx context.Context, c *cli.Command, config *runner.Config, work func(context.Context) error) (err error) {
	hosts, options, err := hostsOf(c)
	if err != nil {
		return err
	}
	options.Notify = config.Progress.Notify
	options.Spare = len(hosts) > 1
	for _, host := range hosts {
		server, connectErr := engine.Connect(ctx, host, options)
		if connectErr != nil {
			return connectErr
		}
		defer func() { err = errors.Join(err, server.Close()) }()
		if slices.ContainsFunc(config.Servers, func(other *engine.Server) bool { return other.Info().Host == server.Info().Host }) {
			return usage.Errorf("--host names %s twice; name it once, and use --parallel for more samples in flight", server.Info().Host)
		}
		config.Servers = append(config.Servers, server)
	}
	defer context.AfterFunc(ctx, func() { config.Progress.Notify("Finishing the calls in flight. Ctrl-C again quits at once.") })()
	if err = work(context.WithoutCancel(ctx)); errors.Is(err, runner.ErrOutOfTime) {
		config.Progress.Notify("The budget is spent. The same command goes on from here.")
		return nil
	}
	return err
}

// worthReporting reports whether a run that ended so has something to show.
func worthReporting(dir string, err error) bool {
	return trace.IsRun(dir) && !usage.Is(err) && !errors.Is(err, trace.ErrBadRun)
}
