package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v3"

	"fano/engine"
	"fano/internal/table"
	"fano/internal/usage"
)

func templateFlag() cli.Flag {
	return &cli.StringFlag{Name: "template", Usage: "use the chat `FORMAT` own, qwen3, qwq, smollm3, gemma3, llama3 or chatml (default: the file's own, if the server can render it)"}
}

func importCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "import", Usage: "install GGUF files, or a folder of them, without a network", ArgsUsage: "PATH...",
		Description: `A folder from "fano models pull --out" is verified, and its models keep their names,
templates and defaults. Any other file is named after itself. The names are printed.

Examples:
   fano models import /media/drive/models
   fano models import tuned-v3.gguf --name tuned --template qwen3`,
		Flags: append(serverFlags(), formatFlag(), templateFlag(),
			&cli.StringFlag{Name: "name", Usage: "call the model `NAME`"},
			&cli.BoolFlag{Name: "replace", Usage: "take the place of another model of the same name"}),
		Action: env.importModels,
	}
}

func (env Env) importModels(ctx context.Context, c *cli.Command) error {
	paths, argumentsErr := arguments(c, 1, math.MaxInt)
	format, formatErr := formatOf(c)
	catalog, catalogErr := env.catalog(c)
	_, _, serverErr := serverChoice(c)
	if err := cmp.Or(argumentsErr, formatErr, catalogErr, serverErr); err != nil {
		return err
	}
	progress := &downloadProgress{env: env}
	defer progress.finish()
	parcels, err := engine.ReadParcels(ctx, paths, engine.ReadOptions{Name: c.String("name"), Template: c.String("template"), Progress: progress.update})
	if err != nil {
		return err
	}
	progress.finish()
	server, err := installingServer(ctx, c, progress)
	if err != nil {
		return err
	}
	defer server.Close()
	var models []engine.ModelInfo
	for _, parcel := range parcels {
		model, err := server.Import(ctx, parcel, engine.ImportOptions{Catalog: catalog, Replace: c.Bool("replace")})
		if err != nil {
			return cmp.Or(env.writeInstalled(models, format), err)
		}
		models = append(models, model)
	}
	return env.writeInstalled(models, format)
}

func quantizeCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "quantize", Usage: "make and install a ladder of quantizations with llama-quantize", ArgsUsage: "MODEL TYPE[,TYPE...]",
		Description: `MODEL is an installed model or a GGUF file, best with 16-bit weights. Each rung is
installed as MODEL:TYPE, with the source's template and defaults.

Examples:
   fano models quantize qwen3-8b-f16 q8_0,q4_K_M,q2_K
   fano compare qwen3-8b-f16:q8_0 qwen3-8b-f16:q4_K_M qwen3-8b-f16:q2_K`,
		Flags:  append(serverFlags(), formatFlag(), templateFlag(), folderFlag()),
		Action: env.quantizeModel,
	}
}

func (env Env) quantizeModel(ctx context.Context, c *cli.Command) error {
	args, argumentsErr := arguments(c, 2, math.MaxInt)
	format, formatErr := formatOf(c)
	catalog, catalogErr := env.catalog(c)
	if err := cmp.Or(argumentsErr, formatErr, catalogErr, engine.CheckTemplate(c.String("template"))); err != nil {
		return err
	}
	source, err := quantizeSource(catalog, args[0], c.String("template"))
	if err != nil {
		return err
	}
	ladder, err := engine.NewLadder(source, words(args[1:]))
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
	rungs, err := server.Quantize(ctx, ladder, engine.QuantizeOptions{Catalog: catalog, Folder: folder, Progress: progress.update})
	progress.finish()
	return cmp.Or(env.writeInstalled(rungs, format), err)
}

func quantizeSource(catalog *engine.Catalog, name, template string) (engine.Entry, error) {
	if template == "" {
		return catalog.Resolve(name)
	}
	if _, err := os.Stat(name); err != nil {
		return engine.Entry{}, usage.Errorf("--template is for a GGUF file, and there is no file %s; an installed model keeps its own template", name)
	}
	return engine.Entry{Name: strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), Path: name, Template: template}, nil
}

// writeInstalled prints models under the names that --model takes.
func (env Env) writeInstalled(models []engine.ModelInfo, format table.Format) error {
	if len(models) == 0 {
		return nil
	}
	digits := 12
	if format.ForPrograms() {
		digits = math.MaxInt16
	}
	t := table.Table{Columns: []string{"name", "quantization", "gigabytes", "window", "weights", "template"}}
	for _, m := range models {
		t.Add(m.Name, m.Quantization, knownSize(float64(m.Bytes)), knownWindow(m.Window), fmt.Sprintf("%.*s", digits, m.Weights), fmt.Sprintf("%.*s", digits, m.Template))
	}
	return t.Write(env.Stdout, format)
}
