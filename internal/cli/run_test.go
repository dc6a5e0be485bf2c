package cli

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fano/internal/fakeollama"
	"fano/internal/testenv"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

const (
	smallGrid = "--hops 1,2 --lengths 100 --samples 2"
	ownData   = `{"context": "Ann wrote it.", "question": "Who wrote it?", "answers": ["Ann"]}
{"id": "mine/2", "context": "Bob read it.", "question": "Who read it?", "answers": ["Bob"]}
`
)

func TestRunScoresEveryMethod(t *testing.T) {
	t.Parallel()
	s := newStudy(t, knowing(generated(t, "--hops 1,2 --lengths 100 --samples 1")))
	e := s.run(smallGrid + " --methods all --parallel 2")
	e.wantOutput("InfoQA", "0.50", "unparsed")
	total := 4 * (len(method.All()) - 1) // all but turn-by-turn
	if e.wantStatus(0, fmt.Sprintf("%d/%[1]d trials", total), "tokens/s", "runs on the CPU"); strings.ContainsAny(e.stderr, "\x1b\r") {
		t.Errorf("progress is not plain: %q", e.stderr)
	}
	rows := s.scores()
	if len(rows) != total/2 {
		t.Fatalf("got %d cells", len(rows))
	}
	for _, row := range rows {
		// The script knows a sample by its whole context, which retrieval never shows.
		if want := map[bool]string{false: "0.5", true: "0"}[strings.Contains(row["method"], "retrieve")]; row["f1"] != want || row["n"] != "2" {
			t.Errorf("a model that knows one sample of two got %v", row)
		}
	}

	calls := len(s.fake.Calls())
	again := s.run(smallGrid+" --methods all --format csv").wantStatus(0, "stored already")
	if len(s.fake.Calls()) != calls || again.stdout != contentOf(t, filepath.Join(s.dir, "tables", "scores.csv")) {
		t.Errorf("the same command made %d calls and printed:\n%s", len(s.fake.Calls())-calls, again.stdout)
	}
}

func TestRunRefusesOtherSettings(t *testing.T) {
	t.Parallel()
	s := newStudy(t, fakeollama.Always("Answer: Ann"))
	const flags = smallGrid + " --methods direct"
	s.run(flags).wantStatus(0)
	s.run(flags + " --seed 2").wantRefusal("--seed 1, not 2")
	s.run(flags + " --temperature 0.7").wantRefusal("--temperature 0.2, not 0.7")
	s.fake.Configure(func(f *fakeollama.Server) { f.Models["fake:latest"] = fakeollama.Model{Weights: "new"} })
	s.run(flags).wantRefusal("other weights for fake")
	if got := len(s.fake.Calls()); got != 4 {
		t.Errorf("got %d calls, want the first run's 4", got)
	}
}

func TestRunRefusesAnEditedFile(t *testing.T) {
	t.Parallel()
	s, folder := newStudy(t, fakeollama.Always("Answer: Ann")), t.TempDir()
	run := func(data string) ending {
		return s.run("--methods direct --data", saved(t, folder, "own.jsonl", data))
	}
	run(ownData).wantStatus(0)
	run(strings.Replace(ownData, `["Bob"]`, `["Ann"]`, 1)).wantRefusal(`the sample "mine/2"`)
	run(strings.Replace(ownData, "Ann wrote", "Ann once wrote", 1)).wantRefusal("changed or removed")
	run(strings.Split(ownData, "\n")[0]).wantRefusal(`"mine/2", which has since been changed or removed`)

	run(`{"context": "Cy hid it.", "question": "Who hid it?", "answers": ["Cy"]}` + "\n" + ownData).wantStatus(0)
	if row := s.scores()[0]; row["n"] != "3" || !strings.HasPrefix(row["f1"], "0.333") || row["hops"] != "" || len(s.fake.Calls()) != 3 {
		t.Errorf("with one more record: %v after %d calls", row, len(s.fake.Calls()))
	}
}

func TestInterruptedRunKeepsItsTables(t *testing.T) {
	t.Parallel()
	ctx, interrupt := context.WithCancel(t.Context())
	s := newStudy(t, func(fakeollama.Request) fakeollama.Reply {
		interrupt()
		return fakeollama.Reply{Text: "Answer: Ann"}
	})
	fanoUntil(ctx, t, s.runArgs(smallGrid+" --methods direct")...).wantStatus(StatusInterrupted, "the same command goes on")
	if rows := s.scores(); rows[0]["n"] != "1" || rows[1]["n"] != "0" || rows[1]["f1"] != "" {
		t.Errorf("got %v", rows)
	}
}

func TestFaultsAndOverflowStayOutOfTheScore(t *testing.T) {
	t.Parallel()
	samples := generated(t, smallGrid)
	s := newStudy(t, func(r fakeollama.Request) fakeollama.Reply {
		if strings.HasPrefix(r.Last(), samples[0].Context) {
			return fakeollama.Reply{Status: 400, Error: "out of luck"}
		}
		return knowing(samples)(r)
	})
	s.fake.Configure(func(f *fakeollama.Server) { f.Models["fake:latest"] = fakeollama.Model{Window: 512} })
	s.run("--hops 1 --lengths 100,2k --samples 2 --methods direct").wantStatus(statusFailed, "1 of 4 trials are missing")
	rows := s.scores()
	if row := rows[0]; row["f1"] != "1" || row["n"] != "1" || row["failed"] != "1" {
		t.Errorf("got %v", row)
	}
	if row := rows[1]; row["f1"] != "" || row["n"] != "0" || row["overflow"] != "2" {
		t.Errorf("got %v", row)
	}
}

func TestMistakesGetOneSentenceBeforeAnyLoad(t *testing.T) {
	t.Parallel()
	s, folder := newStudy(t, fakeollama.Always("Answer: Ann")), t.TempDir()
	for flags, want := range map[string]string{
		"--sampls 3": "did you mean --samples", "--samples 0": "--samples", "--samples many": "samples", "--samples": "samples",
		"--hops 9": "--hops 9", "--hops 1 2": `"2" belongs to no flag`, "--hops 1.5": "--hops", "--lengths 2kb": "--lengths",
		"--lengths 10": "at least", "--distractors 25": "--distractors", "--temperature NaN": "--temperature", "--temperature -1": "--temperature",
		"--max-tokens 0": "--max-tokens", "--parallel 0": "--parallel", "--patience 5": "patience", "--seed x": "seed",
		"--methods cto": `"cto"`, "--preset huge": `"huge"`, "--task chess": `"chess"`, "--format xml": `"xml"`,
		"--model absent": "fano models pull absent", "--model absent.gguf": "absent.gguf", "--think": "cannot think",
		"--data absent.jsonl": "absent.jsonl", "--data absent.jsonl --hops 2": "--hops", "--config absent.yaml": "absent.yaml",
	} {
		t.Run(flags, func(t *testing.T) { fano(t, s.runArgs(flags)...).wantRefusal(want) })
	}
	s.run("--data", saved(t, folder, "bad.jsonl", ownData+"{}")).wantRefusal("line 3")
	s.run("--out", saved(t, folder, "file", "")).wantRefusal("not a directory")
	fano(t, "rnu").wantRefusal(`no command "rnu"`)
	if _, err := os.Stat(s.dir); s.fake.Loads() > 0 || err == nil {
		t.Errorf("a mistake loaded a model (%d times) or made a directory", s.fake.Loads())
	}
}

func TestDefaultDirectoryNamesWhatWouldBeRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	fake := fakeollama.Start(t, fakeollama.Always("Answer: Ann"))
	for flags, want := range map[string]string{
		"--samples 1": "fake", "--samples 2": "fake", "--samples 1 --seed 2 --temperature 0": "fake_seed-2_temperature-0",
	} {
		args := strings.Fields("run --model fake --hops 1 --lengths 50 --methods direct --host " + fake.URL + " " + flags)
		fano(t, args...).wantStatus(0)
		if _, err := trace.Open(filepath.Join("runs", want)); err != nil {
			t.Errorf("%s: %v", flags, err)
		}
	}
}

func TestRunStatus(t *testing.T) {
	for want, got := range map[string]string{
		"90/100 trials, 0.0 tokens/s":            runStatus(100, 90, 0, 0, 0),
		"92/100 trials, 5.0 tokens/s, 4m0s left": runStatus(100, 90, 2, 300, time.Minute),
		"1/100 trials, 5.0 tokens/s, 1h39m left": runStatus(100, 0, 1, 300, time.Minute),
		"100/100 trials, 5.0 tokens/s, in 1m0s":  runStatus(100, 90, 10, 300, time.Minute),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDuckDBAgreesWithTheScores(t *testing.T) {
	t.Parallel()
	duckdb := testenv.Program(t, "duckdb")
	const grid = "--hops 1,2 --lengths 100,200 --samples 3"
	known := slices.DeleteFunc(generated(t, grid), func(s tasks.Sample) bool { return strings.HasSuffix(s.ID, "1") })
	s := newStudy(t, knowing(known))
	s.run(grid + " --methods direct").wantStatus(0)
	s.run(grid + " --methods self-refine,infoqa").wantStatus(0)
	query := func(sql string) []map[string]string {
		command := exec.CommandContext(t.Context(), duckdb, "-csv", "-c", sql)
		command.Dir = s.dir
		out, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return csvRows(t, string(out))
	}

	rows := query(`
		SELECT t.*, c.f1 AS csv_f1, c.n AS csv_n, c.output_tokens AS csv_tokens FROM (
			SELECT method, t.hops, t.length, avg(f1) AS f1, count(DISTINCT trial_id) AS n,
				avg((prediction = s.answers[1])::INT) AS right_answers,
				avg(list_sum([call.output_tokens FOR call IN calls])) AS tokens
			FROM 'traces/*.parquet' t JOIN 'samples/*.parquet' s USING (task, variant, sample_id) GROUP BY ALL
		) t JOIN 'tables/scores.csv' c USING (method, hops, length)`)
	if len(rows) != 12 {
		t.Fatalf("got %d cells, want 12", len(rows))
	}
	for _, row := range rows {
		for ours, theirs := range map[string]string{"f1": "csv_f1", "right_answers": "csv_f1", "n": "csv_n", "tokens": "csv_tokens"} {
			a, errA := strconv.ParseFloat(row[ours], 64)
			b, errB := strconv.ParseFloat(row[theirs], 64)
			if errA != nil || errB != nil || math.Abs(a-b) > 1e-6 {
				t.Errorf("%s is not %s in %v", ours, theirs, row)
			}
		}
	}

	var prompts []string
	for _, block := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(contentOf(t, filepath.Join(moduleRoot, "docs", "traces.md")), -1) {
		rows := query(block[1])
		if len(rows) == 0 {
			t.Errorf("the manual's query found nothing:\n%s", block[1])
		}
		for _, row := range rows {
			if prompt, ok := row["prompt"]; ok {
				prompts = append(prompts, prompt)
			}
		}
	}
	for _, request := range s.fake.Calls() {
		if !slices.Contains(prompts, request.Last()) {
			t.Fatalf("the manual's queries did not rebuild %q", request.Last())
		}
	}
}

func TestPandasReadsARun(t *testing.T) {
	t.Parallel()
	python := testenv.Pandas(t)
	const grid = "--hops 1 --lengths 100 --samples 4"
	s := newStudy(t, knowing(generated(t, grid)[:3]))
	s.run(grid + " --methods direct").wantStatus(0)
	script := regexp.MustCompile("(?s)```python\n(.*?)```").FindStringSubmatch(contentOf(t, filepath.Join(moduleRoot, "docs", "traces.md")))
	command := exec.CommandContext(t.Context(), python, "-c", script[1])
	command.Dir = s.dir
	if out, err := command.CombinedOutput(); err != nil || !strings.Contains(string(out), ",direct,1,100,0.75,4") {
		t.Errorf("%v: %s", err, out)
	}
}

func TestRealModelWithEveryMethod(t *testing.T) {
	t.Setenv("OLLAMA_MODELS", testenv.RealOllama(t))
	dir := t.TempDir()
	args := append(strings.Fields("run --host private --hops 1 --lengths 50 --samples 1 --methods all --max-tokens 12"), "--model", testenv.Model, "--out", dir)
	fano(t, args...).wantOutput("InfoQA", "out_of_tokens")
	run, err := trace.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	trials := 0
	for trial, err := range run.Trials() {
		if err != nil {
			t.Fatal(err)
		}
		trials++
		for _, call := range trial.Calls {
			if call.Reply == "" || call.OutputTokens < 1 || call.OutputTokens > 12 || call.PromptTokens < 20 || call.StopReason == "window_full" {
				t.Errorf("%s made the call %+v", trial.Method, call)
			}
		}
	}
	if trials != len(method.All())-1 || len(run.Manifest.Models[0].Weights) != 64 {
		t.Errorf("got %d trials of %+v", trials, run.Manifest.Models)
	}
}
