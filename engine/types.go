package engine

import (
	"fano/engine/internal/backend"
	"fano/engine/internal/chattemplate"
)

// The types that the back ends share are declared beneath this package, so that they can
// import them. "go doc ./engine/internal/backend" shows their fields.
type (
	// A Backend is one model on one kind of server, without this package's guards.
	Backend = backend.Backend
	// A Token is the next piece of a Backend's reply.
	Token = backend.Token
	// A StatusError is an HTTP status other than success. One that blames the request is not retried.
	StatusError = backend.StatusError

	// ServerOptions adjust Connect. The zero value is fit for use.
	ServerOptions = backend.ServerOptions
	// ServerInfo describes a server for the record.
	ServerInfo = backend.ServerInfo
	// ModelInfo identifies a model and says what it can do.
	ModelInfo = backend.ModelInfo
	// A Workload says how a model will be called.
	Workload = backend.Workload
	// A Placement says where a loaded model sits.
	Placement = backend.Placement

	// A Request is one chat call.
	Request = backend.Request
	// A Message is one turn of a conversation.
	Message = backend.Message
	// Sampling holds every option that changes what a model writes.
	Sampling = backend.Sampling
	// A Reply is what a model did with a request. A fault of the server is never a Reply.
	Reply = backend.Reply
	// A Logprob is a token that a reply could have begun with, and the natural logarithm of its probability.
	Logprob = backend.Logprob
	// A Stop says why a reply ended.
	Stop = backend.Stop
)

const (
	// StopFinished means that the model ended the reply itself.
	StopFinished = backend.StopFinished
	// StopMaxTokens means that the reply reached Sampling.MaxTokens.
	StopMaxTokens = backend.StopMaxTokens
	// StopWindowFull means that prompt and reply filled the window.
	StopWindowFull = backend.StopWindowFull
	// StopLoop means that the reply was cut off while repeating itself.
	StopLoop = backend.StopLoop
	// StopRefused means that the prompt alone is larger than the window.
	StopRefused = backend.StopRefused
)

// Private is the host name that asks Connect to start a server of its own.
const Private = backend.Private

var (
	// ErrServerGone means that the server did not come back within the patience, or
	// that it now has another model under the same name.
	ErrServerGone = backend.ErrServerGone
	// ErrNotServed means that a server was started with other models than the one asked for.
	ErrNotServed = backend.ErrNotServed
	// ErrNoTemplate marks the refusal of a model that would run without a chat template.
	ErrNoTemplate = chattemplate.ErrNoTemplate
)
