package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/table"
)

// hopsTaken is empty for a walk, whose steps are set by its inputs and not by the model.
func (s *chapter) hopsTaken(method string) []analysis.HopsTaken {
	if s.Sequential || s.Diagnoses == nil {
		return nil
	}
	return s.HopsTaken(method, s.Diagnoses)
}

func trialsIn(taken analysis.HopsTaken) int {
	total := 0
	for _, trials := range taken.Trials {
		total += trials
	}
	return total
}

func hopRows(s *chapter) table.Table {
	t := table.Table{Title: "the hops that multi-call methods took", Columns: []string{"method", "hops", "hops_taken", "trials", "n"}}
	for _, method := range s.Methods {
		for _, taken := range s.hopsTaken(method) {
			for _, steps := range slices.Sorted(maps.Keys(taken.Trials)) {
				t.Add(method, taken.Hops, steps, taken.Trials[steps], trialsIn(taken))
			}
		}
	}
	return t
}

// maxOffCount is the share of trials that may take too few or too many hops without a warning.
const maxOffCount = 0.25

// hopWarnings names the methods whose scores do not show what they were built to do,
// because the model did not take the questions one hop at a time.
func (s *chapter) hopWarnings() (warnings []string) {
	for _, method := range s.Methods {
		var cases []string
		for _, taken := range s.hopsTaken(method) {
			total := trialsIn(taken)
			if offCount := total - taken.Trials[taken.Hops]; float64(offCount) > maxOffCount*float64(total) {
				cases = append(cases, fmt.Sprintf("%s of the %d-hop trials", offCounts(taken), taken.Hops))
			}
		}
		if cases != nil {
			warnings = append(warnings, fmt.Sprintf("%s: %s took %s. The method did not work as it should there; \"fano show\" has the replies.",
				s.Title(), names.Method(method), strings.Join(cases, "; ")))
		}
	}
	return warnings
}

// offCounts reads like "one hop in 40% and 2 hops in 10%".
func offCounts(taken analysis.HopsTaken) string {
	var parts []string
	for _, steps := range slices.Sorted(maps.Keys(taken.Trials)) {
		if steps == taken.Hops {
			continue
		}
		hops := names.Hops(steps)
		if steps < 2 {
			hops = []string{"no hop", "one hop"}[steps]
		}
		parts = append(parts, fmt.Sprintf("%s in %.0f%%", hops, 100*float64(taken.Trials[steps])/float64(trialsIn(taken))))
	}
	return strings.Join(parts, " and ")
}
