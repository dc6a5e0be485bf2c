package engine

import (
	"context"

	"fano/engine/internal/chattemplate"
	"fano/engine/internal/ollama"
	"fano/engine/internal/store"
	"fano/internal/usage"
)

// Models as files. "go doc ./engine/internal/store" shows these types' fields.
type (
	// A Catalog gives models short names and says where each comes from.
	Catalog = store.Catalog
	// An Entry is one model of a catalogue.
	Entry = store.Entry
	// A HubSource is a GGUF file, or a set of safetensors files, at one commit.
	HubSource = store.HubSource
	// A HubFile is one file of a HubSource.
	HubFile = store.HubFile
	// An Installed model is one that the server lists.
	Installed = store.Installed
	// A Parcel is a model outside a server's store.
	Parcel = store.Parcel
	// A Ladder is a checked order for quantizations of one model.
	Ladder = store.Ladder
	// Progress hears how many of an item's bytes have arrived.
	Progress = store.Progress
	// ReadOptions adjust ReadParcels.
	ReadOptions = store.ReadOptions
	// ImportOptions adjust Import.
	ImportOptions = ollama.ImportOptions
	// QuantizeOptions adjust Quantize.
	QuantizeOptions = ollama.QuantizeOptions
)

// ParseCatalog reads the text of a models.yaml. file is its path, which errors
// name and to which the entries' paths are relative.
func ParseCatalog(file string, text []byte) (*Catalog, error) { return store.ParseCatalog(file, text) }

// ReadParcels reads GGUF files and folders of them, and verifies them all. It contacts no server.
func ReadParcels(ctx context.Context, paths []string, options ReadOptions) ([]Parcel, error) {
	return store.ReadParcels(ctx, paths, options)
}

// NewLadder checks the types, and that llama-quantize is there. It contacts no server.
func NewLadder(source Entry, types []string) (*Ladder, error) { return store.NewLadder(source, types) }

// PrepareFolder makes sure that Export can write to dir, before any slow work.
func PrepareFolder(dir string) error { return store.PrepareFolder(dir) }

// CheckTemplate refuses a name that is neither empty, nor "own", nor one of fano's chat templates.
func CheckTemplate(name string) error { return chattemplate.Check(name) }

// ollama returns the connection if it is to the one kind of server that keeps a store.
func (s *Server) ollama() (*ollama.Server, error) {
	if server, ok := s.connection.(*ollama.Server); ok {
		return server, nil
	}
	return nil, usage.Errorf("only Ollama keeps a store of models, and this is %s; name an Ollama with --host, or give \"fano run\" a GGUF file as its --model", s.Info().Kind)
}

// List returns the server's local models.
func (s *Server) List(ctx context.Context) ([]Installed, error) {
	if server, err := s.ollama(); err == nil {
		return server.List(ctx)
	}
	names, err := s.Served(ctx)
	var models []Installed
	for _, name := range names {
		models = append(models, Installed{Tag: name})
	}
	return models, err
}

// FillWindows asks for the windows that an older Ollama leaves out of its list. A
// model that the server cannot describe keeps none.
func (s *Server) FillWindows(ctx context.Context, models []Installed) {
	if server, err := s.ollama(); err == nil {
		server.FillWindows(ctx, models)
	}
}

// Pull downloads and installs a model, unless it is installed. Only it and Export
// make fano or the server download anything.
func (s *Server) Pull(ctx context.Context, entry Entry, progress Progress) error {
	server, err := s.ollama()
	if err != nil {
		return err
	}
	return server.Pull(ctx, entry, progress)
}

// Export writes a model into dir for ReadParcels, pulling it if it is not installed.
func (s *Server) Export(ctx context.Context, entry Entry, dir string, progress Progress) error {
	server, err := s.ollama()
	if err != nil {
		return err
	}
	return server.Export(ctx, entry, dir, progress)
}

// Import installs a parcel. The Name that it returns selects that very model.
func (s *Server) Import(ctx context.Context, p Parcel, options ImportOptions) (ModelInfo, error) {
	server, err := s.ollama()
	if err != nil {
		return ModelInfo{}, err
	}
	return server.Import(ctx, p, options)
}

// Quantize makes and installs each rung as NAME:TYPE, with the source's template
// and defaults. After a failure it returns the rungs that were finished.
func (s *Server) Quantize(ctx context.Context, ladder *Ladder, options QuantizeOptions) ([]ModelInfo, error) {
	server, err := s.ollama()
	if err != nil {
		return nil, err
	}
	return server.Quantize(ctx, ladder, options)
}
