package ollama

import (
	"strings"
	"testing"

	"github.com/ollama/ollama/api"
)

func TestRecipeNeverTakesJinjaForAGoTemplate(t *testing.T) {
	for line, want := range map[string]string{
		"TEMPLATE {{ .Prompt }}":                "",
		"TEMPLATE \"Q: {{ .Prompt }}\nA:\"":     "Q: {{ .Prompt }}\nA:",
		"TEMPLATE \"\"\"{{ \"a\" }}\nb\n\"\"\"": "{{ \"a\" }}\nb\n",
	} {
		got := recipeOf(&api.ShowResponse{Template: "{% for m in messages %}", Modelfile: "FROM x\n" + line + "\nPARSER qwen3\n"})
		if got.Template != want || got.Parser != "qwen3" {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

func TestDefaultsHaveOneSpelling(t *testing.T) {
	const want = `stop "a b", temperature 0.6, top_k 20`
	for _, listing := range []string{"top_k    20\nstop  \"a b\"\ntemperature 0.6", "temperature 0.6000000238418579\ntop_k 2e+01\nstop \"a b\"\n"} {
		if got := normalDefaults(listing); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSplitModelsWithOneFirstPartDiffer(t *testing.T) {
	shown := &api.ShowResponse{Modelfile: "FROM /blobs/sha256-" + strings.Repeat("a", 64), ModelInfo: map[string]any{"split.count": 2.0}}
	if identityOf(api.ListModelResponse{Digest: "b"}, shown) == identityOf(api.ListModelResponse{Digest: "c"}, shown) {
		t.Error("the later parts do not count")
	}
}
