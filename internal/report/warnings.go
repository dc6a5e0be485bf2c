package report

import (
	"fmt"
	"slices"

	"fano/internal/names"
	"fano/internal/pool"
	"fano/runner/trace"
)

// A warningList holds each warning once, however many shards or starts give cause for it.
type warningList []string

func (w *warningList) addf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(*w, text) {
		*w = append(*w, text)
	}
}

// runWarnings says what is incomplete or doubtful in the scores, and in how they were made.
func (r *Report) runWarnings() []string {
	var warnings warningList
	for _, s := range r.chapters {
		warnings.addCounts(s)
		warnings = append(warnings, s.hopWarnings()...)
	}
	for _, run := range r.pool.Runs {
		warnings.addProvenance(run)
	}
	return warnings
}

func (w *warningList) addCounts(s *chapter) {
	var planned, scored, overflow, outOfTokens int
	for _, score := range s.Scores() {
		planned += score.Planned
		scored += score.F1.N
		overflow += score.Outcomes[trace.Overflow]
		outOfTokens += score.Outcomes[trace.OutOfTokens]
	}
	if missing := planned - scored - overflow; missing > 0 {
		w.addf("%s lacks %d of its %d trials. The same run command completes it.", s.Title(), missing, planned)
	}
	if overflow > 0 {
		w.addf("%s: %s did not fit the model's window, and are in no score.", s.Title(), names.Count(overflow, "trial"))
	}
	if 20*outOfTokens > scored { // over 5%
		w.addf("%s: %d of %d trials ran out of tokens and score 0. A larger --max-tokens may change the ranking.", s.Title(), outOfTokens, scored)
	}
}

func (w *warningList) addProvenance(run *pool.Run) {
	for _, model := range run.Manifest.Models {
		if model.Unverified != "" {
			w.addf("The weights of %s are unverified: its server gives no digest, and says only %q. Other weights with that description would pass for the same.",
				run.Label(model.Name), model.Unverified)
		}
	}
	for _, start := range run.Manifest.Starts {
		for _, warning := range start.Warnings {
			w.addf("%s.", warning)
		}
		for _, load := range start.Loads {
			if load.Device == "spill" {
				w.addf("%s did not fit on the GPU with a window of %d tokens, so its seconds are high.", load.Model, load.Window)
			}
		}
	}
}
