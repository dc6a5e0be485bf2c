package ask

import (
	"context"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fano/engine"
	"fano/internal/fakeollama"
	"fano/internal/usage"
	"fano/runner/method"
	"fano/runner/trace"
)

// The examples' model is a script with a window of 4k.
func TestMain(m *testing.M) {
	server := httptest.NewServer(&fakeollama.Server{
		Version: "0.24.0", Models: map[string]fakeollama.Model{"qwen3:8b": {Window: 4096}},
		Script: func(r fakeollama.Request) fakeollama.Reply {
			switch {
			case r.TopLogprobs > 0:
				return fakeollama.Reply{Text: "B"}
			case strings.Contains(r.Last(), "Ilse Roo was born in Orra."):
				return fakeollama.Reply{Text: "Ilse Roo was born in Orra.\nAnswer: Orra"}
			case strings.Contains(r.Last(), "built by Ilse Roo"):
				return fakeollama.Reply{Text: "Next: Ilse Roo"}
			}
			return fakeollama.Reply{Text: "None"}
		},
	})
	defer server.Close()
	_ = os.Setenv("OLLAMA_HOST", server.URL)
	m.Run()
}

func folderOf(t *testing.T, files map[string]string) *Documents {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(text), 0o644) != nil {
			t.Fatal(name)
		}
	}
	d, err := Read(nil, ".")
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func answerOf(t *testing.T, d *Documents, options Options) Answer {
	t.Helper()
	server, err := engine.Connect(t.Context(), os.Getenv("OLLAMA_HOST"), engine.ServerOptions{})
	if err != nil {
		t.Fatal(err)
	}
	model, err := server.Open(t.Context(), engine.Entry{Name: "qwen3:8b", Tag: "qwen3:8b"})
	if err != nil {
		t.Fatal(err)
	}
	answer, err := d.Ask(t.Context(), model, "Where was the builder of Tern born?", options)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestAMegabyteOnASmallWindow(t *testing.T) {
	const lines = 40_000
	d := folderOf(t, map[string]string{
		"a.md":       "# Gannet\nIt was built by Ilse Roo.\n",
		"log.txt":    strings.Repeat("The tide came in once more.\r\n", lines) + "Ilse Roo was born in Orra.",
		"x/tern.txt": "\ufeff\nIt was built by Ilse Roo.",
		"photo.jpg":  "\xff\xd8\x00", "old.txt": "Zo\xeb", ".git/secret": "Tern was built by Ilse Roo.",
	})
	want := []Hop{{1, "Ilse Roo", "It was built by Ilse Roo.", filepath.Join("x", "tern.txt"), 2}, {2, "Orra", "Ilse Roo was born in Orra.", "log.txt", lines + 1}}
	if got := answerOf(t, d, Options{}); got.Text != "Orra" || !slices.Equal(got.Hops, want) {
		t.Errorf("got %+v", got)
	}
	if !slices.Equal(d.Skipped, []Skipped{{"old.txt", "is not UTF-8 text"}, {"photo.jpg", "is not UTF-8 text"}}) {
		t.Errorf("skipped %+v", d.Skipped)
	}
}

func TestAnInventedQuoteIsNoCitation(t *testing.T) {
	liar := method.Method{Solve: func(context.Context, method.Problem, method.Model) (method.Result, error) {
		return method.Result{Answer: "Orra", Outcome: trace.Answered, Steps: []trace.Step{{Quote: "Roo is from Orra."}, {Quote: "# a"}}}, nil
	}}
	got := answerOf(t, folderOf(t, map[string]string{"a.txt": "Tern sank."}), Options{Method: &liar})
	if got.Text != "" || !slices.Equal(got.Hops, []Hop{{Number: 1}, {Number: 2}}) {
		t.Errorf("got %+v", got)
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{strings.Repeat("é ", maxBytes/2): "16 MB", "": "no text", "\x00": "not UTF-8"} {
		if _, err := Read(strings.NewReader(text), "-"); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
