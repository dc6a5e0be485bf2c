package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

const toolsDir = ".tools"

var fano = "." + string(filepath.Separator) + executable("fano")

// A tool is a program that comes from PATH, or else from conda-forge.
type tool struct {
	program string
	spec    string
	// remedy says how to get it without conda.
	remedy string
}

var (
	ollama       = tool{"ollama", "ollama=0.24.0=cpu*", "install it from https://ollama.com/download"}
	duckDB       = tool{"duckdb", "duckdb-cli", "install it from https://duckdb.org"}
	llamaCpp     = tool{"llama-quantize", "llama.cpp=*=cpu*", "install llama.cpp from https://github.com/ggml-org/llama.cpp"}
	golangciLint = tool{"golangci-lint", "golangci-lint=2.12.2", "install it from https://golangci-lint.run"}
	shellcheck   = tool{"shellcheck", "shellcheck", "install it from https://www.shellcheck.net"}
	ruff         = tool{"ruff", "ruff", "install it from https://docs.astral.sh/ruff"}
	goreleaser   = tool{"goreleaser", "goreleaser", "install it from https://goreleaser.com"}
	pandas       = tool{"python", "pandas pyarrow", "install pandas and pyarrow with pip"}
	mypy         = tool{"mypy", "mypy", "install it from https://mypy-lang.org"}
)

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// provide makes sure that the tool is on this process's PATH.
func (t tool) provide() error {
	if _, err := exec.LookPath(t.program); err == nil {
		return nil
	}
	return t.install()
}

// install puts conda-forge's build first on PATH.
func (t tool) install() error {
	prefix, err := filepath.Abs(filepath.Join(toolsDir, t.program))
	if err != nil {
		return err
	}
	bin := filepath.Join(prefix, "bin")
	if runtime.GOOS == "windows" {
		bin = filepath.Join(prefix, "Library", "bin")
		if t == pandas {
			bin = prefix
		}
	}
	if _, err := os.Stat(filepath.Join(bin, executable(t.program))); err != nil {
		conda := condaProgram()
		if conda == "" {
			return fmt.Errorf("there is no %s on PATH, and no micromamba, mamba or conda to fetch it; %s, then run this again", t.program, t.remedy)
		}
		fmt.Fprintf(os.Stderr, "Installing %s from conda-forge into %s\n", t.program, toolsDir)
		if err := os.RemoveAll(prefix); err != nil { // what an interrupted install left
			return err
		}
		create := []string{"create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"}
		if err := run(conda, append(create, strings.Fields(t.spec)...)...); err != nil {
			return fmt.Errorf("%w; %s, then run this again", err, t.remedy)
		}
	}
	return os.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
}

func (t tool) installedHere() bool {
	path, _ := exec.LookPath(t.program)
	return strings.Contains(path, string(filepath.Separator)+toolsDir+string(filepath.Separator))
}

func condaProgram() string {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
	}
	return ""
}

func run(program string, args ...string) error {
	command := exec.Command(program, args...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s %s: %w", program, args[0], err)
	}
	return nil
}

// failedPlainly tells a failure from an interruption or a usage error.
func failedPlainly(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}
