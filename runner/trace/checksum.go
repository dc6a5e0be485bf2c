package trace

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// Parquet's own checksums cover the values, but not the headers that say how to read
// them. So each file's metadata also holds a CRC-32 of the whole file, taken while
// that entry reads blankChecksum.
const (
	checksumKey    = "fano.checksum"
	checksumPrefix = "fano-crc32:"
	blankChecksum  = checksumPrefix + "00000000"
)

// checksumIn returns the bytes of a file that hold its checksum, or nil.
func checksumIn(file []byte) []byte {
	at := bytes.LastIndex(file, []byte(checksumPrefix))
	if at < 0 || at+len(blankChecksum) > len(file) {
		return nil
	}
	return file[at : at+len(blankChecksum)]
}

// seal writes a file's checksum into it.
func seal(file []byte) {
	place := checksumIn(file)
	copy(place, blankChecksum)
	copy(place, fmt.Sprintf("%s%08x", checksumPrefix, crc32.ChecksumIEEE(file)))
}

// failsChecksum is false for a file without one, as the first release wrote them. It
// overwrites the checksum in the bytes that it is given.
func failsChecksum(file []byte) bool {
	stored := string(checksumIn(file))
	seal(file)
	return stored != string(checksumIn(file))
}

// checkLayout guards files without a checksum. The library would read a damaged column as
// zeros, and trust a damaged count of rows, however much memory that takes.
func checkLayout(file *parquet.File, wanted *parquet.Schema) error {
	for _, path := range wanted.Columns() {
		want, _ := wanted.Lookup(path...)
		got, ok := file.Schema().Lookup(path...)
		if !ok || got.MaxDefinitionLevel != want.MaxDefinitionLevel || got.MaxRepetitionLevel != want.MaxRepetitionLevel ||
			got.Node.Type().Kind() != want.Node.Type().Kind() {
			return fmt.Errorf("it lacks the column %s", strings.Join(path, "."))
		}
	}
	var rows int64
	for _, group := range file.RowGroups() {
		rows += group.NumRows()
	}
	if rows != file.NumRows() {
		return errors.New("its counts of rows disagree")
	}
	return nil
}
