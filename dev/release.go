package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// release builds the archives into dist. A commit without a tag gives a snapshot.
func release() error {
	extras := filepath.Join(toolsDir, "release")
	if err := errors.Join(goreleaser.provide(), os.MkdirAll(filepath.Join(extras, "completions"), 0o755), run("go", "build", "-o", fano, ".")); err != nil {
		return err
	}
	for shell, file := range map[string]string{"bash": "fano.bash", "zsh": "_fano", "fish": "fano.fish", "pwsh": "fano.ps1"} {
		script, err := output(nil, fano, "completion", shell)
		if err == nil {
			err = os.WriteFile(filepath.Join(extras, "completions", file), []byte(script), 0o644)
		}
		if err != nil {
			return err
		}
	}
	licences, err := thirdPartyLicences()
	if err == nil {
		err = os.WriteFile(filepath.Join(extras, "THIRD_PARTY_LICENSES.txt"), licences, 0o644)
	}
	if err != nil {
		return err
	}
	args := []string{"release", "--clean"}
	if _, err := output(nil, "git", "describe", "--tags", "--exact-match"); err != nil {
		args = append(args, "--snapshot")
	}
	return run("goreleaser", args...)
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents|unlicense)`)

// thirdPartyLicences joins the licence files of Go and of every module in any of the binaries.
func thirdPartyLicences() ([]byte, error) {
	root, err := output(nil, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	goLicence, err := os.ReadFile(filepath.Join(strings.TrimSpace(root), "LICENSE"))
	if err != nil {
		return nil, err
	}
	var modules []string
	for _, system := range []string{"linux", "darwin", "windows"} {
		list, err := output([]string{"GOOS=" + system, "CGO_ENABLED=0"}, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}\n{{end}}{{end}}", ".")
		if err != nil {
			return nil, err
		}
		modules = append(modules, strings.FieldsFunc(list, func(r rune) bool { return r == '\n' })...)
	}
	text := bytes.NewBufferString("==== Go\n\n" + string(goLicence))
	for _, line := range slices.Compact(slices.Sorted(slices.Values(modules))) {
		module, dir, _ := strings.Cut(line, " ")
		if err := addLicences(text, module, os.DirFS(dir)); err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

// addLicences looks through the whole module, since fonts and copied code bring their own.
func addLicences(text *bytes.Buffer, module string, files fs.FS) error {
	before := text.Len()
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		isLicence := licenceName.MatchString(filepath.Base(path)) || licenceName.MatchString(filepath.Base(filepath.Dir(path)))
		if err != nil || entry.IsDir() || !isLicence || strings.HasSuffix(path, ".go") {
			return err
		}
		licence, err := fs.ReadFile(files, path)
		fmt.Fprintf(text, "\n==== %s: %s\n\n%s", module, path, licence)
		return err
	})
	if err == nil && text.Len() == before {
		err = fmt.Errorf("%s has no licence file; replace it", module)
	}
	return err
}

func output(env []string, program string, args ...string) (string, error) {
	command := exec.Command(program, args...)
	command.Env = append(os.Environ(), env...)
	var complaints strings.Builder
	command.Stderr = &complaints
	text, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", program, args[0], err, strings.TrimSpace(complaints.String()))
	}
	return string(text), nil
}
