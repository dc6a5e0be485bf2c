package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/urfave/cli/v3"

	"fano/engine"
	"fano/internal/table"
	"fano/internal/usage"
)

func modelsCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "models", Usage: "list, download, import and quantize models",
		Commands: []*cli.Command{
			{
				Name: "list", Usage: "show the catalogue and what is installed",
				Description: "Example:\n   fano models list --format json",
				Flags:       append(serverFlags(), formatFlag()), Action: env.listModels,
			},
			{
				Name: "pull", Usage: "download and install models; no other command downloads", ArgsUsage: "[MODEL...]",
				Description: `A download goes on where it stopped. HF_ENDPOINT and HF_TOKEN are obeyed.
With --out, each model is also written to a folder, with its template, defaults and
checksums, for "fano models import" on a machine without a network.

Examples:
   fano models pull qwen3-8b qwen3-14b
   fano models pull mistral:7b
   fano models pull qwen3-8b --out /media/drive/models`,
				Flags:  append(serverFlags(), &cli.StringSliceFlag{Name: "model", Usage: "a `NAME`, as an argument would give it"}, folderFlag()),
				Action: env.pullModels,
			},
			importCommand(env), quantizeCommand(env),
		},
	}
}

func (env Env) pullModels(ctx context.Context, c *cli.Command) error {
	entries, err := env.entries(c, append(c.Args().Slice(), c.StringSlice("model")...))
	if err != nil {
		return err
	}
	folder, err := folderOf(c)
	if err != nil {
		return err
	}
	progress := &downloadProgress{env: env}
	defer progress.finish()
	server, err := installingServer(ctx, c, progress)
	if err != nil {
		return err
	}
	defer server.Close()
	for _, entry := range entries {
		where := "installed"
		if folder == "" {
			err = server.Pull(ctx, entry, progress.update)
		} else {
			where = "in " + folder
			err = server.Export(ctx, entry, folder, progress.update)
		}
		if err != nil {
			return err
		}
		progress.notify(entry.Name + " is " + where + ".")
	}
	return nil
}

func folderFlag() cli.Flag {
	return &cli.StringFlag{Name: "out", Usage: "also write the models into `DIR`, to carry them to \"models import\""}
}

func folderOf(c *cli.Command) (string, error) {
	switch folder := c.String("out"); {
	case folder != "":
		return folder, engine.PrepareFolder(folder)
	case c.IsSet("out"):
		return "", usage.Errorf("--out is empty; give it a folder")
	default:
		return "", nil
	}
}

func installingServer(ctx context.Context, c *cli.Command, progress *downloadProgress) (*engine.Server, error) {
	host, options, err := serverChoice(c)
	if err != nil {
		return nil, err
	}
	options.Installing = true
	options.Notify = progress.notify
	return engine.Connect(ctx, host, options)
}

// downloadProgress shows a meter for each large file.
type downloadProgress struct {
	env   Env
	item  string
	done  atomic.Int64
	meter *meter
}

const megabyte = 1e6

func (p *downloadProgress) update(item string, done, total int64) {
	if item != p.item {
		p.finish()
		p.item = item
		if total >= megabyte {
			p.meter = startMeter(p.env, total, func() string {
				return fmt.Sprintf("%s: %.0f of %.0f MB", item, float64(p.done.Load())/megabyte, float64(total)/megabyte)
			})
		}
	}
	if p.done.Store(done); p.meter != nil {
		p.meter.set(done)
	}
}

func (p *downloadProgress) notify(message string) {
	p.finish()
	p.env.say(message)
}

func (p *downloadProgress) finish() {
	if p.meter != nil {
		p.meter.close()
	}
	p.meter = nil
	p.item = ""
}

func (env Env) listModels(ctx context.Context, c *cli.Command) error {
	format, err := formatOf(c)
	if err != nil {
		return err
	}
	catalog, err := env.catalog(c)
	if err != nil {
		return err
	}
	host, options, err := serverChoice(c)
	if err != nil {
		return err
	}
	installed, err := installedModels(ctx, host, options)
	if err != nil && (host != "" || ctx.Err() != nil) {
		return err
	}
	if err != nil {
		env.say("Showing the catalogue alone: " + err.Error())
	}
	t := table.Table{Columns: []string{"name", "installed", "quantization", "gigabytes", "window", "tag"}}
	var shown []string
	for _, entry := range catalog.Models {
		if m, ok := entry.Among(installed); ok {
			t.Add(entry.Name, true, cmp.Or(m.Quantization, entry.Quantization), knownSize(float64(m.Bytes)), knownWindow(cmp.Or(m.Window, entry.Window)), m.Tag)
			shown = append(shown, m.Tag)
		} else {
			t.Add(entry.Name, false, entry.Quantization, knownSize(entry.Gigabytes*1e9), knownWindow(entry.Window), entry.Tag)
		}
	}
	t.Rule()
	slices.SortFunc(installed, func(a, b engine.Installed) int { return cmp.Compare(a.Tag, b.Tag) })
	for _, m := range installed {
		if !slices.Contains(shown, m.Tag) {
			t.Add(catalog.NameOf(m.Tag, installed), true, m.Quantization, knownSize(float64(m.Bytes)), knownWindow(m.Window), m.Tag)
		}
	}
	return t.Write(env.Stdout, format)
}

func installedModels(ctx context.Context, host string, options engine.ServerOptions) ([]engine.Installed, error) {
	server, err := engine.Connect(ctx, host, options)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	installed, err := server.List(ctx)
	server.FillWindows(ctx, installed)
	return installed, cmp.Or(err, ctx.Err())
}

func knownSize(bytes float64) any {
	if bytes == 0 {
		return nil
	}
	return table.Number{Value: bytes / 1e9, Decimals: 2}
}

func knownWindow(tokens int) any {
	if tokens <= 0 {
		return nil
	}
	return tokens
}
