package dataset

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fano/internal/sheet"
	"fano/internal/usage"
)

// Columns gives, for some fields of a sample, what a file calls them.
type Columns map[string]string

// Other names for the fields. Case and punctuation do not count, and the earlier name wins.
var (
	questionNames = []string{"question", "questions", "query", "user_input"}
	contextNames  = []string{"context", "contexts", "passage", "document", "text", "passages", "documents", "retrieved_contexts", "retrieval_context"}
	// goldNames say that they hold the right answer. Beside one of them, answerNames hold some system's reply.
	goldNames = []string{
		"golden_answers", "golden_answer", "gold_answers", "gold_answer", "ground_truth", "ground_truths", "ground_truth_answer",
		"expected_answer", "expected_answers", "expected_output", "expected_response", "correct_answer", "correct_answers",
		"right_answer", "true_answer", "reference_answer", "reference_answers",
	}
	answerNames = []string{"answers", "answer", "reference", "target", "gold", "expected"}
	// otherColumns are the further fields that a spreadsheet may have.
	otherColumns = []string{"id", "hops", "rule", "base_chain", "supporting_facts", "answer_id"}
)

// ParseColumns reads lists of pairs such as "answer=Gold,context=Page".
func ParseColumns(lists []string) (Columns, error) {
	fields := []string{"question", "context", "answers", "id", "hops", "rule", "base_chain"}
	columns := Columns{}
	for _, list := range lists {
		for pair := range strings.SplitSeq(list, ",") {
			name, column, _ := strings.Cut(pair, "=")
			at := slices.IndexFunc(fields, func(field string) bool {
				return strings.TrimSuffix(sheet.Fold(field), "s") == strings.TrimSuffix(sheet.Fold(name), "s")
			})
			if at < 0 || sheet.Fold(column) == "" || columns[fields[at]] != "" {
				return nil, usage.Errorf("--columns cannot have %q; give FIELD=COLUMN, once for each FIELD of %s", pair, strings.Join(fields, ", "))
			}
			columns[fields[at]] = strings.TrimSpace(column)
		}
	}
	return columns, nil
}

// fields is a record, by the names that its file has.
type fields map[string]json.RawMessage

// called returns the names that the record has of some wanted ones, in their order.
func (f fields) called(wanted ...string) (found []string) {
	byFold := map[string][]string{}
	for name := range f {
		byFold[sheet.Fold(name)] = append(byFold[sheet.Fold(name)], name)
	}
	for _, name := range wanted {
		if _, exactly := f[name]; exactly {
			found = append(found, name)
		} else if spellings := byFold[sheet.Fold(name)]; spellings != nil {
			found = append(found, slices.Min(spellings))
		}
	}
	return found
}

func (f fields) has(names ...string) bool { return f.called(names...) != nil }

func (f fields) list() string { return sheet.List(slices.Sorted(maps.Keys(f))) }

// renamed returns the record with the user's columns under the names of their fields.
func (f fields) renamed(columns Columns) (fields, error) {
	out := maps.Clone(f)
	for _, field := range slices.Sorted(maps.Keys(columns)) {
		if !f.has(columns[field]) {
			return nil, fmt.Errorf("there is no column %q, only %s; correct --columns", columns[field], f.list())
		}
		replaced := []string{field, columns[field]}
		if field == "answers" {
			replaced = slices.Concat(replaced, goldNames, answerNames)
		}
		for _, name := range f.called(replaced...) {
			delete(out, name)
		}
	}
	for field, column := range columns {
		out[field] = f[f.called(column)[0]]
	}
	return out, nil
}

// first returns the value under the first of some names that the record has.
func (f fields) first(names ...string) json.RawMessage {
	if found := f.called(names...); found != nil {
		return f[found[0]]
	}
	return nil
}

// A gold is a record's right answers, and where they stand.
type gold struct {
	answers []string
	column  string
	// passedOver is a column of other answers that yielded to it, if any.
	passedOver string
	// inSQuADLayout means that they came with their places in the context.
	inSQuADLayout bool
}

// gold refuses two columns that differ and could each hold the right answers.
func (f fields) gold() (g gold, err error) {
	columns := f.called(goldNames...)
	others := f.called("answers", "answer")
	if columns == nil {
		columns = f.called(answerNames...)
	} else if others != nil {
		g.passedOver = others[0]
	}
	for _, column := range columns {
		answers, inSQuADLayout, err := answersIn(column, f[column])
		switch {
		case err != nil && g.column != "":
			continue // it holds something else, such as the gold passages
		case err != nil:
			return g, err
		case g.column == "":
			g.column = column
			g.inSQuADLayout = inSQuADLayout
		case !isSubset(answers, g.answers) && !isSubset(g.answers, answers):
			return g, fmt.Errorf("%q and %q differ, and either could hold the right answers; choose with --columns answer=NAME", g.column, column)
		}
		g.answers = append(g.answers, answers...)
	}
	return g, nil
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(answer string) bool { return !slices.Contains(all, answer) })
}

// answersIn reads one answer or a list, or either of SQuAD's layouts.
func answersIn(column string, value json.RawMessage) (answers []string, inSQuADLayout bool, err error) {
	value, err = unpacked(column, value)
	if err != nil || absent(value) {
		return nil, false, err
	}
	var plain scalars
	if json.Unmarshal(value, &plain) == nil {
		return plain, false, nil
	}
	if value[0] == '{' {
		value = fmt.Appendf(nil, "[%s]", value)
	}
	type span struct {
		Text *scalars `json:"text"`
	}
	var spans []span
	if json.Unmarshal(value, &spans) != nil || slices.ContainsFunc(spans, func(s span) bool { return s.Text == nil }) {
		return nil, false, fmt.Errorf(`%q is neither text, a number nor a list of them; write it as ["one", "two"]`, column)
	}
	for _, s := range spans {
		answers = append(answers, *s.Text...)
	}
	return answers, true, nil
}
