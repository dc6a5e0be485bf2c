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
	// turn counts the reads.
	turn int
}

type cachedPart[T any] struct {
	rows     []T
	lastTurn int
}

const (
	// mostCached bounds the memory, at about partBytes each.
	mostCached = 64
	// idleTurns is after how many reads of other files a file counts as left behind.
	idleTurns = 1024
)

func (c *partCache[T]) read(path string) ([]T, error) {
	c.turn++
	if c.parts[path] == nil {
		rows, err := readParquet[T](path)
		if err != nil {
			return nil, err
		}
		c.makeRoom()
		c.parts[path] = &cachedPart[T]{rows: rows}
	}
	c.parts[path].lastTurn = c.turn
	return c.parts[path].rows, nil
}

func (c *partCache[T]) makeRoom() {
	if c.parts == nil {
		c.parts = map[string]*cachedPart[T]{}
	}
	oldestFirst := slices.SortedFunc(maps.Keys(c.parts), func(a, b string) int { return cmp.Compare(c.parts[a].lastTurn, c.parts[b].lastTurn) })
	for _, path := range oldestFirst {
		if len(c.parts) >= mostCached || c.turn-c.parts[path].lastTurn > idleTurns {
			delete(c.parts, path)
		}
	}
}
