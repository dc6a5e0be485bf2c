package engine

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fano/engine/internal/process"
	"fano/engine/internal/transport"
	"fano/internal/testenv"
	"fano/internal/usage"
)

// realGGUF returns the test model's file, and skips the test without a real llama-server.
func realGGUF(t *testing.T) string {
	testenv.Program(t, "llama-server")
	t.Setenv("OLLAMA_MODELS", testenv.RealOllama(t))
	entry, err := shippedCatalog(t).Resolve(testenv.Model)
	must(t, err)
	server, dir := connect(t, Private, ServerOptions{Engine: "ollama"}), t.TempDir()
	must(t, server.Export(t.Context(), entry, dir, nil))
	return filepath.Join(dir, testenv.Model+".gguf")
}

func capital() Request {
	return Request{Messages: []Message{{Role: "user", Content: "What is the capital of France?"}}, Sampling: Sampling{TopP: 1, TopK: 1, MaxTokens: 10}}
}

func TestRealLlamaServer(t *testing.T) {
	file := realGGUF(t)
	t.Run("private", func(t *testing.T) {
		server := connect(t, "", ServerOptions{Engine: "llama-server", Threads: 1, Notify: func(message string) { t.Error(message) }})
		model := open(t, server, Entry{Name: "small", Path: file})
		weights, err := os.ReadFile(file)
		must(t, err)
		if info := model.Info(); info.Weights != fmt.Sprintf("%x", sha256.Sum256(weights)) || info.Unverified != "" || info.Window != 8192 {
			t.Errorf("got %+v", info)
		}
		first := checkRealReplies(t, model)

		long := capital()
		long.Messages[0].Content = strings.Repeat("x 7 ", first.Window/3) + long.Messages[0].Content
		reply, err := model.Chat(t.Context(), long)
		if err != nil || reply.PromptTokens <= first.Window || reply.Placement.Window <= reply.PromptTokens {
			t.Errorf("beyond the first window: got %+v, %v", reply, err)
		}
	})
	t.Run("the user's own, with a date in its template", func(t *testing.T) {
		address, err := transport.FreeLoopback()
		must(t, err)
		const template = `{{ strftime_now("%d %B %Y") }}{% for m in messages %}{{ "<|im_start|>" + m.role + "\n" + m.content + "<|im_end|>\n" }}{% endfor %}{{ "<|im_start|>assistant\n" }}`
		command := exec.Command("llama-server", "-m", file, "-c", "512", "--port", address.Port(), "--api-key", "sesame",
			"--chat-template-file", writeFile(t, filepath.Join(t.TempDir(), "t.jinja"), template))
		child, err := process.Start(command, t.TempDir())
		must(t, err)
		defer child.Stop()
		for deadline := time.Now().Add(time.Minute); !usage.Is(err) && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
			_, err = Connect(t.Context(), address.Host, ServerOptions{})
		}
		wantUsageError(t, err, "401")

		t.Setenv("FANO_API_KEY", "sesame")
		server := connect(t, address.String()+"/v1", ServerOptions{})
		_, err = server.Open(t.Context(), Entry{Name: "qwen3-8b", Tag: "qwen3:8b"})
		wantUsageError(t, err, "is not served by the llama-server")
		model := open(t, server, Entry{Name: testenv.Model})
		if placement := checkRealReplies(t, model); placement.Window != 512 || !strings.Contains(model.Info().Unverified, file) {
			t.Errorf("got %+v for %+v", placement, model.Info())
		}
		if prompt, err := model.Render(t.Context(), capital().Messages, 512); !strings.HasPrefix(prompt, "01 July 2025<|im_start|>") {
			t.Errorf("got %q, %v", prompt, err)
		}
		if reply, err := model.Chat(t.Context(), prepared(600)); err != nil || reply.Stop != StopRefused {
			t.Errorf("beyond the window: got %+v, %v", reply, err)
		}
	})
}

// checkRealReplies wants a right answer, and then the same prompt from the cache, with its odds.
func checkRealReplies(t *testing.T, model *Model) Placement {
	t.Helper()
	placement, err := model.Prepare(t.Context(), Need{})
	must(t, err)
	request := capital()
	reply, err := model.Chat(t.Context(), request)
	if err != nil || !strings.Contains(reply.Text, "Paris") || reply.Decode == 0 {
		t.Fatalf("got %+v, %v", reply, err)
	}
	request.Sampling.MaxTokens, request.Sampling.TopLogprobs = 1, 5
	again, err := model.Chat(t.Context(), request)
	if err != nil || again.Stop != StopMaxTokens || again.CachedTokens == nil || *again.CachedTokens < reply.PromptTokens-2 ||
		len(again.Logprobs) != 5 || again.Logprobs[0].Token != again.Text {
		t.Errorf("got %+v, %v", again, err)
	}
	return placement
}
