package ask

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"fano/engine"
	"fano/internal/usage"
)

// The most that Read takes.
const (
	maxBytes = 16 << 20
	maxFiles = 20_000
)

// Documents is text that knows the file and line of each of its bytes.
type Documents struct {
	// Skipped lists the files that could not be read as text.
	Skipped []Skipped

	text  strings.Builder
	files []file
	seen  map[string]bool
}

// Skipped is a file that was left out, and why.
type Skipped struct{ File, Reason string }

// A file is the bytes from start to stop of the documents' text.
type file struct {
	name        string
	start, stop int
}

// Read reads files, and folders without their hidden entries. The path "-" is stdin.
// It refuses more than 16 MB of text or 20,000 files.
func Read(stdin io.Reader, paths ...string) (*Documents, error) {
	d := &Documents{seen: map[string]bool{}}
	for _, path := range paths {
		var err error
		if path == "-" {
			err = d.add("standard input", "", stdin)
		} else {
			err = d.walk(path)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(d.files) > 0 {
		return d, nil
	}
	if len(d.Skipped) > 0 {
		return nil, usage.Errorf("no file can be read as text (%s %s); convert them to UTF-8 text or Markdown", d.Skipped[0].File, d.Skipped[0].Reason)
	}
	return nil, usage.Errorf("there is no text in %s; name text or Markdown files", strings.Join(paths, ", "))
}

func (d *Documents) walk(root string) error {
	info, err := os.Stat(root)
	if errors.Is(err, fs.ErrNotExist) {
		return usage.Errorf("there is no file or folder %s; check the path", root)
	}
	if err != nil || !info.IsDir() {
		return d.addFile(root) // perhaps a pipe, which is read only when it is named
	}
	// The separator makes the walk follow a root that is a link.
	root += string(filepath.Separator)
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return d.skip(path, cannotRead(err))
		}
		hidden := path != root && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if hidden || entry.IsDir() {
			return nil
		}
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return d.skip(path, "is not a plain file")
		}
		return d.addFile(path)
	})
}

func cannotRead(err error) string {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Sprintf("cannot be read: %v", err)
}

func (d *Documents) skip(name, reason string) error {
	d.Skipped = append(d.Skipped, Skipped{name, reason})
	return d.checkLimits(name)
}

func (d *Documents) checkLimits(name string) error {
	if d.text.Len() > maxBytes || len(d.files)+len(d.Skipped) > maxFiles {
		return limitError(name)
	}
	return nil
}

func limitError(name string) error {
	return usage.Errorf("with %s the documents pass the limit of %d MB of text or %d files; name fewer", name, maxBytes>>20, maxFiles)
}

func (d *Documents) addFile(path string) error {
	absolute, _ := filepath.Abs(path)
	if d.seen[absolute] {
		return nil
	}
	d.seen[absolute] = true
	source, err := os.Open(path)
	if err != nil {
		return d.skip(path, cannotRead(err))
	}
	defer source.Close()
	return d.add(path, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), source)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (d *Documents) add(name, title string, source io.Reader) error {
	const notText = "is not UTF-8 text"
	input := bufio.NewReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	if head, _ := input.Peek(input.Size()); bytes.ContainsRune(head, 0) {
		return d.skip(name, notText)
	}
	text, err := io.ReadAll(io.LimitReader(input, maxBytes+1))
	switch {
	case err != nil:
		return d.skip(name, cannotRead(err))
	case len(text) > maxBytes && isText(text[:bytes.LastIndexAny(text, " \n")+1]):
		return limitError(name)
	case !isText(text):
		return d.skip(name, notText)
	case len(bytes.TrimSpace(text)) == 0:
		return nil
	}
	// Each file gets its name as a heading. That ends the previous file's last section, and
	// a name often says what the file is about.
	fmt.Fprintf(&d.text, "\n\n# %s\n\n", engine.Defuse(strings.Join(strings.Fields(strings.ToValidUTF8(title, "")), " ")))
	start := d.text.Len()
	d.text.WriteString(engine.Defuse(norm.NFC.String(lineEnds.Replace(string(text)))))
	d.files = append(d.files, file{name, start, d.text.Len()})
	return d.checkLimits(name)
}

func isText(text []byte) bool { return utf8.Valid(text) && !bytes.ContainsRune(text, 0) }

// locate returns the file and line of a quote. It looks at the given byte first, and else
// takes the quote's first occurrence.
func (d *Documents) locate(quote string, at int) (name string, line int, ok bool) {
	text := d.text.String()
	if at < 0 || at > len(text) || !strings.HasPrefix(text[at:], quote) {
		at = strings.Index(text, quote)
	}
	i := sort.Search(len(d.files), func(i int) bool { return d.files[i].stop > at })
	if quote == "" || i == len(d.files) || at < d.files[i].start || at+len(quote) > d.files[i].stop {
		return "", 0, false
	}
	return d.files[i].name, 1 + strings.Count(text[d.files[i].start:at], "\n"), true
}
