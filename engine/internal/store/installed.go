package store

import (
	"cmp"
	"slices"
	"strings"

	ollamamodel "github.com/ollama/ollama/types/model"

	"fano/internal/usage"
)

// An Installed model is one that the server lists.
type Installed struct {
	Tag          string
	Bytes        int64
	Quantization string
	// Window is the most tokens that it was trained on; 0 when unknown.
	Window int
}

// Is reports whether this model is one of the entry's sources.
func (i Installed) Is(entry Entry) bool {
	return slices.ContainsFunc(TagsOf(entry), func(tag string) bool { return SameTag(i.Tag, tag) })
}

// Among returns the model that the entry would run as. A local file needs no pull.
func (e Entry) Among(installed []Installed) (Installed, bool) {
	if e.Path != "" {
		model, err := ReadGGUF(e.Path)
		if err != nil {
			return Installed{}, false
		}
		return Installed{Bytes: FileSize(e.Path), Quantization: cmp.Or(e.Quantization, model.KV().FileType().String()), Window: TrainedWindow(model)}, true
	}
	for _, tag := range TagsOf(e) {
		if i := slices.IndexFunc(installed, func(m Installed) bool { return SameTag(m.Tag, tag) }); i >= 0 {
			return installed[i], true
		}
	}
	return Installed{}, false
}

// SameTag compares two tags as Ollama does, for which m and M:latest are one.
func SameTag(a, b string) bool {
	return a != "" && b != "" && ollamamodel.ParseName(a).EqualFold(ollamamodel.ParseName(b))
}

// IsCloudTag recognises the tags that Ollama passes on to its cloud.
func IsCloudTag(tag string) bool {
	tag = strings.ToLower(tag)
	return strings.HasSuffix(tag, ":cloud") || strings.Contains(tag, ":") && strings.HasSuffix(tag, "-cloud")
}

// RemoteModelError refuses a model that does not run on the server itself.
func RemoteModelError(name string) error {
	return usage.Errorf("%s runs on a remote server, and fano measures local models only; choose one from \"fano models list\"", name)
}

// NameOf returns the shortest name that selects an installed tag.
func (c *Catalog) NameOf(tag string, installed []Installed) string {
	long := strings.TrimSuffix(tag, ":latest")
	for _, name := range []string{strings.TrimPrefix(long, OwnPrefix), long} {
		if Selects(c, name, tag, installed) {
			return name
		}
	}
	return tag
}

// Selects reports whether a name, as a user would type it, leads to an installed tag.
func Selects(c *Catalog, name, tag string, installed []Installed) bool {
	entry, err := c.Resolve(name)
	found, _ := entry.Among(installed)
	return err == nil && SameTag(found.Tag, tag)
}
