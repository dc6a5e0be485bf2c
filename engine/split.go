package engine

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/fs/gguf"
	"golang.org/x/mod/semver"

	"fano/internal/usage"
)

// A large model comes in parts, which llama.cpp names NAME-00001-of-00003.gguf.
var partSuffix = regexp.MustCompile(`(?i)-\d{5}-of-(\d{5})(\.gguf)$`)

// partOf returns which of how many parts a file is, from 1. A whole model is 1 of 1.
func partOf(model *gguf.Model) (number, count int) {
	read := func(key string) int { return int(min(model.KV().ExactKeyValue(key).Uint(), 99_999)) }
	return read("split.no") + 1, max(read("split.count"), 1)
}

func isPart(model *gguf.Model) bool {
	_, count := partOf(model)
	return count > 1
}

func isSplit(shown *api.ShowResponse) bool {
	count, _ := shown.ModelInfo["split.count"].(float64)
	return count > 1
}

// modelNameOf names a model after its file, or any of its parts.
func modelNameOf(path string) string {
	name := partSuffix.ReplaceAllString(filepath.Base(path), "$2")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// filesOf returns the files of the model that path is, or is any part of, in order.
func filesOf(path string) (paths []string, err error) {
	model, err := readGGUF(path)
	if err != nil {
		return nil, err
	}
	_, count := partOf(model)
	if count == 1 {
		return []string{path}, nil
	}
	suffix := partSuffix.FindStringSubmatch(path)
	if suffix == nil || strings.TrimLeft(suffix[1], "0") != strconv.Itoa(count) {
		return nil, usage.Errorf("%s is one part of a split model; name its parts as in NAME-00001-of-%05d.gguf, or join them with \"llama-gguf-split --merge\"", path, count)
	}
	for number := 1; number <= count; number++ {
		part := fmt.Sprintf("%s-%05d-of-%s%s", strings.TrimSuffix(path, suffix[0]), number, suffix[1], suffix[2])
		if !exists(part) {
			return nil, usage.Errorf("%s is one part of a split model, and %s is missing; put all %d parts into one folder", path, filepath.Base(part), count)
		} else if _, err := readGGUF(part); err != nil {
			return nil, err
		}
		paths = append(paths, part)
	}
	return paths, nil
}

// uploadName is what the file at a position among a model's files is called on its way
// to the server, which knows the parts of a split model by their names.
func (s *Server) uploadName(path string, position int) (string, error) {
	model, err := readGGUF(path)
	if err != nil {
		return "", err
	}
	number, count := partOf(model)
	switch {
	case count == 1:
		return fmt.Sprintf("model%d.gguf", position), nil
	case s.info.Version != "0.0.0" && semver.Compare("v"+s.info.Version, "v0.35.0-0") < 0:
		return "", usage.Errorf("%s is one part of a split model, which Ollama %s cannot run; use 0.35 or later, or join the parts with \"llama-gguf-split --merge\"", path, s.info.Version)
	}
	return fmt.Sprintf("model-%05d-of-%05d.gguf", number, count), nil
}
