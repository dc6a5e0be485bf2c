package backend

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
	// Unverified is what a server that gives no digest does say of the weights. Weights is
	// then "unverified:" and a hash of that text and the model's name.
	Unverified string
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
	// Window is the most tokens that it was trained on, or that a server with a fixed
	// window gives it; 0 when unknown.
	Window   int
	CanThink bool
	// OpensThought means that its template ends each prompt inside a thought.
	OpensThought bool
}

// A Placement says where a loaded model sits.
type Placement struct {
	// Window is what the server granted, which can be less than was asked.
	Window int
	// Bytes is the memory in use, and GPUBytes the part of it on a GPU. Both are
	// 0 when the server does not say.
	Bytes, GPUBytes int64
	// Fixed means that the server has the window that it was started with, whatever is asked.
	Fixed bool
	// Calls is how many to keep in flight, and Slots how many prompts a private server holds.
	Calls, Slots int
}

// Device is "gpu", "spill" (partly on the CPU), "cpu" or "unknown".
func (p Placement) Device() string {
	switch {
	case p.Bytes == 0:
		return "unknown"
	case p.GPUBytes == 0:
		return "cpu"
	case p.GPUBytes < p.Bytes:
		return "spill"
	default:
		return "gpu"
	}
}

// A Workload says how a model will be called.
type Workload struct {
	// Calls is how many are to be in flight, each on a context of its own. 0 leaves it
	// to a private server, up to Most, and means 1 on any other.
	Calls, Most int
	// Asides means that calls without the context come between those with it.
	Asides bool
}
