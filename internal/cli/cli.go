// Package cli is the command line, with a file for each command. It wires flags
// to the library and decides nothing about models or scores.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"syscall"

	"github.com/urfave/cli/v3"

	"fano/internal/table"
	"fano/internal/usage"
	"fano/runner"
	"fano/runner/trace"
)

// The exit statuses besides 0.
const (
	statusFailed = 1
	statusUsage  = 2
	// StatusInterrupted follows Ctrl-C.
	StatusInterrupted = 130
)

// Env is what the commands get from the process.
type Env struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Catalog is the text of the built-in models.yaml.
	Catalog []byte
}

// Main runs a command line and returns its exit status. Ending ctx interrupts it.
func Main(ctx context.Context, args []string, env Env) int {
	err := rootCommand(env).Run(ctx, args)
	if verdict, ok := errors.AsType[verdictStatus](err); ok {
		return int(verdict)
	}
	status := statusFailed
	switch {
	case err == nil:
		return 0
	case errors.Is(err, runner.ErrDrained):
		env.say("fano: interrupted; the same command goes on from here")
		return StatusInterrupted
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		env.say("fano: interrupted")
		return StatusInterrupted
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		err = fmt.Errorf("%w; free some space and run the same command again", err)
	case usage.Is(err) || errors.Is(err, trace.ErrBadRun):
		status = statusUsage
	}
	env.say("fano: " + strings.Join(strings.Fields(err.Error()), " "))
	return status
}

// say writes a line of progress or warning.
func (env Env) say(message string) { fmt.Fprintln(env.Stderr, table.Printable(message)) }

func rootCommand(env Env) *cli.Command {
	root := &cli.Command{
		Name: "fano", Usage: "show where a local model's multi-step reasoning breaks down", Version: runner.Version(),
		Writer: env.Stdout, ErrWriter: env.Stderr, EnableShellCompletion: true,
		ExitErrHandler: func(context.Context, *cli.Command, error) {}, // Main picks the status
		Commands: []*cli.Command{
			runCommand(env), reportCommand(env), rescoreCommand(env), compareCommand(env), askCommand(env), showCommand(env), generateCommand(env),
			fitCommand(env), paperCommand(env), boundCommand(env), modelsCommand(env), doctorCommand(env),
		},
	}
	standardise(root)
	return root
}

// standardise gives every command the behaviour that the library does not pass down.
func standardise(command *cli.Command) {
	command.DisableSliceFlagSeparator = true // a path may hold a comma
	command.OnUsageError = func(_ context.Context, c *cli.Command, err error, _ bool) error { return flagError(c, err) }
	if action := command.Action; action == nil {
		command.Action = helpOrUnknownCommand
	} else {
		command.HideHelpCommand = true
		command.Action = func(ctx context.Context, c *cli.Command) error {
			if c.ArgsUsage == "" && c.Args().Present() {
				return usage.Errorf("%q belongs to no flag; separate a list with commas, or see \"%s --help\"", c.Args().First(), c.FullName())
			}
			return action(ctx, c)
		}
	}
	for _, sub := range command.Commands {
		standardise(sub)
	}
}

var undefinedFlag = regexp.MustCompile(`^flag provided but not defined: -+(.*)`)

func flagError(c *cli.Command, err error) error {
	match := undefinedFlag.FindStringSubmatch(err.Error())
	if match == nil {
		return usage.Errorf("%w; see \"%s --help\"", err, c.FullName())
	}
	if near := cli.SuggestFlag(c.Flags, match[1], true); len(match[1]) > 2 && strings.HasPrefix(near, "--"+match[1][:2]) {
		return usage.Errorf("there is no flag --%s; did you mean %s?", match[1], near)
	}
	return usage.Errorf("there is no flag --%s; see \"%s --help\"", match[1], c.FullName())
}

func helpOrUnknownCommand(_ context.Context, c *cli.Command) error {
	if c.Args().Present() {
		var known []string
		for _, sub := range c.VisibleCommands() {
			known = append(known, sub.Name)
		}
		return usage.Errorf("there is no command %q; use one of %s", c.Args().First(), strings.Join(known, ", "))
	}
	if c.Root() == c {
		return cli.ShowRootCommandHelp(c)
	}
	return cli.ShowSubcommandHelp(c)
}

// arguments returns a command's positional arguments, of which it takes from least to most.
func arguments(c *cli.Command, least, most int) ([]string, error) {
	if n := c.NArg(); n < least || n > most {
		return nil, usage.Errorf("got %d arguments; the form is \"%s %s\"", n, c.FullName(), c.ArgsUsage)
	}
	return c.Args().Slice(), nil
}

// untilInterrupted returns at Ctrl-C, and leaves work to end with the process. It is for
// work that holds no server and writes only whole files.
func untilInterrupted[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type outcome struct {
		result T
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := work()
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// interruptible makes a whole command of such work.
func interruptible(action cli.ActionFunc) cli.ActionFunc {
	return func(ctx context.Context, c *cli.Command) error {
		_, err := untilInterrupted(ctx, func() (struct{}, error) { return struct{}{}, action(ctx, c) })
		return err
	}
}
