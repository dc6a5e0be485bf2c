package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"regexp"
	"slices"

	"fano/internal/sheet"
	"fano/internal/usage"
)

// maxSheetBytes is low because a sheet is read whole.
const maxSheetBytes = 64 << 20

func sheetColumns(named Columns) []sheet.Column {
	columns := []sheet.Column{
		{Name: "question", Aliases: questionNames, Required: true},
		{Name: "context", Aliases: contextNames, Required: true},
		{Name: "answers", Aliases: slices.Concat(goldNames, answerNames), Required: true},
	}
	for i, column := range columns {
		if name := named[column.Name]; name != "" {
			columns[i] = sheet.Column{Name: name, Required: true}
		}
	}
	return columns
}

func sheetRows(name string, source io.Reader, named Columns) iter.Seq2[record, error] {
	rows, err := sheet.Read(name, source, maxSheetBytes, sheetColumns(named))
	if errors.Is(err, sheet.ErrNoColumn) {
		err = usage.Errorf("%w, or say which it is, as with --columns answer=NAME", err)
	}
	if err != nil {
		return failed(err)
	}
	known := slices.Concat(questionNames, contextNames, goldNames, answerNames, otherColumns, choiceNames, slices.Collect(maps.Values(named)))
	return func(yield func(record, error) bool) {
		for _, row := range rows {
			f, err := fieldsOfRow(row, known)
			if !yield(record{fmt.Sprint("line ", row.Line), f, err}, nil) {
				return
			}
		}
	}
}

// numberList could be several answers, or one that is an interval or a vector.
var numberList = regexp.MustCompile(`^\[\s*-?[\d.]+(?:[,\s]+-?[\d.]+)+\s*\]$`)

// fieldsOfRow leaves out the other columns, since a sheet's "length" or "task" is its owner's own.
func fieldsOfRow(row sheet.Row, known []string) (fields, error) {
	all := fields{}
	for i, heading := range row.Headings {
		all[heading] = json.RawMessage("null")
		if i < len(row.Cells) && row.Cells[i] != "" {
			all[heading], _ = json.Marshal(row.Cells[i]) // any string can be written
		}
	}
	for _, cell := range row.Fields {
		if numberList.MatchString(cell) {
			return nil, fmt.Errorf(`%.40s could be one answer or several; write it as ["1", "2"] or as ["[1, 2]"]`, cell)
		}
	}
	kept := fields{}
	for _, name := range all.called(known...) {
		kept[name] = all[name]
	}
	return kept, nil
}
