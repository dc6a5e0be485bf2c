package cli

import (
	"flag"
	"io/fs"
	"net/http/httptest"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"fano/engine"
	"fano/internal/fakeollama"
	"fano/runner"
	"fano/runner/method"
	"fano/tasks/mhqa"
)

var gridSamples = flag.Int("samples", 300, "samples in each cell of BenchmarkPaperGrid")

// BenchmarkPaperGrid runs the paper's grid against a server that answers at once,
// and then resumes the finished run. The server shares the process, so its time
// and memory are counted against fano.
func BenchmarkPaperGrid(b *testing.B) {
	var calls atomic.Int64
	reasoning := strings.Repeat("The_text_says_so,_and_the_next_step_follows_from_it;_", 12)
	fake := &fakeollama.Server{Models: map[string]fakeollama.Model{"fake:latest": {}}, Version: "0.24.0", Forgets: true, Script: func(r fakeollama.Request) fakeollama.Reply {
		calls.Add(1)
		if strings.Contains(r.Last(), "Sub-question:") {
			return fakeollama.Reply{Text: "Sub-question: Who is first?"}
		}
		return fakeollama.Reply{Text: reasoning + "\nAnswer: Ann"}
	}}
	listener := httptest.NewServer(fake)
	defer listener.Close()
	check := func(err error) {
		if b.Helper(); err != nil {
			b.Fatal(err)
		}
	}
	server, err := engine.Connect(b.Context(), listener.URL, engine.ServerOptions{})
	check(err)
	config := runner.Config{
		Dir: b.TempDir(), Servers: []*engine.Server{server}, Models: []engine.Entry{{Name: "fake", Tag: "fake"}},
		Methods: method.All()[:10], Settings: runner.DefaultSettings(), Parallel: 4,
	}
	var work runner.Work
	for _, hops := range presets["paper"].hops {
		for _, length := range presets["paper"].lengths {
			series, err := mhqa.New(mhqa.Config{Seed: 1, Hops: hops, Length: length, Distractors: 0.25, Count: *gridSamples})
			check(err)
			work.Series = append(work.Series, series)
		}
	}
	began := time.Now()
	check(runner.Run(b.Context(), config, work))
	b.ReportMetric(float64(calls.Load())/time.Since(began).Seconds(), "calls/s")
	began = time.Now()
	check(runner.Run(b.Context(), config, work))
	b.ReportMetric(time.Since(began).Seconds(), "s-resume")

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	var files, bytes float64
	check(filepath.WalkDir(config.Dir, func(_ string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); err == nil && info.Mode().IsRegular() {
			files, bytes = files+1, bytes+float64(info.Size())
		}
		return err
	}))
	b.ReportMetric(float64(calls.Load()), "calls")
	b.ReportMetric(float64(memory.Sys)/1e6, "MB-memory")
	b.ReportMetric(files, "files")
	b.ReportMetric(bytes/1e6, "MB-disk")
}
