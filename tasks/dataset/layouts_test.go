package dataset

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"fano/internal/usage"
	"fano/tasks"
)

const (
	asked       = `"question": "Where was the maker of Tern born?", `
	titlePairs  = `[["Tern", ["Tern is a boat.", " Ilse Roo made it."]], ["Tern", ["A bird."]], ["Ilse Roo", ["She was born in Orra."]]]`
	titleLists  = `{"title": ["Tern", "Tern", "Ilse Roo"], "sentences": [["Tern is a boat.", "Ilse Roo made it."], ["A bird."], ["She was born in Orra."]]}`
	factLists   = `{"title": ["Tern", "Ilse Roo"], "sent_id": [1, 0]}`
	hotpot      = `{"_id": "q", ` + asked + `"answer": "Orra", "supporting_facts": [["Tern", 1], ["Ilse Roo", 0]], "context": ` + titlePairs + `}`
	hubColumns  = `{"id": "q", ` + asked + `"answer": "Orra", "supporting_facts": ` + factLists + `, "context": ` + titleLists + `}`
	flashRAG    = `{"id": "q", ` + asked + `"golden_answers": ["Orra"], "f1": 0.0, "metadata": {"supporting_facts": ` + factLists + `, "context": ` + titleLists + `}}`
	ternContext = "Tern\nTern is a boat. Ilse Roo made it.\n\nTern\nA bird.\n\nIlse Roo\nShe was born in Orra."
	muSiQue     = `{"id": "q", ` + asked + `"answer": "Orra", "answer_aliases": ["Orra town"], "answerable": true, "paragraphs": [` +
		`{"idx": 0, "title": "Tern", "paragraph_text": "Tern is a boat. Ilse Roo made it."}, {"idx": 1, "title": "Tern", "paragraph_text": "A bird."}, ` +
		`{"idx": 2, "title": "Ilse Roo", "paragraph_text": "She was born in Orra."}], ` +
		`"question_decomposition": [{"answer": "Ilse Roo", "paragraph_support_idx": 0}, {"answer": "Orra", "paragraph_support_idx": 2}]}`
	longBench = `{"_id": "q", "input": "Where?", "context": "In Orra.", "answers": ["Orra"], "length": 2, "dataset": "2wikimqa_e"}`
)

func TestPublishedLayouts(t *testing.T) {
	base := tasks.Sample{
		ID: "q", BaseChain: "q", Task: Name, Variant: "mine", Hops: 2, Context: ternContext, Question: "Where was the maker of Tern born?",
		Answers: []string{"Orra"}, Evidence: []string{"Ilse Roo made it.", "She was born in Orra."}, Rule: tasks.RuleHotpot,
	}
	steps, passage := base, base
	steps.Answers, steps.Rule, steps.Chain = []string{"Orra", "Orra town"}, tasks.RuleSquad, []string{"Ilse Roo", "Orra"}
	steps.Evidence = []string{"Tern is a boat. Ilse Roo made it.", "She was born in Orra."}
	passage.Hops, passage.Context, passage.Question, passage.Evidence, passage.Rule = 0, "In Orra.", "Where?", nil, tasks.RuleSquad
	for text, want := range map[string]tasks.Sample{
		hotpot: base, " [\n" + hotpot + "\n]\n": base, hubColumns: base, flashRAG: base, strings.Replace(flashRAG, "sentences", "content", 1): base,
		muSiQue: steps, "[" + muSiQue + "]": steps, longBench: passage,
		strings.Replace(hubColumns, factLists, `{"title": [" Tern ", "Ilse\u00a0Roo"], "sent_id": [1.0, "0"]}`, 1): base,
		strings.Replace(muSiQue, `_idx": 2`, `_idx": 2.0`, 1):                                                      steps,
	} {
		got := samplesIn(t, text)[0]
		if got.ContextTokens = 0; !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\n got %+v\nwant %+v", text, got, want)
		}
	}
}

func TestUnscorableRecordsAreReported(t *testing.T) {
	for _, c := range [][2]string{
		{strings.Replace(muSiQue, "true", "false", 1), `"answerable": false`},
		{strings.Replace(muSiQue, `_idx": 2`, `_idx": null`, 1), "gold paragraph missing"},
		{strings.Replace(muSiQue, `"She was born in Orra."`, "null", 1), "gold paragraph missing"},
		{strings.Replace(flashRAG, `"Tern", "Ilse Roo"], "sentences`, `"Tern", "Else"], "sentences`, 1), "gold paragraph missing"},
		{strings.Replace(flashRAG, titleLists, `{"title": [], "sentences": []}`, 1), "gold paragraph missing"},
		{strings.Replace(hotpot, titlePairs, "[]", 1), "gold paragraph missing"},
		{strings.Replace(hotpot, `"Orra"`, `"The The"`, 1), "only articles"},
	} {
		series := mustOpen(t, muSiQue+"\n"+c[0]).Series(0)
		if s := series[0]; len(series) != 1 || s.Count != 1 || !strings.Contains(s.Warning, c[1]) || !strings.Contains(s.Warning, "(line 2)") {
			t.Errorf("%s: got %+v", c[0], series)
		}
		if _, err := open(t, c[0]); !usage.Is(err) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s alone: got %v", c[0], err)
		}
	}
}

func TestBadRecordOfAnArrayIsNamedByItsPosition(t *testing.T) {
	for rest, want := range map[string]string{
		hotpot + "]": "that of record 1",
		strings.Replace(hotpot, `"answer": "Orra", `, "", 1) + "]": `no "answers"`,
		strings.Replace(hotpot, `["A bird."]`, "7", 1) + "]":       `"context" is neither`,
		strings.Replace(longBench, "2wikimqa_e", "qmsum", 1) + "]": "not scored by word F1",
		hotpot[:40]: "ends before",
		"{oops}]":   "not JSON",
		`"` + strings.Repeat("x", 2*maxRecordBytes): "longer than 8 MB",
	} {
		if _, err := open(t, "["+hotpot+",\n"+rest); !usage.Is(err) || !strings.Contains(err.Error(), "record 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", rest, err, want)
		}
	}
}

func TestSheets(t *testing.T) {
	want := samplesOf(t, mustOpen(t, `{"id": "1", "question": "Who, then?", "context": "Zoë.\n\nNot Al.", "answers": ["Zoë"]}`).Series(0))
	for _, text := range []string{
		"id,question,context,answers\n1,\"Who, then?\",\"Zoë.\n\nNot Al.\",Zoë\n",
		"\ufeffMy questions;;;\r\n;;;\r\nID;Question;Passage;Gold answer\r\n1;Who, then?;\"Zoë.\r\n\r\nNot Al.\";Zoë\r\n;;;\r\n",
		"id\tquery\tcontexts\tanswer\n1\tWho, then?\t['Zoë.', 'Not Al.']\t['Zoë']\n",
	} {
		f, err := openNamed(t, "mine.csv", text)
		if err != nil {
			t.Fatal(err)
		} else if got := samplesOf(t, f.Series(0)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v", text, got)
		}
	}
	for text, want := range map[string]string{
		"question,context\nWho?,Al":                   "no column answers",
		"question,context,answer\nWho?,Al,":           `line 2: the record has no "answers"`,
		"question,context,answer\nWho?,Zo\xeb,Zo\xeb": "line 2: the text is not UTF-8",
	} {
		if _, err := openNamed(t, "mine.csv", text); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestParquetFromAnotherWriter(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("there is no duckdb on PATH")
	}
	t.Chdir(t.TempDir())
	for _, text := range []string{hubColumns, flashRAG, muSiQue, longBench, both} {
		if err := os.WriteFile("mine.jsonl", []byte(text), 0o644); err != nil {
			t.Fatal(err)
		} else if out, err := exec.Command("duckdb", "-c", "COPY (FROM 'mine.jsonl') TO 'mine.parquet'").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		data, _ := os.ReadFile("mine.parquet")
		if got, want := samplesIn(t, string(data)), samplesIn(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
		if _, err := open(t, string(data[:len(data)/2])); !usage.Is(err) {
			t.Errorf("half a file: got %v", err)
		}
	}
}

func TestPublicExtracts(t *testing.T) {
	for name, records := range map[string]int{
		"hotpotqa.json": 29, "hotpotqa_hf.jsonl": 30, "2wiki.json": 32, "musique.jsonl": 24, "flashrag_hotpotqa.jsonl": 30, "longbench_2wikimqa.jsonl": 4,
	} {
		path := filepath.Join("../../../shared/data/datasets", name)
		if _, err := os.Stat(path); err != nil {
			t.Skip("the public extracts are not beside the checkout")
		}
		f, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		samples := samplesOf(t, f.Series(0))
		if got := len(samples) + len(f.leftOut[noGold]); got != records {
			t.Errorf("%s: got %d records, want %d", name, got, records)
		}
		for _, s := range samples {
			if len(s.Evidence) < s.Hops || slices.ContainsFunc(s.Evidence, func(e string) bool { return !strings.Contains(s.Context, e) }) {
				t.Errorf("%s: %s lacks some of %q", name, s.ID, s.Evidence)
			}
		}
		_ = f.Close()
	}
}

func TestPadding(t *testing.T) {
	var text strings.Builder
	for i := range 60 {
		text.WriteString(strings.NewReplacer(`"q"`, fmt.Sprint(i), "Orra", fmt.Sprint("Orra ", i), "boat", fmt.Sprint("boat of class ", i)).Replace(hotpot) + "\n")
	}
	text.WriteString(strings.Replace(hotpot, "a boat", strings.Repeat("long ", 50), 1))
	f := mustOpen(t, text.String())
	padded := func(seed int64) []tasks.Sample {
		series, err := f.Padded(0, []int{50, 1000}, seed)
		if err != nil || len(series) != 2 || !strings.Contains(series[0].Warning, "left out 1 with over 50 tokens that cannot be cut (line 61)") {
			t.Fatalf("got %+v, %v", series, err)
		}
		return samplesOf(t, series)
	}
	samples, places := padded(1), map[int]bool{}
	for _, s := range samples {
		if off := max(s.ContextTokens-s.Length, s.Length-s.ContextTokens); off > max(5, s.Length/50) {
			t.Errorf("%s has %d tokens", s.ID, s.ContextTokens)
		}
		if gold := "born in " + s.Answers[0] + "."; strings.Count(s.Context, gold) != 1 || s.BaseChain != strings.Split(s.ID, "@")[0] || f.Dropped(s.Task, s.Variant, s.ID) {
			t.Errorf("got %+v", s)
		} else if s.Length == 1000 {
			places[4*strings.Index(s.Context, gold)/len(s.Context)] = true
		}
	}
	if len(samples) != 120 || len(places) != 4 || !reflect.DeepEqual(samples, padded(1)) || reflect.DeepEqual(samples, padded(2)) {
		t.Errorf("got %d samples with gold in %d quarters, or the seed does not fix them", len(samples), len(places))
	}
	for length, want := range map[int]string{10: "at least", 100_000: "holds only"} {
		if _, err := f.Padded(0, []int{length}, 1); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%d: got %v", length, err)
		}
	}
}
