package dataset

import (
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"fano/internal/sheet"
)

// largestSheet is low because a sheet is read whole.
const largestSheet = 64 << 20

var columns = []sheet.Column{
	{Name: "question", Aliases: []string{"questions", "query"}, Required: true},
	{Name: "context", Aliases: []string{"contexts", "passage", "document", "text"}, Required: true},
	{Name: "answers", Aliases: []string{"answer", "golden_answers", "gold_answer", "ground_truth"}, Required: true},
	{Name: "id"}, {Name: "hops"}, {Name: "rule"}, {Name: "base_chain"},
}

// quotedList is a list of text as JSON or Python writes it. YAML reads both.
var quotedList = regexp.MustCompile(`(?s)^\[\s*(?:["'].*["']\s*)?\]$`)

func csvRows(name string, source io.Reader) iter.Seq2[record, error] {
	rows, err := sheet.Read(name, source, largestSheet, columns)
	if err != nil {
		return failed(err)
	}
	return func(yield func(record, error) bool) {
		for _, row := range rows {
			text, err := rowAsJSON(row)
			if !yield(decoded("line", row.Line, text, err), nil) {
				return
			}
		}
	}
}

func rowAsJSON(row sheet.Row) ([]byte, error) {
	fields := map[string]any{}
	for name, field := range row.Fields {
		fields[name] = field
		if name != "answers" && name != "context" || !quotedList.MatchString(field) {
			continue
		}
		var list []string
		if err := yaml.Unmarshal([]byte(field), &list); err != nil {
			return nil, fmt.Errorf(`%q looks like a list but cannot be read as one; write it as ["one", "two"]`, name)
		}
		if fields[name] = list; name == "context" {
			fields[name] = strings.Join(list, paragraphBreak)
		}
	}
	return json.Marshal(fields)
}
