package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"

	"fano/internal/wholefile"
)

const journalFile = "journal.jsonl"

// A journal holds the calls that no published trial holds yet.
type journal struct {
	path  string
	file  *os.File // nil until the next append
	calls map[SampleKey]map[string]Call
}

type journalLine struct {
	Sample SampleKey `json:"sample"`
	Call   Call      `json:"call"`
}

func openJournal(path string) (*journal, error) {
	j := &journal{path: path, calls: map[SampleKey]map[string]Call{}}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for text := range bytes.Lines(data) {
		// A line that does not parse was torn by a crash: its call was still in flight.
		var line journalLine
		if json.Unmarshal(text, &line) == nil && line.Call.Key != "" {
			j.remember(line.Sample, line.Call)
		}
	}
	return j, nil
}

func (j *journal) remember(sample SampleKey, call Call) {
	sample = sample.anyVariant()
	if j.calls[sample] == nil {
		j.calls[sample] = map[string]Call{}
	}
	j.calls[sample][call.Key] = call
}

// append writes a call, and returns the file for the caller to sync.
func (j *journal) append(sample SampleKey, call Call) (*os.File, error) {
	j.remember(sample, call)
	line, err := json.Marshal(journalLine{sample, call})
	if err != nil {
		return nil, err
	}
	if j.file == nil {
		if j.file, err = os.OpenFile(j.path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644); err != nil {
			return nil, err
		}
		wholefile.SyncName(j.path)
	}
	// The line break comes first, so that a torn line cannot spoil this one.
	_, err = j.file.Write(append([]byte{'\n'}, line...))
	return j.file, err
}

// forget drops the calls of published trials from memory.
func (j *journal) forget(trials []Trial) {
	for _, trial := range trials {
		sample := trial.SampleKey().anyVariant()
		for _, call := range trial.Calls {
			delete(j.calls[sample], call.Key)
		}
		if len(j.calls[sample]) == 0 {
			delete(j.calls, sample)
		}
	}
}

// rewrite makes the file hold just what is in memory.
func (j *journal) rewrite() error {
	if j.file != nil {
		_ = errors.Join(j.file.Sync(), j.file.Close()) // the new file has every line that still counts
		j.file = nil
	}
	if len(j.calls) == 0 {
		return removeIfThere(j.path)
	}
	return replaceFile(j.path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		for sample, calls := range j.calls {
			for _, call := range calls {
				if err := encoder.Encode(journalLine{sample, call}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
