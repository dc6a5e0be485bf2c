package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"fano/ask"
	"fano/engine"
	"fano/internal/table"
	"fano/internal/usage"
	"fano/runner/trace"
)

func askCommand(env Env) *cli.Command {
	return &cli.Command{
		Name: "ask", Usage: "answer a question from your own documents, with the sentence behind each hop", ArgsUsage: "QUESTION --context PATH...",
		Description: `The exit status is 1 if no answer is found. It takes up to 16 MB of text.

Examples:
   fano ask "Who leads the team that owns the billing service?" --context wiki/ notes.md
   pdftotext manual.pdf - | fano ask "Which fuse protects the pump?" --context - --format json`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "context", Usage: "a text or Markdown file or a folder of them: one `PATH` or more, and - for standard input"},
			&cli.StringSliceFlag{Name: "model", Usage: "a catalogue `NAME`, an installed tag or a .gguf path (default: the catalogue's)"},
			seedFlag(),
		}, samplingFlags(), callingFlags(), []cli.Flag{formatFlag()}),
		Action: env.ask,
	}
}

func (env Env) ask(ctx context.Context, c *cli.Command) error {
	if c.NArg() == 0 || !c.IsSet("context") {
		return usage.Errorf(`give a question in quotes and its documents; the form is "%s %s"`, c.FullName(), c.ArgsUsage)
	}
	question := c.Args().First()
	format, formatErr := formatOf(c)
	settings, settingsErr := settingsOf(c)
	host, serverOptions, serverErr := serverChoice(c)
	entries, entriesErr := env.servedEntries(ctx, c, c.StringSlice("model"))
	if err := cmp.Or(ask.CheckQuestion(question), formatErr, settingsErr, serverErr, entriesErr); err != nil {
		return err
	} else if len(entries) > 1 {
		return usage.Errorf("%d models are named; ask one at a time", len(entries))
	}
	documents, err := ask.Read(env.Stdin, append(c.StringSlice("context"), c.Args().Tail()...)...)
	if err != nil {
		return err
	}
	for _, skipped := range documents.Skipped {
		env.say(fmt.Sprintf("Left out %s, which %s.", skipped.File, skipped.Reason))
	}
	serverOptions.Notify = env.say
	serverOptions.Brief = true // the next question should not wait for a load
	server, err := engine.Connect(ctx, host, serverOptions)
	if err != nil {
		return err
	}
	defer server.Close()
	model, err := server.Open(ctx, entries[0])
	if err != nil {
		return err
	}
	if settings.Think && !model.Info().CanThink {
		return usage.Errorf("%s cannot think; leave out --think", model.Info().Name)
	}
	return env.answer(ctx, documents, model, question, settings, format)
}

func (env Env) answer(ctx context.Context, documents *ask.Documents, model *engine.Model, question string, settings trace.Settings, format table.Format) error {
	live := env.Stderr
	last := 0
	if format == table.Text {
		live = env.Stdout
	}
	answer, err := documents.Ask(ctx, model, question, ask.Options{Settings: &settings, OnHop: func(hop ask.Hop) {
		if hop.Number <= last {
			fmt.Fprintf(live, "That led nowhere. Back to hop %d.\n", hop.Number)
		}
		last = hop.Number
		writeHop(live, hop)
	}})
	if err != nil {
		return err
	}
	if format != table.Text {
		err = hopsTable(answer).Write(env.Stdout, format)
	} else if answer.Text != "" {
		_, err = fmt.Fprintln(env.Stdout, "Answer:", table.Printable(answer.Text))
	}
	if answer.Text == "" {
		return errors.Join(err, fmt.Errorf("found no answer in the documents; the search stopped at hop %d", len(answer.Hops)+1))
	}
	return err
}

func writeHop(w io.Writer, hop ask.Hop) {
	quote := table.Printable(strings.Join(strings.Fields(hop.Quote), " "))
	fmt.Fprintf(w, "%d. %s\n   %s:%d: %s\n", hop.Number, table.Printable(hop.Finding), table.Printable(hop.File), hop.Line, quote)
}

// hopsTable ends with a row for the hop at which the search stopped, if it did.
func hopsTable(answer ask.Answer) table.Table {
	t := table.Table{Columns: []string{"hop", "finding", "quote", "file", "line", "answer"}}
	var text any
	if answer.Text != "" {
		text = answer.Text
	}
	for _, hop := range answer.Hops {
		t.Add(hop.Number, hop.Finding, hop.Quote, hop.File, hop.Line, text)
	}
	if text == nil {
		t.Add(len(answer.Hops)+1, nil, nil, nil, nil, nil)
	}
	return t
}
