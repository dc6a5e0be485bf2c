package dataset

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"fano/internal/usage"
)

// maxRecordBytes is some fifteen times a context of 128k tokens.
const maxRecordBytes = 8 << 20

var errTooLarge = fmt.Errorf("the record is longer than %d MB; put one sample in each", maxRecordBytes>>20)

// A record is a sample as a file has it, or what is wrong with it.
type record struct {
	// place is such as "line 3".
	place  string
	fields fields
	err    error
}

// decoded reads a record's JSON, unless making that has failed.
func decoded(unit string, number int, text []byte, err error) record {
	var f fields
	if err == nil {
		f, err = decodeFields(text)
	}
	return record{fmt.Sprint(unit, " ", number), f, err}
}

// unpackedName is a file's name without its folder and without ".gz".
func unpackedName(path string) string {
	name := filepath.Base(path)
	if strings.EqualFold(filepath.Ext(name), ".gz") {
		return name[:len(name)-len(".gz")]
	}
	return name
}

// wrapsArray matches the start of SQuAD's files, which have their records under "data".
var wrapsArray = regexp.MustCompile(`^\{\s*(?:"version"\s*:\s*(?:"[^"]*"|[\d.]+)\s*,\s*)?"data"\s*:\s*\[\s*\{`)

// records picks the format by the file's first bytes, since ".json" files are as
// often JSON Lines as not. Its errors are those of the whole file.
func records(source *os.File, columns Columns) iter.Seq2[record, error] {
	raw := bufio.NewReader(source)
	magic, _ := raw.Peek(4)
	content := io.Reader(raw)
	if bytes.HasPrefix(magic, []byte("PAR1")) {
		return parquetRows(source)
	}
	if bytes.HasPrefix(magic, []byte("\x1f\x8b")) {
		var err error
		if content, err = gzip.NewReader(raw); err != nil {
			return failed(usage.Errorf("%s cannot be unpacked (%w); copy it again", source.Name(), err))
		}
	}
	text := bufio.NewReader(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	head, _ := text.Peek(text.Size())
	namedJSON := strings.Contains(strings.ToLower(filepath.Ext(unpackedName(source.Name()))), "json")
	first := bytes.TrimSpace(head)
	switch {
	case bytes.HasPrefix(head, []byte("PAR1")):
		return failed(usage.Errorf("%s is a gzipped Parquet file; unpack it", source.Name()))
	case bytes.HasPrefix(first, []byte("[")) || wrapsArray.Match(first):
		return jsonArray(text)
	case bytes.HasPrefix(first, []byte("{")) || namedJSON:
		return jsonLines(text)
	}
	return sheetRows(source.Name(), text, columns)
}

func failed(err error) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) { yield(record{}, err) }
}

func jsonLines(source io.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		lines := bufio.NewScanner(source)
		lines.Buffer(nil, maxRecordBytes)
		number := 1
		for ; lines.Scan(); number++ {
			if text := bytes.TrimSpace(lines.Bytes()); len(text) > 0 && !yield(decoded("line", number, text, nil), nil) {
				return
			}
		}
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			yield(record{place: fmt.Sprint("line ", number), err: errTooLarge}, nil)
		case err != nil:
			yield(record{place: fmt.Sprint("line ", number), err: fmt.Errorf("the file is cut short or damaged (%w); copy it again", err)}, nil)
		}
	}
}

// jsonArray reads the first array, which is the whole file or lies in one object.
func jsonArray(source io.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		limited := &io.LimitedReader{R: source, N: maxRecordBytes}
		decoder := json.NewDecoder(limited)
		opening, err := decoder.Token()
		for token := opening; err == nil && token != json.Delim('['); {
			token, err = decoder.Token()
		}
		number := 1
		for ; err == nil && decoder.More(); number++ {
			var text json.RawMessage
			limited.N = maxRecordBytes
			if err = decoder.Decode(&text); err != nil {
				break
			}
			if !yield(decoded("record", number, text, nil), nil) {
				return
			}
		}
		if err == nil {
			err = readEnd(decoder, opening == json.Delim('{'))
		}
		switch {
		case err == nil:
			return
		case limited.N == 0:
			err = errTooLarge
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
			err = errors.New("the file ends before its array does; copy it again")
		case !errors.Is(err, errMoreFollows):
			err = fmt.Errorf("this is not JSON (%w); correct it", err)
		}
		yield(record{place: fmt.Sprint("record ", number), err: err}, nil)
	}
}

var errMoreFollows = errors.New("more follows the end of the array; make it one array")

// readEnd goes on to the end of the file, which is where gzip checks what it has unpacked.
func readEnd(decoder *json.Decoder, inObject bool) error {
	_, err := decoder.Token()
	for inObject && err == nil {
		var key json.Token
		key, err = decoder.Token()
		if err != nil || key == json.Delim('}') {
			break
		}
		err = decoder.Decode(new(json.RawMessage))
	}
	if err != nil {
		return err
	}
	_, err = decoder.Token()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(err, errMoreFollows)
}
