// Package dataset reads samples from a user's file or a published dataset. The
// whole file is checked before anything runs. A record that cannot be scored is
// named, in an error or a warning, and is never a zero. Samples wait on disk, not
// in memory.
package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"fano/internal/usage"
	"fano/tasks"
	"fano/tasks/registry"
)

// Name is the task of the records that name none.
const Name = "dataset"

// A File is a checked dataset. Close it when its samples are no longer needed.
type File struct {
	// spool is a temporary file of size bytes, which holds the samples as JSON.
	spool  *os.File
	size   int64
	groups []*group
	byKey  map[groupKey]*group
	// places says where the user's file has each sample, such as "line 3".
	places map[identity]string
	path   string
	// leftOut holds the places of the unscorable records, by reason.
	leftOut map[unscorable][]string
	// remark is what else the user should know of how the file was read.
	remark            string
	mayBeUnanswerable bool
}

type identity struct{ task, variant, id string }

type groupKey struct {
	task, variant string
	hops, length  int
}

// A group is the records of one series.
type group struct {
	groupKey
	// largest is the record with the most text, and longest its tokens.
	largest      spooled
	largestBytes int
	longest      int
	// walks counts the records that have one.
	walks   int
	records []spooled
}

// A spooled record is a range of bytes in the spool.
type spooled struct {
	id           string
	offset, size int64
}

// Open reads and checks a JSON, JSON Lines, Parquet, CSV or XLSX file, which may be gzipped.
func Open(path string) (*File, error) { return OpenWith(path, nil) }

// OpenWith is Open for a file whose columns have names of their own.
func OpenWith(path string, columns Columns) (*File, error) {
	source, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, usage.Errorf("there is no file %s; check the path given to --data", path)
	}
	if err != nil {
		return nil, usage.Mark(err)
	}
	defer source.Close()
	spool, err := os.CreateTemp("", "fano-data-")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(spool.Name()) // where an open file can be removed, not even a kill leaves it behind
	f := &File{spool: spool, byKey: map[groupKey]*group{}, places: map[identity]string{}, path: path, leftOut: map[unscorable][]string{}}
	if err := f.read(source, columns); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// measureGroups counts the tokens of one record each, since a training set takes minutes.
func (f *File) measureGroups() error {
	for _, g := range f.groups {
		sample, err := f.load(g.largest)
		if err != nil {
			return err
		}
		g.longest = sample.ContextTokens + len(sample.Question)/bytesPerToken
	}
	return nil
}

const bytesPerToken = 3 // on the safe side for a question

func (f *File) warning() string {
	var parts []string
	for _, reason := range slices.Sorted(maps.Keys(f.leftOut)) {
		parts = append(parts, leftOut(f.leftOut[reason], string(reason)))
	}
	if f.remark != "" {
		parts = append(parts, f.remark)
	}
	if parts == nil {
		return ""
	}
	return f.path + ": " + strings.Join(parts, "; ")
}

func leftOut(places []string, reason string) string {
	const named = 5
	list := strings.Join(places[:min(len(places), named)], ", ")
	if len(places) > named {
		list += " and more"
	}
	return fmt.Sprintf("left out %d with %s (%s)", len(places), reason, list)
}

func (f *File) add(sample tasks.Sample) error {
	data, err := json.Marshal(sample)
	if err != nil {
		return err
	}
	if _, err := f.spool.Write(data); err != nil {
		return fmt.Errorf("setting samples aside: %w", err)
	}
	key := groupKey{sample.Task, sample.Variant, sample.Hops, sample.Length}
	g := f.byKey[key]
	if g == nil {
		g = &group{groupKey: key}
		f.byKey[key] = g
		f.groups = append(f.groups, g)
	}
	record := spooled{sample.ID, f.size, int64(len(data))}
	if size := len(sample.Context) + len(sample.Question); size > g.largestBytes {
		g.largest, g.largestBytes = record, size
	}
	if sample.Inputs != nil {
		g.walks++
	}
	g.records = append(g.records, record)
	f.size += int64(len(data))
	return nil
}

// Series returns the samples by task, variant, hop count and length, each in
// the file's order. A limit above 0 keeps only that many of each.
func (f *File) Series(limit int) []tasks.Series {
	var all []tasks.Series
	for _, g := range f.groups {
		records := g.records[:min(len(g.records), cmp.Or(limit, len(g.records)))]
		all = append(all, f.seriesOf(g, records))
	}
	return all
}

func (f *File) seriesOf(g *group, records []spooled) tasks.Series {
	series := tasks.Series{
		Task: g.task, Variant: g.variant, Hops: g.hops, Length: g.length,
		Count: len(records), Longest: g.longest, Wording: tasks.PlainWording(), Sequential: g.walks == len(g.records), Warning: f.warning(),
		ID:     func(index int) string { return records[index].id },
		Sample: func(index int) (tasks.Sample, error) { return f.load(records[index]) },
	}
	if known, err := registry.Find(g.task); err == nil {
		series.Wording = known[0].Wording()
	} else if f.mayBeUnanswerable {
		series.Wording.Answer += unanswerableWording
	}
	return series
}

// Dropped reports whether the file holds a dataset but not this sample of it. A
// generated sample is never dropped: any part of a generator's grid is a fair file.
func (f *File) Dropped(task, variant, id string) bool {
	if f.places[identity{task, variant, id}] != "" || f.places[identity{task, variant, paddedMark.ReplaceAllString(id, "")}] != "" {
		return false
	}
	_, err := registry.Find(task)
	return err != nil && slices.ContainsFunc(f.groups, func(g *group) bool { return g.task == task && g.variant == variant })
}

func (f *File) load(record spooled) (tasks.Sample, error) {
	sample, err := f.unspool(record)
	if err == nil {
		sample.ContextTokens, err = tasks.CountTokens(sample.Context)
	}
	return sample, err
}

func (f *File) unspool(record spooled) (sample tasks.Sample, err error) {
	data := make([]byte, record.size)
	if _, err := f.spool.ReadAt(data, record.offset); err != nil {
		return sample, fmt.Errorf("reading the sample %s back: %w", record.id, err)
	}
	err = json.Unmarshal(data, &sample)
	return sample, err
}

// Close frees the disk that the samples take.
func (f *File) Close() error {
	err := f.spool.Close()
	_ = os.Remove(f.spool.Name())
	return err
}
