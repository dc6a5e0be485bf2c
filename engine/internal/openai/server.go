// Package openai is the back end for any server with OpenAI's chat route. What a kind
// of server adds to that route is a Dialect, in a package of its own.
//
// Such a server has the models and the window that it was started with. It gives no
// digest of the weights, so a model is known only by what the server says of it.
package openai

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"fano/engine/internal/backend"
	"fano/engine/internal/retry"
	"fano/engine/internal/store"
	"fano/engine/internal/transport"
	"fano/internal/usage"
)

// A Dialect is what sets one kind of server apart. All but Kind may be left out.
type Dialect struct {
	Kind string
	// Owner is the owned_by of its models, by which it is recognised.
	Owner   string
	Version func(ctx context.Context, client *transport.Client) (string, error)
	// Inspect returns what the server knows of a model beyond its listing.
	Inspect func(ctx context.Context, client *transport.Client, id string) (Details, error)
	// Render returns the prompt that the server builds from the body of a chat request.
	Render func(ctx context.Context, client *transport.Client, chat Body) (string, error)
	// Options switch off the samplers that it has beyond the usual ones.
	Options Body
	// RenderedOptions are added to a prompt from Render, on the completion route.
	RenderedOptions func(backend.Sampling) Body
}

// Other is the dialect of a server that is not recognised. Servers disagree on the name
// of the repetition penalty, and ignore the one that is not theirs.
var Other = Dialect{Kind: "OpenAI-compatible server", Options: Body{"repetition_penalty": 1, "repeat_penalty": 1}}

// A Body is a request in JSON. It is a map because a struct's zeros are easily dropped.
type Body = map[string]any

// Details are the facts about a model that only some servers give.
type Details struct {
	Path, Template string
	Window, Slots  int
}

// A listing is a model as /v1/models has it.
type listing struct {
	ID      string
	Aliases []string
	OwnedBy string `json:"owned_by"`
	// Root and MaxModelLen are vLLM's and SGLang's, and Meta is llama-server's.
	Root        string
	MaxModelLen int `json:"max_model_len"`
	Meta        struct {
		Parameters int64 `json:"n_params"`
		Bytes      int64 `json:"size"`
	}
}

// A Server is a connection to such a server. It is safe for concurrent use.
type Server struct {
	client  *transport.Client
	dialect Dialect
	options backend.ServerOptions
	info    backend.ServerInfo
	// slots is how many calls it works on at once, or 0 if that is unknown.
	slots atomic.Int64
}

// New returns a connection to a server whose kind is known.
func New(client *transport.Client, dialect Dialect, options backend.ServerOptions) *Server {
	return &Server{client: client, dialect: dialect, options: options, info: backend.ServerInfo{Kind: dialect.Kind, Host: client.Host()}}
}

// Dial reaches a running server, and finds out which of the dialects it speaks.
func Dial(ctx context.Context, client *transport.Client, options backend.ServerOptions, dialects ...Dialect) (*Server, error) {
	s := New(client, Other, options)
	models, err := s.awaitModels(ctx)
	if err != nil {
		return nil, err
	}
	for _, dialect := range dialects {
		if len(models) > 0 && models[0].OwnedBy == dialect.Owner {
			s = New(client, dialect, options)
		}
	}
	if s.dialect.Version != nil {
		ctx, cancel := context.WithTimeout(ctx, backend.PingLimit)
		defer cancel()
		// The version is only for the record, but some servers list their models without a key.
		s.info.Version, err = s.dialect.Version(ctx, client)
		if backend.HasStatus(err, http.StatusUnauthorized) {
			return nil, err
		}
	}
	return s, nil
}

// awaitModels waits for a server that says it is still loading, as llama-server does.
func (s *Server) awaitModels(ctx context.Context) ([]listing, error) {
	notify := sync.OnceFunc(func() { s.options.Notify(s.info.Host + " is still loading its model; waiting for it.") })
	for began := time.Now(); ; time.Sleep(200 * time.Millisecond) {
		attempt, cancel := context.WithTimeout(ctx, backend.PingLimit)
		models, err := s.list(attempt)
		cancel()
		isLoading := backend.HasStatus(err, http.StatusServiceUnavailable) && strings.Contains(strings.ToLower(err.Error()), "loading")
		if !isLoading || time.Since(began) > backend.LoadLimit(s.options.Patience) {
			return models, err
		}
		notify()
	}
}

func (s *Server) list(ctx context.Context) ([]listing, error) {
	var answer struct{ Data []listing }
	err := s.client.JSON(ctx, "v1/models", nil, &answer)
	if err == nil && answer.Data == nil {
		err = errors.New("the answer lists no models")
	}
	return answer.Data, err
}

// Info describes the server.
func (s *Server) Info() backend.ServerInfo { return s.info }

// Ping succeeds if the server answers.
func (s *Server) Ping(ctx context.Context) error {
	_, err := s.list(ctx)
	return err
}

// Close has nothing to give back: the server keeps its model whoever calls it.
func (s *Server) Close() error { return nil }

// Advice says when the server has too few slots for a workload.
func (s *Server) Advice(w backend.Workload) string {
	slots := int(s.slots.Load())
	if slots == 0 || w.Calls <= slots {
		return ""
	}
	return fmt.Sprintf("%s works on %d calls at a time, so it may read a context more than once; start it with --parallel %d.", s.info.Host, slots, w.Calls)
}

// Served returns the names of the server's models.
func (s *Server) Served(ctx context.Context) ([]string, error) {
	models, err := retry.Query(ctx, s, s.options, s.list)
	return idsOf(models), err
}

func idsOf(models []listing) []string {
	var ids []string
	for _, model := range models {
		ids = append(ids, model.ID)
	}
	return ids
}

// find returns the id of the one model that an entry names. llama-server would answer
// to any name with whatever it has loaded, so this check is fano's to make.
func (s *Server) find(ctx context.Context, entry store.Entry) (string, error) {
	models, err := retry.Query(ctx, s, s.options, s.list)
	if err != nil {
		return "", fmt.Errorf("listing the server's models: %w", err)
	}
	exactly := func(name string) bool { return name == entry.Name || name == entry.Tag && name != "" }
	roughly := func(name string) bool { return strings.EqualFold(shortName(name), entry.Name) }
	for _, matches := range []func(string) bool{exactly, roughly} {
		found := slices.DeleteFunc(slices.Clone(models), func(m listing) bool { return !matches(m.ID) && !slices.ContainsFunc(m.Aliases, matches) })
		if len(found) == 1 {
			return found[0].ID, nil
		}
		if len(found) > 1 {
			return "", usage.Errorf("%s could be any of %q on %s; give --model the whole name", entry.Name, idsOf(found), s.info.Host)
		}
	}
	return "", usage.Errorf("the model %s %w by the %s at %s, which has %q; give --model one of those",
		entry.Name, backend.ErrNotServed, s.info.Kind, s.info.Host, idsOf(models))
}

// shortName drops the folder or owner before a model's name, and .gguf after it.
func shortName(id string) string {
	name := id[strings.LastIndexAny(id, `/\`)+1:]
	if strings.EqualFold(path.Ext(name), ".gguf") {
		return store.ModelNameOf(name)
	}
	return name
}
