package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"fano/runner/trace"
)

// measureOnLlamaServer times fano on a private llama-server, its start and load included.
// No meter stands in between, so the work is read from the traces, which lack the probes.
func (b *bench) measureOnLlamaServer(ctx context.Context) (result, error) {
	r := result{driver: "fano-llama-server"}
	fmt.Fprintln(os.Stderr, "Timing", r.driver)
	dir := filepath.Join(b.dir, r.driver)
	args := slices.Concat([]string{"run", "--host", "private", "--engine", "llama-server", "--model", b.gguf, "--out", dir}, b.grid())
	began := time.Now()
	if err := b.logged(r.driver, exec.CommandContext(ctx, b.fano, args...)); err != nil {
		return r, err
	}
	r.wall = time.Since(began)
	run, err := trace.Open(dir)
	if err != nil {
		return r, err
	}
	counted := map[string]bool{} // methods share calls
	for trial, err := range run.Trials() {
		if err != nil {
			return r, err
		}
		for _, call := range trial.Calls {
			if !counted[call.Key] {
				r.add(call)
			}
			counted[call.Key] = true
		}
	}
	r.calls = len(counted)
	return r, nil
}

func (w *work) add(call trace.Call) {
	w.prefill += time.Duration(call.PrefillSeconds * float64(time.Second))
	w.decode += time.Duration(call.DecodeSeconds * float64(time.Second))
	w.output += call.OutputTokens
	if call.CachedTokens != nil { // a reply that was cut off as a loop has no counts
		w.computed += call.PromptTokens - *call.CachedTokens
	}
}
