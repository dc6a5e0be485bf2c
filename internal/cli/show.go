package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"fano/internal/names"
	"fano/internal/table"
	"fano/internal/usage"
	"fano/runner/trace"
)

func showCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "show", Usage: "list a run's trials, or print one sample's calls", ArgsUsage: "DIR [SAMPLE]",
		Description: `Examples:
   fano show runs/qwen3-8b
   fano show runs/qwen3-8b mhqa-typed-d0.25-s1-h2-l500-0003 --methods infoqa
   fano show runs/qwen3-8b mhqa-typed-d0.25-s1-h2-l500-0003 --format json`,
		Flags:  []cli.Flag{methodsFlag(), formatFlag()},
		Action: interruptible(env.show),
	}
}

func (env Env) show(_ context.Context, c *cli.Command) error {
	args, err := arguments(c, 1, 2)
	if err != nil {
		return err
	}
	format, err := formatOf(c)
	if err != nil {
		return err
	}
	run, err := trace.Open(args[0])
	if err != nil {
		return err
	}
	trials, err := trialsToShow(run, words(c.StringSlice("methods")), args[1:])
	if err != nil {
		return err
	}
	if len(args) == 1 {
		return trialList(trials).Write(env.Stdout, format)
	}
	if len(trials) == 0 {
		return usage.Errorf("%s has no trial of a sample %q; \"fano show %[1]s\" lists them", args[0], args[1])
	}
	samples := map[trace.SampleKey]trace.Sample{}
	for sample, err := range run.Samples() {
		if err != nil {
			return err
		}
		if sample.ID == trials[0].SampleID {
			samples[sample.SampleKey] = sample
		}
	}
	if format != table.Text {
		calls, err := callList(trials, samples)
		if err != nil {
			return err
		}
		return calls.Write(env.Stdout, format)
	}
	_, err = fmt.Fprint(env.Stdout, table.Printable(transcript(trials, samples)))
	return err
}

// trialsToShow returns the trials of some methods, with their calls only if an id is given.
func trialsToShow(run *trace.Run, methods, ids []string) ([]trace.Trial, error) {
	for _, name := range methods {
		if _, ok := run.Manifest.Prompts[name]; !ok && name != "all" {
			return nil, usage.Errorf("%s has no method %q; leave out --methods to see those that it has", run.Dir, name)
		}
	}
	var trials []trace.Trial
	for trial, err := range run.Trials() {
		if err != nil {
			return nil, err
		}
		if len(methods) > 0 && !slices.Contains(methods, trial.Method) && !slices.Contains(methods, "all") {
			continue
		}
		if len(ids) == 0 {
			trials = append(trials, trace.Trial{Result: trial.Result, Prediction: trial.Prediction, Answers: trial.Answers})
		} else if ids[0] == trial.SampleID || ids[0] == trial.TrialID {
			trials = append(trials, trial)
		}
	}
	slices.SortFunc(trials, func(a, b trace.Trial) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.Hops, b.Hops), cmp.Compare(a.Length, b.Length),
			cmp.Compare(a.SampleID, b.SampleID), cmp.Compare(a.Model, b.Model), names.CompareMethods(a.Method, b.Method))
	})
	return trials, nil
}

// shownF1 is empty for a trial that is in no score.
func shownF1(trial trace.Trial) table.Number {
	if trial.Outcome == trace.Overflow || trial.Stale {
		return table.Number{Value: math.NaN()}
	}
	return table.Number{Value: trial.F1, Decimals: 2}
}

func trialList(trials []trace.Trial) table.Table {
	t := table.Table{Columns: []string{"sample_id", "model", "method", "outcome", "f1", "answers", "prediction"}}
	for _, trial := range trials {
		t.Add(trial.SampleID, trial.Model, trial.Method, string(trial.Outcome), shownF1(trial), strings.Join(trial.Answers, "; "), trial.Prediction)
	}
	return t
}

// callList has a row for each call, with the last message as it was sent.
func callList(trials []trace.Trial, samples map[trace.SampleKey]trace.Sample) (table.Table, error) {
	t := table.Table{Columns: []string{
		"sample_id", "model", "method", "call", "role", "continues", "prompt", "thinking", "reply", "stop_reason", "prompt_tokens", "output_tokens",
	}}
	for _, trial := range trials {
		for i, call := range trial.Calls {
			turns, err := trace.Prompt(trial.Calls, i, samples[trial.SampleKey()].Context)
			if err != nil {
				return t, err
			}
			t.Add(trial.SampleID, trial.Model, trial.Method, i+1, call.Role, call.Continues, turns[len(turns)-1].Text,
				call.Thinking, call.Reply, call.StopReason, call.PromptTokens, call.OutputTokens)
		}
	}
	return t, nil
}

// transcript prints each context once, and refers to it in the calls.
func transcript(trials []trace.Trial, samples map[trace.SampleKey]trace.Sample) string {
	var out strings.Builder
	block := func(label, text string) {
		text = strings.TrimSpace(text)
		if text != "" {
			fmt.Fprintf(&out, "%s:\n    %s\n", label, strings.ReplaceAll(text, "\n", "\n    "))
		}
	}
	var sample trace.Sample
	for _, trial := range trials {
		if trial.SampleKey() != sample.SampleKey {
			sample = samples[trial.SampleKey()]
			fmt.Fprintf(&out, "Sample %s (%d tokens)\n", sample.ID, sample.ContextTokens)
			block("Context", sample.Context)
			block("Question", sample.Question)
			block("Evidence", strings.Join(sample.Evidence, "\n"))
			block("Answers", strings.Join(sample.Answers, "\n"))
		}
		fmt.Fprintf(&out, "\n=== %s, %s: %s %q, F1 %s\n", trial.Model, trial.Method, trial.Outcome, trial.Prediction, table.Show(shownF1(trial)))
		for i, call := range trial.Calls {
			fmt.Fprintf(&out, "\n--- call %d, %s: %d tokens in, %d out, %s\n", i+1, call.Role, call.PromptTokens, call.OutputTokens, call.StopReason)
			block("Prompt", call.Brief(len(sample.Context)))
			block("Thinking", call.Thinking)
			block("Reply", call.Reply)
		}
	}
	return out.String()
}
