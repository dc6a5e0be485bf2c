package trace

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"fano/internal/wholefile"

	"github.com/parquet-go/parquet-go"
)

const (
	tracesDir  = "traces"
	samplesDir = "samples"
	// formatKey is in each file's metadata, since any Parquet file would read without error.
	formatKey = "fano.format"
)

// replaceFile writes a file whole or not at all. All files of a folder share one draft
// name, which is safe because only the holder of the directory's lock writes.
func replaceFile(path string, write func(io.Writer) error) error {
	return wholefile.WriteVia(filepath.Join(filepath.Dir(path), ".draft"), path, write)
}

func writeParquet[T any](path string, rows []T) error {
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Zstd),
		parquet.KeyValueMetadata(formatKey, strconv.Itoa(formatVersion)),
		parquet.KeyValueMetadata(checksumKey, blankChecksum),
		// Statistics would hold whole contexts and replies, uncompressed.
		parquet.DataPageStatistics(false),
	}
	for _, column := range parquet.SchemaOf(new(T)).Columns() {
		switch column[len(column)-1] {
		case "context", "question", "text", "reply", "thinking":
			options = append(options, parquet.SkipPageBounds(column...))
		}
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, options...); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	seal(file.Bytes())
	return replaceFile(path, func(w io.Writer) error {
		_, err := file.WriteTo(w)
		return err
	})
}

// readParquet reads the columns that T has.
func readParquet[T any](path string) (rows []T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if failsChecksum(data) {
		return nil, damaged(path, errors.New("it fails its checksum"))
	}
	defer func() { // the library panics on some damaged files
		if cause := recover(); cause != nil {
			rows, err = nil, damaged(path, fmt.Errorf("%v", cause))
		}
	}()
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged(path, err)
	}
	if format, _ := file.Lookup(formatKey); format != strconv.Itoa(formatVersion) {
		return nil, fmt.Errorf("%w: %s was not written by this fano; move it elsewhere", ErrBadRun, path)
	}
	if err := checkLayout(file, parquet.SchemaOf(new(T))); err != nil {
		return nil, damaged(path, err)
	}
	reader := parquet.NewGenericReader[T](file)
	defer reader.Close()
	rows = make([]T, file.NumRows())
	for read := 0; read < len(rows); {
		n, err := reader.Read(rows[read:])
		read += n
		if err != nil && (read < len(rows) || !errors.Is(err, io.EOF)) {
			return nil, damaged(path, err)
		}
	}
	return rows, nil
}

// partFiles lists a folder's Parquet files in the order in which they were begun.
func partFiles(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".parquet") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	return paths, nil
}

// rowsIn yields a folder's rows, holding one file in memory at a time.
func rowsIn[T any](dir string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		paths, err := partFiles(dir)
		if err != nil {
			yield(none, err)
			return
		}
		for _, path := range paths {
			rows, err := readParquet[T](path)
			if err != nil {
				yield(none, err)
				return
			}
			for _, row := range rows {
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// A part is the file that new rows go to. It is written again, whole, each time
// it is published, until it is full. So files stay few, and no row is ever in two.
type part[T any] struct {
	dir       string
	path      string
	rows      []T
	bytes     int
	published int // rows
}

const (
	partRows  = 2000
	partBytes = 8 << 20
)

func (p *part[T]) add(row T, bytes int) {
	p.rows = append(p.rows, row)
	p.bytes += bytes
}

func (p *part[T]) full() bool { return len(p.rows) >= partRows || p.bytes >= partBytes }

// publish writes the part if it has new rows. A new part takes the first free file name.
func (p *part[T]) publish() error {
	if p.published == len(p.rows) {
		return nil
	}
	for number := 0; p.path == ""; number++ {
		path := filepath.Join(p.dir, fmt.Sprintf("part-%05d.parquet", number))
		_, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			p.path = path
		} else if err != nil {
			return err
		}
	}
	if err := writeParquet(p.path, p.rows); err != nil {
		return err
	}
	p.published = len(p.rows)
	return nil
}

// next begins a new part. The old one must have been published.
func (p *part[T]) next() { *p = part[T]{dir: p.dir} }
