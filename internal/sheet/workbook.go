package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/xuri/excelize/v2"
)

const (
	// xmlPerText is how much larger than its text a workbook may be when it is unpacked.
	xmlPerText = 4
	// maxCells counts the empty ones before a row's last, which take no room in the file.
	maxCells = 8 << 20
)

// workbookSources returns the visible sheets, with each cell as the spreadsheet shows it.
func workbookSources(data []byte, limit int64) (sources []source, err error) {
	defer func() { // the library panics on some damaged files
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: xmlPerText * limit, UnzipXMLSizeLimit: xmlPerText * limit})
	if err != nil {
		return nil, err
	}
	defer book.Close()
	for _, name := range book.GetSheetList() {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		records, err := sheetRecords(book, name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source{name, slices.Values(records)})
	}
	if sources == nil {
		return nil, errors.New("it has no sheet")
	}
	return sources, nil
}

func sheetRecords(book *excelize.File, sheet string) (records []record, err error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for line, total := 1, 0; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return nil, err
		}
		total += 1 + len(cells)
		if total > maxCells {
			return nil, fmt.Errorf("the sheet %q has over %d cells", sheet, maxCells)
		}
		if len(cells) > 0 {
			records = append(records, record{line: line, cells: trimmed(cells)})
		}
	}
	return records, rows.Error()
}
