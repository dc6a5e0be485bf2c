package store

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
)

const twoModels = `default: big
models:
  - name: small
    tag: "smollm2:135m"
  - name: big
    tag: qwen3:8b
    paper: qwen3-8b
`

func parse(t *testing.T, text string) *Catalog {
	t.Helper()
	catalog, err := ParseCatalog(filepath.Join("conf", "models.yaml"), []byte(text))
	must(t, err)
	return catalog
}

func TestShippedCatalog(t *testing.T) {
	text, err := os.ReadFile("../../../models.yaml")
	must(t, err)
	catalog := parse(t, string(text))
	if first := catalog.Models[0]; catalog.Default != "qwen3-8b" || first.Name != "qwen3-8b" || first.Paper == "" {
		t.Errorf("the paper's model is not the first and the default: %+v", first)
	}
	owners := map[string]string{}
	for _, entry := range catalog.Models {
		needsTag := entry.Hub == nil || !HasGGUF(entry.Hub)
		if other := owners[entry.Tag]; needsTag && (other != "" || entry.Tag == "") {
			t.Errorf("%s needs a tag of its own, for servers that cannot convert; it has %q, like %q", entry.Name, entry.Tag, other)
		}
		owners[entry.Tag] = entry.Name
		family := strings.TrimSuffix(strings.TrimSuffix(entry.Name, "-q8_0"), "-f16")
		source := cmp.Or(catalog.find(family+"-f16"), catalog.find(family))
		if isDescribed := entry.Quantization != ""; isDescribed && (source.Quantization != "f16" || entry.Window == 0 || entry.Gigabytes == 0) {
			t.Errorf("%s lacks a size, a window, or a 16-bit entry to quantize", entry.Name)
		}
	}
}

func TestCatalogAsEditorsSaveIt(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(twoModels)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	want := &Catalog{"big", []Entry{{Name: "small", Tag: "smollm2:135m"}, {Name: "big", Tag: "qwen3:8b", Paper: "qwen3-8b"}}}
	for name, text := range map[string]string{
		"plain": twoModels, "CRLF": strings.ReplaceAll(twoModels, "\n", "\r\n"), "BOM": "\ufeff" + twoModels,
		"UTF-16": string(wide), "between markers": "---\n" + twoModels + "---\n",
	} {
		if got := parse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestCatalogPathsAndDefault(t *testing.T) {
	home := isolate(t)
	catalog := parse(t, "models: [{name: a, path: a.gguf}, {name: b, path: ~/b.gguf}]")
	want := &Catalog{"a", []Entry{{Name: "a", Path: filepath.Join("conf", "a.gguf")}, {Name: "b", Path: filepath.Join(home, "b.gguf")}}}
	if !reflect.DeepEqual(catalog, want) {
		t.Errorf("got %+v, want %+v", catalog, want)
	}
}

func TestCatalogErrors(t *testing.T) {
	hub := func(commit, files string) string {
		return "models: [{name: a, hub: {repo: o/r, commit: " + commit + ", files: [" + files + "]}}]"
	}
	commit := strings.Repeat("a", 40)
	pinned := func(name string) string { return "{name: " + name + ", sha256: " + strings.Repeat("b", 64) + "}" }
	for _, test := range []struct{ text, want string }{
		{"", "lists no models"},
		{"models: [{name: a, tags: b}]", "tags"},
		{"models:\n  - {name: a, tag: b}\n  -\n", "line 3: there is an empty entry"},
		{"models: [{name: a b, tag: b}]", "no model name"},
		{"models: [{name: a}]", "no source"},
		{"models: [{name: a, tag: qwen3 8b}]", "Ollama cannot read"},
		{"models: [{name: a, path: a.gguf, template: alpaca}]", "unknown template"},
		{twoModels + "  - {name: BIG, tag: b}\n", "line 8: BIG is listed twice"},
		{strings.Replace(twoModels, "big", "huge", 1), "line 1: the default, huge, is not listed"},
		{hub("main", pinned("a.gguf")), "not pinned"},
		{hub(commit, "{name: a.gguf}"), "unpinned file"},
		{hub(commit, pinned("../a.gguf")), "inside the repository"},
		{hub(commit, pinned("a.gguf")+", "+pinned("b.gguf")), "one file"},
		{hub(commit, pinned("model.safetensors")), "no chat template"},
		{twoModels + "---\n" + twoModels, "line 8: there is more than one YAML document"},
		{twoModels + "    template: alpaca\n", "line 8: big has the unknown template"},
		{twoModels + "    window: wide\n", "line 8"},
		{twoModels + "    window: -1\n", "line 8: big has a window below 0"},
		{twoModels + "    colour: red\n", "line 8"},
		{twoModels + "   paper: x\n", "line 8"},
		{"```yaml\n" + twoModels + "```\n", "line 1 is a Markdown fence"},
		{strings.ReplaceAll(twoModels, "  ", "\t"), "line 3 is indented with a tab"},
		{strings.Replace(twoModels, "default: ", "default:\u00a0", 1), "line 1 has a no-break space"},
	} {
		t.Run(test.want, func(t *testing.T) {
			_, err := ParseCatalog("my.yaml", []byte(test.text))
			wantUsageError(t, err, test.want)
			wantError(t, err, "my.yaml")
		})
	}
}

func TestResolve(t *testing.T) {
	catalog := parse(t, twoModels)
	file := writeFile(t, filepath.Join(t.TempDir(), "My Model.GGUF"), tinyGGUF(chatMLJinja, 0))
	for name, want := range map[string]Entry{
		"BIG":            {Name: "big", Tag: "qwen3:8b", Paper: "qwen3-8b"},
		"qwen3:8b":       {Name: "qwen3:8b", Tag: "qwen3:8b", Paper: "qwen3-8b"},
		"mistral:latest": {Name: "mistral", Tag: "mistral:latest"},
		"word-cloud":     {Name: "word-cloud", Tag: "word-cloud"},
		file:             {Name: "My Model", Path: file},
	} {
		if got, err := catalog.Resolve(name); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	for name, want := range map[string]string{
		"glm:cloud": "remote", "gpt-oss:120b-CLOUD": "remote", "absent.gguf": "no file", "./model.bin": "no catalogue name",
	} {
		_, err := catalog.Resolve(name)
		wantUsageError(t, err, want)
	}
}
