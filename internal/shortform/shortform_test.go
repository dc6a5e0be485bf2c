package shortform

import (
	"slices"
	"testing"
)

func TestOf(t *testing.T) {
	const text = "Emma Saltwick owns Foxhaven Farm. Emma Redmere sold Oakcott Farm to Jim Oakcotter. Jimmy met Emma Saltwick."
	for name, want := range map[string][]string{
		"Foxhaven Farm": {"Foxhaven"},
		"Emma Saltwick": {"Saltwick"},
		"Oakcott Farm":  {"Oakcott"},
		"Jim Oakcotter": {"Jim", "Oakcotter"},
		"Jimmy":         nil,
		"Absent Person": nil,
	} {
		if got := Of(name, text); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
