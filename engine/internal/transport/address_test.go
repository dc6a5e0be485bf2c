package transport

import (
	"strings"
	"testing"

	"fano/engine/internal/enginetest"
)

func TestParseAddress(t *testing.T) {
	for host, want := range map[string]string{
		"localhost": "http://localhost:11434", "http://localhost": "http://localhost:80", "https://box/ollama": "https://box:443/ollama",
		"box:8080/v1": "http://box:8080", "http://box/llm/v1/": "http://box:80/llm",
		"0.0.0.0": "http://127.0.0.1:11434", ":8080": "http://127.0.0.1:8080", "::1": "http://[::1]:11434", "[::]:9": "http://127.0.0.1:9",
	} {
		if got, err := ParseAddress(host); err != nil || got.String() != want {
			t.Errorf("%s: got %v, %v, want %s", host, got, err, want)
		}
	}
	for host, want := range map[string]string{"ftp://box": "not a server's address", "box:port": "not a server's address", "https://Ollama.com": "cloud"} {
		_, err := ParseAddress(host)
		enginetest.WantUsageError(t, err, want)
	}
}

func TestAnAddressThatDoesNotParseShowsNoPassword(t *testing.T) {
	for _, host := range []string{"http://me:hunter%2@box", "me:hunter/2@box", "http://me:1/hunter@box", "me:2?hunter@box", "ftp://me:hunter@box", "https://me:hunter@ollama.com"} {
		if _, err := ParseAddress(host); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: got %v", host, err)
		}
	}
}
