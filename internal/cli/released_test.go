package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fano/internal/fakeollama"
)

// testdata/format-1 is what the first release stored. It must never be made anew.
const (
	releasedGrid       = "run --config models.yaml --out run --task mhqa,fsm --hops 2 --lengths 200 --states 3 --actions 2 --max-tokens 64"
	releasedComparison = "compare ours small --config models.yaml --out comparison --hops 1 --lengths 50 --max-tokens 64"
)

// releasedServer has the catalogue's models, which it selects.
func releasedServer(t *testing.T, script func(fakeollama.Request) fakeollama.Reply) *fakeollama.Server {
	fake := fakeollama.Start(t, script)
	fake.Configure(func(s *fakeollama.Server) {
		s.Models = map[string]fakeollama.Model{"ours:v1": {Weights: "ours"}, "ours:small": {Weights: "small"}}
	})
	t.Setenv("OLLAMA_HOST", fake.URL)
	return fake
}

func inReleasedCopy(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(moduleRoot, "internal", "cli", "testdata", "format-1"))); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
}

func wantReleasedScores(t *testing.T, got string) {
	t.Helper()
	rows, want := csvRows(t, got), csvRows(t, contentOf(t, "scores.csv"))
	if len(rows) != len(want) {
		t.Fatalf("got %d cells, want %d", len(rows), len(want))
	}
	for i, row := range want {
		for column, value := range row {
			if rows[i][column] != value {
				t.Errorf("%s of %s on %s is %q, and was %q", column, row["method"], row["task"], rows[i][column], value)
			}
		}
	}
}

func TestAReleasedRunOpensAndResumes(t *testing.T) {
	inReleasedCopy(t)
	fake := releasedServer(t, fakeollama.Always("Answer: Nobody"))
	wantReleasedScores(t, fano(t, "report", "run", "--format", "csv").wantStatus(0).stdout)
	fano(t, "show", "run", "mhqa-d0.25-s1-h2-l200-0000", "--methods", "infoqa-retrieve").wantOutput("closest in meaning")

	// The third samples take eight calls. One is in a stored trial, and two are only in the journal.
	fano(t, strings.Fields(releasedGrid+" --methods direct,self-refine --samples 3")...).wantStatus(0)
	if got := len(fake.Calls()); got != 5 {
		t.Errorf("resuming made %d calls, want 5", got)
	}
}

func TestAReleasedComparisonOpensAndResumes(t *testing.T) {
	inReleasedCopy(t)
	releasedServer(t, fakeollama.Always("Answer: Nobody"))
	fano(t, "report", "comparison").wantOutput("inconclusive")
	if rows := csvRows(t, fano(t, strings.Fields(releasedComparison+" --max-pairs 6 --format csv")...).wantStatus(4).stdout); rows[0]["pairs"] != "6" {
		t.Errorf("got %v", rows)
	}
}

func TestAReleasedCatalogueOpens(t *testing.T) {
	inReleasedCopy(t)
	releasedServer(t, nil)
	fano(t, "models", "list", "--config", "models.yaml", "--format", "csv").wantOutput("\nours,true", "\nsmall,true", "\ntuned,false,q5_K_M,5.7,8192", "\nconverted,false,q8_0")
}

func TestANewerFormatIsRefusedByName(t *testing.T) {
	inReleasedCopy(t)
	releasedServer(t, nil)
	saved(t, "run", "manifest.json", strings.Replace(contentOf(t, filepath.Join("run", "manifest.json")), `"format_version": 1`, `"format_version": 999`, 1))
	for _, command := range []string{"report run", "show run", "rescore run", releasedGrid} {
		fano(t, strings.Fields(command)...).wantRefusal("run is in format 999")
	}
}
