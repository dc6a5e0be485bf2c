package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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
	program, err := provideAPIDiff()
	if err != nil {
		return err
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
	export := exec.Command(program, "-m", "-w", released, "fano")
	export.Dir = scratch
	if text, err := export.CombinedOutput(); err != nil {
		return fmt.Errorf("reading the API of %s: %w: %s", lastRelease, err, text)
	}
	// Through a file too, because a comparison would take the module's name for the program ./fano.
	present := filepath.Join(scratch, "present.api")
	if _, err := output(nil, program, "-m", "-w", present, "fano"); err != nil {
		return err
	}
	report, err := output(nil, program, "-m", "-incompatible", released, present)
	if broken := slices.DeleteFunc(slices.Collect(strings.Lines(report)), isForwarded); len(broken) > 0 {
		return fmt.Errorf("these changes break programs written against %s:\n%s", lastRelease, strings.Join(broken, ""))
	}
	return err
}

// provideAPIDiff installs it once, since "go run" would ask the network at every use.
func provideAPIDiff() (string, error) {
	bin, err := filepath.Abs(filepath.Join(toolsDir, "apidiff"))
	if err != nil {
		return "", err
	}
	program := filepath.Join(bin, executable("apidiff"))
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	_, err = output([]string{"GOBIN=" + bin}, "go", "install", apidiff)
	return program, err
}

var (
	change        = regexp.MustCompile(`: changed from (.*) to (.*)`)
	beneathEngine = regexp.MustCompile(`fano/engine/internal/\w+\.`)
)

// isForwarded recognises a change that is none to a program: a type of package engine is
// now an alias for one of the same name beneath it. apidiff does not follow a type into
// another package, so engine/released_test.go holds the members of those types.
func isForwarded(line string) bool {
	match := change.FindStringSubmatch(line)
	return match != nil && match[1] == beneathEngine.ReplaceAllString(match[2], "")
}
