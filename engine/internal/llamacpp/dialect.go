// Package llamacpp is what llama.cpp's llama-server adds to OpenAI's routes, and a
// private one that runs GGUF files where they lie.
package llamacpp

import (
	"context"
	"net/url"

	"fano/engine/internal/backend"
	"fano/engine/internal/openai"
	"fano/engine/internal/transport"
)

// Dialect is llama-server's.
var Dialect = openai.Dialect{
	Kind: backend.LlamaServer, Owner: "llamacpp", Version: version, Inspect: inspect, Render: render,
	// The server's flags and the GGUF file's metadata can switch any of these on.
	Options: openai.Body{
		"samplers":       []string{"top_k", "top_p", "min_p", "temperature"},
		"repeat_penalty": 1, "typical_p": 1, "dry_multiplier": 0, "xtc_probability": 0, "top_n_sigma": -1,
		"mirostat": 0, "dynatemp_range": 0, "ignore_eos": false, "cache_prompt": true,
	},
	RenderedOptions: func(s backend.Sampling) openai.Body { return openai.Body{"n_probs": s.TopLogprobs} },
}

type properties struct {
	Build    string `json:"build_info"`
	Path     string `json:"model_path"`
	Template string `json:"chat_template"`
	Slots    int    `json:"total_slots"`
	Defaults struct {
		Window int `json:"n_ctx"`
	} `json:"default_generation_settings"`
}

func version(ctx context.Context, client *transport.Client) (string, error) {
	var p properties
	err := client.JSON(ctx, "props", nil, &p)
	return p.Build, err
}

// inspect names the model, which matters to a server that has several.
func inspect(ctx context.Context, client *transport.Client, id string) (openai.Details, error) {
	var p properties
	err := client.JSON(ctx, "props?model="+url.QueryEscape(id), nil, &p)
	return openai.Details{Path: p.Path, Template: p.Template, Window: p.Defaults.Window, Slots: p.Slots}, err
}

func render(ctx context.Context, client *transport.Client, chat openai.Body) (string, error) {
	var answer struct{ Prompt string }
	err := client.JSON(ctx, "apply-template", chat, &answer)
	return answer.Prompt, err
}
