// Package enginetest holds what the tests of engine and its packages share.
package enginetest

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fano/internal/usage"
)

// Isolate gives the test a home and a cache of its own, and returns the home.
func Isolate(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	t.Setenv("OLLAMA_MODELS", "")
	for _, name := range []string{"HF_TOKEN", "HF_HOME", "HF_TOKEN_PATH", "FANO_API_KEY"} {
		t.Setenv(name, "")
	}
	return home
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError wants an error with these words.
func WantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got the error %v, want one with %q", err, words)
	}
}

// WantUsageError wants such an error that is marked as the user's.
func WantUsageError(t *testing.T, err error, words string) {
	t.Helper()
	if WantError(t, err, words); !usage.Is(err) {
		t.Fatalf("%q is not a usage error", err)
	}
}

// WriteFile also makes the folder, and returns the path.
func WriteFile(t *testing.T, path, content string) string {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// ChatMLJinja has just enough to be taken for ChatML.
const ChatMLJinja = "<|im_start|>{{ role }}<|im_end|>"

// TinyGGUF is a well-formed file with one tensor. parts is its split.count.
func TinyGGUF(jinja string, parts uint16) string {
	return GGUFWith("tokenizer.chat_template", jinja, "split.count", parts)
}

// GGUFWith takes keys and their values, which are strings or uint16s.
func GGUFWith(header ...any) string {
	const typeUint16, typeString, typeF32 = uint32(2), uint32(8), uint32(0)
	values := []any{uint32(3), uint64(1), uint64(1 + len(header)/2), "general.architecture", typeString, "llama"} // version, tensors, keys
	for pair := range slices.Chunk(header, 2) {
		kind := typeUint16
		if _, isText := pair[1].(string); isText {
			kind = typeString
		}
		values = append(values, pair[0], kind, pair[1])
	}
	file := []byte("GGUF")
	for _, value := range append(values, "output.weight", uint32(1), uint64(8), typeF32, uint64(0)) {
		if text, ok := value.(string); ok {
			file = binary.LittleEndian.AppendUint64(file, uint64(len(text)))
			value = []byte(text)
		}
		file, _ = binary.Append(file, binary.LittleEndian, value)
	}
	return string(file) + strings.Repeat("\x00", -len(file)&31+8*4)
}
