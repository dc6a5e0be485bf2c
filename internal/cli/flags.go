package cli

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"fano/analysis"
	"fano/internal/table"
	"fano/internal/usage"
	"fano/runner"
	"fano/runner/trace"
)

// Flags that several commands have, and so must mean the same on each.

var decimal = cli.IntegerConfig{Base: 10} // 010 is ten

func formatFlag() cli.Flag {
	return &cli.StringFlag{Name: "format", Value: string(table.Text), Usage: "print as `FORMAT`: table, json, csv, markdown or latex"}
}

func formatOf(c *cli.Command) (table.Format, error) {
	format := table.Format(strings.ToLower(c.String("format")))
	if !slices.Contains(table.Formats, format) {
		return "", usage.Errorf("there is no --format %q; use table, json, csv, markdown or latex", c.String("format"))
	}
	return format, nil
}

func thresholdFlag() cli.Flag {
	return &cli.FloatFlag{Name: "threshold", Value: analysis.DefaultThreshold, Usage: "read reach where the score falls to this `F1`"}
}

func seedFlag() cli.Flag {
	return &cli.Int64Flag{Name: "seed", Config: decimal, Value: runner.DefaultSettings().Seed, Usage: "the `SEED` behind samples and sampling"}
}

func samplingFlags() []cli.Flag {
	defaults := runner.DefaultSettings()
	return []cli.Flag{
		&cli.FloatFlag{Name: "temperature", Value: defaults.Temperature, Usage: "sample at temperature `T`"},
		&cli.IntFlag{Name: "max-tokens", Config: decimal, Value: defaults.MaxTokens, Usage: "end a reply after `N` tokens"},
		&cli.BoolFlag{Name: "think", Usage: "let the model think before it replies"},
	}
}

func settingsOf(c *cli.Command) (trace.Settings, error) {
	s := runner.DefaultSettings()
	s.Seed = c.Int64("seed")
	s.Temperature = c.Float("temperature")
	s.MaxTokens = c.Int("max-tokens")
	s.Think = c.Bool("think")
	return s, cmp.Or(within("temperature", s.Temperature, 0, 2), within("max-tokens", float64(s.MaxTokens), 1, 1_000_000))
}

// words splits a flag's lists at commas and spaces, and drops repeats.
func words(values []string) []string {
	var list []string
	for _, word := range strings.FieldsFunc(strings.ToLower(strings.Join(values, ",")), func(r rune) bool { return r == ',' || r == ' ' }) {
		if !slices.Contains(list, word) {
			list = append(list, word)
		}
	}
	return list
}

// counts reads a flag such as --lengths 500,2k into sorted whole numbers.
func counts(c *cli.Command, flag, example string) ([]int, error) {
	var list []int
	for _, word := range words(c.StringSlice(flag)) {
		digits, thousands := strings.CutSuffix(word, "k")
		value, err := strconv.ParseFloat(digits, 64)
		if thousands {
			value *= 1000
		}
		if whole := math.Round(value); err != nil || !(whole >= 1 && whole <= math.MaxInt32) || math.Abs(value-whole) > 1e-6 {
			return nil, usage.Errorf("--%s cannot be %q; give positive whole numbers such as %s", flag, word, example)
		}
		list = append(list, int(math.Round(value)))
	}
	if len(list) == 0 {
		return nil, usage.Errorf("--%s is empty; give a list such as %s", flag, example)
	}
	slices.Sort(list)
	return slices.Compact(list), nil
}

// within checks a number flag, which may also have been given as NaN.
func within(flag string, value, low, high float64) error {
	if value >= low && value <= high {
		return nil
	}
	return usage.Errorf("--%s cannot be %v; give a number from %v to %v", flag, value, low, strconv.FormatFloat(high, 'f', -1, 64))
}
