package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// lastRelease is the commit whose exported names must keep working.
const lastRelease = "63a54b1"

const apidiff = "golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f"

// checkAPI fails if a program that was written against the last release might not compile.
func checkAPI() error {
	if shallow, err := output(nil, "git", "rev-parse", "--is-shallow-repository"); err != nil || strings.TrimSpace(shallow) == "true" {
		fmt.Fprintln(os.Stderr, "Not comparing the API with the last release, which takes a clone with its history.")
		return nil //nolint:nilerr // an unpacked archive can still be linted
	}
	scratch, err := os.MkdirTemp("", "fano-api-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	archive := filepath.Join(scratch, "release.tar")
	if err := run("git", "archive", "--output", archive, lastRelease); err != nil {
		return err
	}
	if err := run("tar", "-xf", archive, "-C", scratch); err != nil {
		return err
	}
	released := filepath.Join(scratch, "release.api")
	export := exec.Command("go", "run", apidiff, "-m", "-w", released, "fano")
	export.Dir = scratch
	if text, err := export.CombinedOutput(); err != nil {
		return fmt.Errorf("reading the API of %s: %w: %s", lastRelease, err, text)
	}
	broken, err := output(nil, "go", "run", apidiff, "-m", "-incompatible", released, "fano")
	if err == nil && strings.TrimSpace(broken) != "" {
		return fmt.Errorf("these changes break programs written against %s:\n%s", lastRelease, broken)
	}
	return err
}
