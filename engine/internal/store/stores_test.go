package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fillStore puts a model in a store. Its manifest "shared" is in every store.
func fillStore(t *testing.T, store, model string) string {
	writeFile(t, filepath.Join(store, "blobs", model), strings.Repeat("w", 100<<10))
	writeFile(t, filepath.Join(store, "blobs", "template"), "small")
	writeFile(t, filepath.Join(store, "manifests", "library", model), model)
	writeFile(t, filepath.Join(store, "manifests-v2", "shared"), model)
	return store
}

func TestOwnStoreIsUsedInPlace(t *testing.T) {
	home := isolate(t)
	check := func(want string) {
		t.Helper()
		if got, err := ReadableStore(ExistingStores(), t.TempDir()); err != nil || got != want {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
	}
	check(filepath.Join(home, ".ollama", "models"))
	named := fillStore(t, t.TempDir(), "a")
	t.Setenv("OLLAMA_MODELS", named)
	check(named)
}

func TestStoresAreMerged(t *testing.T) {
	fillStore(t, filepath.Join(isolate(t), ".ollama", "models"), "home")
	named := fillStore(t, t.TempDir(), "named")
	t.Setenv("OLLAMA_MODELS", named)
	defer func(was string) { ServiceStore = was }(ServiceStore)
	ServiceStore = fillStore(t, t.TempDir(), "service")

	merged, err := ReadableStore(ExistingStores(), t.TempDir())
	must(t, err)
	for file, want := range map[string]string{
		"manifests/library/named": "named", "manifests/library/home": "home", "manifests/library/service": "service", "manifests-v2/shared": "named",
	} {
		if got, err := os.ReadFile(filepath.Join(merged, file)); string(got) != want {
			t.Errorf("%s holds %q, %v, want %q", file, got, err, want)
		}
	}
	for blob, wantLink := range map[string]bool{"named": true, "template": false} {
		original, _ := os.Stat(filepath.Join(named, "blobs", blob))
		brought, err := os.Stat(filepath.Join(merged, "blobs", blob))
		if err != nil || os.SameFile(original, brought) != wantLink {
			t.Errorf("the blob %s: %v, want linked = %t", blob, err, wantLink)
		}
	}
}

func TestStoreThatCannotBeWritten(t *testing.T) {
	// Under a file, because permissions do not hold for root.
	t.Setenv("OLLAMA_MODELS", filepath.Join(writeFile(t, filepath.Join(isolate(t), "file"), ""), "models"))
	scratch := t.TempDir()
	if got, err := ReadableStore(ExistingStores(), scratch); err != nil || got != scratch {
		t.Errorf("got %s, %v, want the scratch folder", got, err)
	}
	_, err := InstallingStore()
	wantUsageError(t, err, "cannot be written")
}
