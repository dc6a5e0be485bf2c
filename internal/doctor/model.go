package doctor

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"fano/engine"
)

// smallWindow is tried when the planned one does not load, and tinyWindow is quick to fill.
const smallWindow, tinyWindow = 1024, 256

// window loads the model as the planned run would.
func (e *exam) window(ctx context.Context) (Result, error) {
	need := engine.Need{ContextTokens: e.Length, ReplyTokens: e.MaxTokens}.Window()
	asked := need
	trained := e.model.Info().Window
	if trained > 0 {
		asked = min(need, trained)
	}
	var err error
	if e.placement, err = e.model.Load(ctx, asked); err != nil {
		var smallErr error
		if e.placement, smallErr = e.model.Load(ctx, min(asked, smallWindow)); smallErr != nil {
			e.halted = "the model does not load"
			return Result{}, err
		}
		return fail(failure(err).Finding, "free some memory, choose a smaller quantization, or lower --lengths or --max-tokens"), nil
	}
	granted := e.placement.Window
	switch {
	case granted < asked && trained > 0:
		return fail(fmt.Sprintf("%d tokens granted of %d asked, though it was trained on %d", granted, asked, trained),
			"remove whatever caps num_ctx, such as a proxy, or pass --host private"), nil
	case e.placement.Fixed && trained == 0:
		return warn(fmt.Sprintf("the server does not say; contexts of %d and replies of %d need about %d tokens", e.Length, e.MaxTokens, need),
			"see that it was started with at least that many"), nil
	case e.placement.Fixed && granted < need:
		return warn(fmt.Sprintf("the server was started with %d tokens; contexts of %d and replies of %d need about %d", granted, e.Length, e.MaxTokens, need),
			"start it with a larger window (llama-server's -c for each slot, vLLM's --max-model-len), or lower --lengths or --max-tokens"), nil
	case granted < need:
		return warn(fmt.Sprintf("%d tokens, all it has; contexts of %d and replies of %d need about %d", granted, e.Length, e.MaxTokens, need),
			"lower --lengths or --max-tokens, or choose a model with a longer window; prompts that do not fit are marked as overflow"), nil
	}
	return ok("%d tokens granted, enough for contexts of %d and replies of %d", granted, e.Length, e.MaxTokens), nil
}

func (e *exam) device(context.Context) (Result, error) {
	p := e.placement
	switch p.Device() {
	case "gpu":
		return ok("on the GPU, in %s", gigabytes(p.Bytes)), nil
	case "spill":
		return warn(fmt.Sprintf("spills: %.0f%% of %s is on the CPU", 100*float64(p.Bytes-p.GPUBytes)/float64(p.Bytes), gigabytes(p.Bytes)),
			"choose a smaller quantization, lower --lengths or --max-tokens, or close what else uses the GPU"), nil
	case "cpu":
		return warn("on the CPU, in "+gigabytes(p.Bytes),
			"if there is a GPU, check its driver and that this Ollama was built for it; otherwise keep to small models and --preset demo"), nil
	}
	if !e.onOllama {
		return skip("the server does not say where the model runs"), nil
	}
	return warn("the server does not say where the model runs", "look at \"ollama ps\" on its machine, or pass --host private"), nil
}

const templateRemedy = "import the GGUF file with \"fano models import\" and the right --template, or mend the Modelfile's TEMPLATE"

var (
	conversation = []engine.Message{{Role: "user", Content: "Quince"}, {Role: "assistant", Content: "Walnut"}, {Role: "user", Content: "Juniper"}}
	// turns wants some text between the turns, and after the last.
	turns  = regexp.MustCompile(`(?s)Quince.*\S.*Walnut.*\S.*Juniper.*\S`)
	marker = regexp.MustCompile(`<\|\w+\|>|<start_of_turn>`)
)

func (e *exam) template(ctx context.Context) (Result, error) {
	var err error
	if e.rendered, err = e.model.Render(ctx, conversation, e.placement.Window); err != nil {
		return Result{}, err
	}
	if e.rendered == "" && !e.onOllama {
		return skip("the server does not show what it makes of a prompt"), nil
	}
	if e.rendered == "" {
		return warn("there is one, but the server does not show what it makes of a prompt", "call Ollama with no proxy in between, or pass --host private"), nil
	}
	if !turns.MatchString(e.rendered) {
		return fail(fmt.Sprintf("a conversation loses turns or roles: %.60q", e.rendered), templateRemedy), nil
	}
	if first := marker.FindString(e.rendered); first != "" {
		// In its own family's vocabulary a marker is one token.
		one, err := e.model.CountPrompt(ctx, "a"+first+"b", e.placement.Window)
		if err != nil {
			return Result{}, err
		}
		two, err := e.model.CountPrompt(ctx, "a"+first+first+"b", e.placement.Window)
		if err != nil {
			return Result{}, err
		}
		if two-one > 2 {
			return warn("the model has no token for "+first+", so the template may be another family's", templateRemedy), nil
		}
	}
	if system := e.model.Info().System; system != "" {
		return warn(fmt.Sprintf("a system prompt comes before every prompt: %.40q", system), "unless it is meant to be measured too, remove SYSTEM from the Modelfile"), nil
	}
	return ok("turns and roles are marked: %.40q", e.rendered), nil
}

// thinking also gives the decode speed, so it asks for something long.
func (e *exam) thinking(ctx context.Context) (Result, error) {
	if e.Think && !e.model.Info().CanThink {
		return fail("the model cannot think", "leave out --think"), nil
	}
	var err error
	e.written, err = e.model.Chat(ctx, engine.Request{
		Messages: []engine.Message{{Role: "user", Content: "Describe a river in five sentences."}},
		Sampling: engine.Sampling{TopP: 1, TopK: 1, MaxTokens: 32, Think: e.Think}, Window: e.placement.Window,
	})
	const remedy = "choose a build that can answer without thinking, or import it with --template qwen3 if it is a Qwen3; to measure it thinking, give --think here and to the run"
	thinks := hasThought(e.written)
	switch {
	case err != nil:
		return Result{}, err
	case e.Think && (thinks || e.model.Info().OpensThought):
		return ok("the model thinks, as it was told to"), nil
	case e.Think:
		return warn("the model did not think although it was told to", "see that its chat template has a switch for thinking, or leave out --think"), nil
	case thinks:
		return fail("the model thinks although it was told not to", remedy), nil
	case strings.HasSuffix(strings.TrimSpace(e.rendered), "<think>"):
		return fail("the template starts a thought although thinking is off", remedy), nil
	case e.model.Info().CanThink:
		return ok("it can be turned off"), nil
	}
	return ok("the model does not think"), nil
}

// hasThought also finds thinking that stayed in the text, with either of its tags.
func hasThought(reply engine.Reply) bool {
	beforeClose, _, closed := strings.Cut(reply.Text, "</think>")
	_, inside, opened := strings.Cut(beforeClose, "<think>")
	if closed && !opened {
		inside = beforeClose
	}
	return strings.TrimSpace(reply.Thinking+inside) != ""
}
