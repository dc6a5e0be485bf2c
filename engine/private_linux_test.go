package engine

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fano/engine/internal/store"
	"fano/internal/fakeollama"
	"fano/internal/testenv"
)

const slotsVariable, sharingVariable = "OLLAMA_NUM_PARALLEL", "OLLAMA_MULTIUSER_CACHE"

// homeOf returns the scratch folder of the one private server that an isolated test runs.
func homeOf() string {
	homes, _ := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "fano", "servers", "*"))
	return strings.Join(homes, " ")
}

func init() {
	// A server with a child, as a real one has its runner.
	roles["ollama"] = func() {
		if err := exec.Command("sleep", "600").Start(); err != nil {
			log.Fatal(err)
		}
		fake := &fakeollama.Server{Models: map[string]fakeollama.Model{"fake:latest": {}}, Script: fakeollama.Always("ok"), Version: cmp.Or(os.Getenv("FAKE_VERSION"), "0.24.0")}
		// Its GPU holds so many slots, and each takes more memory unless the model is a hybrid.
		if room, err := strconv.Atoi(os.Getenv("FAKE_GPU_SLOTS")); err == nil {
			slots, _ := strconv.Atoi(os.Getenv(slotsVariable))
			if os.Getenv("FAKE_HYBRID") != "" {
				slots = 1
			}
			fake.SlotBytes, fake.GPUShare = slots<<30, min(1, float64(room)/float64(slots))
		}
		log.Print(os.Getenv("FAKE_LOG"))
		log.Print("slots=", os.Getenv(slotsVariable))
		log.Fatal(http.ListenAndServe(os.Getenv("OLLAMA_HOST"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if os.Remove(filepath.Join(os.Getenv("HOME"), "die")) == nil {
				os.Exit(1)
			}
			fake.ServeHTTP(w, r)
		})))
	}
	// A program that starts a private server, prints its folder and waits to be killed.
	roles["owner"] = func() {
		server, err := Connect(context.Background(), Private, ServerOptions{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(homeOf())
		_, _ = io.Copy(io.Discard, os.Stdin)
		_ = server.Close()
	}
}

// castRoles puts this binary first on PATH under the name of each role.
func castRoles(t *testing.T) {
	bin := isolate(t)
	self, err := os.Executable()
	must(t, err)
	for name := range roles {
		must(t, os.Symlink(self, filepath.Join(bin, name)))
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
}

// processesOf returns the environments of a private server and its children.
func processesOf(home string) (found [][]string) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		if env := strings.Split(string(text), "\x00"); slices.Contains(env, "HOME="+home) {
			found = append(found, env)
		}
	}
	return found
}

func wantNothingLeft(t *testing.T, home string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); len(processesOf(home)) > 0 || store.Exists(home); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d processes are left; the folder is left: %t", len(processesOf(home)), store.Exists(home))
		}
	}
}

func TestPrivateServer(t *testing.T) {
	castRoles(t)
	t.Setenv("OLLAMA_KV_CACHE_TYPE", "q4_0")
	t.Setenv("LLAMA_ARG_SWA_FULL", "1")
	t.Setenv("CUDA_VISIBLE_DEVICES", "1")
	t.Setenv("CUDA_CACHE_PATH", "")
	t.Setenv("FANO_API_KEY", "sesame")
	server := connect(t, Private, ServerOptions{})
	model, home := open(t, server, fakeEntry), homeOf()
	running := processesOf(home)
	if len(running) != 2 {
		t.Fatalf("found %d processes, want a server and its child", len(running))
	}
	for name, want := range map[string]string{
		"OLLAMA_KV_CACHE_TYPE": "f16", "OLLAMA_NO_CLOUD": "1", "OLLAMA_NOPRUNE": "1",
		"OLLAMA_GO_TEMPLATE": "1", "LLAMA_ARG_SWA_FULL": "1", "OLLAMA_VULKAN": "0",
	} {
		if server.Info().Settings[name] != want || !slices.Contains(running[0], name+"="+want) {
			t.Errorf("%s is not both set and recorded as %s", name, want)
		}
	}
	if !slices.Contains(running[0], "CUDA_CACHE_PATH="+os.Getenv("HOME")+"/.nv/ComputeCache") || slices.Contains(running[0], "FANO_API_KEY=sesame") {
		t.Error("the server lacks the user's CUDA cache, or has another server's key")
	}

	must(t, os.WriteFile(filepath.Join(home, "die"), nil, 0o644))
	if reply, err := model.Chat(t.Context(), question("Who?")); err != nil || reply.Text != "ok" {
		t.Errorf("after the server died: got %+v, %v", reply, err)
	}
	must(t, server.Close())
	wantNothingLeft(t, home)
}

func TestPrivateServerGetsTheSlotsThatFit(t *testing.T) {
	castRoles(t)
	for name, c := range map[string]struct {
		version, room, hybrid string
		workload              Workload
		calls, slots          int
	}{
		"as many as fit":          {"0.40.4", "5", "", Workload{Most: 99, Asides: true}, 5, 5},
		"no more than the work":   {"0.40.4", "99", "", Workload{Most: 3}, 3, 3},
		"what was asked":          {"0.40.4", "2", "", Workload{Calls: 12}, 12, 12},
		"one for a hybrid":        {"0.40.4", "99", "1", Workload{Most: 99}, 1, 1},
		"one on a CPU":            {"0.40.4", "", "", Workload{Most: 99}, 1, 1},
		"spares on an old server": {"0.24.0", "9", "", Workload{Most: 99, Asides: true}, 2, 7},
		"no spare that spills":    {"0.24.0", "2", "", Workload{Most: 99, Asides: true}, 1, 1},
	} {
		t.Setenv("FAKE_VERSION", c.version)
		t.Setenv("FAKE_GPU_SLOTS", c.room)
		t.Setenv("FAKE_HYBRID", c.hybrid)
		server := connect(t, Private, ServerOptions{})
		placement, calls, err := open(t, server, fakeEntry).LoadFor(t.Context(), 4096, c.workload)
		running := processesOf(homeOf())
		if err != nil || calls != c.calls || server.Slots() != c.slots || !slices.Contains(running[0], fmt.Sprint(slotsVariable, "=", c.slots)) {
			t.Errorf("%s: %d calls with %+v, %v", name, calls, placement, err)
		}
		must(t, server.Close())
	}
}

func TestSlotsAreWorkedOutFromTheFreeMemory(t *testing.T) {
	castRoles(t)
	t.Setenv("FAKE_VERSION", "0.40.4")
	t.Setenv("FAKE_GPU_SLOTS", "6")
	t.Setenv("FAKE_LOG", `msg="inference compute" id=0 library=CUDA type=discrete total="8.0 GiB" available="6.0 GiB"`)
	placement, err := open(t, connect(t, Private, ServerOptions{}), fakeEntry).Prepare(t.Context(), Need{ReplyTokens: 1536, Workload: Workload{Most: 99}})
	must(t, err)
	log, err := os.ReadFile(filepath.Join(homeOf(), "server.log"))
	must(t, err)
	// A slot takes 1 GiB, and nine tenths of the memory are used.
	if tried := regexp.MustCompile(`slots=\d+`).FindAllString(string(log), -1); placement.Calls != 5 || strings.Join(tried, " ") != "slots=1 slots=2 slots=5" {
		t.Errorf("got %+v after starts with %q", placement, tried)
	}
}

func TestSlotsStayApartOnTheRunnerThatCannotCopyThem(t *testing.T) {
	castRoles(t)
	for log, want := range map[string][]string{
		"starting ollama engine, starting go runner": {slotsVariable + "=2", sharingVariable + "=false"},
		"starting go runner, starting ollama engine": {slotsVariable + "=7", sharingVariable + "=true"},
	} {
		t.Setenv("FAKE_LOG", log)
		server := connect(t, Private, ServerOptions{})
		_, _, err := open(t, server, fakeEntry).LoadFor(t.Context(), 4096, Workload{Calls: 2, Asides: true})
		if env := processesOf(homeOf())[0]; err != nil || !slices.Contains(env, want[0]) || !slices.Contains(env, want[1]) {
			t.Errorf("after %q the server lacks %q: %v", log, want, err)
		}
		must(t, server.Close())
	}
}

func TestPrivateServerDiesWithItsOwner(t *testing.T) {
	castRoles(t)
	owner := exec.Command("owner")
	_, err := owner.StdinPipe()
	must(t, err)
	output, err := owner.StdoutPipe()
	must(t, err)
	must(t, owner.Start())
	line, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	home := strings.TrimSpace(line)
	if len(processesOf(home)) == 0 {
		t.Error("no server was started")
	}
	must(t, owner.Process.Kill())
	_ = owner.Wait()
	wantNothingLeft(t, home)
}

func TestPrivateServerThatCannotStart(t *testing.T) {
	bin := isolate(t)
	t.Setenv("PATH", bin)
	_, err := Connect(t.Context(), Private, ServerOptions{})
	wantUsageError(t, err, "no ollama on PATH")

	must(t, os.Chmod(writeFile(t, filepath.Join(bin, "ollama"), "#!/bin/sh\necho no driver; exit 1\n"), 0o755))
	_, err = Connect(t.Context(), Private, ServerOptions{})
	wantError(t, err, "no driver")
}

func TestRealOllama(t *testing.T) {
	models := testenv.RealOllama(t)
	isolate(t)
	t.Setenv("OLLAMA_MODELS", models)
	entry, err := shippedCatalog(t).Resolve(testenv.Model)
	must(t, err)
	server := connect(t, Private, ServerOptions{})
	model := open(t, server, entry)

	request := question("What is the capital of France?")
	request.Window, request.Sampling.MaxTokens = 256, 10
	reply, err := model.Chat(t.Context(), request)
	if err != nil || !strings.Contains(reply.Text, "Paris") || reply.PromptTokens == 0 {
		t.Errorf("got %+v, %v", reply, err)
	}
	must(t, model.ProveRefusal(t.Context(), request.Window))
	home := homeOf()
	if running := len(processesOf(home)); running < 2 {
		t.Errorf("found %d processes, want a server and its runner", running)
	}
	must(t, server.Close())
	wantNothingLeft(t, home)
}
