package dataset

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"fano/internal/usage"
	"fano/tasks"
)

const (
	first  = `{"id": "7", "context": "Zoë wrote it.", "question": "Who?", "answers": ["Zoë"], "hops": 2}`
	second = `{"id": "b", "context": "It was 1999.", "question": "When?", "answers": ["1999"], "hops": 2}`
	both   = first + "\n" + second + "\n"
)

func open(t *testing.T, text string) (*File, error) {
	t.Helper()
	return openNamed(t, "mine.jsonl", text)
}

func openNamed(t *testing.T, name, text string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	f, err := Open(path)
	if err == nil {
		t.Cleanup(func() { _ = f.Close() })
	}
	return f, err
}

func mustOpen(t *testing.T, text string) *File {
	t.Helper()
	f, err := open(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func samplesIn(t *testing.T, text string) []tasks.Sample {
	t.Helper()
	return samplesOf(t, mustOpen(t, text).Series(0))
}

func samplesOf(t *testing.T, all []tasks.Series) (samples []tasks.Sample) {
	t.Helper()
	for _, series := range all {
		for i := range series.Count {
			sample, err := series.Sample(i)
			if err != nil || sample.ID != series.ID(i) {
				t.Fatalf("the sample %s is %+v, %v", series.ID(i), sample, err)
			}
			samples = append(samples, sample)
		}
	}
	return samples
}

// with adds fields to a good record; the later of two wins.
func with(fields string) string { return strings.TrimSuffix(second, "}") + ", " + fields + "}" }

func TestDefaults(t *testing.T) {
	got := samplesIn(t, `{"id": "a", "context": "one two three", "question": "Who?", "answers": ["two"]}`)[0]
	want := tasks.Sample{
		ID: "a", Task: "dataset", Variant: "mine", Context: "one two three", Question: "Who?", Answers: []string{"two"},
		BaseChain: "a", Rule: tasks.RuleText, ContextTokens: 3,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(both)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(both) }
	want := samplesIn(t, both)
	for name, text := range map[string]string{
		"CRLF":             replace("\n", "\r\n"),
		"byte order mark":  "\ufeff" + both,
		"UTF-16":           utf16,
		"blank lines":      "\n" + replace("\n", "\n \n"),
		"no last newline":  strings.TrimSpace(both),
		"escapes":          replace("ë", `\u00eb`),
		"decomposed":       replace("ë", "e\u0308"),
		"numbers":          replace(`"7"`, "7", `["1999"]`, "[1999]"),
		"pandas":           replace(`"hops": 2`, `"hops": 2.0, "length": null, "evidence": null`),
		"quoted hops":      replace(`"hops": 2`, `"hops": "2"`),
		"a single answer":  replace(`"answers": ["Zoë"]`, `"answer": "Zoë"`, `["1999"]`, `"1999"`),
		"capitals, extras": replace(`"question"`, `"level": {"a": 1}, "Question"`),
	} {
		if got := samplesIn(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestBadRecordIsNamedByItsLine(t *testing.T) {
	for _, c := range [][2]string{
		{`{"question": "Who?", "answers": ["x"]}`, `no "context"`},
		{`{"context": "x", "question": " ", "answers": ["x"]}`, `no "question"`},
		{`{"context": "x", "question": "Who?", "answers": [""]}`, `no "answers"`},
		{`{"context": "x", "question": "Who?", "answers": null}`, `no "answers"`},
		{`{"context": "x", "question": "Who?", "answers": ["A"], "rule": "hotpot"}`, `no reply could match "A"`},
		{`{"context": "x", "question": "Who?", "answers": {"name": ["x"]}}`, `"answers" is neither text`},
		{`{"context": [7], "question": "Who?", "answers": ["x"]}`, `"context" is neither`},
		{with(`"length": 1.5`), `"length" is 1.5`},
		{with(`"length": "long"`), `"length"`},
		{with(`"length": NaN`), "NaN is not JSON"},
		{second + "\r" + second, "carriage return"},
		{with(`"length": -1`), "negative"},
		{with(`"chance": 25`), `"chance"`},
		{with(`"rule": "bleu"`), `no "rule" "bleu"`},
		{with("\"note\": \"Zo\xeb\""), "UTF-8"},
		{`{"context": "` + strings.Repeat("x", 30_000) + `", "question": "Who?", "answers": ["x"]}`, "unbroken"},
		{strings.Repeat("x", maxRecordBytes+1), "longer than 8 MB"},
		{first, "that of line 1 already"},
		{second[:30], "one whole JSON object"},
		{"[" + second + "]", "JSON array"},
	} {
		if _, err := open(t, first+"\n\n"+c[0]); !usage.Is(err) || !strings.Contains(err.Error(), "mine.jsonl: line 3: ") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.70s: got %v, want %s", c[0], err, c[1])
		}
	}
}

func TestNoSamples(t *testing.T) {
	_, empty := open(t, "\n")
	_, missing := Open(filepath.Join(t.TempDir(), "none.jsonl"))
	_, folder := Open(t.TempDir())
	for _, err := range []error{empty, missing, folder} {
		if !usage.Is(err) {
			t.Errorf("got %v, want a usage error", err)
		}
	}
}

func TestProseWithoutSpaces(t *testing.T) {
	context := strings.Repeat("東京は日本の首都です。", 1000)
	if got := samplesIn(t, `{"context": "`+context+`", "question": "どこ", "answers": ["東京"]}`)[0]; got.Context != context {
		t.Error("the context changed")
	}
}

func TestMissingIDComesFromTheContent(t *testing.T) {
	a, b := strings.Replace(first, `"id": "7", `, "", 1), strings.Replace(second, `"id": "b", `, "", 1)
	forth, back := samplesIn(t, a+"\n"+b), samplesIn(t, b+"\n"+a)
	if forth[0].ID != back[1].ID || forth[0].ID == forth[1].ID {
		t.Errorf("got %s and %s, then %s and %s", forth[0].ID, forth[1].ID, back[0].ID, back[1].ID)
	}
}

func TestLimitHoldsForEachCell(t *testing.T) {
	f := mustOpen(t, both+strings.NewReplacer(`"b"`, `"c"`, `"hops": 2`, `"hops": 3`).Replace(second))
	for limit, want := range map[int][]int{0: {2, 1}, 1: {1, 1}, 9: {2, 1}} {
		var got []int
		for _, series := range f.Series(limit) {
			got = append(got, series.Count)
		}
		if !slices.Equal(got, want) {
			t.Errorf("limit %d: got %v, want %v", limit, got, want)
		}
	}
}

func TestDropped(t *testing.T) {
	f := mustOpen(t, first+"\n"+with(`"task": "mhqa", "variant": "d0.25"`))
	for key, want := range map[identity]bool{
		{"dataset", "mine", "7"}: false, {"dataset", "mine", "8"}: true, {"dataset", "another", "8"}: false, {"mhqa", "d0.25", "8"}: false,
	} {
		if got := f.Dropped(key.task, key.variant, key.id); got != want {
			t.Errorf("Dropped(%v) = %v", key, got)
		}
	}
}
