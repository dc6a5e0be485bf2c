// Package wholefile writes files that are complete at every moment, whatever
// becomes of the process, the disk or the power.
package wholefile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// Write gives path its new content whole or not at all. The draft is hidden, and has
// a fixed name so that the next write takes the place of one that a kill left behind.
func Write(path string, write func(io.Writer) error) error {
	return WriteVia(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".draft"), path, write)
}

// WriteVia is Write with a draft of the caller's choice, in the same folder.
func WriteVia(draft, path string, write func(io.Writer) error) error {
	f, err := os.Create(draft)
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	err = write(f)
	if err == nil {
		err = f.Sync()
	}
	err = errors.Join(err, f.Close())
	if err == nil {
		err = rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
		return fmt.Errorf("writing %s: %w", path, err)
	}
	SyncName(path)
	return nil
}

// WriteBytes is Write for content that is at hand.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// rename waits for readers on Windows, where a file that is open cannot be replaced.
func rename(from, to string) error {
	err := os.Rename(from, to)
	deadline := time.Now().Add(time.Minute)
	for err != nil && runtime.GOOS == "windows" && time.Now().Before(deadline) {
		time.Sleep(100 * time.Millisecond)
		err = os.Rename(from, to)
	}
	return err
}

// SyncName makes a file's name outlast a power cut, where the system can.
func SyncName(path string) {
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
