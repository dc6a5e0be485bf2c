package ollama

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ollama/ollama/api"
	ollamamodel "github.com/ollama/ollama/types/model"

	"fano/engine/internal/backend"
	"fano/engine/internal/chattemplate"
	"fano/engine/internal/store"
	"fano/internal/usage"
)

func trainedWindow(shown *api.ShowResponse) int {
	architecture, _ := shown.ModelInfo["general.architecture"].(string)
	window, _ := shown.ModelInfo[architecture+".context_length"].(float64)
	return int(window)
}

func checkUsable(name string, shown *api.ShowResponse) error {
	switch {
	case shown.RemoteHost != "" || shown.RemoteModel != "":
		return store.RemoteModelError(name)
	case len(shown.Capabilities) > 0 && !slices.Contains(shown.Capabilities, ollamamodel.CapabilityCompletion):
		return usage.Errorf("%s does not write text; choose a chat model", name)
	case isBare(shown.Template) && renderer(shown) == "":
		return chattemplate.MissingError(name)
	}
	return nil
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

func cannedMessages(shown *api.ShowResponse) []backend.Message {
	var messages []backend.Message
	for _, m := range shown.Messages {
		messages = append(messages, backend.Message{Role: m.Role, Content: m.Content})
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

// bareTemplate is what the server shows for a model that has none.
const bareTemplate = "{{ .Prompt }}"

func isBare(template string) bool { return strings.TrimSpace(template) == bareTemplate }

func (s *Server) show(ctx context.Context, tag string) (*api.ShowResponse, error) {
	shown, err := query(ctx, s, func(ctx context.Context) (*api.ShowResponse, error) {
		return s.client.Show(ctx, &api.ShowRequest{Model: tag})
	})
	if err != nil {
		return nil, fmt.Errorf("asking the server about %s: %w", tag, err)
	}
	return shown, nil
}

func isSplit(shown *api.ShowResponse) bool {
	count, _ := shown.ModelInfo["split.count"].(float64)
	return count > 1
}
