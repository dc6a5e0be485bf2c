package dataset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"fano/tasks"
)

// A sample is a record as it was read, with what its file needs to know of it.
type sample struct {
	tasks.Sample
	gold gold
	// answerID and isFirst2Wiki tell the releases of 2WikiMultiHopQA apart.
	answerID          string
	isFirst2Wiki      bool
	mayBeUnanswerable bool
}

// jsonRecord accepts the fields in the shapes in which scripts write them.
type jsonRecord struct {
	tasks.Sample
	published
	ID scalar `json:"id"`
	// pandas writes 2.0 in a column that has gaps.
	Hops   scalar `json:"hops"`
	Length scalar `json:"length"`
	// These are read only in a record that has a walk.
	Start  json.RawMessage `json:"start"`
	Inputs json.RawMessage `json:"inputs"`
	Chunk  json.RawMessage `json:"chunk"`
}

func decodeFields(text []byte) (f fields, err error) {
	if !utf8.Valid(text) {
		return nil, errors.New("the text is not UTF-8; save the file as UTF-8")
	}
	err = json.Unmarshal(text, &f)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("this is a JSON %s; make each record a JSON object", wrongType.Value)
	}
	if err != nil {
		return nil, syntaxError(text, err)
	}
	return f, nil
}

// decodeSample returns an unscorable error for a record that is sound but cannot be scored.
func decodeSample(asWritten fields, columns Columns) (s sample, err error) {
	f, err := asWritten.renamed(columns)
	if err != nil {
		return s, err
	}
	if s.gold, err = f.gold(); err != nil {
		return s, err
	}
	if err := checkNoChoices(f, s.gold.answers); err != nil {
		return s, err
	}
	r, err := f.others()
	if err != nil {
		return s, err
	}
	s.Sample = r.Sample
	s.ID = string(r.ID)
	s.Answers = s.gold.answers
	if question := f.first(questionNames...); question != nil && json.Unmarshal(question, (*scalar)(&s.Question)) != nil {
		return s, errors.New(`"question" must be text; put one question in each record`)
	}
	if s.StepQuestion != "" && cmp.Or(decodeIfThere(r.Start, &s.Start), decodeIfThere(r.Inputs, &s.Inputs), decodeIfThere(r.Chunk, &s.Chunk)) != nil {
		return s, errors.New(`"start" must be text, "inputs" a list of text and "chunk" a whole number; correct them`)
	}
	if s.Hops, err = wholeNumber("hops", r.Hops); err != nil {
		return s, err
	}
	if s.Length, err = wholeNumber("length", r.Length); err != nil {
		return s, err
	}
	if err := r.fill(&s, f); err != nil {
		return s, err
	}
	return s, checkColumns(s, f, asWritten)
}

func decodeIfThere(value json.RawMessage, into any) error {
	if absent(value) {
		return nil
	}
	return json.Unmarshal(value, into)
}

// others decodes all but the question, the context and the answers, which have many names.
func (f fields) others() (r jsonRecord, err error) {
	rest := maps.Clone(f)
	for _, name := range f.called("question", "context", "answers") {
		delete(rest, name)
	}
	for _, field := range []string{"base_chain", "answer_id", "supporting_facts", "paragraphs", "question_decomposition", "answer_aliases", "evidence", "chain", "decoys"} {
		for _, name := range f.called(field) {
			delete(rest, name)
			if rest[field], err = unpacked(name, f[name]); err != nil {
				return r, err
			}
		}
	}
	text, err := json.Marshal(rest)
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%q cannot be a JSON %s; docs/data.md gives the fields", fieldName(wrongType), wrongType.Value)
	}
	return r, err
}

// checkColumns lists what a record has, if it lacks a field altogether.
func checkColumns(s sample, f, asWritten fields) error {
	missing := ""
	switch {
	case s.Context == "" && !f.has(contextNames...):
		missing = "context"
	case s.Question == "" && !f.has(questionNames...):
		missing = "question"
	case s.gold.column == "" && len(s.Answers) == 0:
		missing = "answers"
	default:
		return nil
	}
	return fmt.Errorf("the record has no %q, only %s; add it, take a split that has it, or say which it is with --columns %[1]s=NAME", missing, asWritten.list())
}

// Python writes these for a missing number, although JSON has no such values.
var notANumber = regexp.MustCompile(`^(NaN|Infinity)`)

func syntaxError(text []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && syntax.Offset > 0 {
		if word := notANumber.Find(text[syntax.Offset-1:]); word != nil {
			return fmt.Errorf("%s is not JSON; write null in its place", word)
		}
	}
	if bytes.Contains(text, []byte("}\r{")) {
		return errors.New("the lines end in a carriage return alone; save the file with LF or CRLF")
	}
	return fmt.Errorf("this is not JSON (%w); put one whole JSON object on each line, and nothing else", err)
}

func fieldName(err *json.UnmarshalTypeError) string {
	return strings.TrimPrefix(strings.TrimPrefix(err.Field, "Sample."), "published.")
}

func wholeNumber(field string, number scalar) (int, error) {
	if number == "" {
		return 0, nil
	}
	value, err := strconv.ParseFloat(string(number), 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > math.MaxInt32 {
		return 0, fmt.Errorf("%q is %s; make it a whole number or leave it out", field, number)
	}
	return int(value), nil
}

// A scalar is a string, or a number as it is written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '-' || data[0] >= '0' && data[0] <= '9' {
		*s = scalar(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(s))
}

// scalars is a list of them, or a single one.
type scalars []string

func (s *scalars) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	var list []scalar
	err := json.Unmarshal(data, &list)
	for _, item := range list {
		*s = append(*s, string(item))
	}
	return err
}
