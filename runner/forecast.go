package runner

import (
	"cmp"
	"context"
	"math"
	"os"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"fano/runner/trace"
	"fano/tasks"
)

// A Forecast is what the missing trials of some work would take with one model.
// Calls and tokens count what methods share only once.
type Forecast struct {
	Model                                   string
	Trials                                  int
	Calls, PromptTokens, OutputTokens, Disk float64
	Time, Least, Most                       time.Duration
	// Measured counts the samples that it rests on.
	Measured int
}

// measureFor is how long each model is measured, but for its first samples, which always finish.
const measureFor = 90 * time.Second

// DryRun runs a few samples in a scratch directory and scales them to the work
// that config.Dir lacks, which it leaves as it is.
func DryRun(ctx context.Context, config Config, work Work) (forecasts []Forecast, err error) {
	stored, err := storedTrials(config.Dir)
	if err != nil {
		return nil, err
	}
	config = asBegun(config)
	if config.Dir, err = os.MkdirTemp("", "fano-dry-run-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(config.Dir)
	config.Progress = quiet{Progress: cmp.Or[Progress](config.Progress, noProgress{})}
	config.Deadline = time.Time{}
	s, err := Open(ctx, config)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, s.Close()) }()
	sc := newScheduler(s, work)
	for _, model := range s.models {
		s.config.Shard = config.Shard
		forecast, due := sc.due(model.Name, stored)
		s.config.Shard = trace.Shard{} // any sample will do for measuring
		if forecast.Trials > 0 {
			m, err := s.measure(ctx, model.Name, work.Series, due)
			if err != nil {
				return nil, err
			}
			m.scale(&forecast, work.Series, due)
		}
		forecasts = append(forecasts, forecast)
	}
	return forecasts, nil
}

// quiet passes on messages, and keeps a dry run's trials out of the progress bar.
type quiet struct{ Progress }

func (quiet) Begin(int, int) {}
func (quiet) Trial()         {}

// storedTrials returns the ids of each cell's samples that need no more work.
func storedTrials(dir string) (map[trace.Cell]map[string]bool, error) {
	stored := map[trace.Cell]map[string]bool{}
	if !trace.IsRun(dir) {
		return stored, nil
	}
	run, err := trace.Open(dir)
	if err != nil {
		return nil, err
	}
	results, _, err := run.Results()
	for _, result := range results {
		if stored[result.Cell] == nil {
			stored[result.Cell] = map[string]bool{}
		}
		if !result.Stale {
			stored[result.Cell][result.SampleID] = true
		}
	}
	return stored, err
}

// due counts a model's missing trials, and for each series how many whole samples they amount to.
func (sc *scheduler) due(model string, stored map[trace.Cell]map[string]bool) (f Forecast, samples []float64) {
	f.Model = model
	samples = make([]float64, len(sc.work.Series))
	for _, q := range sc.queues {
		if sc.models[q.model].Name != model {
			continue
		}
		for _, m := range q.methods {
			trials := sc.countWanted(q, m.Name, 0)
			done := stored[sc.cellOf(q, m.Name)]
			for index, unfound := 0, len(done); index < len(q.states) && unfound > 0; index++ {
				if !done[q.series.ID(index)] {
					continue
				}
				unfound--
				if sc.wanted(q, m.Name, index) {
					trials--
				}
			}
			f.Trials += trials
			samples[q.position] += float64(trials) / float64(len(q.methods))
		}
	}
	return f, samples
}

// scale takes reading a context to depend on its length, and all else on the hops.
func (m measurement) scale(f *Forecast, series []tasks.Series, due []float64) {
	const bytesPerToken = 4.3
	hopsOf := func(p sampleCost) float64 { return p.hops }
	lengthOf := func(p sampleCost) float64 { return p.context }
	seconds := 0.0
	for at, samples := range due {
		costs := slices.DeleteFunc(slices.Clone(m.costs), func(p sampleCost) bool { return p.task != series[at].Task })
		if samples == 0 {
			continue
		}
		length := float64(cmp.Or(series[at].Length, series[at].Longest))
		byHops := func(of func(sampleCost) float64) float64 {
			return samples * trend(costs, hopsOf, of, float64(series[at].Hops))
		}
		byLength := func(of func(sampleCost) float64) float64 {
			return samples * length * trend(costs, lengthOf, of, length)
		}
		seconds += byHops(func(p sampleCost) float64 { return p.seconds }) + byLength(func(p sampleCost) float64 { return p.reading })
		f.Calls += byHops(func(p sampleCost) float64 { return p.calls })
		f.PromptTokens += byHops(func(p sampleCost) float64 { return p.promptTokens }) + byLength(func(p sampleCost) float64 { return p.readTokens })
		f.OutputTokens += byHops(func(p sampleCost) float64 { return p.outputTokens })
		f.Disk += byHops(func(p sampleCost) float64 { return p.bytes }) + samples*length*bytesPerToken*contextShare
	}
	// Samples differ by about half their mean, and the model of the grid is rough besides.
	spread := 1.15 + 1/math.Sqrt(float64(len(m.costs)))/2
	f.Time = time.Duration(seconds * m.pace * (1 + loadShare) * float64(time.Second))
	f.Measured = len(m.costs)
	f.Least = time.Duration(float64(f.Time) / spread)
	f.Most = time.Duration(float64(f.Time) * spread)
}

// trend reads a least-squares line at x, and stays within the values seen.
func trend(costs []sampleCost, xOf, yOf func(sampleCost) float64, x float64) float64 {
	var xs, ys []float64
	for _, p := range costs {
		xs = append(xs, xOf(p))
		ys = append(ys, yOf(p))
	}
	if slices.Max(xs) < 1.1*slices.Min(xs)+1e-9 {
		return stat.Mean(ys, nil)
	}
	intercept, slope := stat.LinearRegression(xs, ys, nil, false)
	return min(max(intercept+slope*x, slices.Min(ys)), slices.Max(ys))
}
