package ollama

import (
	"context"
	"errors"
	"fmt"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/store"
	"fano/internal/usage"
)

var errNotInstalled = errors.New("is not installed")

func (s *Server) listed(ctx context.Context) ([]api.ListModelResponse, error) {
	list, err := query(ctx, s, s.client.List)
	if err != nil {
		return nil, fmt.Errorf("listing the server's models: %w", err)
	}
	return list.Models, nil
}

// installed finds the entry's own files on the server, or else its tag. A model
// that is missing is a usage error.
func (s *Server) installed(ctx context.Context, entry store.Entry) (api.ListModelResponse, error) {
	list, err := s.listed(ctx)
	if err != nil {
		return api.ListModelResponse{}, err
	}
	for _, tag := range store.TagsOf(entry) {
		for _, listed := range list {
			if store.SameTag(listed.Name, tag) {
				return listed, nil
			}
		}
	}
	return api.ListModelResponse{}, usage.Errorf(
		"the model %[1]s %[2]w; run \"fano models pull %[1]s\" or \"fano models import\", or see \"fano models list\" for the names", entry.Name, errNotInstalled)
}

// List returns the server's local models.
func (s *Server) List(ctx context.Context) ([]store.Installed, error) {
	list, err := s.listed(ctx)
	if err != nil {
		return nil, err
	}
	var models []store.Installed
	for _, m := range list {
		if m.RemoteHost == "" && m.RemoteModel == "" && !store.IsCloudTag(m.Name) {
			models = append(models, store.Installed{Tag: m.Name, Bytes: m.Size, Quantization: m.Details.QuantizationLevel, Window: m.Details.ContextLength})
		}
	}
	return models, nil
}

// FillWindows asks for the windows that older servers leave out of their list. A
// model that the server cannot describe keeps none.
func (s *Server) FillWindows(ctx context.Context, models []store.Installed) {
	ctx, cancel := context.WithTimeout(ctx, s.options.Patience)
	defer cancel()
	for i := range models {
		if models[i].Window > 0 {
			continue
		}
		if shown, err := s.client.Show(ctx, &api.ShowRequest{Model: models[i].Tag}); err == nil {
			models[i].Window = trainedWindow(shown)
		}
	}
}
