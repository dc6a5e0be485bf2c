package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ollama/ollama/api"

	"fano/internal/usage"
)

const startTimeout = 2 * time.Minute

// A privateServer is an "ollama serve" of our own on a loopback port.
type privateServer struct {
	program string
	env     []string
	home    string // scratch folder: the server's HOME, its log, and a merged store
	client  *api.Client

	mu      sync.Mutex
	process *tiedProcess
	started time.Time
	closed  bool
	slots   int
	apart   bool
	// fitted remembers the slots that were found to fit.
	fitted map[fitting]slotChoice
}

func (s *Server) startPrivate(ctx context.Context) error {
	program, err := exec.LookPath("ollama")
	if err != nil {
		return usage.Errorf("there is no ollama on PATH to start; install it from https://ollama.com/download, or name a running one with --host")
	}
	address, err := freeLoopbackAddress()
	if err != nil {
		return err
	}
	home, err := scratchDir("servers")
	if err != nil {
		return err
	}
	s.dial(&url.URL{Scheme: "http", Host: address})
	s.private = &privateServer{program: program, home: home, client: s.client, slots: 1, fitted: map[fitting]slotChoice{}}
	s.info = ServerInfo{Host: Private, Settings: pinnedSettings()}

	var store string
	if s.options.Installing {
		store, err = installingStore()
	} else {
		store, err = readableStore(existingStores(), s.private.mergedStore())
	}
	s.private.env = append(os.Environ(), "OLLAMA_HOST="+address, "OLLAMA_MODELS="+store, "HOME="+home, "USERPROFILE="+home)
	for name, value := range s.info.Settings {
		s.private.env = append(s.private.env, name+"="+value)
	}
	if err == nil {
		err = s.private.ensureRunning(ctx)
	}
	if err == nil {
		s.info.Version, err = version(ctx, s.client)
	}
	if err != nil {
		return errors.Join(err, s.private.close())
	}
	return nil
}

func (p *privateServer) logFile() string { return filepath.Join(p.home, "server.log") }

func (p *privateServer) mergedStore() string { return filepath.Join(p.home, "models") }

// unlinkBlob drops a merged store's link to a file that is about to be uploaded.
// The server would keep the link, and fail to set the time of another user's file.
func (p *privateServer) unlinkBlob(sha256 string) {
	_ = os.Remove(filepath.Join(p.mergedStore(), "blobs", "sha256-"+sha256))
}

// pinnedSettings override the environment, so that a run means the same anywhere.
func pinnedSettings() map[string]string {
	// Flash attention saves much memory on a GPU and is slower on a CPU.
	flashAttention := "0"
	if mayHaveGPU() {
		flashAttention = "1"
	}
	settings := map[string]string{
		"OLLAMA_NO_CLOUD":          "1",
		"OLLAMA_NOPRUNE":           "1", // the store is shared with the user's own server
		"OLLAMA_MAX_LOADED_MODELS": "1",
		"OLLAMA_NEW_ENGINE":        "1", // before 0.30, the only one whose slots can share a prompt
		"OLLAMA_KV_CACHE_TYPE":     "f16",
		"OLLAMA_FLASH_ATTENTION":   cmp.Or(variable("OLLAMA_FLASH_ATTENTION"), flashAttention),
		// Since 0.30 a GGUF's Jinja template may otherwise displace the one that it was
		// installed with, and bring a default system prompt or today's date.
		"OLLAMA_GO_TEMPLATE": "1",
	}
	// These reach llama-server past Ollama, so they belong in the record.
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "LLAMA_ARG_") && !strings.Contains(name, "KEY") {
			settings[name] = value
		}
	}
	return settings
}

func mayHaveGPU() bool {
	return runtime.GOOS != "linux" || slices.ContainsFunc([]string{"/dev/nvidiactl", "/dev/kfd", "/dev/dxg"}, exists)
}

func freeLoopbackAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("finding a port for a private server: %w", err)
	}
	return listener.Addr().String(), listener.Close()
}

// ensureRunning starts the server, or starts it again if it has died.
func (p *privateServer) ensureRunning(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || p.process != nil && !p.process.hasExited() {
		return nil
	}
	p.stopProcess()
	log, err := os.OpenFile(p.logFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	p.started = time.Now()
	command := exec.Command(p.program, "serve")
	command.Env, command.Stdout, command.Stderr = p.environment(), log, log
	if p.process, err = startTied(command, p.home); err != nil {
		return fmt.Errorf("starting %s: %w", p.program, err)
	}
	for deadline := time.Now().Add(startTimeout); ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if _, err := version(ctx, p.client); err == nil {
			return nil
		}
		if p.process.hasExited() || time.Now().After(deadline) {
			return fmt.Errorf("%s did not start; its last words: %s", p.program, lastLine(log.Name()))
		}
	}
	return ctx.Err()
}

// stopIfOlder ends a server that has hung. Calls stall together, and the age
// keeps each from ending the server that the first has just started.
func (p *privateServer) stopIfOlder(age time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.started) >= age {
		p.stopProcess()
	}
}

func (p *privateServer) stopProcess() {
	if p.process != nil {
		p.process.stop()
		p.process = nil
	}
}

func (p *privateServer) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.stopProcess()
	return os.RemoveAll(p.home)
}

func lastLine(path string) string {
	text, _ := os.ReadFile(path)
	log := strings.TrimSpace(string(text))
	return log[strings.LastIndexByte(log, '\n')+1:]
}
