package compat

import (
	"fmt"
	"strings"

	"fano/runner/trace"
)

// SameModel reports whether two models have the same weights and the same chat template,
// whose hash covers the system prompt. Their names do not count.
func SameModel(a, b trace.Model) bool { return Models(a, b) == nil }

// Models says why two models are not the same, or is nil if they are.
func Models(earlier, later trace.Model) []Conflict {
	switch {
	case earlier.Weights != later.Weights:
		return []Conflict{conflictf("other weights for %s (%s)", later.Name, contrastWeights(earlier, later))}
	case earlier.Template != later.Template:
		return []Conflict{conflictf("another chat template or system prompt for %s", later.Name)}
	}
	return nil
}

// ResumedModel is Models for a run that goes on. The first release identified a split
// model by the digest of its first part alone, and such a run must still resume. Pooling
// makes no such allowance, because nothing shows that the other parts were the same.
func ResumedModel(stored, now trace.Model) []Conflict {
	if strings.HasPrefix(now.Weights, stored.Weights+"/") {
		now.Weights = stored.Weights
	}
	return Models(stored, now)
}

// Weights describes a model's weights in a message: by the start of their digest or,
// if the server gave none, by what it did say.
func Weights(model trace.Model) string {
	if model.Unverified != "" {
		return fmt.Sprintf("unverified %q", model.Unverified)
	}
	return fmt.Sprintf("sha256 %.12s", model.Weights)
}

func contrastWeights(earlier, later trace.Model) string {
	if earlier.Unverified == "" && later.Unverified == "" {
		return fmt.Sprintf("%s, not %.12s", Weights(earlier), later.Weights)
	}
	return Weights(earlier) + ", not " + Weights(later)
}
