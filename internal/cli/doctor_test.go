package cli

import (
	"strings"
	"testing"

	"fano/engine"
	"fano/internal/fakeollama"
	"fano/internal/testenv"
)

func TestDoctorStatuses(t *testing.T) {
	fake := fakeollama.Start(t, fakeollama.Always("A river flows."))
	examine := func(flags string) ending {
		return fano(t, append([]string{"doctor", "--host", fake.URL, "--out", t.TempDir()}, strings.Fields(flags)...)...)
	}
	examine("--model fake").wantOutput("oversized prompt", "Remedy for device: ")
	examine("").wantStatus(statusFailed, "failed: model")
	for flags, want := range map[string]string{
		"fake --lengths 0": "--lengths", "fake --max-tokens 0": "--max-tokens", "fake --format xml": "--format", "fake other": "one at a time", "absent.gguf": "no file",
	} {
		examine(flags).wantRefusal(want)
	}
	fano(t, "doctor", "--host", "ftp://").wantRefusal("not a server's address")

	fake.Configure(func(s *fakeollama.Server) { s.CutsPrompts, s.Version = true, "0.24.0\x1b[2J" })
	ending := examine("fake --format csv").wantStatus(statusFailed, "failed: oversized prompt")
	rows := csvRows(t, ending.stdout)
	if cut := rows[len(rows)-2]; len(rows) != 11 || cut["status"] != "fail" || !strings.Contains(cut["remedy"], "0.12.6") || strings.Contains(ending.stdout, "\x1b") {
		t.Errorf("got %q", rows)
	}
}

func TestDoctorWithoutOllama(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	ending := fano(t, "doctor", "--host", engine.Private, "--out", t.TempDir()).wantStatus(statusFailed, "failed: server;")
	if !strings.Contains(ending.stdout, "Remedy for server: install it") {
		t.Errorf("no remedy in:\n%s", ending.stdout)
	}
}

func TestRealDoctorPassesAWeakModel(t *testing.T) {
	t.Setenv("OLLAMA_MODELS", testenv.RealOllama(t))
	fano(t, "doctor", testenv.Model, "--host", engine.Private, "--lengths", "50", "--max-tokens", "32", "--out", t.TempDir()).
		wantOutput("turns and roles are marked", "both ends of", "refused, in a window")
}
