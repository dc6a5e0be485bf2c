package ollama

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/backend"
	"fano/engine/internal/chattemplate"
	"fano/engine/internal/store"
	"fano/internal/usage"
)

// Export writes a model into dir for ReadParcels, pulling it if it is not installed.
func (s *Server) Export(ctx context.Context, entry store.Entry, dir string, progress store.Progress) error {
	parcel, err := s.parcelOf(ctx, entry)
	if errors.Is(err, errNotInstalled) {
		if err = s.Pull(ctx, entry, progress); err == nil {
			parcel, err = s.parcelOf(ctx, entry)
		}
	}
	if err == nil && entry.Path != "" {
		err = store.Verify(ctx, parcel, progress)
	}
	if err != nil {
		return err
	}
	return store.Write(ctx, parcel, dir, progress)
}

// parcelOf finds the files behind an entry. A private server that installs sees
// only the user's own store, so a second one looks in the others.
func (s *Server) parcelOf(ctx context.Context, entry store.Entry) (store.Parcel, error) {
	if entry.Path != "" {
		return store.FileParcel(entry.Name, entry.Path, entry.Template)
	}
	model, err := s.open(ctx, entry)
	elsewhere := slices.ContainsFunc(store.ExistingStores(), func(path string) bool { return path != store.OwnStore() })
	if errors.Is(err, errNotInstalled) && s.private != nil && s.options.Installing && elsewhere {
		reader, err := Start(ctx, backend.ServerOptions{Patience: s.options.Patience})
		if err != nil {
			return store.Parcel{}, err
		}
		defer reader.Close()
		return reader.parcelOf(ctx, entry)
	}
	if err != nil {
		return store.Parcel{}, err
	}
	shown, err := s.show(ctx, model.info.Tag)
	if err != nil {
		return store.Parcel{}, err
	}
	if isSplit(shown) {
		return store.Parcel{}, usage.Errorf("%s is a split model, and Ollama does not say where its parts are; name its first GGUF file", entry.Name)
	}
	parcel := store.Parcel{Name: entry.Name, Tag: model.info.Tag, Recipe: recipeOf(shown), TemplateDigest: model.info.Template}
	for _, match := range fromLine.FindAllStringSubmatch(shown.Modelfile, -1) {
		keyword, path, _ := strings.Cut(strings.TrimSpace(match[0]), " ")
		file := store.ParcelFile{SHA256: match[1], Adapter: keyword == "ADAPTER", Path: findBlob(match[1], path)}
		if file.Path == "" {
			return store.Parcel{}, usage.Errorf("the weights of %s cannot be read from here, and Ollama does not hand them out; "+
				"run this on the server's machine as a user who may read its store, or pass --host private", entry.Name)
		}
		parcel.Files = append(parcel.Files, file)
	}
	if len(parcel.Files) == 0 {
		return store.Parcel{}, usage.Errorf("%s is not stored as GGUF; choose a GGUF build of it", entry.Name)
	}
	return parcel, nil
}

// findBlob prefers the real stores, because a merged one goes with its server.
func findBlob(sha256, serversPath string) string {
	var paths []string
	for _, root := range store.ExistingStores() {
		paths = append(paths, filepath.Join(root, "blobs", "sha256-"+sha256))
	}
	for _, path := range append(paths, serversPath) {
		if store.CheckReadable(path) == nil {
			return path
		}
	}
	return ""
}

var (
	parserLine   = regexp.MustCompile(`(?m)^PARSER (\S+)`)
	templateText = regexp.MustCompile(`(?ms)^TEMPLATE (?:"""(.*?)"""|"([^"]*)"|([^\n]*))$`)
)

func recipeOf(shown *api.ShowResponse) store.Recipe {
	r := store.Recipe{
		Template: shown.Template, Renderer: renderer(shown), Parser: shown.Parser, System: shown.System,
		Messages: cannedMessages(shown), Parameters: parameterValues(shown.Parameters), License: shown.License,
	}
	if match := parserLine.FindStringSubmatch(shown.Modelfile); match != nil {
		r.Parser = match[1]
	}
	// Since 0.30 the server shows the file's Jinja when it uses that. The Modelfile
	// still has the template that the model was installed with.
	if match := templateText.FindStringSubmatch(shown.Modelfile); match != nil && chattemplate.IsJinja(r.Template) {
		r.Template = strings.Join(match[1:], "")
	}
	if isBare(r.Template) {
		r.Template = ""
	}
	return r
}

// parameterValues reads the server's listing, whose values are Go literals.
func parameterValues(listing string) map[string]any {
	values := map[string]any{}
	var stops []any
	for line := range strings.Lines(listing) {
		name, literal, _ := strings.Cut(strings.TrimSpace(line), " ")
		var value any
		if text, err := strconv.Unquote(strings.TrimSpace(literal)); err == nil {
			value = text
		} else if json.Unmarshal([]byte(literal), &value) != nil {
			continue
		}
		if name == "stop" {
			stops = append(stops, value)
			value = stops
		}
		values[name] = value
	}
	return values
}
