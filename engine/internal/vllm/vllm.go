// Package vllm is what vLLM adds to OpenAI's routes. It is written from vLLM's source.
package vllm

import (
	"context"

	"fano/engine/internal/backend"
	"fano/engine/internal/openai"
	"fano/engine/internal/transport"
)

// Dialect is vLLM's.
var Dialect = openai.Dialect{
	Kind: "vLLM", Owner: "vllm", Version: version, Render: render,
	// A model's generation_config.json may set this.
	Options:         openai.Body{"repetition_penalty": 1},
	RenderedOptions: renderedOptions,
}

func version(ctx context.Context, client *transport.Client) (string, error) {
	var answer struct{ Version string }
	err := client.JSON(ctx, "version", nil, &answer)
	return answer.Version, err
}

// render goes by way of tokens, since no route gives the prompt as text.
func render(ctx context.Context, client *transport.Client, chat openai.Body) (string, error) {
	var tokenized struct{ Tokens []int }
	if err := client.JSON(ctx, "tokenize", chat, &tokenized); err != nil {
		return "", err
	}
	var detokenized struct{ Prompt string }
	err := client.JSON(ctx, "detokenize", openai.Body{"model": chat["model"], "tokens": tokenized.Tokens}, &detokenized)
	return detokenized.Prompt, err
}

func renderedOptions(s backend.Sampling) openai.Body {
	options := openai.Body{"add_special_tokens": false} // the template has put in the first token
	if s.TopLogprobs > 0 {
		options["logprobs"] = s.TopLogprobs
	}
	return options
}
