package cli

import (
	"strings"

	"github.com/urfave/cli/v3"

	"fano/engine"
	"fano/internal/usage"
)

// serverFlags are those of every command that reaches a server.
func serverFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "host", Usage: "the `SERVER`'s address, or \"private\" to start one (default: OLLAMA_HOST, else a local Ollama, else private)"},
		&cli.DurationFlag{Name: "patience", Value: engine.DefaultPatience, Usage: "wait this `TIME` for a server that is silent or gone"},
		&cli.StringFlag{Name: "config", Usage: "read the catalogue from `FILE` in place of the built-in models.yaml"},
	}
}

// callingFlags are those of the commands that call a model, on any kind of server.
func callingFlags() []cli.Flag {
	return append(serverFlags(),
		&cli.StringFlag{Name: "engine", Usage: "start this `KIND` of private server: ollama or llama-server (default: Ollama if there is one)"},
		&cli.IntFlag{Name: "threads", Config: decimal, HideDefault: true, Usage: "run the model on `N` threads of the CPU (default: the server's choice)"},
	)
}

// hostsOf returns the servers named, or "" for the default one.
func hostsOf(c *cli.Command) (hosts []string, options engine.ServerOptions, err error) {
	options = engine.ServerOptions{Patience: c.Duration("patience"), Engine: c.String("engine"), Threads: c.Int("threads")}
	if options.Patience <= 0 {
		return nil, options, usage.Errorf("--patience must be above 0; give a time such as 5m")
	}
	if c.IsSet("threads") {
		if err := within("threads", float64(options.Threads), 1, 1024); err != nil {
			return nil, options, err
		}
	}
	for _, value := range c.StringSlice("host") {
		list := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
		if splitsALogin(list) {
			return nil, options, usage.Errorf("a password in --host seems to hold a comma or a space; write them as %%2C and %%20, or give each server a --host of its own")
		}
		hosts = append(hosts, list...)
	}
	if len(hosts) == 0 {
		hosts = []string{""}
	}
	return hosts, options, nil
}

// splitsALogin reports whether an address was cut within its password, whose first
// part would be taken for a server and printed.
func splitsALogin(list []string) bool {
	for i := 1; i < len(list); i++ {
		login, _, hasLogin := strings.Cut(list[i], "@")
		lostScheme := strings.Contains(list[0], "://") && !strings.Contains(login, "://")
		if hasLogin && (lostScheme || !strings.Contains(login, ":")) {
			return true
		}
	}
	return false
}

// serverChoice is hostsOf for a command that works on one server.
func serverChoice(c *cli.Command) (host string, options engine.ServerOptions, err error) {
	hosts, options, err := hostsOf(c)
	if err != nil {
		return "", options, err
	}
	if len(hosts) > 1 {
		return "", options, usage.Errorf("--host names %d servers; name one", len(hosts))
	}
	return hosts[0], options, nil
}
