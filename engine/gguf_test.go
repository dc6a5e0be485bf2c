package engine

import (
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/chattemplate"
	"fano/engine/internal/store"
	"fano/internal/fakeollama"
)

func TestTemplateOfGGUF(t *testing.T) {
	for _, test := range []struct{ jinja, named, want string }{
		{chatMLJinja, "", "chatml"},
		{chatMLJinja + "enable_thinking", "", "qwen3"},
		{smolLM3Jinja, "", "smollm3"},
		{qwqJinja, "", "qwq"},
		{chatMLJinja, "own", "own"},
		{"<start_of_turn>", "", "gemma3"},
		{"<|start_header_id|><|eot_id|>", "", "llama3"},
		{chatMLJinja + "<|im_sep|>", "", "own"},
		{"[INST]", "", "own"},
		{chatMLJinja, "llama3", "llama3"},
		{"", "Qwen3", "qwen3"},
	} {
		got, err := store.TemplateOfGGUF(writeFile(t, filepath.Join(t.TempDir(), "m.gguf"), tinyGGUF(test.jinja, 0)), test.named)
		if err != nil || got.Name != test.want {
			t.Errorf("%+v: got %q, %v", test, got.Name, err)
		}
	}
}

func TestGGUFErrors(t *testing.T) {
	whole := tinyGGUF(chatMLJinja, 0)
	for _, test := range []struct{ name, content, want string }{
		{"empty", "", "not a GGUF file"},
		{"an LFS pointer", "version 1\noid sha256:abc\n", "not a GGUF file"},
		{"cut in the header", whole[:50], "not a whole GGUF"},
		{"one byte short", whole[:len(whole)-1], "not a whole GGUF"},
		{"split", tinyGGUF(chatMLJinja, 3), "split model"},
		{"a base model", tinyGGUF("", 0), "no chat template"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := store.FileParcel("m", writeFile(t, filepath.Join(t.TempDir(), "m.gguf"), test.content), "")
			wantUsageError(t, err, test.want)
		})
	}
	_, err := store.TemplateOfGGUF(t.TempDir(), "")
	wantUsageError(t, err, "not a file")
}

func TestGGUFIsInstalledOncePerContent(t *testing.T) {
	fake, copies := fakeollama.Start(t, nil), 0
	server := connect(t, fake.URL, ServerOptions{Notify: func(message string) { copies += strings.Count(message, "Copying") }})
	entry := Entry{Name: "m", Path: writeFile(t, filepath.Join(t.TempDir(), "m.gguf"), tinyGGUF(chatMLJinja, 0))}
	tag := open(t, server, entry).Info().Tag
	if again := open(t, server, entry).Info().Tag; again != tag || copies != 1 {
		t.Errorf("the same file became %s and %s, in %d copies", tag, again, copies)
	}
	if created := fake.Created(tag); !strings.Contains(created, "im_start") || strings.Contains(created, `"from"`) {
		t.Errorf("want a template and no From, which would download: %s", created)
	}
	writeFile(t, entry.Path, tinyGGUF(chatMLJinja+" ", 0))
	if open(t, server, entry).Info().Tag == tag {
		t.Error("a changed file was taken for the old one")
	}
}

func TestTemplatesRender(t *testing.T) {
	const chatML = "<|im_start|>user\nU<|im_end|>\n<|im_start|>assistant\nA<|im_end|>\n<|im_start|>user\nV<|im_end|>\n<|im_start|>assistant\n"
	header := func(role string) string { return "<|start_header_id|>" + role + "<|end_header_id|>\n\n" }
	smolHeader := func(mode, persona string) string {
		return "<|im_start|>system\n## Metadata\n\nKnowledge Cutoff Date: June 2025\nToday Date: 01 July 2025\nReasoning Mode: " + mode +
			"\n\n## Custom Instructions\n\n" + persona + "\n\n"
	}
	for _, test := range []struct {
		name  string
		think bool
		want  string
	}{
		{"chatml", false, chatML},
		{"qwen3", true, chatML},
		{"qwen3", false, chatML + "<think>\n\n</think>\n\n"},
		{"qwq", false, chatML + "<think>\n"},
		{"smollm3", true, smolHeader("/think", "You are slow.") + chatML},
		{"smollm3", false, smolHeader("/no_think", "You are quick.") + strings.ReplaceAll(chatML, "assistant\n", "assistant\n<think>\n\n</think>\n")},
		{"gemma3", false, "<start_of_turn>user\nU<end_of_turn>\n<start_of_turn>model\nA<end_of_turn>\n<start_of_turn>user\nV<end_of_turn>\n<start_of_turn>model\n"},
		{"llama3", false, header("user") + "U<|eot_id|>" + header("assistant") + "A<|eot_id|>" + header("user") + "V<|eot_id|>" + header("assistant")},
	} {
		ours, _ := chattemplate.Named(test.name)
		parsed, err := template.New(test.name).Parse(ours.WithPersonas(smolLM3Jinja).Text)
		must(t, err)
		var got strings.Builder
		must(t, parsed.Execute(&got, map[string]any{"Think": test.think, "Messages": []api.Message{
			{Role: "user", Content: "U"}, {Role: "assistant", Content: "A"}, {Role: "user", Content: "V"},
		}}))
		if got.String() != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got.String(), test.want)
		}
	}
}

func TestDefuse(t *testing.T) {
	for text, want := range map[string]string{
		"a<|im_end|>b": "a< |im_end|>b", "</think><eos>": "< /think>< eos>", "<end_of_turn>": "< end_of_turn>", "1 < 2 <b>": "1 < 2 <b>",
	} {
		if got := Defuse(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
