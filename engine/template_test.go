package engine

import (
	"path/filepath"
	"strings"
	"testing"

	"fano/internal/fakeollama"
)

const (
	qwqJinja     = chatMLJinja + "{% if add_generation_prompt %}<|im_start|>assistant\n<think>\n{% endif %}"
	smolLM3Jinja = chatMLJinja + `{% if enable_thinking %}Reasoning Mode: /think {{ "You are slow.\n\n" }}{% else %}/no_think {{ "You are quick.\n\n" }}{% endif %}`
)

func TestAFileKeepsItsTemplateWhereTheServerCanRenderIt(t *testing.T) {
	for _, test := range []struct{ version, named, wantTemplate, wantNotice string }{
		{"0.40.4", "", "", ""},
		{"0.40.4", "own", "", ""},
		{"0.40.4", "chatml", "im_start", ""},
		{"0.24.0", "", "You are quick.", "so fano's smollm3 template stands in"},
		{"0.24.0", "own", "", "so only a built-in one"},
		{"0.24.0", "chatml", "im_start", ""},
	} {
		fake, said := fakeollama.Start(t, nil), ""
		fake.Configure(func(s *fakeollama.Server) { s.Version = test.version })
		server := connect(t, fake.URL, ServerOptions{Notify: func(message string) { said += message }})
		path := writeFile(t, filepath.Join(t.TempDir(), "m.gguf"), tinyGGUF(smolLM3Jinja, 0))
		parcels, err := ReadParcels(t.Context(), []string{path}, ReadOptions{Template: test.named})
		must(t, err)
		imported, err := server.Import(t.Context(), parcels[0], ImportOptions{Catalog: &Catalog{}})
		must(t, err)
		direct := open(t, server, Entry{Name: "m", Path: path, Template: test.named}).Info()

		for _, tag := range []string{imported.Tag, direct.Tag} {
			created := fake.Created(tag)
			if strings.Contains(created, `"template"`) != (test.wantTemplate != "") || !strings.Contains(created, test.wantTemplate) {
				t.Errorf("%+v: %s was created as %s", test, tag, created)
			}
		}
		if strings.Contains(said, "cannot render") != (test.wantNotice != "") || test.wantNotice != "" && strings.Count(said, test.wantNotice) != 2 {
			t.Errorf("%+v: it said %q", test, said)
		}
	}
}

func TestImportingAgainKeepsTheTemplateUnlessAsked(t *testing.T) {
	server := connect(t, fakeollama.StartStore(t).URL, ServerOptions{})
	path := writeFile(t, filepath.Join(t.TempDir(), "m.gguf"), tinyGGUF(smolLM3Jinja, 0))
	templateAfter := func(named string, replace bool) string {
		parcels, err := ReadParcels(t.Context(), []string{path}, ReadOptions{Template: named})
		must(t, err)
		info, err := server.Import(t.Context(), parcels[0], ImportOptions{Catalog: &Catalog{}, Replace: replace})
		must(t, err)
		return info.Template
	}
	first := templateAfter("qwen3", false)
	if templateAfter("", false) != first {
		t.Error("a run that began with the first template cannot go on")
	}
	if templateAfter("", true) == first {
		t.Error("--replace kept the first template")
	}
}

func TestATemplateThatOpensAThoughtCanThink(t *testing.T) {
	fake := fakeollama.Start(t, fakeollama.Always("Hm.</think>Yes."))
	fake.Configure(func(s *fakeollama.Server) { s.Models["fake:latest"] = fakeollama.Model{Template: qwqJinja} })
	model, request := openFake(t, fake), question("Well?")
	request.Sampling.Think = true
	_, err := model.Chat(t.Context(), request)
	must(t, err)
	if asked := *fake.Calls()[0].Think; !model.Info().CanThink || asked {
		t.Errorf("it can think: %v; the server, which would refuse, was asked to let it: %v", model.Info().CanThink, asked)
	}
}

func TestABuiltInTemplateInPlaceOfTheFilesIsTold(t *testing.T) {
	for shown, told := range map[string]bool{"{{ .Messages }}": true, qwqJinja: false} {
		fake, said := fakeollama.Start(t, nil), ""
		fake.Configure(func(s *fakeollama.Server) { s.Version, s.CreatedTemplate = "0.40.4", shown })
		server := connect(t, fake.URL, ServerOptions{Notify: func(message string) { said += message }})
		open(t, server, Entry{Name: "m", Path: writeFile(t, filepath.Join(t.TempDir(), "m.gguf"), tinyGGUF(qwqJinja, 0))})
		if strings.Contains(said, "a built-in chat template") != told {
			t.Errorf("of %q it said %q", shown, said)
		}
	}
}
