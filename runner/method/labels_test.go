package method

import (
	"testing"

	"fano/internal/names"
)

func TestEveryMethodHasItsPlaceInTheTables(t *testing.T) {
	for i, m := range All() {
		if rank := names.MethodRank(m.Name); rank != i || m.Label == m.Name {
			t.Errorf("%s is method %d here, and %d with the label %q in internal/names", m.Name, i, rank, m.Label)
		}
	}
}
