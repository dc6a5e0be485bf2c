package openai

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"time"

	"fano/engine/internal/backend"
	"fano/engine/internal/chattemplate"
	"fano/engine/internal/retry"
	"fano/engine/internal/store"
)

// A Model is a served model, as a backend.Backend.
type Model struct {
	server *Server
	// id is the server's name for it.
	id    string
	entry store.Entry
	// template is its Jinja template, or else a prompt that shows what that does. It is
	// empty if the server gives neither.
	template    string
	dateFormats []chattemplate.DateFormat
	// canThink is false only if its template shows that.
	canThink bool
	// window is the server's at the start, or 0 if it does not say.
	window int
}

// Open finds an entry among the models that the server has.
func (s *Server) Open(ctx context.Context, entry store.Entry) (backend.Backend, error) {
	id, err := s.find(ctx, entry)
	if err != nil {
		return nil, err
	}
	m := &Model{server: s, id: id, entry: entry, canThink: true}
	details, err := retry.Call(ctx, s, s.options, func() (Details, error) {
		// A llama-server with several models loads this one before it answers.
		ctx, cancel := context.WithTimeout(ctx, backend.LoadLimit(s.options.Patience))
		defer cancel()
		_, details, err := m.inspect(ctx)
		return details, err
	})
	if err != nil {
		return nil, fmt.Errorf("asking the server about %s: %w", id, err)
	}
	m.window = details.Window
	s.slots.Store(int64(details.Slots))
	if details.Template != "" {
		m.readTemplate(details.Template)
		return m, nil
	}
	return m, m.inferTemplate(ctx)
}

// Known returns a model whose Jinja template is known without asking the server.
func (s *Server) Known(entry store.Entry, template string) *Model {
	m := &Model{server: s, id: entry.Name, entry: entry}
	m.readTemplate(template)
	return m
}

func (m *Model) readTemplate(jinja string) {
	m.template = jinja
	m.canThink = chattemplate.CanThink(jinja)
	m.dateFormats = chattemplate.Pinnable(m.entry.Name, jinja, chattemplate.DateFormatsOf(jinja), m.server.options.Notify)
}

// inferTemplate learns what it can from the prompts that the server builds.
func (m *Model) inferTemplate(ctx context.Context) error {
	if m.server.dialect.Render == nil {
		return nil
	}
	const question = "Quince"
	prompt, err := retry.Query(ctx, m.server, m.server.options, func(ctx context.Context) (string, error) {
		return m.Render(ctx, backend.Probe(question, 0))
	})
	if backend.HasStatus(err, http.StatusNotFound) || backend.HasStatus(err, http.StatusForbidden) {
		return nil // a proxy passes only /v1
	}
	if err != nil {
		return fmt.Errorf("asking the server for a prompt of %s: %w", m.id, err)
	}
	formats := chattemplate.DatesIn(prompt, time.Now())
	m.dateFormats = chattemplate.Pinnable(m.entry.Name, prompt, formats, m.server.options.Notify)
	m.template, err = chattemplate.WithPinnedDate(prompt, question, formats)
	return err
}

func (m *Model) inspect(ctx context.Context) (listed listing, details Details, err error) {
	if inspect := m.server.dialect.Inspect; inspect != nil {
		if details, err = inspect(ctx, m.server.client, m.id); err != nil {
			return listed, details, err
		}
	}
	models, err := m.server.list(ctx)
	if err != nil {
		return listed, details, err
	}
	at := slices.IndexFunc(models, func(model listing) bool { return model.ID == m.id })
	if at < 0 {
		return listed, details, fmt.Errorf("%w: it no longer serves %s, but %q; no reply of another model was kept, so put the first one back",
			backend.ErrServerGone, m.id, idsOf(models))
	}
	listed = models[at]
	details.Path = cmp.Or(details.Path, listed.Root)
	details.Window = cmp.Or(details.Window, listed.MaxModelLen)
	return listed, details, nil
}

// Describe implements backend.Backend.
func (m *Model) Describe(ctx context.Context) (backend.ModelInfo, error) {
	listed, details, err := m.inspect(ctx)
	said := m.id
	if details.Path != "" && details.Path != m.id {
		said += " from " + details.Path
	}
	if listed.Meta.Parameters > 0 {
		said += fmt.Sprintf(", %d parameters in %d bytes", listed.Meta.Parameters, listed.Meta.Bytes)
	}
	info := m.Info(cmp.Or(details.Template, m.template))
	// The name is hashed too, so that two models of which the same is said share no calls.
	info.Weights = fmt.Sprintf("unverified:%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", m.entry.Name, said)))
	info.Unverified = said
	info.Parameters = listed.Meta.Parameters
	info.Bytes = listed.Meta.Bytes
	info.Window = details.Window
	return info, err
}

// Info is the part of the model's description that follows from its name and a template.
func (m *Model) Info(template string) backend.ModelInfo {
	return backend.ModelInfo{
		Name: m.entry.Name, Tag: m.id, Paper: m.entry.Paper,
		Template: fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", m.server.dialect.Kind, template))),
		CanThink: m.canThink, OpensThought: chattemplate.OpensThought(template),
	}
}

// Prepare implements backend.Backend. There is nothing to choose on such a server.
func (m *Model) Prepare(ctx context.Context, window int, w backend.Workload) (backend.Placement, error) {
	return backend.Placement{Window: cmp.Or(m.window, window), Fixed: true, Calls: w.Calls}, backend.Greet(ctx, m, window)
}

// Render implements backend.Renderer.
func (m *Model) Render(ctx context.Context, request backend.Request) (string, error) {
	render := m.server.dialect.Render
	if render == nil || len(request.Messages) == 0 {
		return "", nil
	}
	prompt, err := render(ctx, m.server.client, m.conversation(request))
	if err != nil {
		return "", err
	}
	return chattemplate.WithPinnedDate(prompt, request.Messages[0].Content, m.dateFormats)
}
