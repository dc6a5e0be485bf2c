package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/fs/gguf"
	ollamamodel "github.com/ollama/ollama/types/model"

	"fano/internal/usage"
)

func isGGUFPath(name string) bool { return strings.EqualFold(filepath.Ext(name), ".gguf") }

// namesFile tells a GGUF file from a tag that ends like one, such as hf.co/user/repo:file.gguf.
func namesFile(name string) bool {
	isTag := strings.Contains(filepath.Base(name), ":") && ollamamodel.ParseName(name).IsValid() && !exists(name)
	return isGGUFPath(name) && !isTag
}

// templateOfGGUF checks that a file is a whole GGUF model, and returns the named chat
// template for it. With no name, that is the one for a server that cannot render Jinja.
func templateOfGGUF(path, named string) (chatTemplate, error) {
	model, err := readGGUF(path)
	if err != nil {
		return chatTemplate{}, err
	}
	if isCompanion(model) {
		return chatTemplate{}, usage.Errorf("%s %w; name the model's own GGUF file", path, errCompanion)
	}
	jinja := model.KV().ChatTemplate()
	template, isNamed := templateNamed(named)
	if jinja == "" && template.text == "" {
		return chatTemplate{}, noTemplateError(path)
	}
	if isNamed {
		return template.withPersonas(jinja), nil
	}
	return standInFor(jinja), nil
}

// templateFor picks the chat template with which this server is to run a GGUF file:
// the named one, or else the file's own if the server can render it.
func (s *Server) templateFor(path, named string) (chatTemplate, error) {
	template, err := templateOfGGUF(path, named)
	if err == nil && named == "" && s.runsLlamaServer() {
		return ownTemplate, nil
	}
	return template, err
}

// explainTemplate says so if a model that was meant to keep its own template cannot.
func (s *Server) explainTemplate(model, named string, used chatTemplate) {
	meantOwn := named == "" || strings.EqualFold(named, ownTemplate.name)
	if !meantOwn || s.runsLlamaServer() {
		return
	}
	standIn := "only a built-in one of the server's can stand in"
	if used.text != "" {
		standIn = "fano's " + used.name + " template stands in"
	}
	s.options.Notify(fmt.Sprintf("Ollama %s cannot render the chat template in the file of %s, so %s. Ollama 0.30 or later can.",
		s.info.Version, model, standIn))
}

var errCompanion = errors.New("is a vision tower, an adapter or an importance matrix, not a model")

// isCompanion recognises the other GGUF files that come in a model's folder.
func isCompanion(model *gguf.Model) bool {
	kind, architecture := model.KV().ExactKeyValue("general.type").String(), model.KV().Architecture()
	return kind != "" && kind != "model" || architecture == "clip" || architecture == "controlvector"
}

func checkReadable(path string) error {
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

func readGGUF(path string) (*gguf.Model, error) {
	if err := checkReadable(path); err != nil {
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

// installGGUF copies a local file into the server's store, unless it is there,
// and returns its tag. The tag comes from the content, so a changed file is
// never mistaken for the old one.
func (s *Server) installGGUF(ctx context.Context, entry Entry) (string, error) {
	paths, err := filesOf(entry.Path)
	if err != nil {
		return "", err
	}
	template, err := s.templateFor(paths[0], entry.Template)
	if err != nil {
		return "", err
	}
	files, sum := make([]localFile, len(paths)), ""
	for i, path := range paths {
		files[i].path = path
		if files[i].name, err = s.uploadName(path, i); err != nil {
			return "", err
		}
		if files[i].sha256, err = copyAndHash(ctx, nil, path, "", nil); err != nil {
			return "", err
		}
		if sum += files[i].sha256; i > 0 {
			sum = fmt.Sprintf("%x", sha256.Sum256([]byte(sum)))
		}
	}
	tag := fmt.Sprintf("%s%.16s-%s", fileTagPrefix, sum, template.name)
	if _, err := s.client.Show(ctx, &api.ShowRequest{Model: tag}); err == nil {
		return tag, nil
	}
	s.options.Notify("Copying " + entry.Path + " into the server's store.")
	s.explainTemplate(entry.Name, entry.Template, template)
	return tag, s.create(ctx, tag, files, template, "")
}

// fileTagPrefix begins the tag of a local file, which goes on with CHECKSUM-TEMPLATE.
const fileTagPrefix = ownPrefix + "file:"

// InstalledAs returns the entry of a local file with the chat template that it had
// under an earlier ModelInfo.Tag. Any other entry, or one that names a template, stays as it is.
func (e Entry) InstalledAs(tag string) Entry {
	if rest, isFile := strings.CutPrefix(tag, fileTagPrefix); isFile && e.Path != "" && e.Template == "" {
		_, e.Template, _ = strings.Cut(rest, "-")
	}
	return e
}

type localFile struct{ name, path, sha256 string }

// create uploads files and makes a model of them. It never sets From, which
// would start a download.
func (s *Server) create(ctx context.Context, tag string, files []localFile, template chatTemplate, quantize string) error {
	request := &api.CreateRequest{Model: tag, Files: map[string]string{}, Quantize: quantize, Template: template.text}
	if template.stop != "" {
		request.Parameters = map[string]any{"stop": []string{template.stop}}
	}
	for _, file := range files {
		request.Files[file.name] = "sha256:" + file.sha256
		if err := s.upload(ctx, file); err != nil {
			return fmt.Errorf("copying %s to the server: %w", file.name, err)
		}
	}
	return untilSuccess(func(report func(api.ProgressResponse) error) error {
		return s.client.Create(ctx, request, report)
	}, nil)
}

func (s *Server) upload(ctx context.Context, file localFile) error {
	f, err := os.Open(file.path)
	if err != nil {
		return err
	}
	defer f.Close()
	if s.private != nil {
		s.private.unlinkBlob(file.sha256)
	}
	return s.client.CreateBlob(ctx, "sha256:"+file.sha256, f)
}

// untilSuccess runs a streaming request. The client takes a stream that merely
// ends for a finished one, so the last status is checked.
func untilSuccess(stream func(func(api.ProgressResponse) error) error, progress Progress) error {
	var last string
	err := stream(func(p api.ProgressResponse) error {
		last = p.Status
		if progress != nil && p.Total > 0 {
			progress(p.Status, p.Completed, p.Total)
		}
		return nil
	})
	if err == nil && last != "success" {
		return errors.New("the server stopped answering before it had finished")
	}
	return err
}
