package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"fano/internal/settings"
)

// formatVersion is that of the whole run directory.
const formatVersion = 1

const manifestFile = "manifest.json"

// A Manifest says what a run is and how it was made.
type Manifest struct {
	Format   int      `json:"format_version"`
	Settings Settings `json:"settings"`
	Tasks    []Task   `json:"tasks"`
	// Prompts holds the prompt version of each method.
	Prompts map[string]int `json:"prompt_versions"`
	Models  []Model        `json:"models"`
	// Shard is absent unless the directory holds only a part of each cell.
	Shard Shard `json:"shard,omitzero"`
	// Plan holds every cell that was asked for, run or not.
	Plan   []PlannedCell `json:"plan"`
	Starts []Start       `json:"starts"`
}

// A Shard is one of Count parts of a grid, from 0.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// MostShards is the greatest Count.
const MostShards = 10_000

// Dir is the shard's directory within that of the whole run.
func (s Shard) Dir() string { return fmt.Sprintf("shard-%d-of-%d", s.Index, s.Count) }

// Settings are the same for every trial of a run.
type Settings struct {
	Seed        int64   `json:"seed"`
	Temperature float64 `json:"temperature"`
	TopP        float64 `json:"top_p"`
	TopK        int     `json:"top_k"`
	MinP        float64 `json:"min_p"`
	MaxTokens   int     `json:"max_tokens"`
	Think       bool    `json:"think"`
}

// Differences names each setting that differs, as in "--seed 1, not 2".
func (s Settings) Differences(other Settings) []string {
	var found []string
	for _, d := range settings.Diff(settings.Values(s), settings.Values(other)) {
		found = append(found, d.String())
	}
	return found
}

// A Task is one variant of a task in a run.
type Task struct {
	Name    string `json:"task"`
	Variant string `json:"variant"`
	// Version is the generator's; 0 for samples from a file.
	Version int `json:"generator_version"`
	// Wording is what the methods were given, kept so that they can be replayed.
	Wording json.RawMessage `json:"wording"`
}

// A Model is one model of a run.
type Model struct {
	Name         string `json:"name"`
	Tag          string `json:"tag"`
	Paper        string `json:"paper,omitempty"`
	Weights      string `json:"weights_sha256"`
	Template     string `json:"template_sha256"`
	System       string `json:"system_prompt"`
	Architecture string `json:"architecture"`
	Quantization string `json:"quantization"`
	// Defaults are the model's own options, all of which a run overrides.
	Defaults   string `json:"defaults"`
	Parameters int64  `json:"parameters"`
	Bytes      int64  `json:"bytes"`
	Window     int    `json:"trained_window"`
	// OpensThought means that its replies begin inside a thought, with no mark to show it.
	OpensThought bool `json:"opens_thought,omitempty"`
	// Unverified is what a server that gives no digest does say of the weights. Weights is
	// then "unverified:" and a hash of that text and the model's name.
	Unverified string `json:"unverified,omitempty"`
}

// A PlannedCell is a cell and the most samples that were asked of it.
type PlannedCell struct {
	Cell
	Samples int `json:"samples"`
}

// A Start is one invocation that had work to do.
type Start struct {
	Time time.Time `json:"time"`
	// Program is fano's version.
	Program string `json:"program"`
	Host    string `json:"host"`
	// Server is its kind, such as "llama-server". Runs of the first release, all on Ollama, have none.
	Server         string            `json:"server,omitempty"`
	ServerVersion  string            `json:"server_version"`
	ServerSettings map[string]string `json:"server_settings,omitempty"`
	// Parallel is 0 where it was left to fano; each load has the number.
	Parallel int `json:"parallel"`
	// Hardware is that of the machine that ran fano, which a remote server is not.
	Hardware Hardware `json:"hardware"`
	Loads    []Load   `json:"loads"`
	Warnings []string `json:"warnings"`
}

// Hardware describes a machine.
type Hardware struct {
	System string   `json:"system"`
	CPU    string   `json:"cpu"`
	Cores  int      `json:"cores"`
	GPUs   []string `json:"gpus"`
}

// A Load says where a model sat with one window size.
type Load struct {
	Host   string `json:"host"`
	Model  string `json:"model"`
	Window int    `json:"window"`
	// Device is "gpu", "spill", "cpu" or "unknown".
	Device   string `json:"device"`
	Bytes    int64  `json:"bytes"`
	GPUBytes int64  `json:"gpu_bytes"`
	// InFlight counts the samples worked on at once, and Slots those of a private server.
	InFlight int `json:"in_flight"`
	Slots    int `json:"slots,omitempty"`
}

// A Failure is a trial on which the server failed. It has no row, and is tried
// again when the run resumes.
type Failure struct {
	TrialID string `json:"trial_id"`
	Cell
	SampleID string `json:"sample_id"`
	Error    string `json:"error"`
}

const failuresFile = "failures.json"

// ErrBadRun is wrapped by every error about what a directory holds, as opposed
// to an error of the disk.
var ErrBadRun = errors.New("cannot use the run")

func readManifest(dir string) (Manifest, error) {
	var format struct {
		Version int `json:"format_version"`
	}
	path := filepath.Join(dir, manifestFile)
	if err := readJSON(path, &format); err != nil {
		return Manifest{}, err
	}
	if format.Version > formatVersion {
		return Manifest{}, fmt.Errorf("%w: %s is in format %d, and this fano reads up to %d; use a newer fano", ErrBadRun, dir, format.Version, formatVersion)
	}
	if format.Version < 1 {
		return Manifest{}, fmt.Errorf("%w: %s is not one of fano's; name another directory", ErrBadRun, path)
	}
	var manifest Manifest
	return manifest, readJSON(path, &manifest)
}

// readFailures takes a damaged file for an empty one. It only says why trials are
// missing, and the next start writes it anew.
func readFailures(dir string) ([]Failure, error) {
	var failures []Failure
	err := readJSON(filepath.Join(dir, failuresFile), &failures)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrBadRun) {
		return nil, nil
	}
	return failures, err
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return damaged(path, err)
	}
	return nil
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%w: %s is damaged (%w); restore it from a copy", ErrBadRun, path, cause)
}

func writeJSON(path string, value any) error {
	return replaceFile(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	})
}
