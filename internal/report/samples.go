package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fano/internal/names"
	"fano/internal/table"
)

// sampleTable is the paper's Table 1, measured on the stored samples.
func (r *Report) sampleTable() table.Table {
	t := table.Table{
		Title:   "The stored samples",
		Columns: []string{"task", "variant", "hops", "lengths", "samples_per_length", "samples", "evidence_order", "evidence_positions", "length_error"},
		Notes:   []string{"A position is the mean share of the context before a sentence's middle. length_error is the most tokens by which a context misses its length."},
	}
	for _, g := range r.pool.Samples.Groups() {
		var lengths, positions []string
		total := 0
		for _, length := range slices.Sorted(maps.Keys(g.ByLength)) {
			lengths = append(lengths, names.Length(length))
			total += g.ByLength[length]
		}
		for _, position := range g.Positions() {
			positions = append(positions, fmt.Sprintf("%.2f", position))
		}
		order := strings.Join(slices.Collect(maps.Keys(g.Orders)), "")
		if len(g.Orders) > 1 {
			order = "varies"
		}
		t.Add(g.Task, g.Variant, orNone(g.Hops), strings.Join(lengths, ", "), countRange(slices.Collect(maps.Values(g.ByLength))), total,
			order, strings.Join(positions, ", "), g.LengthError)
	}
	return t
}
