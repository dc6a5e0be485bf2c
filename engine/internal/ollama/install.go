package ollama

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ollama/ollama/api"
	"golang.org/x/mod/semver"

	"fano/engine/internal/chattemplate"
	"fano/engine/internal/store"
	"fano/internal/usage"
)

// templateFor picks the chat template with which this server is to run a GGUF file:
// the named one, or else the file's own if the server can render it.
func (s *Server) templateFor(path, named string) (chattemplate.Template, error) {
	template, err := store.TemplateOfGGUF(path, named)
	if err == nil && named == "" && s.runsLlamaServer() {
		return chattemplate.Own, nil
	}
	return template, err
}

// explainTemplate says so if a model that was meant to keep its own template cannot.
func (s *Server) explainTemplate(model, named string, used chattemplate.Template) {
	meantOwn := named == "" || strings.EqualFold(named, chattemplate.Own.Name)
	if !meantOwn || s.runsLlamaServer() {
		return
	}
	standIn := "only a built-in one of the server's can stand in"
	if used.Text != "" {
		standIn = "fano's " + used.Name + " template stands in"
	}
	s.options.Notify(fmt.Sprintf("Ollama %s cannot render the chat template in the file of %s, so %s. Ollama 0.30 or later can.",
		s.info.Version, model, standIn))
}

// installGGUF copies a local file into the server's store, unless it is there,
// and returns its tag. The tag comes from the content, so a changed file is
// never mistaken for the old one.
func (s *Server) installGGUF(ctx context.Context, entry store.Entry) (string, error) {
	paths, err := store.FilesOf(entry.Path)
	if err != nil {
		return "", err
	}
	template, err := s.templateFor(paths[0], entry.Template)
	if err != nil {
		return "", err
	}
	files := make([]localFile, len(paths))
	sum := ""
	for i, path := range paths {
		files[i].path = path
		if files[i].name, err = s.uploadName(path, i); err != nil {
			return "", err
		}
		if files[i].sha256, err = store.CopyAndHash(ctx, nil, path, "", nil); err != nil {
			return "", err
		}
		sum += files[i].sha256
		if i > 0 {
			sum = fmt.Sprintf("%x", sha256.Sum256([]byte(sum)))
		}
	}
	tag := fmt.Sprintf("%s%.16s-%s", store.FileTagPrefix, sum, template.Name)
	if _, err := s.client.Show(ctx, &api.ShowRequest{Model: tag}); err == nil {
		return tag, nil
	}
	s.options.Notify("Copying " + entry.Path + " into the server's store.")
	s.explainTemplate(entry.Name, entry.Template, template)
	return tag, s.createFromGGUF(ctx, entry.Name, tag, files, template)
}

// createFromGGUF is create for files that need no conversion.
func (s *Server) createFromGGUF(ctx context.Context, name, tag string, files []localFile, template chattemplate.Template) error {
	if err := s.create(ctx, tag, files, template, ""); err != nil {
		return err
	}
	if template.Text == "" {
		s.explainBuiltIn(ctx, name, tag)
	}
	return nil
}

// explainBuiltIn says so if a server that can render Jinja has put one of its built-in
// templates in place of the file's. It does that for any that is nearly the same, and no
// request can stop it.
func (s *Server) explainBuiltIn(ctx context.Context, name, tag string) {
	if !s.runsLlamaServer() {
		return
	}
	shown, err := s.show(ctx, tag)
	if err == nil && !chattemplate.IsJinja(shown.Template) && !isBare(shown.Template) {
		s.options.Notify(fmt.Sprintf("Ollama runs %s with a built-in chat template that resembles the one in its file, but may lack its "+
			"default system prompt. --engine llama-server uses the file's own.", name))
	}
}

type localFile struct{ name, path, sha256 string }

// create uploads files and makes a model of them. It never sets From, which
// would start a download.
func (s *Server) create(ctx context.Context, tag string, files []localFile, template chattemplate.Template, quantize string) error {
	request := &api.CreateRequest{Model: tag, Files: map[string]string{}, Quantize: quantize, Template: template.Text}
	if template.Stop != "" {
		request.Parameters = map[string]any{"stop": []string{template.Stop}}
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
func untilSuccess(stream func(func(api.ProgressResponse) error) error, progress store.Progress) error {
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

// uploadName is what the file at a position among a model's files is called on its way
// to the server, which knows the parts of a split model by their names.
func (s *Server) uploadName(path string, position int) (string, error) {
	model, err := store.ReadGGUF(path)
	if err != nil {
		return "", err
	}
	number, count := store.PartOf(model)
	switch {
	case count == 1:
		return fmt.Sprintf("model%d.gguf", position), nil
	case s.info.Version != "0.0.0" && semver.Compare("v"+s.info.Version, "v0.35.0-0") < 0:
		return "", usage.Errorf("%s is one part of a split model, which Ollama %s cannot run; use 0.35 or later, or join the parts with \"llama-gguf-split --merge\"", path, s.info.Version)
	}
	return fmt.Sprintf("model-%05d-of-%05d.gguf", number, count), nil
}
