package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEachSlurmJobGetsOneKindOfMemory(t *testing.T) {
	script, err := os.ReadFile("scripts/slurm.sh")
	if err != nil || strings.Contains(string(script), "#SBATCH --mem") {
		t.Fatalf("a directive would come on top of the user's option: %v", err)
	}
	for option, want := range map[string]string{
		"--time=1:00:00":    "--mem=16G --mem=16G",
		"--mem=64G":         "--mem=64G --mem=64G",
		"--mem-per-gpu=40G": "--mem-per-gpu=40G --mem=16G",
	} {
		bin := t.TempDir()
		if err := os.WriteFile(filepath.Join(bin, "sbatch"), []byte("#!/bin/sh\necho \"$*\" >&2\necho 1\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		command := exec.Command("bash", "scripts/slurm.sh", "--fano", "true", "--sbatch", option, "2", filepath.Join(bin, "run"))
		command.Env = []string{"PATH=" + bin + ":" + os.Getenv("PATH")}
		output, err := command.CombinedOutput()
		if got := regexp.MustCompile(`--mem\S*`).FindAllString(string(output), -1); err != nil || strings.Join(got, " ") != want {
			t.Errorf("with %s the tasks and the report get %q: %v", option, got, err)
		}
	}
}
