package store

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fano/engine/internal/enginetest"
	"fano/engine/internal/retry"
)

const chatMLJinja = enginetest.ChatMLJinja

var (
	isolate, writeFile, tinyGGUF    = enginetest.Isolate, enginetest.WriteFile, enginetest.TinyGGUF
	must, wantError, wantUsageError = enginetest.Must, enginetest.WantError, enginetest.WantUsageError
)

func TestMain(m *testing.M) {
	retry.FirstPause, ServiceStore = time.Millisecond, filepath.Join(os.Args[0], "absent")
	os.Exit(m.Run())
}

func TestInterruptedCopyLeavesNoFile(t *testing.T) {
	source, dir := writeFile(t, filepath.Join(t.TempDir(), "m"), string(make([]byte, 5<<20))), t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	err := writeWhole(filepath.Join(dir, "m.gguf"), func(w io.Writer) error {
		_, err := CopyAndHash(ctx, w, source, "", func(string, int64, int64) { interrupt() })
		return err
	})
	if left, _ := os.ReadDir(dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("got %v, and the files %v", err, left)
	}
}

func TestDamagedHeadersAreUsageErrors(t *testing.T) {
	whole, path := tinyGGUF(chatMLJinja, 0), filepath.Join(t.TempDir(), "m.gguf")
	for at := range len(whole) {
		_, err := TemplateOfGGUF(writeFile(t, path, whole[:at]), "")
		wantUsageError(t, err, path)
		for _, damage := range []string{"\x00", "\x09", "\x7f", "\xff"} {
			if _, err := TemplateOfGGUF(writeFile(t, path, whole[:at]+damage+whole[at+1:]), ""); err != nil {
				wantUsageError(t, err, path)
			}
		}
	}
}

func TestOllamasOwnQuantizerComesFirst(t *testing.T) {
	root := t.TempDir()
	for _, program := range []string{"bin/ollama", "other/llama-quantize", "lib/ollama/llama-quantize"} {
		must(t, os.Chmod(writeFile(t, filepath.Join(root, program), "#!/bin/sh\n"), 0o755))
	}
	t.Setenv("PATH", filepath.Join(root, "other")+string(os.PathListSeparator)+filepath.Join(root, "bin"))
	for _, want := range []string{"lib/ollama/llama-quantize", "other/llama-quantize"} {
		if got, err := findQuantizer(); err != nil || !strings.HasSuffix(got, want) {
			t.Errorf("got %s, %v, want %s", got, err, want)
		}
		must(t, os.Remove(filepath.Join(root, want)))
	}
}
