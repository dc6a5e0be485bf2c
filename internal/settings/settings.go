// Package settings tells how the settings of two runs differ, as data. Messages and
// directory names are both built from that.
package settings

import (
	"fmt"
	"slices"
)

// Values has the fields of trace.Settings, which converts to it. A field that is added
// there does not compile until it is added here, and it must then be added to Diff.
type Values struct {
	Seed        int64
	Temperature float64
	TopP        float64
	TopK        int
	MinP        float64
	MaxTokens   int
	Think       bool
}

// A Difference is one setting with two values.
type Difference struct {
	// Name is the setting's flag, or its field in the manifest if it has no flag.
	Name         string
	Value, Other any
}

// String reads like "--seed 1, not 2".
func (d Difference) String() string {
	return fmt.Sprintf("%s %v, not %v", d.Name, d.Value, d.Other)
}

// Diff lists the settings that differ. Their names and their order are part of the
// names of default run directories, so a change would orphan stored runs.
func Diff(values, other Values) []Difference {
	all := []Difference{
		{"--seed", values.Seed, other.Seed},
		{"--temperature", values.Temperature, other.Temperature},
		{"--max-tokens", values.MaxTokens, other.MaxTokens},
		{"--think", values.Think, other.Think},
		{"top_p", values.TopP, other.TopP},
		{"top_k", values.TopK, other.TopK},
		{"min_p", values.MinP, other.MinP},
	}
	return slices.DeleteFunc(all, func(d Difference) bool { return d.Value == d.Other })
}
