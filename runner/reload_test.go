package runner

import (
	"errors"
	"strings"
	"testing"
	"time"

	"fano/engine"
	"fano/internal/fakemodel"
	"fano/tasks"
)

// Two models in three window sizes, where a load takes as long as ten samples.
func BenchmarkReloadShare(b *testing.B) {
	const sample, load = 5 * time.Millisecond, 50 * time.Millisecond
	fake := fakemodel.New(func(r fakemodel.Request) fakemodel.Reply {
		time.Sleep(sample)
		return right(r)
	})
	fake.Models["other"], fake.LoadTime = fakemodel.Model{Weights: "other"}, load
	config := Config{
		Dir: b.TempDir(), Servers: []*engine.Server{engine.NewServer(fake, engine.ServerOptions{})},
		Models:  []engine.Entry{{Name: "fake", Tag: "fake"}, {Name: "other", Tag: "other"}},
		Methods: methods("direct"), Settings: DefaultSettings(),
	}
	began := time.Now()
	if err := Run(b.Context(), config, Work{Series: []tasks.Series{wordSeries(500, 1000), wordSeries(6000, 1000), wordSeries(14000, 1000)}}); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(100*float64(load)*float64(fake.Loads())/float64(time.Since(began)), "%-loading")
}

func TestALoadMayTakeLongerThanThePatience(t *testing.T) {
	onFakeClock(t, func(t *testing.T) {
		b := benchOf(t, right)
		b.fake.LoadTime = 4 * engine.DefaultPatience
		began := time.Now()
		b.mustRun()
		if loads := b.fake.Loads(); time.Since(began) != time.Duration(loads)*b.fake.LoadTime {
			t.Errorf("%d loads took %s", loads, time.Since(began))
		}

		b.Dir, b.fake = t.TempDir(), fakemodel.New(right)
		b.fake.LoadTime = 24 * time.Hour
		if err := b.run(t.Context()); !errors.Is(err, ErrIncomplete) || !strings.Contains(err.Error(), "raise --patience") {
			t.Errorf("after a load without end: got %v", err)
		}
	})
}
