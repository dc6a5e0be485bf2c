//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fano/internal/fakeollama"
)

func TestQuantizeKeepsFinishedRungsAndNoFiles(t *testing.T) {
	bin, cache, dir, store := t.TempDir(), t.TempDir(), t.TempDir(), fakeollama.StartStore(t)
	script := "#!/bin/sh\n{ cat \"$2\"; echo \"$4\"; } >\"$3\"\necho 'WARNING: 180 of 272 tensor(s) required fallback quantization'\n[ \"$4\" != Q2_K ] || { echo 'failed to quantize: no room'; echo bye; exit 1; }\n"
	if err := os.WriteFile(filepath.Join(bin, "llama-quantize"), []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("HOME", cache)
	t.Setenv("XDG_CACHE_HOME", cache)
	store.Add(t, "tuned:latest", chatMLWeights, tunedModelfile)

	fano(t, "models", "quantize", "tuned", "Q4_k_m,q2_K", "--host", store.URL, "--out", dir).wantStatus(statusFailed, "no room", "180 of 272 tensors of tuned:q4_K_M")
	source, rung := infoOf(t, store.URL, "tuned"), infoOf(t, store.URL, "tuned:q4_K_M")
	if rung.Weights == source.Weights || rung.Template != source.Template || rung.Defaults != source.Defaults || len(store.Tags()) != 2 {
		t.Errorf("got %+v from %+v, among %q", rung, source, store.Tags())
	}
	_ = filepath.WalkDir(cache, func(path string, entry os.DirEntry, _ error) error {
		if !entry.IsDir() {
			t.Errorf("%s was left behind", path)
		}
		return nil
	})
	if got := installedNames(t, fakeollama.StartStore(t).URL, "import", dir); !slices.Equal(got, []string{"tuned:q4_K_M"}) {
		t.Errorf("--out holds %q", got)
	}
	file := saved(t, t.TempDir(), "base.gguf", fakeollama.WeightsFile(""))
	if got := installedNames(t, store.URL, "quantize", file, "q8_0", "q4_0", "--template", "chatml"); !slices.Equal(got, []string{"base:q8_0", "base:q4_0"}) {
		t.Errorf("a file's rungs are %q", got)
	}
}
