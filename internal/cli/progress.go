package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"fano/internal/names"
	"fano/internal/table"
)

// plainEvery is how often progress is written where it cannot be redrawn.
const plainEvery = 30 * time.Second

// A meter shows progress as a bar on a terminal, and as plain lines elsewhere.
type meter struct {
	env    Env
	status func() string
	// bars and bar are nil when not on a terminal.
	bars *mpb.Progress
	bar  *mpb.Bar
	stop chan struct{}
	done sync.WaitGroup
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

func startMeter(env Env, total int64, status func() string) *meter {
	m := &meter{env: env, status: status, stop: make(chan struct{})}
	if isTerminal(env.Stderr) {
		m.bars = mpb.New(mpb.WithOutput(env.Stderr), mpb.WithWidth(30), mpb.WithRefreshRate(250*time.Millisecond))
		// Made with no total and then given one, so that only close completes it.
		m.bar = m.bars.AddBar(0, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return table.Printable(status()) })))
		m.bar.SetTotal(total, false)
		return m
	}
	m.done.Go(func() {
		ticks := time.NewTicker(plainEvery)
		defer ticks.Stop()
		for {
			select {
			case <-m.stop:
				return
			case <-ticks.C:
				env.say(status())
			}
		}
	})
	return m
}

func (m *meter) set(current int64) {
	if m.bar != nil {
		m.bar.SetCurrent(current)
	}
}

// say writes a line above the bar.
func (m *meter) say(message string) {
	if m.bars == nil {
		m.env.say(message)
	} else {
		const clearLine = "\r\x1b[K" // an echoed ^C has moved the cursor
		fmt.Fprintln(m.bars, clearLine+table.Printable(message))
	}
}

// close leaves the last status as a plain line.
func (m *meter) close() {
	close(m.stop)
	m.done.Wait()
	if m.bar != nil {
		m.bar.Abort(true)
		m.bars.Wait()
	}
	m.env.say(m.status())
}

// runProgress is the runner.Progress of the command line. A comparison begins
// again for each block.
type runProgress struct {
	env                    Env
	trials, tokens, spared atomic.Int64 // since Begin

	mu     sync.Mutex
	meter  *meter
	stored int
	begun  bool
}

func newRunProgress(env Env) *runProgress { return &runProgress{env: env} }

func (p *runProgress) Begin(total, stored int) {
	p.finish()
	p.mu.Lock()
	defer p.mu.Unlock()
	first := !p.begun
	p.stored = stored
	p.begun = true
	if stored == total {
		if first && total > 0 {
			p.env.say(fmt.Sprintf("All %d trials are stored already.", total))
		}
		return
	}
	if first {
		p.env.say(fmt.Sprintf("%d trials to run, %d stored already.", total-stored, stored))
	}
	p.trials.Store(0)
	p.tokens.Store(0)
	began := time.Now()
	p.meter = startMeter(p.env, int64(total), func() string {
		trials := int(p.trials.Load())
		return runStatus(max(total-int(p.spared.Load()), stored+trials), stored, trials, p.tokens.Load(), time.Since(began))
	})
	p.meter.set(int64(stored))
}

func runStatus(total, stored, trials int, tokens int64, elapsed time.Duration) string {
	status := fmt.Sprintf("%d/%d trials, %.1f tokens/s", stored+trials, total, float64(tokens)/max(elapsed.Seconds(), 1e-3))
	switch left := total - stored - trials; {
	case left == 0:
		return status + ", in " + names.Duration(elapsed)
	case trials == 0:
		return status
	default:
		return status + ", " + names.Duration(elapsed/time.Duration(trials)*time.Duration(left)) + " left"
	}
}

func (p *runProgress) Spare(trials int) { p.spared.Add(int64(trials)) }

func (p *runProgress) Token() { p.tokens.Add(1) }

func (p *runProgress) Trial() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.meter.set(int64(p.stored) + p.trials.Add(1) + p.spared.Load())
}

func (p *runProgress) Notify(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.meter == nil {
		p.env.say(message)
	} else {
		p.meter.say(message)
	}
}

// finish removes the bar, and reports whether the run got as far as beginning.
func (p *runProgress) finish() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.meter != nil {
		p.meter.close()
		p.meter = nil
	}
	return p.begun
}
