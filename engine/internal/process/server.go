package process

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"fano/engine/internal/transport"
)

// A Command is how a server is started.
type Command struct{ Args, Env []string }

// A Server is a private server's process, which is started again when it has died or
// needs other settings. Set its exported fields before use; it is then safe for concurrent use.
type Server struct {
	Program string
	// Home is a scratch folder for its log and whatever it writes. Close removes it.
	Home string
	// Ping succeeds once the server answers, which it must within StartLimit.
	Ping       func(context.Context) error
	StartLimit time.Duration

	mu      sync.Mutex
	command *Command
	child   *Child
	started time.Time
	closed  bool
}

// LogFile holds the output of every start so far.
func (s *Server) LogFile() string { return filepath.Join(s.Home, "server.log") }

// Run has the server run with a command, and restarts it if it had another.
func (s *Server) Run(ctx context.Context, command Command) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.command == nil || !slices.Equal(s.command.Args, command.Args) || !slices.Equal(s.command.Env, command.Env) {
		s.stop()
		s.command = &command
	}
	return s.ensureRunning(ctx)
}

// Restart starts the server again with its last command, if it has died or hung. Calls
// stall together, so a hung one must be older than the patience: otherwise each call
// would end the server that the first has just started.
func (s *Server) Restart(ctx context.Context, hung bool, patience time.Duration) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if hung && time.Since(s.started) >= patience {
		s.stop()
	}
	return s.ensureRunning(ctx)
}

func (s *Server) ensureRunning(ctx context.Context) error {
	if s.closed || s.command == nil || s.child != nil && !s.child.hasExited() {
		return nil
	}
	s.stop()
	log, err := os.OpenFile(s.LogFile(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command(s.Program, s.command.Args...)
	command.Env = s.command.Env
	command.Stdout = log
	command.Stderr = log
	s.started = time.Now()
	if s.child, err = Start(command, s.Home); err != nil {
		return fmt.Errorf("starting %s: %w", s.Program, err)
	}
	if err := s.awaitAnswer(ctx); err != nil {
		s.stop()
		return err
	}
	return nil
}

func (s *Server) awaitAnswer(ctx context.Context) error {
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if s.Ping(ctx) == nil {
			return nil
		}
		if s.child.hasExited() || time.Since(s.started) > s.StartLimit {
			return fmt.Errorf("%s did not start; its last words: %s", s.Program, LastLine(s.LogFile()))
		}
	}
	return ctx.Err()
}

func (s *Server) stop() {
	if s.child != nil {
		s.child.Stop()
		s.child = nil
	}
}

// Close stops the server for good, with all its processes.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	s.stop()
	return os.RemoveAll(s.Home)
}

// Environment returns this process's, without the keys of other servers.
func Environment() []string {
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, transport.KeyVariable+"=") || strings.HasPrefix(pair, "LLAMA_API_KEY=")
	})
}

// LlamaSettings returns the variables that change how a llama-server computes, also one
// that runs under Ollama. They belong in a run's record.
func LlamaSettings() map[string]string {
	settings := map[string]string{}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if strings.HasPrefix(name, "LLAMA_ARG_") && !strings.Contains(name, "KEY") {
			settings[name] = value
		}
	}
	return settings
}

// MayHaveGPU is false only where it is certain that there is none.
func MayHaveGPU() bool {
	hasDevice := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	return runtime.GOOS != "linux" || slices.ContainsFunc([]string{"/dev/nvidiactl", "/dev/kfd", "/dev/dxg"}, hasDevice)
}
