package trace

import (
	"errors"
	"io/fs"
	"path/filepath"
)

const comparisonFile = "comparison.json"

// A Comparison says which trials of a run pair up, and in what order. The verdict
// is not stored: it is worked out from the traces.
type Comparison struct {
	Base       string   `json:"base"`
	Candidates []string `json:"candidates"`
	Margin     float64  `json:"margin"`
	// Round is how many pairs cover each cell once.
	Round int    `json:"round"`
	Draws []Draw `json:"draws"`
	// Notes says what the pilot found.
	Notes []string `json:"notes"`
}

// A Draw is the sample and the method of one pair.
type Draw struct {
	SampleKey
	Method string `json:"method"`
}

// The directories, within a comparison's, of the base's other runs.
const (
	PilotDir    = "pilot"
	ReseededDir = "reseeded"
)

// ReadComparison returns nil for a run that is no comparison.
func ReadComparison(dir string) (*Comparison, error) {
	c := &Comparison{}
	err := readJSON(filepath.Join(dir, comparisonFile), c)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// SetComparison stores the comparison.
func (w *Writer) SetComparison(c Comparison) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return writeJSON(filepath.Join(w.dir, comparisonFile), c)
}
