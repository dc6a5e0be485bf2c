package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fano/analysis"
	"fano/analysis/paper"
	"fano/internal/table"
	"fano/runner/trace"
	"fano/tasks/mhqa"
)

// A madeRun is a run directory of real samples with invented replies.
type madeRun struct {
	models, methods []string
	hops, lengths   []int
	// first and last bound the base chains.
	first, last int
	seed        int64
	weights     string
	unverified  string
	// f1 is the chance of a right answer, or below 0 for an overflow. Unset, it is the paper's.
	f1 func(trace.Cell) float64
	// reply comes before each answer line.
	reply string
}

func smallRun() madeRun {
	return madeRun{models: []string{"m"}, methods: []string{"cot", "infoqa"}, hops: []int{2}, lengths: []int{500, 4000}, last: 8}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (m madeRun) write(tb testing.TB) string {
	tb.Helper()
	dir, published := filepath.Join(tb.TempDir(), "run"), must(paper.Scores())[0]
	if m.f1 == nil {
		m.f1 = func(c trace.Cell) float64 { return published.At(c.Method, c.Hops, c.Length).F1.Value }
	}
	w, random := must(trace.OpenWriter(dir)), rand.New(rand.NewPCG(1, uint64(m.first)))
	manifest := trace.Manifest{Settings: trace.Settings{Seed: m.seed, Temperature: 0.2, MaxTokens: 4096}}
	for _, model := range m.models {
		manifest.Models = append(manifest.Models, trace.Model{Name: model, Paper: model, Weights: m.weights, Unverified: m.unverified, Quantization: "Q4_K_M"})
	}
	for index := m.first; index < m.last; index++ {
		for _, hops := range m.hops {
			for _, length := range m.lengths {
				s := must(must(mhqa.New(mhqa.Config{Seed: m.seed, Hops: hops, Length: length, Distractors: 0.25, Count: m.last})).Sample(index))
				sample := trace.Sample{
					SampleKey: trace.SampleKey{Task: s.Task, Variant: s.Variant, ID: s.ID}, Digest: s.ID, Hops: hops, Length: length, Context: s.Context, ContextTokens: s.ContextTokens,
					Question: s.Question, Answers: s.Answers, Evidence: s.Evidence, Chain: s.Chain, BaseChain: s.BaseChain, Decoys: s.Decoys, Chance: s.Chance,
				}
				w.AddSample(sample)
				for _, model := range m.models {
					for _, method := range m.methods {
						must(0, w.AddTrial(m.trial(random, model, method, sample)))
					}
				}
			}
		}
	}
	must(0, cmp.Or(w.SetManifest(manifest), w.Close()))
	return dir
}

func (m madeRun) trial(random *rand.Rand, model, method string, s trace.Sample) trace.Trial {
	t := trace.Trial{Question: s.Question, Answers: s.Answers, Prediction: s.Decoys[0], Result: trace.Result{
		TrialID: model + method + s.ID, Cell: trace.Cell{Model: model, Task: s.Task, Variant: s.Variant, Method: method, Hops: s.Hops, Length: s.Length},
		SampleID: s.ID, BaseChain: s.BaseChain, Outcome: trace.Answered, Chance: s.Chance, ContextTokens: s.ContextTokens, InputTokens: s.Length,
	}}
	if chance := m.f1(t.Cell); chance < 0 {
		t.Outcome, t.Prediction = trace.Overflow, ""
		return t
	} else if random.Float64() < chance {
		t.F1, t.ExactMatch, t.Prediction = 1, true, s.Answers[0]
	}
	calls := cmp.Or(map[string]int{"self-consistency": 5, "self-refine": 3}[method], 1)
	if method == "infoqa" || method == "infoqa-no-pruning" {
		calls = 3*s.Hops - 1
		for hop, missed := 0, random.IntN(s.Hops); hop < s.Hops; hop++ {
			if t.Steps = append(t.Steps, trace.Step{SubQuestion: s.Question, Finding: s.Chain[hop]}); !t.ExactMatch && hop >= missed {
				t.Steps[hop].Finding = t.Prediction
			}
		}
	}
	for i := range calls {
		tokens := 20 * len(method)
		t.OutputTokens += tokens
		t.Calls = append(t.Calls, trace.Call{
			Key: fmt.Sprint(t.TrialID, i), Role: "answer", Messages: []trace.Message{{Role: "user", Context: []trace.Span{{Stop: len(s.Context)}}, Text: s.Question}},
			Reply: m.reply + "\nAnswer: " + t.Prediction, StopReason: "finished", Cold: true,
			PromptTokens: s.Length, PrefillSeconds: float64(s.Length) / 2000, OutputTokens: tokens, DecodeSeconds: float64(tokens) / 50,
		})
	}
	return t
}

// written reports on runs. "go test -artifacts" keeps the output to look at.
func written(tb testing.TB, dirs ...string) (*Report, output) {
	tb.Helper()
	r, out := must(Load(analysis.DefaultThreshold, dirs...)), tb.ArtifactDir()
	must(0, r.Write(out, table.Text))
	return r, output(out)
}

type output string

func (o output) text(name string) string {
	return string(must(os.ReadFile(filepath.Join(string(o), name))))
}

// column returns one column of a table, joined by spaces.
func (o output) column(table, name string) string {
	records := must(csv.NewReader(strings.NewReader(o.text("tables/" + table + ".csv"))).ReadAll())
	var values []string
	for i, header := range records[0] {
		for _, record := range records[1:] {
			if header == name {
				values = append(values, record[i])
			}
		}
	}
	return strings.Join(values, " ")
}

func wantIn(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %.1500q", want, text)
		}
	}
}
