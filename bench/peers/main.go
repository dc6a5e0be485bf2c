// Peers times fano, lm-evaluation-harness and Inspect on the seven baselines, with
// the same prompts, model, server and reply limit. From the top of the checkout:
//
//	go run ./bench/peers --model smollm2-135m --lengths 500,1k,2k,4k
//
// It needs ollama and python3 on PATH and the model installed, and installs the
// peers into a virtual environment. It compares time and work, not scores.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"fano/internal/table"
)

const baselines = "direct,cot,self-consistency,self-refine,react,plan-and-solve,self-ask"

type options struct {
	model, lengths, hops, rows, format string
	fano, venv, out, gguf              string
	samples, maxTokens, window         int
}

func main() {
	var o options
	flag.StringVar(&o.model, "model", "smollm2-135m", "the model's `name`, as for fano run")
	flag.StringVar(&o.lengths, "lengths", "500,1k,2k,4k", "a `list` of context lengths")
	flag.StringVar(&o.hops, "hops", "2", "a `list` of hop counts")
	flag.IntVar(&o.samples, "samples", 1, "samples in each cell")
	flag.IntVar(&o.maxTokens, "max-tokens", 96, "every driver's reply limit")
	flag.IntVar(&o.window, "window", 8192, "every driver's window; a call that outgrows it fails the benchmark")
	flag.StringVar(&o.rows, "rows", strings.Join(peerNames(), ","), "a `list` of the rows to run after fano's")
	flag.StringVar(&o.gguf, "gguf", "", "the same model's `file`, to time fano on llama-server too")
	flag.StringVar(&o.format, "format", "table", "table, json, csv, markdown or latex")
	flag.StringVar(&o.fano, "fano", "", "the `program` to time (default: built from this checkout)")
	flag.StringVar(&o.venv, "venv", filepath.Join(".tools", "peers"), "the `folder` of the peers' virtual environment")
	flag.StringVar(&o.out, "out", filepath.Join("runs", "peers"), "the `folder` under which each run keeps its logs")
	flag.Parse()
	rows, err := o.check()
	if err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = compare(ctx, o, rows)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func (o options) check() (rows []peer, err error) {
	switch {
	case flag.NArg() > 0:
		return nil, fmt.Errorf("%q is not a flag; see --help", flag.Arg(0))
	case min(o.samples, o.maxTokens, o.window) < 1:
		return nil, errors.New("--samples, --max-tokens and --window must be above 0")
	case !slices.Contains(table.Formats, table.Format(o.format)):
		return nil, fmt.Errorf("--format cannot be %q; give one of %v", o.format, table.Formats)
	}
	for name := range strings.SplitSeq(o.rows, ",") {
		if i := slices.Index(peerNames(), name); i >= 0 {
			rows = append(rows, peers[i])
		} else if name != "fano" {
			return nil, fmt.Errorf("there is no row %q; choose from fano, %s", name, strings.Join(peerNames(), ", "))
		}
	}
	return rows, nil
}

// A bench is one run of the benchmark.
type bench struct {
	options
	dir    string
	server *server
	meter  *meter
}

type result struct {
	driver string
	calls  int
	wall   time.Duration
	work
}

func compare(ctx context.Context, o options, rows []peer) (err error) {
	b := &bench{options: o}
	if err := b.prepare(ctx, len(rows) > 0); err != nil {
		return err
	}
	if b.server, err = startServer(ctx, b.dir); err != nil {
		return err
	}
	defer b.server.stop()
	if b.meter, err = startMeter(b.server, b.window); err != nil {
		return err
	}
	defer b.meter.stop()
	results, err := b.measureAll(ctx, rows)
	if len(results) == 0 {
		return err
	}
	return errors.Join(err, b.table(results).Write(os.Stdout, table.Format(b.format)))
}

func (b *bench) grid() []string {
	return []string{"--methods", baselines, "--hops", b.hops, "--lengths", b.lengths, "--samples", strconv.Itoa(b.samples), "--max-tokens", strconv.Itoa(b.maxTokens)}
}

// measureAll runs fano first, since its traces are the peers' prompts. A peer
// that fails costs only its own row.
func (b *bench) measureAll(ctx context.Context, rows []peer) (results []result, err error) {
	// One untimed call shows the meter the model's tag and fano's fixed options.
	if err := b.runFano(ctx, "rehearsal", "--methods", "direct", "--hops", "1", "--lengths", "100", "--samples", "1", "--max-tokens", "1"); err != nil {
		return nil, err
	}
	own, err := b.measure(ctx, "fano", func() error { return b.runFano(ctx, "fano", b.grid()...) })
	if err != nil {
		return nil, err
	}
	p, err := readPlan(filepath.Join(b.dir, "fano"))
	if err != nil {
		return nil, err
	}
	p.URL = b.meter.url + "/v1"
	p.Model = b.meter.reference().Model
	results = append(results, own)
	if b.gguf != "" {
		other, err := b.measureOnLlamaServer(ctx)
		if err != nil {
			return results, err
		}
		results = append(results, other)
	}
	for _, row := range rows {
		r, rowErr := b.measure(ctx, row.name, func() error { return b.runPeer(ctx, row, p) })
		if rowErr == nil {
			rowErr = p.check(r.requests)
		}
		if rowErr == nil {
			results = append(results, r)
			continue
		}
		err = errors.Join(err, fmt.Errorf("%s: %w", row.name, rowErr))
		if ctx.Err() != nil {
			break
		}
	}
	return results, err
}

// measure times a driver from its start to its exit, on a freshly loaded model.
func (b *bench) measure(ctx context.Context, driver string, run func() error) (r result, err error) {
	fmt.Fprintln(os.Stderr, "Timing", driver)
	if err := b.meter.reset(ctx); err != nil {
		return r, err
	}
	began := time.Now()
	err = run()
	r.driver = driver
	r.wall = time.Since(began)
	var fault error
	r.work, fault = b.meter.total()
	r.calls = len(r.requests)
	return r, errors.Join(err, fault)
}

func (b *bench) table(results []result) table.Table {
	t := table.Table{
		Title: fmt.Sprintf("%s on Ollama %s: lengths %s, hops %s, %d in each cell, replies up to %d tokens, a window of %d",
			b.model, b.server.version, b.lengths, b.hops, b.samples, b.maxTokens, b.window),
		Columns: []string{"driver", "calls", "wall_seconds", "prefill_seconds", "decode_seconds", "computed_prompt_tokens", "output_tokens", "wall_over_fano"},
		Notes: []string{
			"Wall time includes each driver's start, checks and logs or report. fano's calls include its probes of the server.",
			"The logs are in " + b.dir + ".",
		},
	}
	seconds := func(d time.Duration) table.Number { return table.Number{Value: d.Seconds(), Decimals: 1} }
	for _, r := range results {
		t.Add(r.driver, r.calls, seconds(r.wall), seconds(r.prefill), seconds(r.decode), r.computed, r.output,
			table.Number{Value: r.wall.Seconds() / results[0].wall.Seconds(), Decimals: 2})
	}
	return t
}
