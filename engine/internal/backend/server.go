package backend

import (
	"os"
	"strings"
	"time"
)

// Private is the host name that asks Connect to start a server of its own.
const Private = "private"

// The kinds of server that fano can start, as ServerOptions.Engine and ServerInfo.Kind name them.
const (
	Ollama      = "Ollama"
	LlamaServer = "llama-server"
)

// PingLimit is how long a server may take to say that it is there.
const PingLimit = 10 * time.Second

// ServerOptions adjust Connect. The zero value is fit for use.
type ServerOptions struct {
	// Spare means that other servers can take over, so that a call fails with
	// ErrServerGone at once when this one is away or has stalled.
	Spare bool
	// Installing makes a private server work on the user's own store alone, so
	// that what it pulls stays there.
	Installing bool
	// Engine is what a private server is: "ollama" or "llama-server", in any case. Empty
	// means Ollama, unless only llama-server is installed.
	Engine string
	// Threads is how many a model gets on the CPU. 0 leaves it to the server.
	Threads int
	// Brief is for a few calls that may soon be followed by more. It leaves to the server
	// how long the model stays loaded; otherwise it stays until Close.
	Brief bool
	// Patience replaces DefaultPatience.
	Patience time.Duration
	// Notify hears of retries and slow steps, one sentence at a time.
	Notify func(message string)
}

// ServerInfo describes a server for the record.
type ServerInfo struct {
	// Kind is "Ollama", "llama-server", "vLLM" or "OpenAI-compatible server".
	Kind string
	// Host is the server's address, or Private.
	Host    string
	Version string
	// Settings are those that a private server was started with. No route reports them.
	Settings map[string]string
}

// Getenv reads the environment as Ollama does: Windows' "set" keeps the quotes.
func Getenv(name string) string {
	return strings.Trim(strings.TrimSpace(os.Getenv(name)), `"'`)
}

// LoadLimit is how long a load may take while the server still answers. Large weights
// on a slow disk take far longer than any reply, and an aborted load starts from nothing.
func LoadLimit(patience time.Duration) time.Duration { return max(12*patience, 30*time.Second) }
