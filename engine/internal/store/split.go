package store

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/ollama/ollama/fs/gguf"

	"fano/internal/usage"
)

// A large model comes in parts, which llama.cpp names NAME-00001-of-00003.gguf.
var partSuffix = regexp.MustCompile(`(?i)-\d{5}-of-(\d{5})(\.gguf)$`)

// PartOf returns which of how many parts a file is, from 1. A whole model is 1 of 1.
func PartOf(model *gguf.Model) (number, count int) {
	read := func(key string) int { return int(min(model.KV().ExactKeyValue(key).Uint(), 99_999)) }
	return read("split.no") + 1, max(read("split.count"), 1)
}

func isPart(model *gguf.Model) bool {
	_, count := PartOf(model)
	return count > 1
}

// ModelNameOf names a model after its file, or any of its parts.
func ModelNameOf(path string) string {
	name := partSuffix.ReplaceAllString(filepath.Base(path), "$2")
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// FilesOf returns the files of the model that path is, or is any part of, in order.
func FilesOf(path string) (paths []string, err error) {
	model, err := ReadGGUF(path)
	if err != nil {
		return nil, err
	}
	_, count := PartOf(model)
	if count == 1 {
		return []string{path}, nil
	}
	suffix := partSuffix.FindStringSubmatch(path)
	if suffix == nil || strings.TrimLeft(suffix[1], "0") != strconv.Itoa(count) {
		return nil, usage.Errorf("%s is one part of a split model; name its parts as in NAME-00001-of-%05d.gguf, or join them with \"llama-gguf-split --merge\"", path, count)
	}
	for number := 1; number <= count; number++ {
		part := fmt.Sprintf("%s-%05d-of-%s%s", strings.TrimSuffix(path, suffix[0]), number, suffix[1], suffix[2])
		if !Exists(part) {
			return nil, usage.Errorf("%s is one part of a split model, and %s is missing; put all %d parts into one folder", path, filepath.Base(part), count)
		}
		if _, err := ReadGGUF(part); err != nil {
			return nil, err
		}
		paths = append(paths, part)
	}
	return paths, nil
}
