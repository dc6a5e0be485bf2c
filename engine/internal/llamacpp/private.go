package llamacpp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"fano/engine/internal/backend"
	"fano/engine/internal/openai"
	"fano/engine/internal/process"
	"fano/engine/internal/retry"
	"fano/engine/internal/store"
	"fano/engine/internal/transport"
	"fano/internal/usage"
)

// A Private is a llama-server of our own on a loopback port. That program takes its
// model, window and slots at its start, so it is started again when one of them changes.
type Private struct {
	process *process.Server
	api     *openai.Server
	port    string
	options backend.ServerOptions
	info    backend.ServerInfo

	// calls is held for reading by each call, and for writing by a start, which would cut them off.
	calls   sync.RWMutex
	running atomic.Pointer[launch]
}

// A launch is what the server is started with.
type launch struct {
	file          string
	window, slots int
}

// Start readies a private llama-server. Its process starts with the first load.
func Start(ctx context.Context, options backend.ServerOptions) (*Private, error) {
	program, err := exec.LookPath("llama-server")
	if err != nil {
		return nil, usage.Errorf("there is no llama-server on PATH to start; install llama.cpp, as with \"conda install -c conda-forge llama.cpp\", or name a running server with --host")
	}
	address, err := transport.FreeLoopback()
	if err != nil {
		return nil, err
	}
	home, err := store.ScratchDir("servers")
	if err != nil {
		return nil, err
	}
	api := openai.New(transport.New(address, ""), Dialect, options)
	settings := process.LlamaSettings()
	maps.Copy(settings, pinnedFlags())
	return &Private{
		api: api, port: address.Port(), options: options,
		info: backend.ServerInfo{Kind: backend.LlamaServer, Host: backend.Private, Version: buildOf(ctx, program), Settings: settings},
		process: &process.Server{
			Program: program, Home: home, StartLimit: backend.LoadLimit(options.Patience),
			Ping: func(ctx context.Context) error { return retry.Ping(ctx, api) },
		},
	}, nil
}

var versionLine = regexp.MustCompile(`version: (\d+) \((\w+)\)`)

// buildOf names a build as the running server would, or returns "".
func buildOf(ctx context.Context, program string) string {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	output, _ := exec.CommandContext(ctx, program, "--version").CombinedOutput()
	if match := versionLine.FindSubmatch(output); match != nil {
		return fmt.Sprintf("b%s-%s", match[1], match[2])
	}
	return ""
}

// pinnedFlags override the environment, so that a run means the same anywhere.
func pinnedFlags() map[string]string {
	// Flash attention saves much memory on a GPU and is slower on a CPU.
	flashAttention := "off"
	if process.MayHaveGPU() {
		flashAttention = "auto"
	}
	return map[string]string{
		"--cache-type-k": "f16", "--cache-type-v": "f16",
		"--flash-attn": cmp.Or(backend.Getenv("LLAMA_ARG_FLASH_ATTN"), flashAttention),
	}
}

func (p *Private) command(l launch) process.Command {
	args := []string{
		"--model", l.file, "--host", "127.0.0.1", "--port", p.port, "--offline", "--jinja", "--no-context-shift",
		// The slots divide the context among them.
		"--ctx-size", strconv.Itoa(l.window * l.slots), "--parallel", strconv.Itoa(l.slots),
	}
	flags := pinnedFlags()
	for _, flag := range slices.Sorted(maps.Keys(flags)) {
		args = append(args, flag, flags[flag])
	}
	if p.options.Threads > 0 {
		args = append(args, "--threads", strconv.Itoa(p.options.Threads))
	}
	return process.Command{Args: args, Env: process.Environment()}
}

// run waits for the calls in flight, and has the server run as l says.
func (p *Private) run(ctx context.Context, l launch) error {
	p.calls.Lock()
	defer p.calls.Unlock()
	p.running.Store(nil)
	if err := p.process.Run(ctx, p.command(l)); err != nil {
		// Most likely the model does not fit with this window, and a smaller one may.
		return backend.Lasting{Err: err}
	}
	p.running.Store(&l)
	return nil
}

// Info describes the server.
func (p *Private) Info() backend.ServerInfo { return p.info }

// Ping succeeds if the server answers, and also while it is not meant to.
func (p *Private) Ping(ctx context.Context) error {
	if p.running.Load() == nil {
		return nil
	}
	return p.api.Ping(ctx)
}

// Restart starts the server again if it has died or hung.
func (p *Private) Restart(ctx context.Context, hung bool) error {
	if p.running.Load() == nil {
		return nil
	}
	return p.process.Restart(ctx, hung, p.options.Patience)
}

// Close stops the server.
func (p *Private) Close() error { return p.process.Close() }
