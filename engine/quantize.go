package engine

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
	if ladder.program, err = exec.LookPath("llama-quantize"); err != nil {
		return nil, usage.Errorf("there is no llama-quantize on PATH; install llama.cpp, as with \"conda install -c conda-forge llama.cpp\"")
	}
	return ladder, nil
}

// QuantizeOptions adjust Quantize.
type QuantizeOptions struct {
	Catalog *Catalog
	// Folder, if set, also gets each rung, as from Export.
	Folder   string
	Progress Progress
}

// Quantize makes and installs each rung as NAME:TYPE, with the source's template
// and defaults. After a failure it returns the rungs that were finished.
func (s *Server) Quantize(ctx context.Context, ladder *Ladder, options QuantizeOptions) ([]ModelInfo, error) {
	source, err := s.parcelOf(ctx, ladder.source)
	if err != nil {
		return nil, err
	}
	weights, err := readGGUF(source.Files[0].path)
	if err != nil {
		return nil, err
	}
	source.Files = source.withoutLaterParts() // llama-quantize finds those itself, and writes one file
	if kind, is := quantizedAs(weights); is {
		s.options.Notify(fmt.Sprintf("Warning: %s is already quantized (%s), and quantizing twice loses more than once; "+
			"for a fair ladder start from 16-bit weights, such as the catalogue's f16 entries.", source.Name, kind))
	}
	var rungs []ModelInfo
	for _, kind := range ladder.types {
		s.options.Notify(fmt.Sprintf("Quantizing %s to %s.", source.Name, kind))
		rung, err := s.makeRung(ctx, ladder.program, source, kind, options)
		if err != nil {
			return rungs, err
		}
		rungs = append(rungs, rung)
	}
	return rungs, nil
}

// quantizedAs looks at the tensors, because the header's label may be absent or stale.
func quantizedAs(model *gguf.Model) (string, bool) {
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

func (s *Server) makeRung(ctx context.Context, program string, source Parcel, kind string, options QuantizeOptions) (ModelInfo, error) {
	scratch, err := scratchDir("quantize")
	if err != nil {
		return ModelInfo{}, err
	}
	defer os.RemoveAll(scratch)
	rung := source
	rung.Name, rung.Tag = plainName(strings.TrimPrefix(source.Name, ownPrefix))+":"+kind, ""
	output := filepath.Join(scratch, plainName(rung.Name)+".gguf")
	if err := runQuantizer(ctx, program, source.Files[0].path, output, kind); err != nil {
		return ModelInfo{}, err
	}
	if count := fallbackIn(output + ".log"); count != "" {
		s.options.Notify(fmt.Sprintf("Warning: %s tensors of %s do not fit %s, and llama-quantize gave them another type, so its size and its scores are not those of a true %[3]s.", count, rung.Name, kind))
	}
	sum, err := copyAndHash(ctx, nil, output, "checking "+rung.Name, options.Progress)
	if err != nil {
		return ModelInfo{}, err
	}
	rung.Files = append([]parcelFile{{SHA256: sum, path: output}}, source.Files[1:]...)
	info, err := s.Import(ctx, rung, ImportOptions{Catalog: options.Catalog, Replace: true})
	if err == nil && options.Folder != "" {
		rung.Tag, rung.TemplateDigest = info.Tag, info.Template
		err = rung.write(ctx, options.Folder, options.Progress)
	}
	return info, err
}

func runQuantizer(ctx context.Context, program, input, output, kind string) error {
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
	command.Stdout, command.Stderr = log, log
	process, err := startTied(command, filepath.Dir(output))
	if err != nil {
		return fmt.Errorf("starting %s: %w", program, err)
	}
	defer process.stop()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-process.exited:
	}
	if _, err := readGGUF(output); err == nil && command.ProcessState.Success() {
		return nil
	}
	return fmt.Errorf("llama-quantize could not make %s (%s: %s); check the free space in %s, and that your llama.cpp is newer than the model",
		kind, command.ProcessState, firstFailure(log.Name()), filepath.Dir(filepath.Dir(output)))
}

var fallback = regexp.MustCompile(`(\d+ of \d+) tensor\S* required fallback`)

// fallbackIn returns how many tensors were given another type, as in "180 of 272", or "".
func fallbackIn(log string) string {
	text, _ := os.ReadFile(log)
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
	return lastLine(log)
}
