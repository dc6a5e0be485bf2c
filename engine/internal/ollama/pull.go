package ollama

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/chattemplate"
	"fano/engine/internal/store"
	"fano/internal/usage"
)

var errCannotConvert = errors.New("this Ollama cannot convert safetensors")

// Pull downloads and installs a model, unless it is installed. It is the only
// function that makes fano or the server download anything.
func (s *Server) Pull(ctx context.Context, entry store.Entry, progress store.Progress) error {
	if entry.Path != "" {
		_, err := s.installGGUF(ctx, entry)
		return err
	}
	if _, err := s.installed(ctx, entry); !usage.Is(err) {
		return err
	}
	if entry.Hub != nil {
		err := s.pullFiles(ctx, entry, progress)
		if !errors.Is(err, errCannotConvert) {
			return err
		}
		if entry.Tag == "" {
			return fmt.Errorf("%w; give %s a tag or a GGUF file in the catalogue", err, entry.Name)
		}
		s.options.Notify(fmt.Sprintf("Pulling the tag %s, because %v.", entry.Tag, err))
	}
	err := untilSuccess(func(report func(api.ProgressResponse) error) error {
		return s.client.Pull(ctx, &api.PullRequest{Model: entry.Tag}, report)
	}, progress)
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "file does not exist") || strings.Contains(err.Error(), "invalid model name"):
		return usage.Errorf("neither the catalogue nor Ollama's library has %s; \"fano models list\" shows the catalogue", entry.Tag)
	default:
		return fmt.Errorf("pulling %s: %w; the same command goes on where this one stopped, and \"fano models import\" needs no network", entry.Tag, err)
	}
}

func (s *Server) pullFiles(ctx context.Context, entry store.Entry, progress store.Progress) error {
	convert := !store.HasGGUF(entry.Hub)
	if convert && s.runsLlamaServer() {
		return errCannotConvert
	}
	var files []localFile
	for _, file := range entry.Hub.Files {
		local, err := store.Download(ctx, entry.Hub, file, progress)
		if err != nil {
			return err
		}
		files = append(files, localFile{path.Base(file.Name), local, strings.ToLower(file.SHA256)})
	}
	if err := s.installFiles(ctx, entry, files); err != nil {
		return err
	}
	for _, file := range files {
		_ = os.Remove(file.path) // the store has its own copy now
	}
	return nil
}

func (s *Server) installFiles(ctx context.Context, entry store.Entry, files []localFile) error {
	if store.HasGGUF(entry.Hub) {
		template, err := s.templateFor(files[0].path, entry.Template)
		if err != nil {
			return err
		}
		s.explainTemplate(entry.Name, entry.Template, template)
		return s.createFromGGUF(ctx, entry.Name, store.OwnTag(entry), files, template)
	}
	s.options.Notify("Converting " + entry.Name + " to GGUF.")
	template, _ := chattemplate.Named(entry.Template)
	quantize := entry.Quantization
	if strings.EqualFold(quantize, "f16") { // what conversion gives
		quantize = ""
	}
	err := s.create(ctx, store.OwnTag(entry), files, template.WithPersonas(""), quantize)
	if err != nil && ctx.Err() == nil && !strings.Contains(err.Error(), "no space left") {
		return fmt.Errorf("%w (%w)", errCannotConvert, err)
	}
	return err
}
