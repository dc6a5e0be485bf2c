package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/ollama/ollama/api"
	ollamamodel "github.com/ollama/ollama/types/model"

	"fano/internal/usage"
)

// ModelInfo identifies a model and says what it can do.
type ModelInfo struct {
	Name string
	// Tag is what the server calls it.
	Tag string
	// Paper is its name in the paper's tables, if it is there.
	Paper string
	// Weights is the SHA-256 of the weights. For a split model it is that of the first
	// part, a slash, and that of the server's list of all parts.
	Weights string
	// Template is the SHA-256 of all that the server puts around a prompt: the
	// chat template, the system prompt, canned messages and stop strings.
	Template string
	System   string
	// Defaults are the model's own parameters in one spelling and order, such as
	// `stop "</s>", temperature 0.6`.
	Defaults     string
	Architecture string
	Quantization string
	// Parameters counts the weights; 0 when unknown.
	Parameters int64
	Bytes      int64
	// Window is the most tokens that it was trained on; 0 when unknown.
	Window   int
	CanThink bool
	// OpensThought means that its template ends each prompt inside a thought.
	OpensThought bool
}

// A Model is an installed model on a server. It is safe for concurrent use.
type Model struct {
	server *Server
	info   ModelInfo
	// calledTag is the tag that gets the calls: its own, or that of a copy with a fixed date.
	calledTag string
	// called is what that tag stood for at first, and checkedDigest the last listing that was found to mean the same.
	called        identity
	checkedDigest atomic.Value
	stops         []string
	// dateFormats are the ways in which its Jinja template writes today's date.
	dateFormats []dateFormat
	// thinksUnasked means that its template opens a thought, though the server takes
	// it for a model that cannot think, and would refuse to be asked.
	thinksUnasked bool
	// prefillPace is the slowest prefill seen, in nanoseconds per prompt byte.
	prefillPace atomic.Int64
}

// Info describes the model.
func (m *Model) Info() ModelInfo { return m.info }

// Open finds an entry's model on the server without loading it. A local GGUF
// file is installed first; nothing is downloaded.
func (s *Server) Open(ctx context.Context, entry Entry) (*Model, error) {
	if entry.Path != "" {
		tag, err := s.installGGUF(ctx, entry)
		if err != nil {
			return nil, err
		}
		entry.Hub, entry.Tag = nil, tag
	}
	listed, err := s.installed(ctx, entry)
	if err != nil {
		return nil, err
	}
	if listed.RemoteHost != "" || listed.RemoteModel != "" {
		return nil, remoteModelError(entry.Name)
	}
	shown, err := s.show(ctx, listed.Name)
	if err != nil {
		return nil, err
	}
	if err := checkUsable(entry.Name, shown); err != nil {
		return nil, err
	}
	switchable := slices.Contains(shown.Capabilities, ollamamodel.CapabilityThinking)
	m := &Model{
		server: s, calledTag: listed.Name, called: identityOf(listed, shown), stops: stopStrings(shown.Parameters),
		thinksUnasked: !switchable && opensThought(shown.Template),
	}
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	parameters, _ := shown.ModelInfo["general.parameter_count"].(float64)
	m.info = ModelInfo{
		Name: entry.Name, Tag: listed.Name, Paper: entry.Paper,
		Weights: m.called.weights, Template: m.called.template, System: shown.System,
		Defaults: normalDefaults(shown.Parameters), Parameters: int64(parameters),
		Architecture: architecture, Quantization: shown.Details.QuantizationLevel, Bytes: listed.Size,
		Window: trainedWindow(shown), CanThink: switchable || m.thinksUnasked, OpensThought: opensThought(shown.Template),
	}
	if err := m.pinDate(ctx, shown.Template); err != nil {
		return nil, err
	}
	return m, nil
}

func trainedWindow(shown *api.ShowResponse) int {
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	window, _ := shown.ModelInfo[architecture+".context_length"].(float64)
	return int(window)
}

func checkUsable(name string, shown *api.ShowResponse) error {
	switch {
	case shown.RemoteHost != "" || shown.RemoteModel != "":
		return remoteModelError(name)
	case len(shown.Capabilities) > 0 && !slices.Contains(shown.Capabilities, ollamamodel.CapabilityCompletion):
		return usage.Errorf("%s does not write text; choose a chat model", name)
	case isBare(shown.Template) && renderer(shown) == "":
		return noTemplateError(name)
	}
	return nil
}

var errNotInstalled = errors.New("is not installed")

func (s *Server) listed(ctx context.Context) ([]api.ListModelResponse, error) {
	list, err := ask(ctx, s, s.client.List)
	if err != nil {
		return nil, fmt.Errorf("listing the server's models: %w", err)
	}
	return list.Models, nil
}

// installed finds the entry's own files on the server, or else its tag. A model
// that is missing is a usage error.
func (s *Server) installed(ctx context.Context, entry Entry) (api.ListModelResponse, error) {
	list, err := s.listed(ctx)
	if err != nil {
		return api.ListModelResponse{}, err
	}
	for _, tag := range entry.tags() {
		for _, listed := range list {
			if sameTag(listed.Name, tag) {
				return listed, nil
			}
		}
	}
	return api.ListModelResponse{}, usage.Errorf(
		"the model %[1]s %[2]w; run \"fano models pull %[1]s\" or \"fano models import\", or see \"fano models list\" for the names", entry.Name, errNotInstalled)
}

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
	return slices.ContainsFunc(entry.tags(), func(tag string) bool { return sameTag(i.Tag, tag) })
}

// Among returns the model that the entry would run as. A local file needs no pull.
func (e Entry) Among(installed []Installed) (Installed, bool) {
	if e.Path != "" {
		model, err := readGGUF(e.Path)
		if err != nil {
			return Installed{}, false
		}
		window := model.KV().ExactKeyValue(model.KV().Architecture() + ".context_length").Uint()
		return Installed{Bytes: fileSize(e.Path), Quantization: cmp.Or(e.Quantization, model.KV().FileType().String()), Window: int(window)}, true
	}
	for _, tag := range e.tags() {
		if i := slices.IndexFunc(installed, func(m Installed) bool { return sameTag(m.Tag, tag) }); i >= 0 {
			return installed[i], true
		}
	}
	return Installed{}, false
}

// List returns the server's local models.
func (s *Server) List(ctx context.Context) ([]Installed, error) {
	list, err := s.listed(ctx)
	if err != nil {
		return nil, err
	}
	var models []Installed
	for _, m := range list {
		if m.RemoteHost == "" && m.RemoteModel == "" && !isCloudTag(m.Name) {
			models = append(models, Installed{m.Name, m.Size, m.Details.QuantizationLevel, m.Details.ContextLength})
		}
	}
	return models, nil
}

// FillWindows asks for the windows that older servers leave out of their list. A
// model that the server cannot describe keeps none.
func (s *Server) FillWindows(ctx context.Context, models []Installed) {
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

func sameTag(a, b string) bool {
	return a != "" && b != "" && ollamamodel.ParseName(a).EqualFold(ollamamodel.ParseName(b))
}

func isCloudTag(tag string) bool {
	tag = strings.ToLower(tag)
	return strings.HasSuffix(tag, ":cloud") || strings.Contains(tag, ":") && strings.HasSuffix(tag, "-cloud")
}

func remoteModelError(name string) error {
	return usage.Errorf("%s runs on a remote server, and fano measures local models only; choose one from \"fano models list\"", name)
}

var (
	fromLine     = regexp.MustCompile(`(?m)^(?:FROM|ADAPTER) .*sha256[-:]([0-9a-f]{64})\s*$`)
	rendererLine = regexp.MustCompile(`(?m)^RENDERER (\S+)`)
	stopLine     = regexp.MustCompile(`(?m)^stop\s+(".*")$`)
)

// weightsDigest reads the Modelfile, because the digest that the server lists is
// the manifest's. A vision tower or an adapter is joined on with a plus.
func weightsDigest(modelfile string) string {
	var digests []string
	for _, match := range fromLine.FindAllStringSubmatch(modelfile, -1) {
		digests = append(digests, match[1])
	}
	return strings.Join(digests, "+")
}

// renderer names the server's built-in chat format, if the model uses one.
func renderer(shown *api.ShowResponse) string {
	if match := rendererLine.FindStringSubmatch(shown.Modelfile); match != nil {
		return match[1]
	}
	return shown.Renderer
}

func cannedMessages(shown *api.ShowResponse) []Message {
	var messages []Message
	for _, m := range shown.Messages {
		messages = append(messages, Message{m.Role, m.Content})
	}
	return messages
}

func stopStrings(parameters string) []string {
	stops := []string{}
	for _, match := range stopLine.FindAllStringSubmatch(parameters, -1) {
		if stop, err := strconv.Unquote(match[1]); err == nil {
			stops = append(stops, stop)
		}
	}
	slices.Sort(stops)
	return stops
}

// normalDefaults sorts the parameters, which the server lists in any order.
func normalDefaults(parameters string) string {
	var pairs []string
	for line := range strings.Lines(parameters) {
		name, value, found := strings.Cut(strings.TrimSpace(line), " ")
		value = strings.TrimSpace(value)
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			value = strconv.FormatFloat(number, 'g', 7, 64) // some pass through a float32
		}
		if found {
			pairs = append(pairs, name+" "+value)
		}
	}
	slices.Sort(pairs)
	return strings.Join(slices.Compact(pairs), ", ")
}
