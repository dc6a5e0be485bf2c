package llamacpp

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"fano/engine/internal/backend"
	"fano/engine/internal/chattemplate"
	"fano/engine/internal/openai"
	"fano/engine/internal/store"
	"fano/internal/usage"
)

// A model is a GGUF file on a private server, as a backend.Backend.
type model struct {
	server *Private
	api    *openai.Model
	info   backend.ModelInfo
	// files has several entries for a split model, whose later parts the server finds itself.
	files []string

	mu sync.Mutex
	// hashed is the files' sizes and times when info.Weights was worked out.
	hashed string
}

// Open reads an entry's GGUF file. Nothing is copied or loaded.
func (p *Private) Open(ctx context.Context, entry store.Entry) (backend.Backend, error) {
	if entry.Path == "" {
		return nil, usage.Errorf("a private llama-server runs GGUF files, and %s is none; give --model the path of one, or use Ollama", entry.Name)
	}
	if entry.Template != "" && !strings.EqualFold(entry.Template, chattemplate.Own.Name) {
		return nil, usage.Errorf("llama-server uses a file's own chat template, and cannot give %s the template %s; leave that out, or use Ollama", entry.Name, entry.Template)
	}
	path, err := filepath.Abs(entry.Path)
	if err != nil {
		return nil, err
	}
	files, err := store.FilesOf(path)
	if err != nil {
		return nil, err
	}
	header, err := store.ReadGGUF(files[0])
	if err != nil {
		return nil, err
	}
	jinja := header.KV().ChatTemplate()
	if jinja == "" { // the server would fall back on ChatML without a word
		return nil, chattemplate.MissingError(entry.Name)
	}
	api := p.api.Known(entry, jinja)
	m := &model{server: p, api: api, files: files, info: api.Info(jinja)}
	m.info.Architecture = header.KV().Architecture()
	m.info.Quantization = header.KV().FileType().String()
	m.info.Window = store.TrainedWindow(header)
	for _, file := range files {
		part, err := store.ReadGGUF(file)
		if err != nil {
			return nil, err
		}
		m.info.Bytes += store.FileSize(file)
		for _, tensor := range part.Tensors().Items() {
			m.info.Parameters += tensor.NumValues()
		}
	}
	// Hashing takes long, so it is done here and not within Describe's time limit.
	_, err = m.Describe(ctx)
	return m, err
}

// Describe implements backend.Backend. The files are hashed again only if they were touched.
func (m *model) Describe(ctx context.Context) (backend.ModelInfo, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var stamps string
	for _, file := range m.files {
		stat, err := os.Stat(file)
		if err != nil {
			return m.info, err
		}
		stamps += fmt.Sprintln(stat.Size(), stat.ModTime().UnixNano())
	}
	if stamps == m.hashed {
		return m.info, nil
	}
	var sums []string
	for _, file := range m.files {
		sum, err := store.CopyAndHash(ctx, nil, file, "", nil)
		if err != nil {
			return m.info, err
		}
		sums = append(sums, sum)
	}
	m.info.Weights = strings.Join(sums, "/")
	m.hashed = stamps
	return m.info, nil
}

// Prepare implements backend.Backend. The server has a slot for each call that was asked for.
func (m *model) Prepare(ctx context.Context, window int, w backend.Workload) (backend.Placement, error) {
	wanted := m.launchFor(window)
	if w != (backend.Workload{}) {
		wanted.slots = max(w.Calls, 1)
	}
	if err := m.server.run(ctx, wanted); err != nil {
		return backend.Placement{}, err
	}
	return backend.Placement{Window: wanted.window, Calls: w.Calls, Slots: wanted.slots}, backend.Greet(ctx, m, wanted.window)
}

// launchFor keeps the present slots. The server rounds a window up to 256 tokens, and
// down to the one that the model was trained on.
func (m *model) launchFor(window int) launch {
	const step = 256
	window = (window + step - 1) / step * step
	l := launch{file: m.files[0], window: min(window, cmp.Or(m.info.Window, window)), slots: 1}
	if running := m.server.running.Load(); running != nil {
		l.slots = running.slots
	}
	return l
}

// whileRunning makes a call while the server has this model, with at least that window.
func (m *model) whileRunning(ctx context.Context, window int, call func() error) error {
	wanted := m.launchFor(window)
	for {
		m.server.calls.RLock()
		if running := m.server.running.Load(); running != nil && running.file == wanted.file && running.window >= wanted.window {
			defer m.server.calls.RUnlock()
			return call()
		}
		m.server.calls.RUnlock()
		if err := m.server.run(ctx, wanted); err != nil {
			return err
		}
	}
}

// Chat implements backend.Backend.
func (m *model) Chat(ctx context.Context, request backend.Request, emit func(backend.Token) error) (reply backend.Reply, err error) {
	err = m.whileRunning(ctx, request.Window, func() (err error) {
		reply, err = m.api.Chat(ctx, request, emit)
		return err
	})
	return reply, err
}

// Render implements backend.Renderer.
func (m *model) Render(ctx context.Context, request backend.Request) (prompt string, err error) {
	err = m.whileRunning(ctx, request.Window, func() (err error) {
		prompt, err = m.api.Render(ctx, request)
		return err
	})
	return prompt, err
}
