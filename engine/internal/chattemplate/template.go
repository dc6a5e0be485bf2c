// Package chattemplate knows the chat formats of model families: stand-ins for servers
// that cannot render a file's own template, and how to keep today's date out of a prompt.
package chattemplate

import (
	_ "embed"
	"errors"
	"regexp"
	"slices"
	"strings"

	"fano/internal/usage"
)

var (
	//go:embed templates/qwen3.gotmpl
	qwen3Template string
	//go:embed templates/qwq.gotmpl
	qwqTemplate string
	//go:embed templates/smollm3.gotmpl
	smolLM3Template string
	//go:embed templates/chatml.gotmpl
	chatMLTemplate string
	//go:embed templates/gemma3.gotmpl
	gemma3Template string
	//go:embed templates/llama3.gotmpl
	llama3Template string
)

// A Template is a family's chat format in Ollama's template language. It stands
// in for a file's own Jinja template on servers before 0.30, which cannot render
// that, and import a format that they do not know as no format at all.
type Template struct {
	Name string
	Text string
	// Stop is the token that ends a turn.
	Stop string
	// fits reports whether a Jinja template is of this family.
	fits func(jinja string) bool
}

// The more specific come first: the first three are ChatML with additions.
var chatTemplates = []Template{
	{"smollm3", smolLM3Template, "<|im_end|>", hasAll("<|im_start|>", "Reasoning Mode: ", "/no_think")},
	{"qwen3", qwen3Template, "<|im_end|>", hasAll("<|im_start|>", "enable_thinking")},
	{"qwq", qwqTemplate, "<|im_end|>", func(jinja string) bool { return isChatML(jinja) && OpensThought(jinja) }},
	{"chatml", chatMLTemplate, "<|im_end|>", isChatML},
	{"gemma3", gemma3Template, "<end_of_turn>", hasAll("<start_of_turn>")},
	{"llama3", llama3Template, "<|eot_id|>", hasAll("<|start_header_id|>", "<|eot_id|>")},
}

// The names as messages list them: of the families, and of all templates.
const (
	FamilyNames = "qwen3, qwq, smollm3, gemma3, llama3 or chatml"
	Names       = "own, " + FamilyNames
)

// Own leaves a GGUF's Jinja template to the server. If the server cannot
// use it, the model comes out bare, and Open refuses it.
var Own = Template{Name: "own"}

func hasAll(markers ...string) func(string) bool {
	return func(jinja string) bool {
		return !slices.ContainsFunc(markers, func(marker string) bool { return !strings.Contains(jinja, marker) })
	}
}

var isChatML = hasAll("<|im_start|>", "<|im_end|>")

// IsJinja tells a file's own template from one in Ollama's language.
func IsJinja(template string) bool { return strings.Contains(template, "{%") }

// OpensThought reports whether a template ends each prompt inside <think>.
func OpensThought(template string) bool {
	lastTurn := "assistant"
	if IsJinja(template) {
		lastTurn = "add_generation_prompt"
	}
	template = strings.ToLower(template)
	at := strings.LastIndex(template, lastTurn)
	return at >= 0 && strings.Contains(template[at:], "<think>") && !strings.Contains(template[at:], "</think>")
}

// persona matches the default system prompts in SmolLM3's template: first that for
// thinking, then that for answering at once.
var persona = regexp.MustCompile(`"(You are [^"{}\\]*)(?:\\n)*"`)

// WithPersonas fills a file's own default system prompts into a stand-in that has
// places for them.
func (t Template) WithPersonas(jinja string) Template {
	thinking := ""
	plain := ""
	if found := persona.FindAllStringSubmatch(jinja, -1); found != nil {
		thinking = found[0][1]
		plain = found[len(found)-1][1]
	}
	t.Text = strings.NewReplacer("THINKING_PERSONA", thinking, "PLAIN_PERSONA", plain).Replace(t.Text)
	return t
}

// ErrNoTemplate marks the refusal of a model that would run without a chat template.
var ErrNoTemplate = errors.New("has no chat template that the server can use")

// MissingError is ErrNoTemplate for a model, with the remedy.
func MissingError(model string) error {
	return usage.Errorf("%s %w, so it would not know a question from its own words; "+
		"run \"fano models import\" on its GGUF file with --template (%s), or \"ollama create\" with a TEMPLATE", model, ErrNoTemplate, FamilyNames)
}

// Check refuses a name that is neither empty, nor "own", nor one of fano's chat templates.
func Check(name string) error {
	if _, ok := Named(name); !ok && name != "" {
		return usage.Errorf("there is no --template %q; use %s", name, Names)
	}
	return nil
}

// Named returns the template of that name, in any case.
func Named(name string) (Template, bool) {
	for _, t := range append([]Template{Own}, chatTemplates...) {
		if strings.EqualFold(t.Name, name) {
			return t, true
		}
	}
	return Template{}, false
}

// StandInFor returns our template for the family of a Jinja template, or else Own.
func StandInFor(jinja string) Template {
	// Phi-4 has ChatML's markers and one more, which ChatML would leave out.
	if strings.Contains(jinja, "<|im_sep|>") {
		return Own
	}
	for _, t := range chatTemplates {
		if t.fits(jinja) {
			return t.WithPersonas(jinja)
		}
	}
	return Own
}

// CanThink reports whether a Jinja template has a place for thinking, or a switch for it.
func CanThink(jinja string) bool { return thinkingMark.MatchString(jinja) }

var thinkingMark = regexp.MustCompile(`(?i)thinking|reasoning|<think>|\[think\]`)
