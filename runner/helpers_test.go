package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"fano/engine"
	"fano/internal/fakemodel"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

// A bench is a run directory, a fake server and the Config that joins them.
type bench struct {
	Config
	Work
	t    *testing.T
	fake *fakemodel.Server

	heard *listener
}

// newBench asks for Direct on two samples of 40 words, whose answer is "Gold".
func newBench(t *testing.T, script func(fakemodel.Request) fakemodel.Reply) *bench {
	t.Parallel()
	return benchOf(t, script)
}

// onFakeClock runs a test in which time passes only when everything waits.
func onFakeClock(t *testing.T, test func(*testing.T)) {
	// Parquet pools its compressors, whose channels may not pass between clocks. So no
	// other test runs meanwhile, and the pool is emptied, which takes two collections.
	emptyPools := func() {
		runtime.GC()
		runtime.GC()
	}
	emptyPools()
	defer emptyPools()
	synctest.Test(t, test)
}

// benchOf is newBench within onFakeClock.
func benchOf(t *testing.T, script func(fakemodel.Request) fakemodel.Reply) *bench {
	b := &bench{t: t, fake: fakemodel.New(script)}
	b.Config = Config{
		Dir: filepath.Join(t.TempDir(), "run"), Models: []engine.Entry{{Name: "fake", Tag: "fake"}},
		Methods: methods("direct"), Settings: DefaultSettings(),
	}
	b.Series, b.Settings.MaxTokens = []tasks.Series{wordSeries(40, 2)}, 100
	return b
}

var right = fakemodel.Always("Answer: Gold")

// restless differs with each request and always has another question, which
// takes every method through all its calls.
func restless(r fakemodel.Request) fakemodel.Reply {
	return fakemodel.Reply{Text: fmt.Sprintf("Sub-question: Who é\t%.4x is it?\nAnswer: Gold", sha256.Sum256([]byte(identify(r))))}
}

// identify is equal for requests that must get the same reply.
func identify(r fakemodel.Request) string {
	return fmt.Sprintf("%q %v %d", r.Messages, r.Sampling.Temperature, r.Sampling.Seed)
}

// wordSeries has contexts of so many words, each beginning with its sample's id.
func wordSeries(words, count int) tasks.Series {
	id := func(index int) string { return fmt.Sprintf("w%d-%d", words, index) }
	return tasks.Series{
		Task: "words", Hops: 1, Length: words, Version: 1, Count: count, ID: id,
		Wording: tasks.Wording{Source: "text", Answer: "the name alone", StepLimit: 3},
		Sample: func(index int) (tasks.Sample, error) {
			return tasks.Sample{
				Context: id(index) + strings.Repeat(" word", words-1), Question: "Who owns " + id(index) + "?",
				Answers: []string{"Gold"}, Rule: tasks.RuleHotpot, ContextTokens: words,
			}, nil
		},
	}
}

// edited changes every sample of a series.
func edited(series tasks.Series, change func(*tasks.Sample)) tasks.Series {
	build := series.Sample
	series.Sample = func(index int) (tasks.Sample, error) {
		sample, err := build(index)
		change(&sample)
		return sample, err
	}
	return series
}

func about(r fakemodel.Request, sampleID string) bool {
	return strings.HasPrefix(r.Messages[0].Content, sampleID+" ")
}

func methods(names ...string) []method.Method {
	return slices.DeleteFunc(method.All(), func(m method.Method) bool { return !slices.Contains(names, m.Name) })
}

func (b *bench) run(ctx context.Context) error {
	server := engine.NewServer(b.fake, engine.ServerOptions{})
	b.heard = &listener{}
	b.Servers, b.Progress = []*engine.Server{server}, b.heard
	return Run(ctx, b.Config, b.Work)
}

func (b *bench) mustRun() {
	b.t.Helper()
	if err := b.run(b.t.Context()); err != nil {
		b.t.Fatal(err)
	}
}

func (b *bench) script(script func(fakemodel.Request) fakemodel.Reply) {
	b.fake.Configure(func(s *fakemodel.Server) { s.Script = script })
}

func (b *bench) install(tag string, model fakemodel.Model) {
	b.fake.Configure(func(s *fakemodel.Server) { s.Models[tag] = model })
}

func (b *bench) open() *trace.Run {
	b.t.Helper()
	run, err := trace.Open(b.Dir)
	if err != nil {
		b.t.Fatal(err)
	}
	return run
}

// trials returns the stored trials, of which there must be so many.
func (b *bench) trials(want int) []trace.Trial {
	b.t.Helper()
	var trials []trace.Trial
	for trial, err := range b.open().Trials() {
		if err != nil {
			b.t.Fatal(err)
		}
		trials = append(trials, trial)
	}
	if len(trials) != want {
		b.t.Fatalf("%d trials are stored, want %d", len(trials), want)
	}
	return trials
}

func (b *bench) failures() []trace.Failure {
	b.t.Helper()
	_, failures, err := b.open().Results()
	if err != nil {
		b.t.Fatal(err)
	}
	return failures
}

// wantCalls checks how many calls the server has had, and how many of those it had had before.
func (b *bench) wantCalls(total, repeats int) {
	b.t.Helper()
	calls, distinct := b.fake.Calls(), map[string]bool{}
	for _, call := range calls {
		distinct[call.Model+identify(call)] = true
	}
	if len(calls) != total || len(calls)-len(distinct) != repeats {
		b.t.Errorf("the server had %d calls with %d repeats, want %d with %d", len(calls), len(calls)-len(distinct), total, repeats)
	}
}

type listener struct {
	noProgress
	mu       sync.Mutex
	messages []string
}

func (l *listener) Notify(message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.messages = append(l.messages, message)
}

func (l *listener) count(text string) int { return strings.Count(strings.Join(l.messages, "\n"), text) }

func questionMethods() []method.Method {
	return slices.DeleteFunc(method.All(), func(m method.Method) bool { return !m.Suits(tasks.Series{}) })
}
