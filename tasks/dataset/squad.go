package dataset

import (
	"encoding/json"
	"fmt"
	"maps"
)

// questionsIn returns a record for each question of an article or a paragraph in SQuAD's
// nested layout, and any other record as it is.
func questionsIn(r record) []record {
	paragraphs := []fields{r.fields}
	if r.fields["question"] != nil || r.fields["qas"] == nil && json.Unmarshal(r.fields["paragraphs"], &paragraphs) != nil {
		return []record{r}
	}
	var found []record
	for _, paragraph := range paragraphs {
		var questions []fields
		if json.Unmarshal(paragraph["qas"], &questions) != nil {
			return []record{r}
		}
		for _, question := range questions {
			f := fields{"context": paragraph["context"], inSQuADLayout: json.RawMessage("true")}
			maps.Copy(f, question)
			found = append(found, record{place: fmt.Sprintf("question %d of %s", len(found)+1, r.place), fields: f})
		}
	}
	return found
}

// inSQuADLayout is a field that marks those records.
const inSQuADLayout = "in SQuAD's layout"
