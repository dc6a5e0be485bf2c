package ollama

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fano/engine/internal/backend"
	"fano/engine/internal/store"
)

// QuantizeOptions adjust Quantize.
type QuantizeOptions struct {
	Catalog *store.Catalog
	// Folder, if set, also gets each rung, as from Export.
	Folder   string
	Progress store.Progress
}

// Quantize makes and installs each rung as NAME:TYPE, with the source's template
// and defaults. After a failure it returns the rungs that were finished.
func (s *Server) Quantize(ctx context.Context, ladder *store.Ladder, options QuantizeOptions) ([]backend.ModelInfo, error) {
	source, err := s.parcelOf(ctx, store.SourceOf(ladder))
	if err != nil {
		return nil, err
	}
	weights, err := store.ReadGGUF(source.Files[0].Path)
	if err != nil {
		return nil, err
	}
	source.Files = store.WithoutLaterParts(source) // llama-quantize finds those itself, and writes one file
	if kind, is := store.QuantizedAs(weights); is {
		s.options.Notify(fmt.Sprintf("Warning: %s is already quantized (%s), and quantizing twice loses more than once; "+
			"for a fair ladder start from 16-bit weights, such as the catalogue's f16 entries.", source.Name, kind))
	}
	var rungs []backend.ModelInfo
	for _, kind := range store.TypesOf(ladder) {
		s.options.Notify(fmt.Sprintf("Quantizing %s to %s.", source.Name, kind))
		rung, err := s.makeRung(ctx, ladder, source, kind, options)
		if err != nil {
			return rungs, err
		}
		rungs = append(rungs, rung)
	}
	return rungs, nil
}

func (s *Server) makeRung(ctx context.Context, ladder *store.Ladder, source store.Parcel, kind string, options QuantizeOptions) (backend.ModelInfo, error) {
	scratch, err := store.ScratchDir("quantize")
	if err != nil {
		return backend.ModelInfo{}, err
	}
	defer os.RemoveAll(scratch)
	rung := source
	rung.Name = store.PlainName(strings.TrimPrefix(source.Name, store.OwnPrefix)) + ":" + kind
	rung.Tag = ""
	output := filepath.Join(scratch, store.PlainName(rung.Name)+".gguf")
	if err := store.Quantize(ctx, ladder, source.Files[0].Path, output, kind); err != nil {
		return backend.ModelInfo{}, err
	}
	if count := store.Fallbacks(output); count != "" {
		s.options.Notify(fmt.Sprintf("Warning: %s tensors of %s do not fit %s, and llama-quantize gave them another type, so its size and its scores are not those of a true %[3]s.", count, rung.Name, kind))
	}
	sum, err := store.CopyAndHash(ctx, nil, output, "checking "+rung.Name, options.Progress)
	if err != nil {
		return backend.ModelInfo{}, err
	}
	rung.Files = append([]store.ParcelFile{{SHA256: sum, Path: output}}, source.Files[1:]...)
	info, err := s.Import(ctx, rung, ImportOptions{Catalog: options.Catalog, Replace: true})
	if err == nil && options.Folder != "" {
		rung.Tag = info.Tag
		rung.TemplateDigest = info.Template
		err = store.Write(ctx, rung, options.Folder, options.Progress)
	}
	return info, err
}
