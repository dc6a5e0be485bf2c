package ollama

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"fano/engine/internal/backend"
	"fano/engine/internal/process"
	"fano/engine/internal/store"
	"fano/engine/internal/transport"
	"fano/internal/usage"
)

// A privateServer is an "ollama serve" of our own on a loopback port.
type privateServer struct {
	*process.Server
	// env is all of its environment but the slots.
	env   []string
	slots atomic.Int64
	// chosen remembers the slots that were found to fit.
	chosen map[slotQuestion]slotChoice
}

// Start starts a private Ollama.
func Start(ctx context.Context, options backend.ServerOptions) (*Server, error) {
	program, err := exec.LookPath("ollama")
	if err != nil {
		return nil, usage.Errorf("there is no ollama on PATH to start; install it from https://ollama.com/download, or name a running server with --host")
	}
	address, err := transport.FreeLoopback()
	if err != nil {
		return nil, err
	}
	home, err := store.ScratchDir("servers")
	if err != nil {
		return nil, err
	}
	s := newServer(transport.New(address, ""), options)
	s.info.Host = backend.Private
	s.info.Settings = pinnedSettings()
	s.private = &privateServer{
		Server: &process.Server{Program: program, Home: home, Ping: s.Ping, StartLimit: 2 * time.Minute},
		chosen: map[slotQuestion]slotChoice{},
	}
	if err := s.launch(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Server) launch(ctx context.Context) (err error) {
	p := s.private
	var models string
	if s.options.Installing {
		models, err = store.InstallingStore()
	} else {
		models, err = store.ReadableStore(store.ExistingStores(), p.mergedStore())
	}
	if err != nil {
		return err
	}
	p.env = append(process.Environment(), "OLLAMA_HOST="+s.http.Address.Host, "OLLAMA_MODELS="+models, "HOME="+p.Home, "USERPROFILE="+p.Home)
	// CUDA keeps the kernels that it compiled under HOME. A scratch one would cost minutes at each start.
	if home, err := os.UserHomeDir(); err == nil && runtime.GOOS == "linux" && os.Getenv("CUDA_CACHE_PATH") == "" {
		p.env = append(p.env, "CUDA_CACHE_PATH="+filepath.Join(home, ".nv", "ComputeCache"))
	}
	for name, value := range s.info.Settings {
		p.env = append(p.env, name+"="+value)
	}
	if err := p.setSlots(ctx, oneSlot); err != nil {
		return err
	}
	s.info.Version, err = s.version(ctx)
	return err
}

// Restart starts a private server again if it has died or hung.
func (s *Server) Restart(ctx context.Context, hung bool) error {
	if s.private == nil {
		return nil
	}
	return s.private.Restart(ctx, hung, s.options.Patience)
}

func (p *privateServer) mergedStore() string { return filepath.Join(p.Home, "models") }

// unlinkBlob drops a merged store's link to a file that is about to be uploaded.
// The server would keep the link, and fail to set the time of another user's file.
func (p *privateServer) unlinkBlob(sha256 string) {
	_ = os.Remove(filepath.Join(p.mergedStore(), "blobs", "sha256-"+sha256))
}

// pinnedSettings override the environment, so that a run means the same anywhere.
func pinnedSettings() map[string]string {
	// Flash attention saves much memory on a GPU and is slower on a CPU.
	flashAttention := "0"
	if process.MayHaveGPU() {
		flashAttention = "1"
	}
	settings := map[string]string{
		"OLLAMA_NO_CLOUD":          "1",
		"OLLAMA_NOPRUNE":           "1", // the store is shared with the user's own server
		"OLLAMA_MAX_LOADED_MODELS": "1",
		"OLLAMA_NEW_ENGINE":        "1", // before 0.30, the only one whose slots can share a prompt
		"OLLAMA_KV_CACHE_TYPE":     "f16",
		"OLLAMA_FLASH_ATTENTION":   cmp.Or(backend.Getenv("OLLAMA_FLASH_ATTENTION"), flashAttention),
		// Since 0.30 a GGUF's Jinja template may otherwise displace the one that it was
		// installed with, and bring a default system prompt or today's date.
		"OLLAMA_GO_TEMPLATE": "1",
	}
	// Through Vulkan the server would find the cards that were hidden from it.
	if slices.ContainsFunc([]string{"CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"}, isSet) {
		settings["OLLAMA_VULKAN"] = cmp.Or(backend.Getenv("OLLAMA_VULKAN"), "0")
	}
	maps.Copy(settings, process.LlamaSettings())
	return settings
}

// isSet also counts an empty variable, which hides every card.
func isSet(variable string) bool {
	_, set := os.LookupEnv(variable)
	return set
}
