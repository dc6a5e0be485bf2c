package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"fano/internal/compare"
	"fano/internal/usage"
	"fano/runner/method"
	"fano/tasks"
	"fano/tasks/dataset"
	"fano/tasks/mhqa"
	"fano/tasks/registry"
)

// A preset sets only the grid. Flags override each part of it.
type preset struct {
	hops, lengths []int
	samples       int
	methods       []string
}

var presets = map[string]preset{
	"quick": {[]int{1, 2, 3, 4}, []int{500, 2000, 8000}, 6, []string{"direct", "cot", "infoqa"}},
	"demo":  {[]int{1, 2}, []int{50, 300}, 12, []string{"direct"}},
	"paper": {[]int{1, 2, 3, 4}, []int{500, 1000, 2000, 4000, 8000, 10000}, 300, []string{
		"direct", "cot", "self-refine", "self-consistency", "react", "plan-and-solve", "self-ask",
		"infoqa", "infoqa-no-decomposition", "infoqa-no-pruning",
	}},
}

// generatorFlags shape generated samples. Only --lengths has a meaning beside --data.
func generatorFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "task", Usage: "the `TASKS` to generate: mhqa (the default), fsm or both"},
		&cli.StringSliceFlag{Name: "hops", Usage: "hop counts, or steps of a machine: a `LIST` such as 1,2,4"},
		&cli.StringSliceFlag{Name: "lengths", Usage: "context lengths in tokens, a `LIST` such as 500,2k,10k; with --data, contexts are padded to them"},
		&cli.FloatFlag{Name: "distractors", Value: 0.25, Usage: "the `SHARE` of the context that look-alike chains fill at 1 hop"},
		&cli.StringFlag{Name: "names", Usage: "the `STYLE` of the entities' names: typed shows their kind, plain does not (default: what the run began with, else typed)"},
		&cli.IntFlag{Name: "states", Config: decimal, Value: 8, Usage: "a machine has `N` states"},
		&cli.IntFlag{Name: "actions", Config: decimal, Value: 3, Usage: "a machine has `N` different inputs"},
		&cli.IntFlag{Name: "chunk", Config: decimal, Value: 5, Usage: "InfoQA gives a machine `N` inputs in each call"},
	}
}

func gridFlags() []cli.Flag {
	return append(generatorFlags(),
		&cli.StringFlag{Name: "preset", Value: "quick", Usage: "the grid's `NAME`: quick (minutes on a GPU), demo (a small model on a CPU) or paper"},
		&cli.StringFlag{Name: "data", Usage: "take the samples from a JSON, JSON Lines, Parquet, CSV or XLSX `FILE`, which may be gzipped"},
		&cli.StringSliceFlag{Name: "columns", Usage: "say which of its columns is which, as `PAIRS` such as answer=Gold,context=Page"},
		&cli.IntFlag{Name: "samples", Config: decimal, HideDefault: true, Usage: "`N` samples in each cell (default: the preset's, or all of --data)"},
		seedFlag(),
	)
}

// A grid is the samples that the flags ask for. Close it after use.
type grid struct {
	preset preset
	series []tasks.Series
	file   *dataset.File
	// ladders holds the series again, by task, if the flags leave the cells to a pilot.
	ladders []ladder
}

// A ladder is one task's cells from easy to hard, and the same under another seed.
type ladder struct {
	series, reseeded []tasks.Series
	// first is the rung at which a pilot begins.
	first int
}

func (g *grid) close() {
	if g.file != nil {
		_ = g.file.Close() // only scratch space
	}
}

// maxSamples in a cell give an interval of ±0.001.
const maxSamples = 1_000_000

// gridOf reads the grid's flags. fallback, if set, stands in for the default preset.
// begunNames is how the run has named its entities so far, if it has any.
func gridOf(ctx context.Context, c *cli.Command, fallback *preset, begunNames string) (*grid, error) {
	chosen, ok := presets[strings.ToLower(c.String("preset"))]
	if !ok {
		return nil, usage.Errorf("there is no --preset %q; use quick, demo or paper", c.String("preset"))
	}
	if fallback != nil && !c.IsSet("preset") {
		chosen = *fallback
	}
	g := &grid{preset: chosen}
	if c.IsSet("samples") {
		g.preset.samples = c.Int("samples")
		if g.preset.samples < 1 || g.preset.samples > maxSamples {
			return nil, usage.Errorf("--samples cannot be %d; give 1 or more, up to %d", g.preset.samples, maxSamples)
		}
	}
	if c.IsSet("data") {
		return g, g.read(ctx, c)
	}
	if c.IsSet("columns") {
		return nil, usage.Errorf("--columns describes a file; give one with --data")
	}
	if names := cmp.Or(strings.ToLower(strings.TrimSpace(c.String("names"))), begunNames); names != "" {
		return g, g.generate(c, names)
	}
	return g, g.generateTyped(c)
}

// generateTyped gives the grid typed names. They take more tokens, so it falls back
// to plain ones if only those fit its shortest contexts.
func (g *grid) generateTyped(c *cli.Command) error {
	plain := *g
	typedErr := g.generate(c, mhqa.TypedNames)
	if typedErr == nil || plain.generate(c, mhqa.PlainNames) != nil {
		return typedErr
	}
	*g = plain
	for i := range g.series {
		g.series[i].Warning = cmp.Or(g.series[i].Warning, "all samples have plain names, because for typed ones "+typedErr.Error())
	}
	return nil
}

// read takes the samples from the --data file.
func (g *grid) read(ctx context.Context, c *cli.Command) (err error) {
	for _, flag := range generatorFlags() {
		if name := flag.Names()[0]; c.IsSet(name) && name != "lengths" {
			return usage.Errorf("--%s shapes generated samples, and --data brings its own; leave one out", name)
		}
	}
	var lengths []int
	if c.IsSet("lengths") {
		if lengths, err = counts(c, "lengths", "500,2k,10k"); err != nil {
			return err
		}
	}
	columns, err := dataset.ParseColumns(c.StringSlice("columns"))
	if err != nil {
		return err
	}
	g.file, err = untilInterrupted(ctx, func() (*dataset.File, error) { return dataset.OpenWith(c.String("data"), columns) })
	if err != nil {
		return err
	}
	if lengths == nil {
		g.series = g.file.Series(c.Int("samples"))
		return nil
	}
	g.series, err = g.file.Padded(c.Int("samples"), lengths, c.Int64("seed"))
	if err != nil {
		g.close()
	}
	return err
}

// generate makes a series for each task, hop count and length. If the hops or the lengths
// are left open, it makes a ladder for each task.
func (g *grid) generate(c *cli.Command, names string) (err error) {
	if c.IsSet("hops") {
		if g.preset.hops, err = counts(c, "hops", "1,2,4"); err != nil {
			return err
		}
	}
	if c.IsSet("lengths") {
		if g.preset.lengths, err = counts(c, "lengths", "500,2k,10k"); err != nil {
			return err
		}
	}
	chosen, err := registry.Find(words(c.StringSlice("task"))...)
	if err != nil {
		return err
	}
	options := registry.Options{
		Seed: c.Int64("seed"), Count: g.preset.samples, Distractors: c.Float("distractors"),
		States: c.Int("states"), Actions: c.Int("actions"), Chunk: c.Int("chunk"), Names: names,
	}
	for _, task := range chosen {
		if g.preset.hops == nil || g.preset.lengths == nil {
			if err := g.addLadder(task, options); err != nil {
				return err
			}
			continue
		}
		for _, hops := range g.preset.hops {
			for _, length := range g.preset.lengths {
				options.Hops = hops
				options.Length = length
				series, err := task.Series(options)
				if err != nil {
					return err
				}
				g.series = append(g.series, series)
			}
		}
	}
	return nil
}

// addLadder adds a task's ladder. If hops or lengths were named, each rung moves to the
// nearest of them. A rung that the other flags make impossible is left out, and that is
// an error only if no rung remains.
func (g *grid) addLadder(task registry.Task, options registry.Options) error {
	const easyLength = 500 // a pilot begins at the hardest rung of up to so many tokens
	var l ladder
	var firstErr error
	for _, rung := range task.Ladder {
		hops := rung[0]
		length := rung[1]
		options.Hops = nearestNamed(g.preset.hops, hops)
		options.Length = nearestNamed(g.preset.lengths, length)
		series, err := task.Series(options)
		if err != nil {
			firstErr = cmp.Or(firstErr, err)
			continue
		}
		if slices.ContainsFunc(l.series, func(s tasks.Series) bool { return s.Hops == series.Hops && s.Length == series.Length }) {
			continue
		}
		if length <= easyLength {
			l.first = len(l.series)
		}
		// The pilot has samples of its own, so that choosing the cells cannot bias the verdict.
		pilot := options
		pilot.Seed = ^options.Seed
		pilot.Count = compare.PilotSamples
		reseeded, _ := task.Series(pilot) // as valid as the first
		l.series = append(l.series, series)
		l.reseeded = append(l.reseeded, reseeded)
	}
	if l.series == nil {
		return firstErr
	}
	g.series = append(g.series, l.series...)
	g.ladders = append(g.ladders, l)
	return nil
}

// nearestNamed returns the named value that is closest to the wanted one, or that itself if none is named.
func nearestNamed(named []int, wanted int) int {
	if named == nil {
		return wanted
	}
	distance := func(value int) int { return max(value-wanted, wanted-value) }
	return slices.MinFunc(named, func(a, b int) int { return distance(a) - distance(b) })
}

func methodsFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "methods", Usage: "all, or a `LIST` of " + methodNames()}
}

func methodNames() string {
	var names []string
	for _, m := range method.All() {
		names = append(names, m.Name)
	}
	return strings.Join(names, ", ")
}

// methods returns those that the flags ask for, in the order of the tables.
func (g *grid) methods(c *cli.Command) ([]method.Method, error) {
	asked := g.preset.methods
	if c.IsSet("methods") {
		asked = words(c.StringSlice("methods"))
		if len(asked) == 0 {
			return nil, usage.Errorf("--methods is empty; give all, or some of %s", methodNames())
		}
	}
	all := method.All()
	for _, name := range asked {
		if name != "all" && !slices.ContainsFunc(all, func(m method.Method) bool { return m.Name == name }) {
			return nil, usage.Errorf("there is no method %q; give --methods all, or some of %s", name, methodNames())
		}
	}
	var chosen []method.Method
	for _, m := range all {
		named := slices.Contains(asked, m.Name)
		suits := slices.ContainsFunc(g.series, m.Suits)
		if named && !suits {
			return nil, usage.Errorf("%s needs %s; leave it out of --methods, or change --task", m.Name, m.Needs)
		}
		if suits && (named || slices.Contains(asked, "all")) {
			chosen = append(chosen, m)
		}
	}
	return chosen, nil
}

// warnings returns what the tasks have to say about the grid.
func (g *grid) warnings() (all []string) {
	for _, series := range g.series {
		if series.Warning != "" && !slices.Contains(all, series.Warning) {
			all = append(all, series.Warning)
		}
	}
	return all
}
