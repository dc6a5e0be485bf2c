package analysis

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Stored traces are the only link between running and analysing.
func TestAnalysisLinksNothingThatRunsAModel(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "fano/analysis/...", "fano/plots").CombinedOutput()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	linked := strings.Fields(string(out))
	if !slices.Contains(linked, "fano/runner/trace") {
		t.Fatalf("go list did not name the dependencies:\n%s", out)
	}
	for _, forbidden := range []string{"fano/runner/method", "fano/runner", "fano/engine"} {
		if slices.Contains(linked, forbidden) {
			t.Errorf("analysis or plots links %s", forbidden)
		}
	}
}
