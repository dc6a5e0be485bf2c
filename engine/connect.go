package engine

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"strings"

	"fano/engine/internal/backend"
	"fano/engine/internal/llamacpp"
	"fano/engine/internal/ollama"
	"fano/engine/internal/openai"
	"fano/engine/internal/transport"
	"fano/engine/internal/vllm"
	"fano/internal/usage"
)

// dialects are the OpenAI-compatible servers of which fano knows more than that.
var dialects = []openai.Dialect{llamacpp.Dialect, vllm.Dialect}

// Connect reaches the server at host and finds out its kind, or starts one if host is
// Private. An empty host means OLLAMA_HOST, else an Ollama at its usual local port, else
// Private. FANO_API_KEY, if set, is sent as a bearer token.
func Connect(ctx context.Context, host string, options ServerOptions) (*Server, error) {
	connection, err := connectTo(ctx, strings.TrimSpace(host), withDefaults(options))
	if err != nil {
		return nil, err
	}
	return NewServer(connection, options), nil
}

func connectTo(ctx context.Context, host string, options ServerOptions) (Connection, error) {
	wantsLlamaServer := strings.EqualFold(options.Engine, backend.LlamaServer)
	if options.Engine != "" && !wantsLlamaServer && !strings.EqualFold(options.Engine, backend.Ollama) {
		return nil, usage.Errorf("there is no --engine %q; use ollama or llama-server, or start another server yourself and name it with --host", options.Engine)
	}
	if host == "" && !wantsLlamaServer {
		host = backend.Getenv("OLLAMA_HOST")
		if host == "" {
			if local, err := dialLocalOllama(ctx, options); err == nil {
				return local, nil
			}
		}
	}
	if host != "" && !strings.EqualFold(host, Private) {
		return dial(ctx, host, options)
	}
	onlyLlamaServer := !isInstalled("ollama") && isInstalled("llama-server")
	if wantsLlamaServer || options.Engine == "" && onlyLlamaServer && !options.Installing {
		return llamacpp.Start(ctx, options)
	}
	return ollama.Start(ctx, options)
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

func newClient(host string) (*transport.Client, error) {
	address, err := transport.ParseAddress(host)
	if err != nil {
		return nil, err
	}
	return transport.New(address, backend.Getenv(transport.KeyVariable)), nil
}

func dialLocalOllama(ctx context.Context, options ServerOptions) (Connection, error) {
	client, err := newClient("127.0.0.1")
	if err != nil {
		return nil, err
	}
	return ollama.Dial(ctx, client, options)
}

// dial tries Ollama's routes first, because Ollama also has OpenAI's, on which it cuts prompts.
func dial(ctx context.Context, host string, options ServerOptions) (Connection, error) {
	client, err := newClient(host)
	if err != nil {
		return nil, err
	}
	asOllama, ollamaErr := ollama.Dial(ctx, client, options)
	if ollamaErr == nil {
		return asOllama, checkOptions(asOllama.Info(), options)
	}
	asOpenAI, openAIErr := openai.Dial(ctx, client, options, dialects...)
	if openAIErr == nil {
		return asOpenAI, checkOptions(asOpenAI.Info(), options)
	}
	for _, err := range []error{openAIErr, ollamaErr} {
		if status, _ := errors.AsType[backend.StatusError](err); status.Code == http.StatusUnauthorized {
			return nil, usage.Errorf("%s answers %w", client.Host(), status)
		}
	}
	return nil, fmt.Errorf("no Ollama answers at %s, and no OpenAI-compatible server (%w); start one, or pass --host private", client.Host(), openAIErr)
}

// checkOptions refuses what a running server would silently not obey.
func checkOptions(server ServerInfo, options ServerOptions) error {
	if options.Engine != "" && !strings.EqualFold(options.Engine, server.Kind) {
		return usage.Errorf("--engine %s names what --host private starts, and at %s is a running %s; leave one of them out", options.Engine, server.Host, server.Kind)
	}
	if options.Threads > 0 && server.Kind != backend.Ollama {
		return usage.Errorf("the %s at %s keeps the threads that it was started with; leave out --threads", server.Kind, server.Host)
	}
	return nil
}
