// Package store keeps models as files: the catalogue, GGUF files, downloads, the folders
// that carry a model to another machine, and Ollama's folders on disk. It calls no model server.
//
// Package engine forwards some of its types, which makes their methods promises. What
// only the back ends need is therefore a function.
package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	ollamamodel "github.com/ollama/ollama/types/model"
	"go.yaml.in/yaml/v4"

	"fano/engine/internal/chattemplate"
	"fano/internal/usage"
)

// A Catalog gives models short names and says where each comes from.
type Catalog struct {
	// Default names the model to use when the user names none.
	Default string  `yaml:"default"`
	Models  []Entry `yaml:"models"`
}

// An Entry is one model of a catalogue. Its pinned files come before its tag.
type Entry struct {
	Name string `yaml:"name"`
	// Tag is its name in Ollama's library.
	Tag string `yaml:"tag"`
	// Hub pins its files on the Hugging Face Hub.
	Hub *HubSource `yaml:"hub"`
	// Path is a local GGUF file, relative to the catalogue's own folder.
	Path string `yaml:"path"`
	// Template names the chat format of Hub or Path, as --template does.
	Template     string `yaml:"template"`
	Quantization string `yaml:"quantization"`
	// Gigabytes and Window describe it in a list while it is not installed.
	Gigabytes float64 `yaml:"gigabytes"`
	Window    int     `yaml:"window"`
	// Paper is the model's name in the paper's tables, if it is there.
	Paper string `yaml:"paper"`
}

// A HubSource is a GGUF file, or a set of safetensors files, at one commit.
type HubSource struct {
	Repo   string    `yaml:"repo"`
	Commit string    `yaml:"commit"`
	Files  []HubFile `yaml:"files"`
}

// A HubFile is one file of a HubSource.
type HubFile struct {
	Name   string `yaml:"name"`
	SHA256 string `yaml:"sha256"`
}

// ParseCatalog reads the text of a models.yaml. file is its path, which errors
// name and to which the entries' paths are relative.
func ParseCatalog(file string, text []byte) (*Catalog, error) {
	var catalog Catalog
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&catalog); err != nil && !errors.Is(err, io.EOF) {
		return nil, usage.Errorf("%s: %s", file, yamlProblem(err, text))
	}
	var rest yaml.Node
	if err := decoder.Decode(&rest); err != nil && !errors.Is(err, io.EOF) {
		return nil, usage.Errorf("%s: %s", file, yamlProblem(err, text))
	}
	if len(rest.Content) > 0 && !isNull(*rest.Content[0]) {
		return nil, usage.Errorf("%s: line %d: there is more than one YAML document; put all models in one list, with no \"---\" between them", file, rest.Line)
	}
	var positions struct {
		Default yaml.Node   `yaml:"default"`
		Models  []yaml.Node `yaml:"models"`
	}
	if err := yaml.Unmarshal(text, &positions); err != nil || len(catalog.Models) == 0 {
		return nil, usage.Errorf("%s lists no models; put them under the key \"models\", as docs/models.md shows", file)
	}
	if at := slices.IndexFunc(positions.Models, isNull); at >= 0 {
		return nil, usage.Errorf("%s: line %d: there is an empty entry; remove it", file, positions.Models[at].Line)
	}
	for i := range catalog.Models {
		entry := &catalog.Models[i]
		at, err := entry.check()
		if err == nil && catalog.find(entry.Name) != entry {
			err = fmt.Errorf("%s is listed twice; rename one", entry.Name)
		}
		if err != nil {
			return nil, usage.Errorf("%s: line %d: %w", file, cmp.Or(lineOf(&positions.Models[i], at), positions.Models[i].Line), err)
		}
		entry.Path = expandHome(entry.Path)
		if entry.Path != "" && !filepath.IsAbs(entry.Path) {
			entry.Path = filepath.Join(filepath.Dir(file), entry.Path)
		}
	}
	catalog.Default = cmp.Or(catalog.Default, catalog.Models[0].Name)
	if catalog.find(catalog.Default) == nil {
		return nil, usage.Errorf("%s: line %d: the default, %s, is not listed; name one of the models", file, positions.Default.Line, catalog.Default)
	}
	return &catalog, nil
}

func isNull(node yaml.Node) bool { return node.ShortTag() == "!!null" }

// expandHome does for "~/" what no shell does in a file or after "--model=".
func expandHome(path string) string {
	rest, found := strings.CutPrefix(filepath.ToSlash(path), "~/")
	if home, err := os.UserHomeDir(); found && err == nil {
		return filepath.Join(home, rest)
	}
	return path
}

var goTypeName = regexp.MustCompile(` in type [\w.]+`)

// slips come with pasted text. The parser's own words for them name no cause.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence; remove it"},
	{regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`), "is indented with a tab; use spaces"},
	{regexp.MustCompile(`(?m)^[^#\n]*\x{a0}`), "has a no-break space; type a plain one"},
}

func yamlProblem(err error, text []byte) string {
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(text); at != nil {
			return fmt.Sprintf("line %d %s", 1+bytes.Count(text[:at[0]], []byte("\n")), slip.advice)
		}
	}
	return strings.Join(strings.Fields(goTypeName.ReplaceAllString(err.Error(), "")), " ") + "; docs/models.md lists the keys"
}

const longestName = 80 // Ollama's limit

// The forms of names and digests. An own name is one under which fano may install a model.
var (
	ValidOwnName = regexp.MustCompile(`^\w[\w.-]{0,79}(:\w[\w.-]{0,79})?$`)
	validName    = regexp.MustCompile(`^\w[\w.-]{0,79}$`)
	validRepo    = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
	validCommit  = regexp.MustCompile(`^(?i)[0-9a-f]{40}$`)
	ValidSHA256  = regexp.MustCompile(`^(?i)[0-9a-f]{64}$`)
)

// check returns a mistake, and the key or value that it lies at.
func (e *Entry) check() (at string, err error) {
	template, knownTemplate := chattemplate.Named(e.Template)
	switch {
	case !validName.MatchString(e.Name):
		return "name", fmt.Errorf("%q is no model name; use ASCII letters, digits, dots, dashes and underscores", e.Name)
	case e.Tag == "" && e.Hub == nil && e.Path == "":
		return "", fmt.Errorf("%s has no source; give it a tag, hub files or a path", e.Name)
	case e.Tag != "" && !ollamamodel.ParseName(e.Tag).IsValid():
		return "tag", fmt.Errorf("%s has the tag %q, which Ollama cannot read; write it as NAME:VARIANT", e.Name, e.Tag)
	case e.Template != "" && !knownTemplate:
		return "template", fmt.Errorf("%s has the unknown template %q; use %s", e.Name, e.Template, chattemplate.Names)
	case e.Window < 0:
		return "window", fmt.Errorf("%s has a window below 0; give it in tokens", e.Name)
	case !(e.Gigabytes >= 0):
		return "gigabytes", fmt.Errorf("%s has a size below 0; give it in gigabytes", e.Name)
	case e.Hub == nil:
		return "", nil
	case !validRepo.MatchString(e.Hub.Repo) || !validCommit.MatchString(e.Hub.Commit) || len(e.Hub.Files) == 0:
		return "hub", fmt.Errorf("%s is not pinned; give its hub a repo (OWNER/NAME), a 40-digit commit and files", e.Name)
	case HasGGUF(e.Hub) && len(e.Hub.Files) > 1:
		return "files", fmt.Errorf("%s has files beside its GGUF file; pin one file that holds the whole model", e.Name)
	case !HasGGUF(e.Hub) && template.Text == "":
		return "", fmt.Errorf("%s has no chat template; set template to %s", e.Name, chattemplate.FamilyNames)
	}
	for _, file := range e.Hub.Files {
		if !filepath.IsLocal(file.Name) || !ValidSHA256.MatchString(file.SHA256) {
			return file.Name, fmt.Errorf("%s has the unpinned file %q; give it a name inside the repository and a 64-digit sha256", e.Name, file.Name)
		}
	}
	return "", nil
}

// lineOf finds the first scalar with this text under node, or else returns 0.
func lineOf(node *yaml.Node, text string) int {
	if node.Kind == yaml.ScalarNode && node.Value == text && text != "" {
		return node.Line
	}
	for _, child := range node.Content {
		if line := lineOf(child, text); line > 0 {
			return line
		}
	}
	return 0
}

// HasGGUF reports whether a source is a GGUF file, and not safetensors.
func HasGGUF(h *HubSource) bool { return isGGUFPath(h.Files[0].Name) }

func (c *Catalog) find(name string) *Entry {
	for i := range c.Models {
		if strings.EqualFold(c.Models[i].Name, name) {
			return &c.Models[i]
		}
	}
	return nil
}

// Resolve returns the entry for what a user typed: a catalogue name, the path of
// a GGUF file, or else an Ollama tag. It contacts no server.
func (c *Catalog) Resolve(name string) (Entry, error) {
	entry := Entry{Name: name, Tag: name}
	switch found := c.find(name); {
	case found != nil:
		entry = *found
	case namesFile(name):
		entry = Entry{Name: ModelNameOf(name), Path: expandHome(name)}
	case !ollamamodel.ParseName(name).IsValid():
		return Entry{}, usage.Errorf("%q is no catalogue name, Ollama tag or .gguf file; see \"fano models list\" for the names", name)
	default:
		entry.Name = strings.TrimSuffix(name, ":latest")
		for _, listed := range c.Models {
			if SameTag(listed.Tag, name) {
				entry.Paper = listed.Paper
			}
		}
	}
	if IsCloudTag(entry.Tag) {
		return Entry{}, RemoteModelError(entry.Name)
	}
	if entry.Path != "" {
		if _, err := FileParcel(entry.Name, entry.Path, entry.Template); err != nil {
			return Entry{}, err
		}
	}
	return entry, nil
}

// OwnPrefix keeps what fano installs apart from the user's other models.
const OwnPrefix = "fano/"

// OwnTag is the name under which an entry's pinned or imported files are installed.
func OwnTag(e Entry) string { return OwnPrefix + e.Name }

// TagsOf returns the names that an entry may have on a server, the preferred first.
func TagsOf(e Entry) []string {
	if e.Hub != nil {
		return []string{OwnTag(e), e.Tag}
	}
	if e.Name == e.Tag && ValidOwnName.MatchString(e.Name) { // a name that may have been imported
		return []string{e.Tag, OwnTag(e)}
	}
	return []string{e.Tag}
}
