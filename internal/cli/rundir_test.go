package cli

import (
	"path/filepath"
	"testing"

	"fano/engine"
	"fano/runner"
	"fano/runner/trace"
)

// A command finds its stored run by these names, so they are those of the first release.
func TestDefaultDirectoriesKeepTheirNames(t *testing.T) {
	defaults := runner.DefaultSettings()
	allChanged := trace.Settings{Seed: -2, Temperature: 0.7, TopP: 1, TopK: 40, MinP: 1e-7, MaxTokens: 64, Think: true}
	greedy := defaults
	greedy.Temperature = 0
	for _, c := range []struct {
		models   []string
		data     string
		settings trace.Settings
		want     string
	}{
		{[]string{"qwen3:8B"}, "", defaults, "qwen3-8b"},
		{[]string{"b", "a", "b"}, "sets/My Dev.jsonl.gz", defaults, "a_b_my-dev"},
		{[]string{"d", "c", "b", "a"}, "", defaults, "a_b_and-2-more"},
		{[]string{"m"}, "", greedy, "m_temperature-0"},
		{[]string{"m"}, "", allChanged, "m_seed-2_temperature-0.7_max-tokens-64_think-true_top_p-1_top_k-40_min_p-1e-07"},
	} {
		config := runner.Config{Settings: c.settings}
		for _, name := range c.models {
			config.Models = append(config.Models, engine.Entry{Name: name})
		}
		if got := defaultDir(config, c.data); got != filepath.Join("runs", c.want) {
			t.Errorf("got %s, want runs/%s", got, c.want)
		}
	}
}
