package registry_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fano/engine"
	"fano/internal/fakeollama"
	"fano/runner"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
	"fano/tasks/fsm"
	"fano/tasks/mhqa"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Without its wording, a series gives prompts with gaps in them, and InfoQA no step to take.
func TestAGeneratorsSeriesRunsAsItIs(t *testing.T) {
	for wanted, series := range map[string]tasks.Series{
		"the name alone":              must(mhqa.New(mhqa.Config{Seed: 1, Hops: 2, Length: 200, Count: 1})),
		"the name of the state alone": must(fsm.New(fsm.Config{Seed: 1, Steps: 2, Length: 200, States: 5, Actions: 2, Chunk: 2, Count: 1})),
	} {
		t.Run(series.Task, func(t *testing.T) {
			fake := fakeollama.Start(t, fakeollama.Always("Answer: "+must(series.Sample(0)).Answers[0]))
			config := runner.Config{
				Dir:      filepath.Join(t.TempDir(), "run"),
				Servers:  []*engine.Server{must(engine.Connect(t.Context(), fake.URL, engine.ServerOptions{}))},
				Models:   []engine.Entry{{Name: "fake", Tag: "fake"}},
				Methods:  slices.DeleteFunc(method.All(), func(m method.Method) bool { return m.Name != "direct" && m.Name != "infoqa" }),
				Settings: runner.DefaultSettings(),
			}
			if err := runner.Run(t.Context(), config, runner.Work{Series: []tasks.Series{series}}); err != nil {
				t.Fatal(err)
			}
			right := 0
			for trial, err := range must(trace.Open(config.Dir)).Trials() {
				if err != nil {
					t.Fatal(err)
				}
				if trial.ExactMatch {
					right++
				}
				if trial.Method == "direct" && !strings.Contains(trial.Calls[0].Brief(0), wanted) {
					t.Errorf("the prompt %q does not ask for %s", trial.Calls[0].Brief(0), wanted)
				}
			}
			if right != 2 {
				t.Errorf("%d trials are right, want 2", right)
			}
		})
	}
}
