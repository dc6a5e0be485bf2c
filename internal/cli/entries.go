package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/urfave/cli/v3"

	"fano/engine"
	"fano/internal/usage"
)

func (env Env) catalog(c *cli.Command) (*engine.Catalog, error) {
	path := c.String("config")
	if path == "" {
		return engine.ParseCatalog("models.yaml", env.Catalog)
	}
	const largest = 4 << 20
	if info, err := os.Stat(path); err != nil || info.IsDir() || info.Size() > largest {
		return nil, usage.Errorf("%s is not a catalogue that can be read; give --config the path of a models.yaml", path)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, usage.Mark(err)
	}
	return engine.ParseCatalog(path, text)
}

// entries resolves model names, or the catalogue's default if there are none.
func (env Env) entries(c *cli.Command, names []string) ([]engine.Entry, error) {
	return env.entriesAmong(c, names, func() []string { return nil })
}

// servedEntries is entries for a command that only calls models. A server other than
// Ollama has names of its own, such as the path of a file on its machine. If it has a
// single model, that is also the default.
func (env Env) servedEntries(ctx context.Context, c *cli.Command, names []string) ([]engine.Entry, error) {
	return env.entriesAmong(c, names, sync.OnceValue(func() []string { return env.servedNames(ctx, c) }))
}

// entriesAmong asks for the served names only where the catalogue does not settle a model.
func (env Env) entriesAmong(c *cli.Command, names []string, served func() []string) ([]engine.Entry, error) {
	catalog, err := env.catalog(c)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = []string{catalog.Default}
		if len(served()) == 1 {
			names = served()
		}
	}
	return resolveAll(names, func(name string) (engine.Entry, error) {
		entry, err := catalog.Resolve(name)
		if err == nil || len(served()) == 0 {
			return entry, err
		}
		// Named as a local file would be, so that a run has one name wherever it is resumed.
		short := strings.TrimSuffix(name[strings.LastIndexAny(name, `/\`)+1:], ".gguf")
		return engine.Entry{Name: cmp.Or(short, name), Tag: name}, nil
	})
}

// servedNames lists the models of those hosts that were started with theirs. A host that
// cannot be reached is left out here, and reported by the command.
func (env Env) servedNames(ctx context.Context, c *cli.Command) (names []string) {
	hosts, options, _ := hostsOf(c)
	options.Notify = env.say
	for _, host := range hosts {
		if host == "" || strings.EqualFold(host, engine.Private) {
			continue
		}
		if server, err := engine.Connect(ctx, host, options); err == nil {
			served, _ := server.Served(ctx)
			names = append(names, served...)
			_ = server.Close() // nothing was started or loaded
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// resolveAll also splits lists of names at their commas.
func resolveAll(values []string, resolve func(string) (engine.Entry, error)) ([]engine.Entry, error) {
	var entries []engine.Entry
	for _, value := range values {
		names := []string{value}
		if _, err := os.Stat(value); err != nil {
			names = strings.Split(value, ",")
		}
		for _, name := range names {
			name = strings.TrimSpace(name)
			if name == "" {
				return nil, usage.Errorf("a model's name is empty; see \"fano models list\" for the names")
			}
			entry, err := resolve(name)
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}
