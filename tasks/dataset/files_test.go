package dataset

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"fano/internal/usage"
	"fano/tasks"
)

// gist is the rule of a file's first sample, and the answers of each.
func gist(t *testing.T, f *File) string {
	t.Helper()
	samples := samplesOf(t, f.Series(0))
	text := string(samples[0].Rule)
	for _, s := range samples {
		text += " [" + strings.Join(s.Answers, "|") + "]"
	}
	return text
}

func testFile(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestFilesAsUsersBringThem(t *testing.T) {
	for name, want := range map[string]string{
		"two-answers.csv": "text [Orra]", "two-answers.jsonl": "text [Orra]", "opening-quote.tsv": "text [Ilse Roo] [Oda Venn]",
		"python-list.csv": "text [Orra]", "python-dict.csv": "squad [Orra]", "lists-as-text.jsonl": "hotpot [Orra]",
		"squad.json": "squad [Orra]", "workbook.xlsx": "text [Orra] [Ilse Roo]", "packed.jsonl.gz": "text [Orra] [Ilse Roo]",
	} {
		files := map[string]string{name: testFile(t, name)}
		if !strings.HasSuffix(name, ".gz") {
			files[name+".gz"] = gzipped(files[name])
		}
		for name, content := range files {
			f, err := openNamed(t, name, content)
			if err != nil {
				t.Errorf("%s: %v", name, err)
			} else if got, variant := gist(t, f), f.Series(0)[0].Variant; got != want || !strings.HasPrefix(name, variant+".") || strings.Contains(variant, ".") {
				t.Errorf("%s: got %s as %s, want %s", name, got, variant, want)
			}
		}
	}
}

func TestListsInCellsAreLists(t *testing.T) {
	f, err := openNamed(t, "mine.csv", testFile(t, "python-list.csv"))
	if err != nil {
		t.Fatal(err)
	}
	if got := samplesOf(t, f.Series(0))[0].Context; got != "Boats\nTern was built by Ilse Roo.\n\nPeople\nIlse Roo was born in\nOrra." {
		t.Errorf("got %q", got)
	}
	if s := samplesIn(t, testFile(t, "lists-as-text.jsonl"))[0]; s.Hops != 2 || len(s.Evidence) != 2 || !strings.Contains(s.Context, "\n\nSelm\nSelm is a port.\n\n") {
		t.Errorf("got %+v", s)
	}
	for cell, want := range map[string]string{
		`['O\'Dunlin', "Zo\xeb's"]`:      "text [O'Dunlin|Zoë's]",
		"['Orra'\n 'Selm']":              "text [Orra|Selm]",
		`array(['Orra'], dtype='<U4')`:   "text [Orra]",
		`[np.str_('Orra'), None]`:        "text [Orra]",
		`('Orra',)`:                      "text [Orra]",
		`[{'text': 'Orra', 'start': 3}]`: "squad [Orra]",
		`[citation needed]`:              "text [[citation needed]]",
		`("Tern" was its name) Orra`:     `text [("Tern" was its name) Orra]`,
	} {
		f, err := openNamed(t, "mine.csv", "question,context,answer\nWhere?,Here.,\""+strings.ReplaceAll(cell, `"`, `""`)+`"`)
		if err != nil {
			t.Errorf("%s: %v", cell, err)
		} else if got := gist(t, f); got != want {
			t.Errorf("%s: got %s, want %s", cell, got, want)
		}
	}
	const document = `{"port": "Orra"}`
	if got := samplesIn(t, fmt.Sprintf(`{"question": "Where?", "answer": "Orra", "context": %q}`, document))[0].Context; got != document {
		t.Errorf("a JSON document became %q", got)
	}
}

func TestWhatIsAmbiguousIsRefused(t *testing.T) {
	const header = "question,context,answer\n"
	for text, want := range map[string]string{
		testFile(t, "headers.csv"): `line 3: the context and the question are those of line 2 already; remove one of the two. Also line 4, line 5: the record has no "answers"`,
		header + "Who?,\"Tern\" is Al's,Al\nWhat?,Bo sold \"Tern\",Tern\n":          "line 2: a cell opens with a quote",
		header + "Who?,\"Tern is Al's,Al\nHow long?,It is 12\",12\n":                "line 2: a cell opens with a quote",
		"question\tcontext\tanswer\nWho?\t\"Al's\tAl\nHow long?\t12\"\t12\n":        "line 2: a cell opens with a quote",
		header + "Who?,\"['Al built it.', 'Bo so\",Al\n":                            `line 2: "context" begins like a list`,
		header + "Which?,Here.,\"[1, 2]\"\n":                                        "one answer or several",
		"question,context,answer,reference\nWho?,Al did.,Bo,Al\n":                   `"answer" and "reference" differ`,
		"Frage,context,answer\nWho?,Al did.,Al\n":                                   `no column question, only "Frage", "context", "answer"`,
		"question,context,A,B,answer\nWho?,Al did.,Al,Bo,A\n":                       "multiple-choice",
		`{"question": "Who?", "context": "Al.", "Lösung": "Al"}`:                    `no "answers", only "Lösung", "context", "question"`,
		`{"question": "Who?", "context": "Al.", "answer": "Bo", "answers": ["Al"]}`: `"answers" and "answer" differ`,
		first + "\n" + with(`"ground_truth": "Al"`):                                 "give every record the same field",
		strings.Repeat("{}\n", 100):                                                 "line 20: the record has no",
		gzipped(both)[:60]:                                                          "copy it again",
		strings.Replace(longBench, "2wikimqa", "triviaqa", 1):                       `"triviaqa" has worked examples`,
		`{"_id": "q", "length": "short", "question": "Who?", "choice_A": "Al", "choice_B": "Bo", "answer": "A", "context": "Al."}`: "LongBench v2",
		strings.Replace(hotpot, `"_id"`, `"answer_id": "Q1", "_id"`, 1):                                                            "id_aliases.json beside it",
	} {
		if _, err := openNamed(t, "mine.txt", text); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.70q: got %v, want %s", text, err, want)
		}
	}
}

func TestSheetsThatWereJoined(t *testing.T) {
	f, err := openNamed(t, "mine.csv", "Query,Passage,Answer\nWho?,\"Al, Bo, Cy.\nAl, not Bo, did.\",Al\n\ufeffQuery,Passage,Answer\nanswer,question,context\nBo,Who else?,Bo too.\n")
	if err != nil {
		t.Fatal(err)
	} else if got := gist(t, f); got != "text [Al] [Bo]" {
		t.Errorf("got %s", got)
	}
}

func TestAWorkbookGivesWhatItShows(t *testing.T) {
	book := excelize.NewFile()
	_ = book.SetCellValue("Sheet1", "A1", "Notes")
	_, _ = book.NewSheet("Data")
	_ = book.SetSheetRow("Data", "B3", &[]any{"Question", "Context", "Answer"})
	_ = book.SetSheetRow("Data", "B5", &[]any{"When?", "In 1999.", 1999})
	content, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	if f, err := openNamed(t, "mine.xlsx", content.String()); err != nil || gist(t, f) != "text [1999]" {
		t.Errorf("got %v", err)
	}
	_ = book.SetSheetRow("Sheet1", "A2", &[]any{"question", "context", "answer"})
	content, _ = book.WriteToBuffer()
	if _, err := openNamed(t, "mine.xlsx", content.String()); !usage.Is(err) || !strings.Contains(err.Error(), `"Sheet1" and "Data"`) {
		t.Errorf("got %v", err)
	}
}

func TestColumnsChoose(t *testing.T) {
	columns, err := ParseColumns([]string{"Question=Frage, answer=answer", "context=seite"})
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		"Frage;Seite;context;answer;ground_truth\nWer?;Al war es.;x;Al;Bo",
		`{"Frage": "Wer?", "Seite": "Al war es.", "context": "x", "answer": "Al", "ground_truth": "Bo"}`,
	} {
		path := filepath.Join(t.TempDir(), "mine.txt")
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		f, err := OpenWith(path, columns)
		if err != nil {
			t.Fatal(err)
		}
		if s := samplesOf(t, f.Series(0))[0]; gist(t, f) != "text [Al]" || s.Question != "Wer?" || s.Context != "Al war es." {
			t.Errorf("got %+v", s)
		}
		_ = f.Close()
	}
	for _, bad := range []string{"answer", "colour=x", "answer=a,answers=b"} {
		if _, err := ParseColumns([]string{bad}); !usage.Is(err) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}

func TestSQuADsQuestionsShareTheirPassage(t *testing.T) {
	f := mustOpen(t, `{"data": [{"title": "T", "paragraphs": [{"context": "Al built it in Orra.", "qas": [`+
		`{"id": "a", "question": "Who?", "answers": [{"text": "Al"}]}, {"id": "b", "question": "Why?", "answers": [], "is_impossible": true},`+
		`{"id": "c", "question": "Where?", "answers": [{"text": "Orra"}, {"text": "in Orra"}]}]}]}], "version": "v2.0"}`)
	samples := samplesOf(t, f.Series(0))
	if gist(t, f) != "squad [Al] [Orra|in Orra]" || samples[0].BaseChain != samples[1].BaseChain || !strings.Contains(f.warning(), "question 2 of record 1") {
		t.Errorf("got %+v and %q", samples, f.warning())
	}
}

func TestThe2WikiReleaseWithIDsCountsAliases(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"dev.json": "[" + strings.Replace(hotpot, `"_id"`, `"answer_id": "Q1", "evidences": [], "_id"`, 1) + "]",
		aliasFile:  `{"Q_id": "Q2", "aliases": ["Selm"], "demonyms": []}` + "\n" + `{"Q_id": "Q1", "aliases": ["Orra town"], "demonyms": ["Orran"]}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	f, err := Open(filepath.Join(dir, "dev.json"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if got := gist(t, f); got != "hotpot [Orra|Orra town|Orran]" || f.warning() != "" {
		t.Errorf("got %s and %q", got, f.warning())
	}
}

func TestOnlyQasperOffersUnanswerable(t *testing.T) {
	for name, want := range map[string]bool{"qasper": true, "musique": false} {
		wording := mustOpen(t, strings.Replace(longBench, "2wikimqa", name, 1)).Series(0)[0].Wording
		if strings.Contains(wording.Answer, `"unanswerable"`) != want {
			t.Errorf("%s: got %q", name, wording.Answer)
		}
	}
}

func TestOwnSamplesGetTheRulesForThem(t *testing.T) {
	for fields, want := range map[string]tasks.Rule{
		`"context": ["One.", "Two."]`: tasks.RuleText, `"question": null, "input": "When?"`: tasks.RuleText, `"rule": "Exact"`: tasks.RuleTextExact,
		`"rule": "hotpot"`: tasks.RuleHotpot, `"task": "fsm", "rule": "exact"`: tasks.RuleExact,
	} {
		if got := samplesIn(t, with(fields))[0].Rule; got != want {
			t.Errorf("%s: got %s, want %s", fields, got, want)
		}
	}
}
