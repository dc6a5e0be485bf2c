package cli

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"fano/runner/trace"
)

// servingOnly is an OpenAI-compatible server with one model, which takes prompts of any length.
func servingOnly(t *testing.T, model, reply string) string {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"data": [{"id": %q}]}`, model)
	})
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, `data: {"choices": [{"delta": {"content": %q}, "finish_reason": "stop"}], "usage": {"prompt_tokens": %d, "completion_tokens": 2}}`+"\n\n",
			reply, len(bytes.Fields(body)))
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func TestAServersOnlyModelIsTheDefaultUnderEachOfItsNames(t *testing.T) {
	t.Setenv("FANO_API_KEY", "sesame")
	dir := t.TempDir()
	host := strings.Replace(servingOnly(t, "/srv/models/tuned.gguf", "Answer: Nobody"), "//", "//me:hunter2@", 1)
	run := []string{"run", "--host", host, "--out", dir, "--methods", "direct", "--hops", "1", "--lengths", "100", "--samples", "2"}
	first := fano(t, run...).wantStatus(0, "2 trials to run", "unverified")
	for _, name := range []string{"tuned", "tuned.gguf", "/srv/models/tuned.gguf"} {
		if again := fano(t, append(run, "--model", name)...).wantStatus(0); again.stdout != first.stdout {
			t.Errorf("--model %s gives another run:\n%s", name, again.stdout)
		}
	}
	fano(t, append(run, "--model", "other.gguf")...).wantRefusal(`which has ["/srv/models/tuned.gguf"]`)
	shown := first.stderr + contentOf(t, filepath.Join(dir, "manifest.json")) + contentOf(t, filepath.Join(dir, "report.html"))
	if strings.Contains(shown, "sesame") || strings.Contains(shown, "hunter2") {
		t.Error("a secret was printed or stored")
	}
}

func TestTwoServersRunAComparisonTogether(t *testing.T) {
	dir := t.TempDir()
	fano(t, "compare", "big", "small", "--host", servingOnly(t, "big", "Answer: Big"), "--host", servingOnly(t, "small", "Answer: Small"),
		"--hops", "1", "--lengths", "100", "--max-pairs", "4", "--out", dir).wantStatus(4)
	run, err := trace.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	trials := map[string]int{}
	for trial, err := range run.Trials() {
		if err != nil || !strings.EqualFold(trial.Prediction, trial.Model) {
			t.Fatalf("%s answered %q: %v", trial.Model, trial.Prediction, err)
		}
		trials[trial.Model]++
	}
	if trials["small"] != 4 || trials["big"] < 4 {
		t.Errorf("got the trials %v", trials)
	}
}

func TestAPasswordWithACommaIsNotTakenForAHost(t *testing.T) {
	for _, host := range []string{"http://me:1,hunter@127.0.0.1:1", "me:hunter two@127.0.0.1:1"} {
		got := fano(t, "run", "--host", host)
		if got.wantRefusal("comma or a space"); strings.Contains(got.stderr, "hunter") {
			t.Errorf("the password is in %q", got.stderr)
		}
	}
}
