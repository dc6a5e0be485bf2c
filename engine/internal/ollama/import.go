package ollama

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/backend"
	"fano/engine/internal/chattemplate"
	"fano/engine/internal/store"
	"fano/internal/usage"
)

// ImportOptions adjust Import.
type ImportOptions struct {
	// Catalog is the one in which the model's name will be looked up.
	Catalog *store.Catalog
	// Replace allows it to take the place of another model of the same name.
	Replace bool
}

// Import installs a parcel. The Name that it returns selects that very model.
func (s *Server) Import(ctx context.Context, p store.Parcel, options ImportOptions) (backend.ModelInfo, error) {
	tag := store.OwnPrefix + p.Name
	if !store.ValidOwnName.MatchString(p.Name) {
		tag = store.OwnPrefix + store.PlainName(p.Name)
	}
	// The old tag is kept if the name leads to it here too.
	if entry, err := options.Catalog.Resolve(p.Name); err == nil && (store.Installed{Tag: p.Tag}).Is(entry) {
		tag = p.Tag
	}
	listed, err := s.listed(ctx)
	if err != nil {
		return backend.ModelInfo{}, err
	}
	taken := slices.ContainsFunc(listed, func(m api.ListModelResponse) bool { return store.SameTag(m.Name, tag) })
	templateIsOpen := p.Recipe.Template == "" && p.Recipe.Renderer == "" && store.NamedTemplate(p) == ""
	standIn := s.adapt(&p)
	if taken && !options.Replace {
		have, err := s.checkSame(ctx, tag, p)
		if err != nil {
			return backend.ModelInfo{}, err
		}
		if templateIsOpen && have.Template != p.Recipe.Template { // runs that were begun with it must be able to go on
			s.options.Notify(p.Name + " keeps the chat template that it was installed with. --replace installs it anew.")
			p.Recipe = have
			standIn = nil
		}
	}
	info, err := s.install(ctx, tag, p, taken)
	if err != nil {
		return backend.ModelInfo{}, err
	}
	if p.Recipe.Template == "" && p.Recipe.Renderer == "" {
		s.explainBuiltIn(ctx, p.Name, tag)
	}
	if standIn != nil {
		s.explainTemplate(p.Name, store.NamedTemplate(p), *standIn)
	}
	installed, err := s.List(ctx)
	if err != nil {
		return backend.ModelInfo{}, err
	}
	info.Name = p.Name
	if !store.Selects(options.Catalog, p.Name, tag, installed) {
		info.Name = options.Catalog.NameOf(info.Tag, installed)
	}
	if weights, _, _ := strings.Cut(info.Weights, "/"); weights != store.WeightsOf(p) {
		s.options.Notify(fmt.Sprintf("Warning: the server rewrote the weights of %s, so runs begun elsewhere cannot go on here; use the same Ollama on both sides.", info.Name))
	}
	if p.TemplateDigest != "" && info.Template != p.TemplateDigest {
		s.options.Notify(fmt.Sprintf("Warning: this server builds the prompts of %s with another template than the one that it came from; "+
			"use the same Ollama on both sides, with --host private.", info.Name))
	}
	return info, nil
}

// adapt fits a recipe from one generation of servers to the other. It returns the
// template that stands in for the file's own, if one has to.
func (s *Server) adapt(p *store.Parcel) (standIn *chattemplate.Template) {
	p.Recipe.Parameters = maps.Clone(p.Recipe.Parameters)
	if s.runsLlamaServer() {
		delete(p.Recipe.Parameters, "typical_p") // it is refused there, and every call sets it
		return nil
	}
	if p.Recipe.Template != "" || p.Recipe.Renderer != "" {
		return nil
	}
	template, err := store.TemplateOfGGUF(p.Files[0].Path, store.NamedTemplate(*p))
	if err != nil {
		return nil // install reports a model that has no template
	}
	store.UseTemplate(&p.Recipe, template)
	return &template
}

// checkSame guards an installed model, and returns its recipe. One that fano imported
// may get a new template.
func (s *Server) checkSame(ctx context.Context, tag string, p store.Parcel) (store.Recipe, error) {
	shown, err := s.show(ctx, tag)
	if err != nil {
		return store.Recipe{}, err
	}
	have := recipeOf(shown)
	want := p.Recipe
	if len(have.Parameters)+len(want.Parameters) == 0 {
		have.Parameters = want.Parameters
	}
	if weightsDigest(shown.Modelfile) == store.WeightsOf(p) && (strings.HasPrefix(tag, store.OwnPrefix) || reflect.DeepEqual(have, want)) {
		return have, nil
	}
	return store.Recipe{}, usage.Errorf("another model is installed as %s; pass --name to keep both, or --replace", p.Name)
}

// install leaves no model behind that Open would refuse, and spoils none that is there.
func (s *Server) install(ctx context.Context, tag string, p store.Parcel, taken bool) (backend.ModelInfo, error) {
	request, err := s.createRequest(p)
	if err != nil {
		return backend.ModelInfo{}, err
	}
	for _, file := range p.Files {
		if err := s.upload(ctx, localFile{path: file.Path, sha256: file.SHA256}); err != nil {
			return backend.ModelInfo{}, fmt.Errorf("copying %s to the server: %w", file.Path, err)
		}
	}
	create := func(tag string) (*model, error) {
		request.Model = tag
		err := untilSuccess(func(report func(api.ProgressResponse) error) error { return s.client.Create(ctx, request, report) }, nil)
		if err != nil {
			return nil, fmt.Errorf("installing %s: %w; if the model is newer than the server (Ollama %s), update that", p.Name, err, s.info.Version)
		}
		return s.open(ctx, store.Entry{Name: p.Name, Tag: tag})
	}
	trial := tag
	if taken {
		trial = store.OwnPrefix + "trial:" + rand.Text()
	}
	created, err := create(trial)
	if err != nil || taken {
		defer s.remove(ctx, trial)
	}
	if err == nil && taken {
		created, err = create(tag)
	}
	if errors.Is(err, chattemplate.ErrNoTemplate) && !s.runsLlamaServer() {
		err = usage.Errorf("%s %w (Ollama %s cannot read the file's own); pass --template with its format (%s), or use Ollama 0.30 or later",
			p.Name, chattemplate.ErrNoTemplate, s.info.Version, chattemplate.FamilyNames)
	}
	if err != nil {
		return backend.ModelInfo{}, err
	}
	return created.info, nil
}

// remove tidies up, also after Ctrl-C.
func (s *Server) remove(ctx context.Context, tag string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	_ = s.client.Delete(ctx, &api.DeleteRequest{Model: tag})
}

// createRequest never sets From, which would start a download.
func (s *Server) createRequest(p store.Parcel) (*api.CreateRequest, error) {
	r := p.Recipe
	request := &api.CreateRequest{
		Files: map[string]string{}, Adapters: map[string]string{},
		Template: r.Template, Renderer: r.Renderer, Parser: r.Parser, System: r.System, Parameters: r.Parameters,
	}
	if r.Renderer != "" { // or the server would guess one, which changes the digest
		request.Template = cmp.Or(r.Template, bareTemplate)
	}
	if r.License != "" {
		request.License = r.License
	}
	for _, m := range r.Messages {
		request.Messages = append(request.Messages, api.Message{Role: m.Role, Content: m.Content})
	}
	for i, file := range p.Files {
		files := request.Files
		if file.Adapter {
			files = request.Adapters //nolint:staticcheck // older servers still take them
		}
		name, err := s.uploadName(file.Path, i)
		if err != nil {
			return nil, err
		}
		files[name] = "sha256:" + file.SHA256
	}
	return request, nil
}
