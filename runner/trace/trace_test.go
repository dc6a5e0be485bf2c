package trace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T, dir string) *Writer {
	t.Helper()
	w, err := OpenWriter(dir)
	must(t, err)
	t.Cleanup(func() { crash(w) })
	must(t, w.SetManifest(w.Manifest()))
	return w
}

// crash lets go of the directory as a killed process does, writing nothing.
func crash(w *Writer) {
	_ = w.lock.Close()
	if w.journal.file != nil {
		_ = w.journal.file.Close()
	}
}

func trialOf(id string) Trial {
	return Trial{
		Result: Result{
			TrialID: "trial-" + id, Cell: Cell{"m", "t", "v", "cot", 2, 500}, SampleID: id, BaseChain: "b", F1: 0.5, Outcome: Answered,
			Chance: 0.25, ContextTokens: 1, ServerTokens: 2, InputTokens: 3, OutputTokens: 4,
		},
		Question: "Who?", Answers: []string{"A", "東京"}, Prediction: "A B", Steps: []Step{{"q", "f", "quote", 7, "rest", 2}},
		Calls: []Call{{
			Key: "key-" + id, Role: "answer", Messages: []Message{{"user", []Span{{0, 3}}, "text"}},
			Options: Options{0.2, 0.8, 20, 0, 7, 100, true, 20, 768}, Reply: "a\x00\r\nb", Thinking: "hm", StopReason: "finished", Logprobs: []Logprob{{"B", -0.5}},
			PromptTokens: 5, CachedTokens: new(0), OutputTokens: 4, Cold: true, DecodeSeconds: 0.1,
		}},
	}
}

func store(t *testing.T, w *Writer, trial Trial) {
	t.Helper()
	w.AddSample(Sample{SampleKey: trial.SampleKey(), Digest: "d", Context: "abc"})
	must(t, w.Journal(trial.SampleKey(), trial.Calls[0]))
	must(t, w.AddTrial(trial))
}

func stored(t *testing.T, dir string) []Trial {
	t.Helper()
	run, err := Open(dir)
	must(t, err)
	var trials []Trial
	for trial, err := range run.Trials() {
		must(t, err)
		trials = append(trials, trial)
	}
	return trials
}

func recalls(t *testing.T, w *Writer, id string) bool {
	t.Helper()
	want := trialOf(id)
	calls, err := w.Recall(want.SampleKey())
	must(t, err)
	return len(calls) == 1 && reflect.DeepEqual(calls[want.Calls[0].Key], want.Calls[0])
}

func TestRoundTrip(t *testing.T) {
	dir := t.TempDir()
	want := []Trial{trialOf("a"), trialOf("b")}
	want[1].Hops, want[1].Length, want[1].Calls[0].CachedTokens = 0, 0, nil
	w := begin(t, dir)
	store(t, w, want[0])
	store(t, w, want[1])
	if w.AddTrial(want[0]) == nil {
		t.Error("a trial was stored twice")
	}
	must(t, w.Close())
	if got := stored(t, dir); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
	if _, err := os.Stat(filepath.Join(dir, journalFile)); err == nil {
		t.Error("the journal outlived its calls")
	}
}

func TestTornJournalLineCostsOnlyItsCall(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, journalFile)
	w := begin(t, dir)
	store(t, w, trialOf("whole"))
	store(t, w, trialOf("torn"))
	crash(w)
	journal, err := os.ReadFile(path)
	must(t, err)
	for end := strings.LastIndex(string(journal), "\n"); end < len(journal); end += 41 {
		must(t, os.WriteFile(path, journal[:end], 0o644))
		w = begin(t, dir)
		store(t, w, trialOf("later"))
		crash(w)
		w = begin(t, dir)
		if !recalls(t, w, "whole") || recalls(t, w, "torn") || !recalls(t, w, "later") {
			t.Errorf("cut at byte %d, the journal holds %v", end, w.journal.calls)
		}
		crash(w)
	}
}

func TestFailureAtEachStepOfPublishing(t *testing.T) {
	for folder, published := range map[string]bool{samplesDir: false, tracesDir: false, ".": true} {
		t.Run(folder, func(t *testing.T) {
			dir := t.TempDir()
			w, unfinished := begin(t, dir), trialOf("unfinished")
			store(t, w, trialOf("a"))
			must(t, w.Journal(unfinished.SampleKey(), unfinished.Calls[0]))
			obstacle := filepath.Join(dir, folder, ".draft")
			must(t, os.Mkdir(obstacle, 0o755))
			if w.Close() == nil {
				t.Fatal("the failed write was not reported")
			}
			must(t, os.Remove(obstacle))
			must(t, os.WriteFile(obstacle, []byte("PAR1 half a file"), 0o644))

			w = begin(t, dir)
			if !recalls(t, w, "a") || !recalls(t, w, "unfinished") || w.Has("trial-a") != published {
				t.Errorf("the journal holds %v, and the trials %v", w.journal.calls, w.done)
			}
		})
	}
}

func TestLongRunFillsParts(t *testing.T) {
	dir := t.TempDir()
	w := begin(t, dir)
	const count = partRows + 10
	for i := range count {
		must(t, w.AddTrial(trialOf(fmt.Sprint(i))))
	}
	if got := len(stored(t, dir)); got < partRows {
		t.Errorf("a reader sees %d trials during the run", got)
	}
	for range 2 {
		if !recalls(t, w, "0") || !recalls(t, w, fmt.Sprint(count-1)) {
			t.Error("a stored call was not recalled")
		}
		must(t, w.Close())
		w = begin(t, dir)
	}
	if paths, _ := partFiles(filepath.Join(dir, tracesDir)); len(paths) != 2 || len(stored(t, dir)) != count {
		t.Errorf("%d trials in %v", len(stored(t, dir)), paths)
	}
}

func TestUnusableDirectories(t *testing.T) {
	const part = "traces/part-00000.parquet"
	for want, spoil := range map[string]func(dir string, data []byte) error{
		"is damaged": func(dir string, data []byte) error {
			return os.WriteFile(filepath.Join(dir, part), data[:len(data)/2], 0o644)
		},
		"twice": func(dir string, data []byte) error {
			return os.WriteFile(filepath.Join(dir, "traces/copy.parquet"), data, 0o644)
		},
		"no manifest.json": func(dir string, _ []byte) error { return os.Remove(filepath.Join(dir, manifestFile)) },
		"use a newer fano": func(dir string, _ []byte) error {
			return os.WriteFile(filepath.Join(dir, manifestFile), []byte(`{"format_version": 99}`), 0o644)
		},
		"not one of fano's": func(dir string, _ []byte) error {
			return os.WriteFile(filepath.Join(dir, manifestFile), []byte(`{"name": "an app"}`), 0o644)
		},
	} {
		t.Run(want, func(t *testing.T) {
			dir := t.TempDir()
			w := begin(t, dir)
			store(t, w, trialOf("a"))
			must(t, w.Close())
			data, err := os.ReadFile(filepath.Join(dir, part))
			must(t, err)
			must(t, spoil(dir, data))

			_, writing := OpenWriter(dir)
			run, reading := Open(dir)
			if reading == nil {
				_, _, reading = run.Results()
			}
			for _, err := range []error{writing, reading} {
				if !errors.Is(err, ErrBadRun) || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v", err)
				}
			}
		})
	}
}

func TestSomeoneElsesFilesAreNotTakenOver(t *testing.T) {
	for _, name := range []string{journalFile, failuresFile} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, name), []byte("[]"), 0o644))
		if _, err := OpenWriter(dir); !errors.Is(err, ErrBadRun) || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v", err)
		}
	}
}

func TestPrompt(t *testing.T) {
	calls := []Call{
		{Messages: []Message{{"user", []Span{{0, 2}, {4, 6}}, "first"}}, Reply: "one", Thinking: "never shown"},
		{Messages: []Message{{"user", nil, "aside"}}, Reply: "two"},
		{Continues: 1, Messages: []Message{{"user", nil, "second"}}},
		{Continues: 4},
	}
	turns, err := Prompt(calls, 2, "abcdef")
	must(t, err)
	var got []string
	for _, turn := range turns {
		got = append(got, turn.Role+":"+turn.Text)
	}
	if want := []string{"user:ab\n\nef\n\nfirst", "assistant:one", "user:second"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := Prompt(calls, 0, "abc"); err == nil {
		t.Error("a span beyond the context was accepted")
	}
	if _, err := Prompt(calls, 3, "abcdef"); err == nil {
		t.Error("a call continued itself")
	}
}

func TestAFlippedBitIsNeverReadAsOtherRows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "part.parquet")
	want := []Trial{trialOf("a"), trialOf("b")}
	must(t, writeParquet(path, want))
	data, err := os.ReadFile(path)
	must(t, err)
	for at := 0; at < len(data); at += 7 {
		data[at] ^= 1 << (at % 8)
		must(t, os.WriteFile(path, data, 0o644))
		data[at] ^= 1 << (at % 8)
		if got, err := readParquet[Trial](path); !errors.Is(err, ErrBadRun) && !reflect.DeepEqual(got, want) {
			t.Fatalf("byte %d: got %+v, %v", at, got, err)
		}
	}
}

func TestEachPartIsReadOnceWhileItIsInUse(t *testing.T) {
	dir := t.TempDir()
	var cache partCache[Trial]
	const parts = 20
	for turn := range 3 * parts {
		path := filepath.Join(dir, fmt.Sprint(turn%parts))
		if turn < parts {
			must(t, writeParquet(path, []Trial{trialOf("a")}))
		}
		_, err := cache.read(path)
		must(t, err)
		must(t, os.RemoveAll(path))
	}
}
