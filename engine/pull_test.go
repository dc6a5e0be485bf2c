package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"fano/engine/internal/store"
	"fano/internal/fakeollama"
)

// A mockHub serves one file, and is what HF_ENDPOINT names.
type mockHub struct {
	content string
	// token is demanded if set, and cutAfter ends each response early.
	token        string
	cutAfter     int
	ignoreRanges bool
	// rateLimit, if set, is the header with which every request is turned down.
	rateLimit string

	mu     sync.Mutex
	ranges []string
}

func (h *mockHub) start(t *testing.T, file string) *HubSource {
	isolate(t)
	source := &HubSource{Repo: "owner/repo", Commit: strings.Repeat("c", 40), Files: []HubFile{{Name: file, SHA256: fmt.Sprintf("%X", sha256.Sum256([]byte(h.content)))}}}
	mux := http.NewServeMux()
	mux.Handle("GET /mirror/owner/repo/resolve/"+source.Commit+"/"+file, h)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/mirror/")
	return source
}

func (h *mockHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	h.ranges = append(h.ranges, r.Header.Get("Range"))
	h.mu.Unlock()
	if strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") != h.token {
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	if h.rateLimit != "" {
		w.Header().Set("RateLimit", h.rateLimit)
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	if h.ignoreRanges {
		r.Header.Del("Range")
	}
	if h.cutAfter > 0 {
		w = cutWriter{w, h.cutAfter}
	}
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(h.content))
}

func (h *mockHub) asked() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.ranges)
}

type cutWriter struct {
	http.ResponseWriter
	limit int
}

func (w cutWriter) Write(p []byte) (int, error) {
	return w.ResponseWriter.Write(p[:min(len(p), w.limit)])
}

func noProgress(string, int64, int64) {}

func TestDownloadResumes(t *testing.T) {
	const content = "0123456789abcdef"
	for _, test := range []struct {
		name, left string
		hub        *mockHub
		ranges     string
	}{
		{"from nothing", "", &mockHub{}, ""},
		{"from an earlier attempt", content[:5], &mockHub{}, "bytes=5-"},
		{"with nothing missing", content, &mockHub{}, "bytes=16-"},
		{"where ranges are ignored", content[:5], &mockHub{ignoreRanges: true}, "bytes=5-"},
		{"over more cuts than attempts", "", &mockHub{cutAfter: 2}, " bytes=2- bytes=4- bytes=6- bytes=8- bytes=10- bytes=12- bytes=14-"},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.hub.content = content
			source := test.hub.start(t, "f.bin")
			dir, err := os.UserCacheDir()
			must(t, err)
			writeFile(t, dir+"/fano/downloads/"+strings.ToLower(source.Files[0].SHA256), test.left)
			done, total := int64(len(test.left)), int64(len(test.left))
			path, err := store.Download(t.Context(), source, source.Files[0], func(_ string, d, all int64) { done, total = d, all })
			must(t, err)
			got, _ := os.ReadFile(path)
			if ranges := strings.Join(test.hub.asked(), " "); string(got) != content || ranges != test.ranges || done != 16 || total != 16 {
				t.Errorf("got %q by the ranges %q, shown as %d of %d", got, ranges, done, total)
			}
		})
	}
}

func TestDownloadErrors(t *testing.T) {
	hub := &mockHub{content: "weights", token: "secret"}
	source := hub.start(t, "f.bin")
	fetch := func(file HubFile) error {
		_, err := store.Download(t.Context(), source, file, noProgress)
		return err
	}
	wantError(t, fetch(source.Files[0]), "HF_TOKEN")
	t.Setenv("HF_TOKEN", "secret\n")
	must(t, fetch(source.Files[0]))

	wrong := HubFile{Name: "f.bin", SHA256: strings.Repeat("0", 64)}
	for range 2 {
		wantError(t, fetch(wrong), "SHA-256")
	}
	if ranges := hub.asked(); !slices.Equal(ranges, []string{"", "", "", ""}) {
		t.Errorf("a refusal was retried, or a wrong file kept to go on from: %q", ranges)
	}
	wantUsageError(t, fetch(HubFile{Name: "absent", SHA256: wrong.SHA256}), "no such file")
	t.Setenv("HF_ENDPOINT", "httpmirror")
	wantUsageError(t, fetch(wrong), "HF_ENDPOINT")
}

func TestTheTokenOfALoginIsUsed(t *testing.T) {
	source := (&mockHub{content: "weights", token: "secret"}).start(t, "f.bin")
	writeFile(t, filepath.Join(os.Getenv("XDG_CACHE_HOME"), "huggingface", "token"), "secret\n")
	_, err := store.Download(t.Context(), source, source.Files[0], noProgress)
	must(t, err)
}

func TestTheHubIsNotAskedAgainBeforeItsLimitEnds(t *testing.T) {
	hub := &mockHub{content: "weights", rateLimit: `"resolvers";r=0;t=600`}
	source := hub.start(t, "f.bin")
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond) // all the usual pauses, many times over
	defer cancel()
	if _, err := store.Download(ctx, source, source.Files[0], noProgress); err == nil || len(hub.asked()) > 1 {
		t.Errorf("got %v after %d requests", err, len(hub.asked()))
	}
}

func TestPullChoosesItsSource(t *testing.T) {
	for _, test := range []struct {
		name, version, file, want string
		downloads                 int
	}{
		{"GGUF on an old server", "0.24.0", "m.gguf", "fano/m:latest", 1},
		{"GGUF on a new server", "0.40.4", "m.gguf", "fano/m:latest", 1},
		{"safetensors on an old server", "0.24.0", "model.safetensors", "fano/m:latest", 1},
		{"safetensors on a new server", "0.40.4", "model.safetensors", "m:8b", 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			hub := &mockHub{content: tinyGGUF("", 0)}
			entry := Entry{Name: "m", Tag: "m:8b", Template: "qwen3", Hub: hub.start(t, test.file)}
			fake := fakeollama.Start(t, nil)
			fake.Configure(func(s *fakeollama.Server) {
				s.Version, s.Library = test.version, map[string]fakeollama.Model{"m:8b": {}}
			})
			server := connect(t, fake.URL, ServerOptions{})
			for range 2 {
				must(t, server.Pull(t.Context(), entry, noProgress))
			}
			if tag := open(t, server, entry).Info().Tag; tag != test.want || len(hub.asked()) != test.downloads {
				t.Errorf("installed %s with %d downloads", tag, len(hub.asked()))
			}
		})
	}
}

func TestPullTag(t *testing.T) {
	fake := fakeollama.Start(t, nil)
	fake.Configure(func(s *fakeollama.Server) { s.Library = map[string]fakeollama.Model{"m:8b": {}} })
	server, entry := connect(t, fake.URL, ServerOptions{}), Entry{Name: "m", Tag: "m:8b"}
	var shown int64
	must(t, server.Pull(t.Context(), entry, func(_ string, done, _ int64) { shown = done }))
	if tag := open(t, server, entry).Info().Tag; tag != "m:8b" || shown != 2e6 {
		t.Errorf("installed %s after showing %d bytes", tag, shown)
	}
	wantUsageError(t, server.Pull(t.Context(), Entry{Name: "typo", Tag: "typo"}, noProgress), "has typo")
}

func TestPullThatJustEndsIsAnError(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/", fakeollama.Start(t, nil))
	mux.HandleFunc("/api/pull", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, `{"status":"pulling manifest"}`) })
	cut := httptest.NewServer(mux)
	defer cut.Close()
	wantError(t, connect(t, cut.URL, ServerOptions{}).Pull(t.Context(), Entry{Name: "m", Tag: "m"}, noProgress), "before it had finished")
}
