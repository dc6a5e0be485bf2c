package ollama

import (
	"context"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/backend"
	"fano/engine/internal/chattemplate"
)

// Render implements backend.Renderer.
func (m *model) Render(ctx context.Context, request backend.Request) (string, error) {
	return m.render(ctx, *m.wireRequest(request))
}

// render returns the prompt that the model gets for a chat request.
func (m *model) render(ctx context.Context, chat api.ChatRequest) (prompt string, err error) {
	chat.DebugRenderOnly = true
	err = m.server.stream(ctx, "api/chat", chat, func(chunk api.ChatResponse) error {
		if chunk.DebugInfo != nil {
			prompt = chunk.DebugInfo.RenderedTemplate
		}
		return nil
	})
	if err != nil || len(chat.Messages) == 0 {
		return prompt, err
	}
	return chattemplate.WithPinnedDate(prompt, chat.Messages[0].Content, m.dateFormats)
}

// send streams the reply to a chat request. Ollama gives a Jinja template no date
// but today's, so a prompt with a date is rendered first and then sent as it stands.
func (m *model) send(ctx context.Context, chat *api.ChatRequest, each func(api.ChatResponse) error) error {
	if len(m.dateFormats) == 0 {
		return m.server.stream(ctx, "api/chat", chat, each)
	}
	prompt, err := m.render(ctx, *chat)
	if err != nil {
		return err
	}
	return m.server.stream(ctx, "api/generate", api.GenerateRequest{
		Model: chat.Model, Prompt: prompt, Raw: true, Think: chat.Think, Options: chat.Options, KeepAlive: chat.KeepAlive,
		Truncate: chat.Truncate, Shift: chat.Shift, Logprobs: chat.Logprobs, TopLogprobs: chat.TopLogprobs,
	}, each)
}
