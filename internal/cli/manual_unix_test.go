//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"

	"fano/engine"
	"fano/internal/fakeollama"
)

var (
	shellBlock  = regexp.MustCompile("(?s)```sh\n(.*?)```")
	fanoCommand = regexp.MustCompile(`(?m)^\s*(?:\./)?fano ([^#\n]*)`)
	shellWord   = regexp.MustCompile(`"[^"]*"|\S+`)
	// overridden are the flags that would name a real server or make a run long.
	overridden = regexp.MustCompile(` --(?:host|samples|max-pairs) \S+`)
)

// documentedCommands returns each fano command of the manual and of --help once.
func documentedCommands(t *testing.T) (commands []string) {
	pages, _ := filepath.Glob(filepath.Join(moduleRoot, "docs", "*.md"))
	var texts []string
	for _, page := range append(pages, filepath.Join(moduleRoot, "README.md")) {
		for _, block := range shellBlock.FindAllStringSubmatch(contentOf(t, page), -1) {
			texts = append(texts, strings.ReplaceAll(block[1], "\\\n", " "))
		}
	}
	for queue := rootCommand(Env{}).Commands; len(queue) > 0; queue = slices.Concat(queue[1:], queue[0].Commands) {
		if texts = append(texts, queue[0].Description); isLeaf(queue[0]) && !fanoCommand.MatchString(queue[0].Description) {
			t.Errorf("the help of %s has no example", queue[0].Name)
		}
	}
	for _, match := range fanoCommand.FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		if command := strings.Join(strings.Fields(overridden.ReplaceAllString(match[1], "")), " "); !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}

func isLeaf(c *cli.Command) bool { return len(c.Commands) == 0 }

// manualServers have every model that the manual names. One chats, and one keeps files.
func manualServers(t *testing.T) (*fakeollama.Server, *fakeollama.Store) {
	chat, store := fakeollama.Start(t, fakeollama.Always("Answer: Orra")), fakeollama.StartStore(t)
	catalog, err := engine.ParseCatalog("models.yaml", []byte(contentOf(t, filepath.Join(moduleRoot, "models.yaml"))))
	if err != nil {
		t.Fatal(err)
	}
	tags := []string{"mistral:7b", "fano/smollm3-3b-q4_0:latest"}
	for _, entry := range catalog.Models {
		tags = append(tags, "fano/"+entry.Name+":latest")
		if entry.Tag != "" {
			tags = append(tags, entry.Tag)
		}
	}
	chat.Configure(func(s *fakeollama.Server) {
		s.Forgets = true
		for _, tag := range tags {
			store.Add(t, tag, chatMLWeights, tunedModelfile)
			s.Models[tag] = fakeollama.Model{Weights: tag}
			for _, rung := range []string{"q8_0", "q4_K_M", "q4_0", "q2_K"} {
				s.Models[strings.Replace(tag, ":latest", ":"+rung, 1)] = fakeollama.Model{Weights: tag + rung}
			}
		}
	})
	return chat, store
}

// manualFolder makes the working directory one with the files that the manual names.
func manualFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"docs", "wiki", "bin", filepath.Join("ask", "testdata", "harbour")} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		saved(t, dir, "notes.md", "Tern is in Orra.")
	}
	for _, name := range []string{"model", "f16", "q8_0", "q4_K_M", "tuned-v3"} {
		saved(t, ".", name+".gguf", fakeollama.WeightsFile("<|im_start|><|im_end|>"+name))
	}
	var records string
	for n := range 40 {
		id := strconv.Itoa(n)
		records += `{"id": "` + id + `", "context": ["` + strings.Repeat("Tern "+id+" is in Orra. ", 120) + `"], "question": "Where is Tern?", "answers": ["Orra"]}` + "\n"
	}
	for _, name := range []string{"questions.jsonl", "musique_ans_v1.0_dev.jsonl", "hotpotqa_hf.jsonl", "notes.md"} {
		saved(t, ".", name, records)
	}
	saved(t, ".", "scores.csv", contentOf(t, filepath.Join(moduleRoot, "analysis", "paper", "published_scores.csv")))
	bin, _ := filepath.Abs("bin")
	if err := os.WriteFile(filepath.Join(bin, "llama-quantize"), []byte("#!/bin/sh\n{ cat \"$2\"; echo \"$4\"; } >\"$3\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

// The commands run as they are written, but on scripted servers and with few samples.
func TestTheManualsCommandsRun(t *testing.T) {
	commands := documentedCommands(t)
	chat, store := manualServers(t)
	manualFolder(t)
	// Commands that make something come before those that read it.
	stage := func(command string) int {
		return slices.IndexFunc([]string{"models pull", "generate", "run", ""}, func(start string) bool { return strings.HasPrefix(command, start) })
	}
	slices.SortStableFunc(commands, func(a, b string) int { return stage(a) - stage(b) })
	for _, command := range commands {
		var args []string
		for _, word := range shellWord.FindAllString(strings.ReplaceAll(command, "/media/", "media/"), -1) {
			args = append(args, strings.Trim(word, `"`))
		}
		allowed := []int{0}
		t.Setenv("OLLAMA_HOST", chat.URL)
		switch args[0] {
		case "models":
			t.Setenv("OLLAMA_HOST", store.URL)
		case "run", "generate":
			if command != "run --model qwen3-8b" { // "show" names its fourth sample
				args = append(args, "--samples", "1")
			}
		case "compare":
			if allowed = []int{4}; !strings.Contains(command, "runs/") || strings.Contains(command, "--out") {
				args = append(args, "--max-pairs", "2")
			}
		case "ask":
			allowed = []int{0, statusFailed}
		}
		if got := fano(t, args...); !slices.Contains(allowed, got.status) || got.status == statusFailed && !strings.Contains(got.stderr, "found no answer") {
			t.Errorf("fano %s: status %d\n%s", command, got.status, got.stderr)
		}
	}
	if len(commands) < 40 {
		t.Errorf("found only %d commands", len(commands))
	}
}
