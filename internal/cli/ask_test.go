package cli

import (
	"strings"
	"testing"

	"fano/internal/fakeollama"
)

func TestAsk(t *testing.T) {
	fake := fakeollama.Start(t, func(r fakeollama.Request) fakeollama.Reply {
		if r.TopLogprobs > 0 {
			return fakeollama.Reply{Text: "B"}
		} else if strings.Contains(r.Last(), "born in Orra") {
			return fakeollama.Reply{Text: "Answer: Orra"}
		}
		return fakeollama.Reply{Text: "Next: Ilse Roo"}
	})
	t.Chdir(t.TempDir())
	saved(t, ".", "boats.md", "\nIlse Roo built Tern \x1b[2J.")
	saved(t, ".", "people.md", "Ilse Roo was born in Orra.")
	saved(t, ".", "photo.jpg", "\x00")
	ask := func(flags string) ending {
		return fano(t, append([]string{"ask", "Where was the builder of Tern born?", "--host", fake.URL, "--model", "fake"}, strings.Fields(flags)...)...)
	}
	found := ask("--context boats.md people.md photo.jpg").wantStatus(0, "Left out photo.jpg")
	if found.wantOutput("1. Ilse Roo\n   boats.md:2: Ilse Roo built Tern", "2. Orra\n   people.md:1: ", "Answer: Orra\n"); strings.Contains(found.stdout, "\x1b") {
		t.Error("a document reached the terminal")
	}
	rows := csvRows(t, ask("--context boats.md --format csv").wantStatus(statusFailed, "stopped at hop 2").stdout)
	if len(rows) != 2 || rows[0]["line"] != "2" || rows[0]["answer"] != "" || rows[1]["hop"] != "2" || rows[1]["finding"] != "" {
		t.Errorf("got %v", rows)
	}
	ask("--context absent").wantRefusal("no file or folder absent")
	ask("").wantRefusal("--context")
}
