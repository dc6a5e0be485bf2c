package trace

import (
	"cmp"
	"maps"
	"slices"
)

// A partCache keeps the files that are in use. Work goes in the order of the base
// chains, as each start's files do, so one file of each start is in use at a time.
type partCache[T any] struct {
	parts map[string]*cachedPart[T]
	// reads counts the reads so far, and serves as the clock.
	reads int
}

type cachedPart[T any] struct {
	rows     []T
	lastRead int
}

const (
	// maxCachedParts bounds the memory, at about partBytes each.
	maxCachedParts = 64
	// maxIdleReads is how many reads of other files a file outlasts before it is dropped.
	maxIdleReads = 1024
)

func (c *partCache[T]) read(path string) ([]T, error) {
	c.reads++
	if c.parts[path] == nil {
		rows, err := readParquet[T](path)
		if err != nil {
			return nil, err
		}
		c.makeRoom()
		c.parts[path] = &cachedPart[T]{rows: rows}
	}
	c.parts[path].lastRead = c.reads
	return c.parts[path].rows, nil
}

func (c *partCache[T]) makeRoom() {
	if c.parts == nil {
		c.parts = map[string]*cachedPart[T]{}
	}
	oldestFirst := slices.SortedFunc(maps.Keys(c.parts), func(a, b string) int { return cmp.Compare(c.parts[a].lastRead, c.parts[b].lastRead) })
	for _, path := range oldestFirst {
		if len(c.parts) >= maxCachedParts || c.reads-c.parts[path].lastRead > maxIdleReads {
			delete(c.parts, path)
		}
	}
}
