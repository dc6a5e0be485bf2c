package mhqa

import (
	"embed"
	"fmt"
	"sync"

	"go.yaml.in/yaml/v4"

	"fano/tasks"
)

//go:embed data/*.yaml
var dataFiles embed.FS

// A library is the raw material of all samples. It is measured in tokens once,
// so that a context can be filled by adding numbers: cl100k never merges across
// a space, and ".\n\n" is one token, as "." is.
type library struct {
	templates []template
	names     namePool
	frames    []frame
}

// A span is a sentence, or a part of one, with its length in tokens.
type span struct {
	text   string
	tokens int
}

// libraries loads the library of each way of naming when it is first used.
var libraries = map[string]func() (*library, error){
	PlainNames: sync.OnceValues(func() (*library, error) { return loadLibrary(loadPlainPool) }),
	TypedNames: sync.OnceValues(func() (*library, error) { return loadLibrary(loadTypedPool) }),
}

func loadLibrary(loadPool func() (namePool, error)) (*library, error) {
	names, err := loadPool()
	if err != nil {
		return nil, err
	}
	templates, err := loadTemplates(names)
	if err != nil {
		return nil, err
	}
	frames, err := loadFrames()
	if err != nil {
		return nil, err
	}
	return &library{templates, names, frames}, nil
}

func readData(file string, into any) error {
	data, err := dataFiles.ReadFile("data/" + file)
	if err == nil {
		err = yaml.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("reading the built-in %s: %w", file, err)
	}
	return nil
}

func measure(text string) (span, error) {
	tokens, err := tasks.CountTokens(text)
	return span{text, tokens}, err
}

func totalTokens(spans []span) int {
	total := 0
	for _, s := range spans {
		total += s.tokens
	}
	return total
}
