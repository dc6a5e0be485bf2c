package store

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fano/engine/internal/backend"
	"fano/engine/internal/chattemplate"
	"fano/internal/usage"
)

// A Parcel is a model outside a server's store: GGUF files, and all else that it
// takes to install the same model again.
type Parcel struct {
	Name string `json:"name"`
	// Tag is what the server that it came from calls it.
	Tag string `json:"tag,omitempty"`
	// Files has the weights first, in one file or several, then any vision tower or adapter.
	Files  []ParcelFile `json:"files"`
	Recipe Recipe       `json:"recipe"`
	// TemplateDigest is ModelInfo.Template on the server that it came from.
	TemplateDigest string `json:"template_digest,omitempty"`
	// namedTemplate is the name of the template that the user chose, if any.
	namedTemplate string
}

// A ParcelFile is one of a parcel's GGUF files. Path is where it lies now.
type ParcelFile struct {
	Name    string `json:"name"`
	SHA256  string `json:"sha256"`
	Adapter bool   `json:"adapter,omitempty"`
	Path    string `json:"-"`
}

// A Recipe is a Modelfile without its weights.
type Recipe struct {
	// Template is empty when the GGUF file's own is to be used.
	Template   string            `json:"template,omitempty"`
	Renderer   string            `json:"renderer,omitempty"`
	Parser     string            `json:"parser,omitempty"`
	System     string            `json:"system,omitempty"`
	Messages   []backend.Message `json:"messages,omitempty"`
	Parameters map[string]any    `json:"parameters,omitempty"`
	License    string            `json:"license,omitempty"`
}

// WeightsOf returns the digest that the weights will have once the parcel is installed.
func WeightsOf(p Parcel) string {
	var sums []string
	for _, file := range WithoutLaterParts(p) {
		sums = append(sums, file.SHA256)
	}
	return strings.Join(sums, "+")
}

// WithoutLaterParts returns a parcel's files, of a split model's parts only the first.
func WithoutLaterParts(p Parcel) []ParcelFile {
	parts := 1
	if first, err := ReadGGUF(p.Files[0].Path); err == nil {
		_, parts = PartOf(first)
	}
	return slices.Concat(p.Files[:1], p.Files[min(parts, len(p.Files)):])
}

func (p Parcel) has(path string) bool {
	return slices.ContainsFunc(p.Files, func(file ParcelFile) bool { return file.Path == path })
}

// UseTemplate gives a recipe another chat template.
func UseTemplate(r *Recipe, template chattemplate.Template) {
	r.Template = template.Text
	r.Renderer = ""
	r.Parser = ""
	if template.Stop == "" {
		return
	}
	if r.Parameters == nil {
		r.Parameters = map[string]any{}
	}
	r.Parameters["stop"] = []any{template.Stop}
}

var notInName = regexp.MustCompile(`[^\w.-]+`)

// PlainName makes a name that can be a file's and a tag's.
func PlainName(text string) string {
	name := strings.Trim(notInName.ReplaceAllString(text, "-"), ".-")
	if isGGUFPath(name) { // it would be taken for a path
		name = name[:len(name)-len(".gguf")]
	}
	if name == "" {
		return "model"
	}
	return name[:min(len(name), longestName)]
}

// FileParcel describes a GGUF file with any other parts of it, but for the checksums,
// which are slow to get.
func FileParcel(name, path, templateName string) (Parcel, error) {
	paths, err := FilesOf(path)
	if err != nil {
		return Parcel{}, err
	}
	parcel := Parcel{Name: PlainName(name)}
	for _, path := range paths {
		parcel.Files = append(parcel.Files, ParcelFile{Path: path})
	}
	if templateName != "" {
		err := parcel.nameTemplate(templateName)
		return parcel, err
	}
	_, err = TemplateOfGGUF(paths[0], "") // only a check: the template depends on the server
	return parcel, err
}

// nameTemplate replaces the parcel's chat template with the user's choice.
func (p *Parcel) nameTemplate(name string) error {
	template, err := TemplateOfGGUF(p.Files[0].Path, name)
	UseTemplate(&p.Recipe, template)
	p.namedTemplate = name
	p.TemplateDigest = ""
	return err
}

// Verify checks the files' checksums, and fills in those that are not known yet.
func Verify(ctx context.Context, p Parcel, progress Progress) error {
	for i, file := range p.Files {
		sum, err := CopyAndHash(ctx, nil, file.Path, "checking "+filepath.Base(file.Path), progress)
		if err != nil {
			return err
		}
		if file.SHA256 != "" && file.SHA256 != sum {
			return usage.Errorf("%s fails its checksum (SHA-256 %.12s, not %.12s), so it was damaged or changed; copy it again", file.Path, sum, file.SHA256)
		}
		p.Files[i].SHA256 = sum
	}
	return nil
}

// NamedTemplate returns the name of the template that the user chose for a parcel, if any.
func NamedTemplate(p Parcel) string { return p.namedTemplate }
