package dataset

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fano/internal/usage"
	"fano/tasks"
)

// largestRecord is some fifteen times a context of 128k tokens.
const largestRecord = 8 << 20

var errTooLarge = fmt.Errorf("the record is longer than %d MB; put one sample in each", largestRecord>>20)

// A record is a sample as a file has it, or what is wrong with it.
type record struct {
	// place is such as "line 3".
	place  string
	sample tasks.Sample
	err    error
}

// decoded reads a record's JSON, unless making that has failed.
func decoded(unit string, number int, text []byte, err error) record {
	var sample tasks.Sample
	if err == nil {
		sample, err = decodeRecord(text)
	}
	return record{fmt.Sprint(unit, " ", number), sample, err}
}

// records picks the format by the file's first bytes, since ".json" files are as
// often JSON Lines as not. Its errors are those of the whole file.
func records(source *os.File) iter.Seq2[record, error] {
	text := bufio.NewReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	head, _ := text.Peek(text.Size())
	namedJSON := strings.Contains(strings.ToLower(filepath.Ext(source.Name())), "json")
	switch first := bytes.TrimSpace(head); {
	case bytes.HasPrefix(head, []byte("PAR1")):
		return parquetRows(source)
	case bytes.HasPrefix(head, []byte("\x1f\x8b")), bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return failed(usage.Errorf("%s is an archive or a workbook; unpack it, or save it as CSV", source.Name()))
	case bytes.HasPrefix(first, []byte("[")):
		return jsonArray(text)
	case bytes.HasPrefix(first, []byte("{")) || namedJSON:
		return jsonLines(text)
	}
	return csvRows(source.Name(), text)
}

func failed(err error) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) { yield(record{}, err) }
}

func jsonLines(source io.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		lines := bufio.NewScanner(source)
		lines.Buffer(nil, largestRecord)
		number := 1
		for ; lines.Scan(); number++ {
			if text := bytes.TrimSpace(lines.Bytes()); len(text) > 0 && !yield(decoded("line", number, text, nil), nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			if errors.Is(err, bufio.ErrTooLong) {
				err = errTooLarge
			}
			yield(record{place: fmt.Sprint("line ", number), err: err}, nil)
		}
	}
}

func jsonArray(source io.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		limited := &io.LimitedReader{R: source, N: largestRecord}
		decoder := json.NewDecoder(limited)
		_, err := decoder.Token()
		number := 1
		for ; err == nil && decoder.More(); number++ {
			var text json.RawMessage
			limited.N = largestRecord
			if err = decoder.Decode(&text); err != nil {
				break
			} else if !yield(decoded("record", number, text, nil), nil) {
				return
			}
		}
		if err == nil {
			_, err = decoder.Token()
		}
		switch {
		case limited.N == 0:
			err = errTooLarge
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			err = errors.New("the file ends before its array does; copy it again")
		case err != nil:
			err = fmt.Errorf("this is not JSON (%w); correct it", err)
		case decoder.More():
			err = errors.New("more follows the end of the array; make it one array")
		default:
			return
		}
		yield(record{place: fmt.Sprint("record ", number), err: err}, nil)
	}
}
