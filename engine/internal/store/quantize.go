package store

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ollama/ollama/fs/gguf"

	"fano/engine/internal/process"
	"fano/internal/usage"
)

// quantizations are those that need no importance matrix, largest first.
var quantizations = strings.Fields("f16 bf16 q8_0 q6_K q5_1 q5_K_M q5_K_S q5_0 q4_1 q4_K_M q4_K_S q4_0 iq4_NL iq4_XS " +
	"q3_K_L q3_K_M iq3_M iq3_S q3_K_S q2_K")

// A Ladder is a checked order for quantizations of one model.
type Ladder struct {
	source  Entry
	types   []string
	program string
}

// NewLadder checks the types, and that llama-quantize is there. It contacts no server.
func NewLadder(source Entry, types []string) (*Ladder, error) {
	ladder := &Ladder{source: source}
	known := strings.Join(quantizations, ", ")
	for _, name := range types {
		at := slices.IndexFunc(quantizations, func(q string) bool { return strings.EqualFold(q, name) })
		if at < 0 {
			return nil, usage.Errorf("fano cannot make the quantization %q; choose from %s", name, known)
		}
		ladder.types = append(ladder.types, quantizations[at])
	}
	if len(types) == 0 {
		return nil, usage.Errorf("no quantization is named; choose from %s", known)
	}
	var err error
	if ladder.program, err = findQuantizer(); err != nil {
		return nil, usage.Errorf("there is no llama-quantize on PATH; install llama.cpp, as with \"conda install -c conda-forge llama.cpp\"")
	}
	return ladder, nil
}

// QuantizedAs looks at the tensors, because the header's label may be absent or stale.
func QuantizedAs(model *gguf.Model) (string, bool) {
	for _, tensor := range model.Tensors().Items() {
		if tensor.NumBytes() < 2*tensor.NumValues() {
			if label := model.KV().FileType().String(); strings.Contains(label, "Q") {
				return label, true
			}
			return strings.ToUpper(tensor.Type.String()), true
		}
	}
	return "", false
}

// Quantize has llama-quantize write one of a ladder's types to output, and its log beside that.
func Quantize(ctx context.Context, ladder *Ladder, input, output, kind string) error {
	program := ladder.program
	input, err := filepath.Abs(input) // so that it cannot pass for a flag
	if err != nil {
		return err
	}
	log, err := os.Create(output + ".log")
	if err != nil {
		return err
	}
	defer log.Close()
	command := exec.Command(program, "--allow-requantize", input, output, strings.ToUpper(kind))
	command.Stdout = log
	command.Stderr = log
	child, err := process.Start(command, filepath.Dir(output))
	if err != nil {
		return fmt.Errorf("starting %s: %w", program, err)
	}
	defer child.Stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-child.Exited:
	}
	if _, err := ReadGGUF(output); err == nil && command.ProcessState.Success() {
		return nil
	}
	return fmt.Errorf("llama-quantize could not make %s (%s: %s); check the free space in %s, and that your llama.cpp is newer than the model",
		kind, command.ProcessState, firstFailure(log.Name()), filepath.Dir(filepath.Dir(output)))
}

var fallback = regexp.MustCompile(`(\d+ of \d+) tensor\S* required fallback`)

// Fallbacks returns how many tensors of Quantize's output were given another type, as in "180 of 272", or "".
func Fallbacks(output string) string {
	text, _ := os.ReadFile(output + ".log")
	if match := fallback.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// firstFailure finds the cause, which comes before llama-quantize's last line.
func firstFailure(log string) string {
	text, _ := os.ReadFile(log)
	for line := range strings.Lines(string(text)) {
		if strings.Contains(line, "failed") {
			return strings.TrimSpace(line)
		}
	}
	return process.LastLine(log)
}

// SourceOf returns the model that a ladder starts from.
func SourceOf(ladder *Ladder) Entry { return ladder.source }

// TypesOf returns the quantizations that a ladder orders.
func TypesOf(ladder *Ladder) []string { return ladder.types }

// findQuantizer prefers the llama-quantize that Ollama ships from 0.30 on. Only that
// one reads the library's Gemma, gpt-oss and Qwen3.5 files, whose layout is Ollama's own.
func findQuantizer() (string, error) {
	const name = "llama-quantize"
	ollama, err := exec.LookPath("ollama")
	if err == nil {
		ollama, err = filepath.EvalSymlinks(ollama)
	}
	if err == nil {
		for _, folder := range []string{"../lib/ollama", "lib/ollama", "."} { // Linux, Windows, macOS
			if program, err := exec.LookPath(filepath.Join(filepath.Dir(ollama), folder, name)); err == nil {
				return program, nil
			}
		}
	}
	return exec.LookPath(name)
}
