package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fano/internal/fakeollama"
)

// downloadedFolder holds a model in two parts, and the importance matrix that it was made with.
func downloadedFolder(t *testing.T) (dir string, parts []string) {
	dir = t.TempDir()
	for number := range uint16(2) {
		path := filepath.Join(dir, fmt.Sprintf("big-%05d-of-00002.gguf", number+1))
		parts = append(parts, writeFile(t, path, ggufWith("tokenizer.chat_template", chatMLJinja, "split.count", uint16(2), "split.no", number)))
	}
	writeFile(t, filepath.Join(dir, "big-imatrix.gguf"), ggufWith("general.type", "imatrix"))
	return dir, parts
}

func TestASplitModelIsOneModel(t *testing.T) {
	dir, parts := downloadedFolder(t)
	for _, paths := range [][]string{{dir}, parts, parts[1:]} {
		parcels, err := ReadParcels(t.Context(), paths, ReadOptions{})
		if err != nil || len(parcels) != 1 || parcels[0].Name != "big" || len(parcels[0].Files) != 2 || parcels[0].Files[0].Path != parts[0] {
			t.Fatalf("%q: got %+v, %v", paths, parcels, err)
		}
	}
	_, err := ReadParcels(t.Context(), []string{filepath.Join(dir, "big-imatrix.gguf")}, ReadOptions{Template: "chatml"})
	wantUsageError(t, err, "importance matrix, not a model")
	if err := os.Remove(parts[1]); err != nil {
		t.Fatal(err)
	}
	_, err = ReadParcels(t.Context(), []string{dir}, ReadOptions{})
	wantUsageError(t, err, "big-00002-of-00002.gguf is missing")
}

func TestASplitModelGoesToAServerThatTakesIt(t *testing.T) {
	_, parts := downloadedFolder(t)
	for version, takesIt := range map[string]bool{"0.34.9": false, "0.35.0": true} {
		fake := fakeollama.Start(t, nil)
		fake.Version = version
		server, err := Connect(t.Context(), fake.URL, ServerOptions{})
		if err != nil {
			t.Fatal(err)
		}
		model, err := server.Open(t.Context(), Entry{Name: "big", Path: parts[0]})
		if !takesIt {
			wantUsageError(t, err, "use 0.35 or later")
		} else if err != nil || !strings.Contains(fake.Created(model.Info().Tag), "model-00002-of-00002.gguf") {
			t.Errorf("got %v", err)
		}
	}
}

func TestATagMayEndLikeAFile(t *testing.T) {
	const tag = "hf.co/user/repo:Model-Q4_K_M.gguf"
	if entry, err := new(Catalog).Resolve(tag); err != nil || entry.Tag != tag || entry.Path != "" {
		t.Errorf("got %+v, %v", entry, err)
	}
	_, err := new(Catalog).Resolve("models/absent.gguf")
	wantUsageError(t, err, "there is no file")
}
