package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ollama/ollama/api"

	"fano/internal/usage"
)

// A Parcel is a model outside a server's store: GGUF files, and all else that it
// takes to install the same model again.
type Parcel struct {
	Name string `json:"name"`
	// Tag is what the server that it came from calls it.
	Tag string `json:"tag,omitempty"`
	// Files has the weights first, in one file or several, then any vision tower or adapter.
	Files  []parcelFile `json:"files"`
	Recipe recipe       `json:"recipe"`
	// TemplateDigest is ModelInfo.Template on the server that it came from.
	TemplateDigest string `json:"template_digest,omitempty"`
	// namedTemplate is the name of the template that the user chose, if any.
	namedTemplate string
}

type parcelFile struct {
	Name    string `json:"name"`
	SHA256  string `json:"sha256"`
	Adapter bool   `json:"adapter,omitempty"`
	path    string
}

// A recipe is a Modelfile without its weights.
type recipe struct {
	// Template is empty when the GGUF file's own is to be used.
	Template   string         `json:"template,omitempty"`
	Renderer   string         `json:"renderer,omitempty"`
	Parser     string         `json:"parser,omitempty"`
	System     string         `json:"system,omitempty"`
	Messages   []Message      `json:"messages,omitempty"`
	Parameters map[string]any `json:"parameters,omitempty"`
	License    string         `json:"license,omitempty"`
}

// weights is what weightsDigest will find once the parcel is installed.
func (p Parcel) weights() string {
	var sums []string
	for _, file := range p.withoutLaterParts() {
		sums = append(sums, file.SHA256)
	}
	return strings.Join(sums, "+")
}

func (p Parcel) withoutLaterParts() []parcelFile {
	parts := 1
	if first, err := readGGUF(p.Files[0].path); err == nil {
		_, parts = partOf(first)
	}
	return slices.Concat(p.Files[:1], p.Files[min(parts, len(p.Files)):])
}

func (p Parcel) has(path string) bool {
	return slices.ContainsFunc(p.Files, func(file parcelFile) bool { return file.path == path })
}

func (r *recipe) useTemplate(template chatTemplate) {
	r.Template, r.Renderer, r.Parser = template.text, "", ""
	if template.stop == "" {
		return
	}
	if r.Parameters == nil {
		r.Parameters = map[string]any{}
	}
	r.Parameters["stop"] = []any{template.stop}
}

var notInName = regexp.MustCompile(`[^\w.-]+`)

// plainName makes a name that can be a file's and a tag's.
func plainName(text string) string {
	name := strings.Trim(notInName.ReplaceAllString(text, "-"), ".-")
	if isGGUFPath(name) { // it would be taken for a path
		name = name[:len(name)-len(".gguf")]
	}
	if name == "" {
		return "model"
	}
	return name[:min(len(name), longestName)]
}

// fileParcel describes a GGUF file with any other parts of it, but for the checksums,
// which are slow to get.
func fileParcel(name, path, templateName string) (Parcel, error) {
	paths, err := filesOf(path)
	if err != nil {
		return Parcel{}, err
	}
	parcel := Parcel{Name: plainName(name)}
	for _, path := range paths {
		parcel.Files = append(parcel.Files, parcelFile{path: path})
	}
	if templateName != "" {
		err := parcel.nameTemplate(templateName)
		return parcel, err
	}
	_, err = templateOfGGUF(paths[0], "") // only a check: the template depends on the server
	return parcel, err
}

// nameTemplate replaces the parcel's chat template with the user's choice.
func (p *Parcel) nameTemplate(name string) error {
	template, err := templateOfGGUF(p.Files[0].path, name)
	p.Recipe.useTemplate(template)
	p.namedTemplate, p.TemplateDigest = name, ""
	return err
}

// verify checks the files' checksums, and fills in those that are not known yet.
func (p Parcel) verify(ctx context.Context, progress Progress) error {
	for i, file := range p.Files {
		sum, err := copyAndHash(ctx, nil, file.path, "checking "+filepath.Base(file.path), progress)
		if err != nil {
			return err
		}
		if file.SHA256 != "" && file.SHA256 != sum {
			return usage.Errorf("%s fails its checksum (SHA-256 %.12s, not %.12s), so it was damaged or changed; copy it again", file.path, sum, file.SHA256)
		}
		p.Files[i].SHA256 = sum
	}
	return nil
}

// parcelOf finds the files behind an entry. A private server that installs sees
// only the user's own store, so a second one looks in the others.
func (s *Server) parcelOf(ctx context.Context, entry Entry) (Parcel, error) {
	if entry.Path != "" {
		return fileParcel(entry.Name, entry.Path, entry.Template)
	}
	model, err := s.Open(ctx, entry)
	elsewhere := slices.ContainsFunc(existingStores(), func(store string) bool { return store != ownStore() })
	if errors.Is(err, errNotInstalled) && s.private != nil && s.options.Installing && elsewhere {
		reader, err := Connect(ctx, Private, ServerOptions{Patience: s.options.Patience})
		if err != nil {
			return Parcel{}, err
		}
		defer reader.Close()
		return reader.parcelOf(ctx, entry)
	}
	if err != nil {
		return Parcel{}, err
	}
	shown, err := s.show(ctx, model.info.Tag)
	if err != nil {
		return Parcel{}, err
	}
	if isSplit(shown) {
		return Parcel{}, usage.Errorf("%s is a split model, and Ollama does not say where its parts are; name its first GGUF file", entry.Name)
	}
	parcel := Parcel{Name: entry.Name, Tag: model.info.Tag, Recipe: recipeOf(shown), TemplateDigest: model.info.Template}
	for _, match := range fromLine.FindAllStringSubmatch(shown.Modelfile, -1) {
		keyword, path, _ := strings.Cut(strings.TrimSpace(match[0]), " ")
		file := parcelFile{SHA256: match[1], Adapter: keyword == "ADAPTER", path: findBlob(match[1], path)}
		if file.path == "" {
			return Parcel{}, usage.Errorf("the weights of %s cannot be read from here, and Ollama does not hand them out; "+
				"run this on the server's machine as a user who may read its store, or pass --host private", entry.Name)
		}
		parcel.Files = append(parcel.Files, file)
	}
	if len(parcel.Files) == 0 {
		return Parcel{}, usage.Errorf("%s is not stored as GGUF; choose a GGUF build of it", entry.Name)
	}
	return parcel, nil
}

// findBlob prefers the real stores, because a merged one goes with its server.
func findBlob(sha256, serversPath string) string {
	var paths []string
	for _, store := range existingStores() {
		paths = append(paths, filepath.Join(store, "blobs", "sha256-"+sha256))
	}
	for _, path := range append(paths, serversPath) {
		if checkReadable(path) == nil {
			return path
		}
	}
	return ""
}

var (
	parserLine   = regexp.MustCompile(`(?m)^PARSER (\S+)`)
	templateText = regexp.MustCompile(`(?ms)^TEMPLATE (?:"""(.*?)"""|"([^"]*)"|([^\n]*))$`)
)

func recipeOf(shown *api.ShowResponse) recipe {
	r := recipe{
		Template: shown.Template, Renderer: renderer(shown), Parser: shown.Parser, System: shown.System,
		Messages: cannedMessages(shown), Parameters: parameterValues(shown.Parameters), License: shown.License,
	}
	if match := parserLine.FindStringSubmatch(shown.Modelfile); match != nil {
		r.Parser = match[1]
	}
	// Since 0.30 the server shows the file's Jinja when it uses that. The Modelfile
	// still has the template that the model was installed with.
	if match := templateText.FindStringSubmatch(shown.Modelfile); match != nil && isJinja(r.Template) {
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

func (s *Server) show(ctx context.Context, tag string) (*api.ShowResponse, error) {
	shown, err := ask(ctx, s, func(ctx context.Context) (*api.ShowResponse, error) {
		return s.client.Show(ctx, &api.ShowRequest{Model: tag})
	})
	if err != nil {
		return nil, fmt.Errorf("asking the server about %s: %w", tag, err)
	}
	return shown, nil
}
