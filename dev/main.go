// Dev sets a checkout up and runs its demonstration or its checks. It needs only
// Go, and puts whatever it installs under .tools.
//
//	go run ./dev demo    run a small model on short contexts
//	go run ./dev test    run every test, with a real Ollama and a real model
//	go run ./dev lint    run the type checker, the linters and apidiff
//	go run ./dev release build the archives into dist
package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"fano/internal/testenv"
)

const demoModel, peerScripts = "smollm2-360m", "bench/peers/python"

func main() {
	commands := map[string]func() error{"demo": demo, "test": test, "lint": lint, "release": release}
	if len(os.Args) != 2 || commands[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: go run ./dev demo|test|lint|release")
		os.Exit(2)
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is for the child, which may need time
	err := errors.New("run this from the top of the checkout")
	if _, statErr := os.Stat("models.yaml"); statErr == nil {
		err = commands[os.Args[1]]()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "dev:", err)
		os.Exit(1)
	}
}

func demo() error {
	if err := prepare(demoModel); err != nil {
		return err
	}
	if err := run(fano, "run", "--host", "private", "--model", demoModel, "--preset", "demo", "--out", filepath.Join("runs", "demo")); err != nil {
		return err
	}
	fmt.Printf(`That was a demonstration: a tiny model, few samples, and contexts shorter than the paper's.
For a real study, on a machine with a GPU:

    %[1]s models pull qwen3-8b
    %[1]s run --model qwen3-8b --preset paper
`, fano)
	if ollama.installedHere() {
		fmt.Println("\nThe Ollama under .tools runs on the CPU only. For the study, install one from https://ollama.com/download.")
	}
	return nil
}

func test() error {
	store, err := filepath.Abs(filepath.Join(toolsDir, "models"))
	if err != nil {
		return err
	}
	if err := errors.Join(os.Setenv("OLLAMA_MODELS", store), os.Setenv(testenv.StoreVariable, store)); err != nil {
		return err
	}
	if err := errors.Join(prepare(testenv.Model), duckDB.provide(), llamaCpp.provide()); err != nil {
		return err
	}
	if !testenv.HasPandas() {
		if err := pandas.install(); err != nil {
			return err
		}
	}
	// One package at a time: a model's threads spin while they wait for a core. lint runs vet.
	return run("go", "test", "-p", "1", "-vet=off", "./...")
}

func lint() error {
	if err := errors.Join(golangciLint.provide(), shellcheck.provide(), ruff.provide(), mypy.provide()); err != nil {
		return err
	}
	return errors.Join(
		run("go", "build", "./..."),
		run("go", "vet", "./..."),
		run("golangci-lint", "run"),
		checkAPI(),
		run("shellcheck", ".ci/run", "scripts/slurm.sh"),
		run("ruff", "check", "--no-cache", peerScripts),
		run("mypy", "--cache-dir", filepath.Join(toolsDir, "mypy-cache"), "--config-file", peerScripts+"/pyproject.toml", peerScripts),
	)
}

// prepare provides Ollama, builds fano and pulls a model.
func prepare(model string) error {
	if err := ollama.provide(); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Building", fano)
	if err := run("go", "build", "-o", fano, "."); err != nil {
		return err
	}
	pull := []string{"models", "pull", "--host", "private", model}
	err := run(fano, pull...)
	if err == nil || !failedPlainly(err) || ollama.installedHere() || condaProgram() == "" {
		return err
	}
	// Ollama from 0.30 on cannot convert the Hub's files, and its library may be out
	// of reach. conda-forge's older one converts them into the same store.
	fmt.Fprintln(os.Stderr, "Trying again with conda-forge's Ollama.")
	path := os.Getenv("PATH")
	if err := ollama.install(); err != nil {
		return err
	}
	return errors.Join(run(fano, pull...), os.Setenv("PATH", path))
}
