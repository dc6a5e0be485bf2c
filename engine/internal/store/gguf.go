package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ollama/ollama/fs/gguf"
	ollamamodel "github.com/ollama/ollama/types/model"

	"fano/engine/internal/chattemplate"
	"fano/internal/usage"
)

func isGGUFPath(name string) bool { return strings.EqualFold(filepath.Ext(name), ".gguf") }

// namesFile tells a GGUF file from a tag that ends like one, such as hf.co/user/repo:file.gguf.
func namesFile(name string) bool {
	isTag := strings.Contains(filepath.Base(name), ":") && ollamamodel.ParseName(name).IsValid() && !Exists(name)
	return isGGUFPath(name) && !isTag
}

// TemplateOfGGUF checks that a file is a whole GGUF model, and returns the named chat
// template for it. With no name, that is the one for a server that cannot render Jinja.
func TemplateOfGGUF(path, named string) (chattemplate.Template, error) {
	model, err := ReadGGUF(path)
	if err != nil {
		return chattemplate.Template{}, err
	}
	if isCompanion(model) {
		return chattemplate.Template{}, usage.Errorf("%s %w; name the model's own GGUF file", path, errCompanion)
	}
	jinja := model.KV().ChatTemplate()
	template, isNamed := chattemplate.Named(named)
	if jinja == "" && template.Text == "" {
		return chattemplate.Template{}, chattemplate.MissingError(path)
	}
	if isNamed {
		return template.WithPersonas(jinja), nil
	}
	return chattemplate.StandInFor(jinja), nil
}

var errCompanion = errors.New("is a vision tower, an adapter or an importance matrix, not a model")

// isCompanion recognises the other GGUF files that come in a model's folder.
func isCompanion(model *gguf.Model) bool {
	kind := model.KV().ExactKeyValue("general.type").String()
	architecture := model.KV().Architecture()
	return kind != "" && kind != "model" || architecture == "clip" || architecture == "controlvector"
}

// CheckReadable returns a usage error unless path is a file that may be read.
func CheckReadable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrPermission):
		return usage.Errorf("there is no file %s; check the path", path)
	case err == nil && !info.Mode().IsRegular():
		return usage.Errorf("%s is not a file; give the path of a GGUF file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return usage.Errorf("%s may not be read; check its permissions", path)
	}
	return f.Close()
}

// ReadGGUF reads a file's header, and refuses a file that is not a whole GGUF model or a part of one.
func ReadGGUF(path string) (*gguf.Model, error) {
	if err := CheckReadable(path); err != nil {
		return nil, err
	}
	model, err := gguf.ReadModel(path, 0)
	switch {
	case err == nil && (model.Tensors().Size() > 0 || isPart(model)): // a first part may hold only the header
		return model, nil
	case startsAsGGUF(path):
		return nil, usage.Errorf("%s is not a whole GGUF model, being truncated or damaged; copy or download it again", path)
	default:
		return nil, usage.Errorf("%s is not a GGUF file; download the model's .gguf itself, or convert the model with llama.cpp", path)
	}
}

func startsAsGGUF(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	var magic [4]byte
	_, err = io.ReadFull(f, magic[:])
	return err == nil && string(magic[:]) == "GGUF"
}

// FileTagPrefix begins the tag of a local file, which goes on with CHECKSUM-TEMPLATE.
const FileTagPrefix = OwnPrefix + "file:"

// InstalledAs returns the entry of a local file with the chat template that it had
// under an earlier ModelInfo.Tag. Any other entry, or one that names a template, stays as it is.
func (e Entry) InstalledAs(tag string) Entry {
	if rest, isFile := strings.CutPrefix(tag, FileTagPrefix); isFile && e.Path != "" && e.Template == "" {
		_, e.Template, _ = strings.Cut(rest, "-")
	}
	return e
}

// TrainedWindow is the most tokens that a model was trained on, or 0.
func TrainedWindow(model *gguf.Model) int {
	return int(model.KV().ExactKeyValue(model.KV().Architecture() + ".context_length").Uint())
}
