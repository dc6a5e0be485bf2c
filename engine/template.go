package engine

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

// A chatTemplate is a family's chat format in Ollama's template language. It stands
// in for a file's own Jinja template on servers before 0.30, which cannot render
// that, and import a format that they do not know as no format at all.
type chatTemplate struct {
	name string
	text string
	stop string
	// fits reports whether a Jinja template is of this family.
	fits func(jinja string) bool
}

// The more specific come first: the first three are ChatML with additions.
var chatTemplates = []chatTemplate{
	{"smollm3", smolLM3Template, "<|im_end|>", hasAll("<|im_start|>", "Reasoning Mode: ", "/no_think")},
	{"qwen3", qwen3Template, "<|im_end|>", hasAll("<|im_start|>", "enable_thinking")},
	{"qwq", qwqTemplate, "<|im_end|>", func(jinja string) bool { return isChatML(jinja) && opensThought(jinja) }},
	{"chatml", chatMLTemplate, "<|im_end|>", isChatML},
	{"gemma3", gemma3Template, "<end_of_turn>", hasAll("<start_of_turn>")},
	{"llama3", llama3Template, "<|eot_id|>", hasAll("<|start_header_id|>", "<|eot_id|>")},
}

const (
	familyNames   = "qwen3, qwq, smollm3, gemma3, llama3 or chatml"
	templateNames = "own, " + familyNames
)

// ownTemplate leaves a GGUF's Jinja template to the server. If the server cannot
// use it, the model comes out bare, and Open refuses it.
var ownTemplate = chatTemplate{name: "own"}

func hasAll(markers ...string) func(string) bool {
	return func(jinja string) bool {
		return !slices.ContainsFunc(markers, func(marker string) bool { return !strings.Contains(jinja, marker) })
	}
}

var isChatML = hasAll("<|im_start|>", "<|im_end|>")

func isJinja(template string) bool { return strings.Contains(template, "{%") }

// opensThought reports whether a template ends each prompt inside <think>.
func opensThought(template string) bool {
	lastTurn := "assistant"
	if isJinja(template) {
		lastTurn = "add_generation_prompt"
	}
	template = strings.ToLower(template)
	at := strings.LastIndex(template, lastTurn)
	return at >= 0 && strings.Contains(template[at:], "<think>") && !strings.Contains(template[at:], "</think>")
}

// persona matches the default system prompts in SmolLM3's template: first that for
// thinking, then that for answering at once.
var persona = regexp.MustCompile(`"(You are [^"{}\\]*)(?:\\n)*"`)

// withPersonas fills a file's own default system prompts into a stand-in that has
// places for them.
func (t chatTemplate) withPersonas(jinja string) chatTemplate {
	thinking, plain := "", ""
	if found := persona.FindAllStringSubmatch(jinja, -1); found != nil {
		thinking, plain = found[0][1], found[len(found)-1][1]
	}
	t.text = strings.NewReplacer("THINKING_PERSONA", thinking, "PLAIN_PERSONA", plain).Replace(t.text)
	return t
}

// bareTemplate is what the server shows for a model that has none.
const bareTemplate = "{{ .Prompt }}"

func isBare(template string) bool { return strings.TrimSpace(template) == bareTemplate }

// ErrNoTemplate marks the refusal of a model that would run without a chat template.
var ErrNoTemplate = errors.New("has no chat template that the server can use")

func noTemplateError(model string) error {
	return usage.Errorf("%s %w, so it would not know a question from its own words; "+
		"run \"fano models import\" on its GGUF file with --template (%s), or \"ollama create\" with a TEMPLATE", model, ErrNoTemplate, familyNames)
}

// CheckTemplate refuses a name that is neither empty, nor "own", nor one of fano's chat templates.
func CheckTemplate(name string) error {
	if _, ok := templateNamed(name); !ok && name != "" {
		return usage.Errorf("there is no --template %q; use %s", name, templateNames)
	}
	return nil
}

func templateNamed(name string) (chatTemplate, bool) {
	for _, t := range append([]chatTemplate{ownTemplate}, chatTemplates...) {
		if strings.EqualFold(t.name, name) {
			return t, true
		}
	}
	return chatTemplate{}, false
}

// standInFor returns our template for the family of a Jinja template, or else ownTemplate.
func standInFor(jinja string) chatTemplate {
	// Phi-4 has ChatML's markers and one more, which ChatML would leave out.
	if strings.Contains(jinja, "<|im_sep|>") {
		return ownTemplate
	}
	for _, t := range chatTemplates {
		if t.fits(jinja) {
			return t.withPersonas(jinja)
		}
	}
	return ownTemplate
}

var controlToken = regexp.MustCompile(`<(\|\w+\||(?:start|end)_of_(?:turn|image)|[be]os|/?think)>`)

// Defuse puts a space into whatever looks like a control token, such as
// <|im_end|>. A server would obey it instead of showing it to the model as text.
func Defuse(text string) string {
	return controlToken.ReplaceAllString(text, "< $1>")
}
