package pool

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fano/runner/trace"
)

// RunsIn returns the shards within a directory, followed by the directory itself if it
// is a run or has no shards.
func RunsIn(dir string) []string {
	var dirs []string
	entries, _ := os.ReadDir(dir) // opening it as a run will say what is wrong
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), "shard-") && trace.IsRun(path) {
			dirs = append(dirs, path)
		}
	}
	if dirs == nil || trace.IsRun(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// HoldsRun reports whether a directory is a run, or has the shards of one.
func HoldsRun(dir string) bool { return trace.IsRun(RunsIn(dir)[0]) }

// checkShards warns of the shards that are absent or unfinished.
func (l *loader) checkShards() {
	present := map[int][]int{} // the indexes, by the count of shards
	for _, run := range l.Runs {
		shard := run.Manifest.Shard
		if shard.Count <= 0 {
			continue
		}
		present[shard.Count] = append(present[shard.Count], shard.Index)
		if run.missingTrials > 0 {
			l.MissingShards = true
			l.warn("Shard %d/%d is unfinished: it lacks %d trials.", shard.Index, shard.Count, run.missingTrials)
		}
	}
	for _, count := range slices.Sorted(maps.Keys(present)) {
		var absent []string
		for index := range min(count, trace.MostShards) {
			if !slices.Contains(present[count], index) {
				absent = append(absent, fmt.Sprintf("%d/%d", index, count))
			}
		}
		if absent != nil {
			l.MissingShards = true
			l.warn("Missing shards: %s. The scores rest on the others alone.", strings.Join(absent, ", "))
		}
	}
}

// A shardedCell is a cell of a run that was split into so many shards.
type shardedCell struct {
	trace.Cell
	shards int
}

// addPlan adds the samples that a run planned. analysis.Grids keeps the greatest number
// for each cell, so a shard gives the running sum over the shards so far.
func (l *loader) addPlan(run *Run) {
	for _, planned := range run.Manifest.Plan {
		planned.Model = run.Label(planned.Model)
		run.missingTrials += planned.Samples
		if count := run.Manifest.Shard.Count; count > 0 {
			key := shardedCell{planned.Cell, count}
			l.shardSums[key] += planned.Samples
			planned.Samples = l.shardSums[key]
		}
		l.plan = append(l.plan, planned)
	}
}
