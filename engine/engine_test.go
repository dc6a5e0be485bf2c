package engine

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"fano/engine/internal/enginetest"
	"fano/engine/internal/retry"
	"fano/engine/internal/store"
	"fano/internal/fakeollama"
)

// roles are what this test binary does when a test starts it under another name.
var roles = map[string]func(){}

func TestMain(m *testing.M) {
	if role, ok := roles[filepath.Base(os.Args[0])]; ok {
		role()
		return
	}
	retry.FirstPause, store.ServiceStore = time.Millisecond, filepath.Join(os.Args[0], "absent")
	os.Exit(m.Run())
}

func connect(t *testing.T, host string, options ServerOptions) *Server {
	t.Helper()
	server, err := Connect(t.Context(), host, options)
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	return server
}

func open(t *testing.T, server *Server, entry Entry) *Model {
	t.Helper()
	model, err := server.Open(t.Context(), entry)
	must(t, err)
	return model
}

var fakeEntry = Entry{Name: "fake", Tag: "fake"}

func openFake(t *testing.T, fake *fakeollama.Server) *Model {
	t.Helper()
	return open(t, connect(t, fake.URL, ServerOptions{}), fakeEntry)
}

func question(text string) Request {
	return Request{Messages: []Message{{Role: "user", Content: text}}, Sampling: Sampling{TopP: 1, MaxTokens: 2000}, Window: 4096}
}

const chatMLJinja = enginetest.ChatMLJinja

var (
	isolate, writeFile, tinyGGUF, ggufWith = enginetest.Isolate, enginetest.WriteFile, enginetest.TinyGGUF, enginetest.GGUFWith
	must, wantError, wantUsageError        = enginetest.Must, enginetest.WantError, enginetest.WantUsageError
)

func shippedCatalog(t *testing.T) *Catalog {
	text, err := os.ReadFile("../models.yaml")
	must(t, err)
	catalog, err := ParseCatalog("models.yaml", text)
	must(t, err)
	return catalog
}
