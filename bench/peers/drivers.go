package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// A peer is another harness in one arrangement: as its docs advise, or, to suit the
// server's cache, with one call at a time or also by context.
type peer struct {
	name, script      string
	serial, byContext bool
}

var peers = []peer{
	{name: "lm-eval", script: "run_lm_eval.py"},
	{name: "inspect", script: "run_inspect.py"},
	{name: "inspect-serial", script: "run_inspect.py", serial: true},
	{name: "lm-eval-by-context", script: "run_lm_eval.py", byContext: true},
	{name: "inspect-by-context", script: "run_inspect.py", serial: true, byContext: true},
}

var scripts = filepath.Join("bench", "peers", "python")

func peerNames() (names []string) {
	for _, p := range peers {
		names = append(names, p.name)
	}
	return names
}

// prepare makes a new folder, so that no driver resumes, and provides the drivers.
func (b *bench) prepare(ctx context.Context, withPeers bool) (err error) {
	if _, err := os.Stat(scripts); err != nil {
		return errors.New("run this from the top of the checkout")
	}
	if err := os.MkdirAll(b.out, 0o755); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp(b.out, "run-"); err != nil {
		return err
	}
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	if b.fano == "" {
		b.fano = filepath.Join(b.dir, "fano-program")
		if err := b.logged("build", exec.CommandContext(ctx, "go", "build", "-o", b.fano, ".")); err != nil {
			return err
		}
	}
	if !withPeers {
		return nil
	}
	return b.installPeers(ctx)
}

func (b *bench) python() string { return filepath.Join(b.venv, "bin", "python") }

func (b *bench) installPeers(ctx context.Context) error {
	requirements := filepath.Join(scripts, "requirements.txt")
	stamp := filepath.Join(b.venv, "installed.txt")
	wanted, err := os.ReadFile(requirements)
	if installed, _ := os.ReadFile(stamp); err != nil || bytes.Equal(installed, wanted) {
		return err
	}
	fmt.Fprintln(os.Stderr, "Installing the peers into", b.venv)
	if _, err := os.Stat(b.python()); err != nil {
		if err := b.logged("venv", exec.CommandContext(ctx, "python3", "-m", "venv", b.venv)); err != nil {
			return err
		}
	}
	if err := b.logged("pip", exec.CommandContext(ctx, b.python(), "-m", "pip", "install", "--requirement", requirements)); err != nil {
		return err
	}
	return os.WriteFile(stamp, wanted, 0o644)
}

func (b *bench) runFano(ctx context.Context, name string, grid ...string) error {
	args := []string{"run", "--host", b.meter.url, "--model", b.model, "--out", filepath.Join(b.dir, name)}
	return b.logged(name, exec.CommandContext(ctx, b.fano, slices.Concat(args, grid)...))
}

func (b *bench) runPeer(ctx context.Context, row peer, p plan) error {
	p.Serial = row.serial
	p.ByContext = row.byContext
	home := filepath.Join(b.dir, row.name)
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	if err := os.WriteFile(home+".json", text, 0o644); err != nil {
		return err
	}
	command := exec.CommandContext(ctx, b.python(), "-B", filepath.Join(scripts, row.script), home+".json")
	command.Env = append(os.Environ(),
		"HF_HUB_OFFLINE=1", "HF_DATASETS_OFFLINE=1", "HF_HUB_DISABLE_TELEMETRY=1", "DO_NOT_TRACK=1", "WANDB_MODE=disabled",
		"INSPECT_TELEMETRY=", "INSPECT_API_KEY_OVERRIDE=", "OPENAI_API_KEY=none", "OLLAMA_API_KEY=none", "no_proxy=127.0.0.1", "NO_PROXY=127.0.0.1",
		// No cache outlives its row.
		"HF_HOME="+home, "XDG_DATA_HOME="+home, "XDG_CACHE_HOME="+home, "INSPECT_CACHE_DIR="+home, "INSPECT_LOG_DIR="+filepath.Join(home, "logs"),
	)
	return b.logged(row.name, command)
}

func (b *bench) logged(name string, command *exec.Cmd) error {
	log, err := os.Create(filepath.Join(b.dir, name+".log"))
	if err != nil {
		return err
	}
	defer log.Close()
	command.Stdout, command.Stderr = log, log
	if err := command.Run(); err != nil {
		text, _ := os.ReadFile(log.Name())
		text = bytes.TrimSpace(text)
		return fmt.Errorf("%w; %s ends with: %s", err, log.Name(), text[bytes.LastIndexByte(text, '\n')+1:])
	}
	return nil
}
