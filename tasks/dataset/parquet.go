package dataset

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"math"
	"os"

	"github.com/parquet-go/parquet-go"

	"fano/internal/usage"
)

// parquetRows reads each row as the JSON object with the same fields.
func parquetRows(source *os.File) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		var reader *parquet.GenericReader[any]
		err := guarded(func() error {
			info, err := source.Stat()
			if err != nil {
				return err
			}
			file, err := parquet.OpenFile(source, info.Size())
			if err == nil {
				reader = parquet.NewGenericReader[any](file)
			}
			return err
		})
		for number := 1; err == nil && int64(number) <= reader.NumRows(); number++ {
			rows := []any{nil}
			err = guarded(func() error {
				if n, err := reader.Read(rows); n == 0 {
					return fmt.Errorf("row %d: %w", number, err)
				}
				return nil
			})
			if err == nil && !yield(recordOf(number, rows[0]), nil) {
				return
			}
		}
		if err != nil {
			yield(record{}, usage.Errorf("%s cannot be read as Parquet (%w); copy it again", source.Name(), err))
		}
	}
}

func recordOf(number int, row any) record {
	fields, _ := row.(map[string]any)
	maps.DeleteFunc(fields, func(_ string, value any) bool {
		x, ok := value.(float64)
		return ok && (math.IsNaN(x) || math.IsInf(x, 0)) // pandas' gaps
	})
	text, err := json.Marshal(fields)
	if len(text) > maxRecordBytes {
		err = errTooLarge
	}
	return decoded("row", number, text, err)
}

// guarded turns a panic into an error. The library panics at a damaged file or an unusual schema.
func guarded(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return read()
}
