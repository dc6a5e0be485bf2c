package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"fano/internal/usage"
	"fano/tasks"
)

// A reader checks a file's records, and puts the good ones into it.
type reader struct {
	*File
	columns Columns
	aliases func() (map[string][]string, error)
	// problems holds the places of the bad records, by what is wrong, in the order found.
	problems []problem
	bad      int
	// first is the gold of the first good record. All must agree with it on the kind of column.
	first gold
}

type problem struct {
	text   string
	places []string
}

// maxBadRecords is how many bad records one message names.
const maxBadRecords = 20

func (f *File) read(source *os.File, columns Columns) error {
	r := &reader{File: f, columns: columns, aliases: sync.OnceValues(func() (map[string][]string, error) { return readAliases(f.path) })}
	for nested, err := range records(source, columns) {
		if err != nil {
			return err
		}
		for _, record := range questionsIn(nested) {
			if err := r.take(record); err != nil {
				return err
			}
			if r.bad == maxBadRecords {
				return usage.Errorf("%w. The rest of the file was not checked", r.refusal())
			}
		}
	}
	if r.bad > 0 {
		return r.refusal()
	}
	if len(f.groups) == 0 {
		return usage.Errorf("%s; give records with a context, a question and answers", cmp.Or(f.warning(), f.path+" holds no samples"))
	}
	return f.measureGroups()
}

// take stores a record, or notes what is wrong with it. It returns only an error that
// concerns the whole file.
func (r *reader) take(record record) error {
	s, err := r.sampleOf(record)
	if reason, ok := errors.AsType[unscorable](err); ok {
		r.leftOut[reason] = append(r.leftOut[reason], record.place)
		return nil
	}
	if usage.Is(err) {
		return err
	}
	if err != nil {
		r.note(record.place, err.Error())
		return nil
	}
	r.places[identity{s.Task, s.Variant, s.ID}] = record.place
	r.mayBeUnanswerable = r.mayBeUnanswerable || s.mayBeUnanswerable ||
		s.Rule == tasks.RuleSquad && slices.ContainsFunc(s.Answers, func(answer string) bool { return strings.EqualFold(answer, "unanswerable") })
	if s.gold.passedOver != "" {
		r.remark = fmt.Sprintf("the right answers are taken from %q, and not from %q; --columns can choose otherwise", s.gold.column, s.gold.passedOver)
	} else if s.isFirst2Wiki {
		r.remark = "this release of 2WikiMultiHopQA has no aliases, so scores are those of its first script, and may be lower than under the current one"
	}
	return r.add(s.Sample)
}

func (r *reader) sampleOf(record record) (s sample, err error) {
	if record.err != nil {
		return s, record.err
	}
	if s, err = decodeSample(record.fields, r.columns); err != nil {
		return s, err
	}
	if s.answerID != "" {
		aliases, err := r.aliases()
		if err != nil {
			return s, err
		}
		s.Answers = append(s.Answers, aliases[s.answerID]...)
	}
	hasID := s.ID != ""
	name := unpackedName(r.path)
	if err := complete(&s.Sample, strings.TrimSuffix(name, filepath.Ext(name))); err != nil {
		return s, err
	}
	if r.first.column == "" {
		r.first = s.gold
	}
	earlier := r.places[identity{s.Task, s.Variant, s.ID}]
	switch {
	case earlier != "" && hasID:
		return s, fmt.Errorf("the id %q is that of %s already; remove this record, or give it an id of its own", s.ID, earlier)
	case earlier != "":
		return s, fmt.Errorf("the context and the question are those of %s already; remove one of the two", earlier)
	case s.gold.column == r.first.passedOver || s.gold.passedOver == r.first.column:
		return s, fmt.Errorf("the right answers are under %q here, and under %q in earlier records; give every record the same field", s.gold.column, r.first.column)
	}
	return s, nil
}

func (r *reader) note(place, text string) {
	at := slices.IndexFunc(r.problems, func(p problem) bool { return p.text == text })
	if at < 0 {
		at = len(r.problems)
		r.problems = append(r.problems, problem{text: text})
	}
	r.problems[at].places = append(r.problems[at].places, place)
	r.bad++
}

func (r *reader) refusal() error {
	var parts []string
	for _, p := range r.problems {
		parts = append(parts, strings.Join(p.places, ", ")+": "+p.text)
	}
	return usage.Errorf("%s: %s", r.path, strings.Join(parts, ". Also "))
}
