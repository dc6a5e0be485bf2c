package engine

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"fano/internal/fakeollama"
)

func TestConnect(t *testing.T) {
	fake := fakeollama.Start(t, nil)
	t.Setenv("OLLAMA_HOST", `"`+fake.URL+`"`)
	if info := connect(t, "", ServerOptions{}).Info(); info.Host != fake.URL || info.Version != "0.24.0" {
		t.Errorf("got %+v", info)
	}
	for _, other := range []http.Handler{http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), http.RedirectHandler(fake.URL+"/api/version", http.StatusFound)} {
		server := httptest.NewServer(other)
		_, err := Connect(t.Context(), server.URL, ServerOptions{})
		server.Close()
		wantError(t, err, "no Ollama answers")
	}
}

func TestOpen(t *testing.T) {
	fake := fakeollama.Start(t, nil)
	fake.Configure(func(s *fakeollama.Server) {
		s.Models = map[string]fakeollama.Model{
			"fano/m:latest": {Weights: "pinned", Window: 8192, Thinks: true}, "m:8b": {Weights: "library"},
			"far:latest": {Remote: true}, "bare:latest": {Template: "{{ .Prompt }}"}, "jinja:latest": {Template: chatMLJinja},
		}
	})
	server := connect(t, fake.URL, ServerOptions{})
	both := Entry{Name: "m", Tag: "m:8b", Hub: &HubSource{}}
	info := open(t, server, both).Info()
	if info.Weights != fmt.Sprintf("%x", sha256.Sum256([]byte("pinned"))) || info.Window != 8192 || !info.CanThink {
		t.Errorf("the pinned files come first, but got %+v", info)
	}
	if open(t, server, Entry{Name: "jinja", Tag: "JINJA"}).Info().Template == info.Template {
		t.Error("two chat templates have one digest")
	}
	for tag, want := range map[string]string{"far": "remote", "bare": "no chat template", "absent": "fano models pull absent"} {
		_, err := server.Open(t.Context(), Entry{Name: tag, Tag: tag})
		wantUsageError(t, err, want)
	}
	installed, err := server.List(t.Context())
	must(t, err)
	if chosen, _ := both.Among(installed); len(installed) != 4 || chosen.Tag != info.Tag {
		t.Errorf("want the four local models and %s chosen, got %+v and %s", info.Tag, installed, chosen.Tag)
	}
}
