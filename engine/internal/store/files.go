package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// FileSize is 0 for a file that is missing.
func FileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func cacheDir(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "fano", name)
	return dir, os.MkdirAll(dir, 0o755)
}

// ScratchDir is for whole models, so it prefers the cache to the temporary folder, which is often RAM.
func ScratchDir(name string) (string, error) {
	if parent, err := cacheDir(name); err == nil {
		if dir, err := os.MkdirTemp(parent, ""); err == nil {
			return dir, nil
		}
	}
	return os.MkdirTemp("", "fano-"+name+"-")
}

func writable(dir string) bool {
	if os.MkdirAll(dir, 0o755) != nil {
		return false
	}
	probe, err := os.MkdirTemp(dir, ".fano-")
	return err == nil && os.Remove(probe) == nil
}

// Exists counts a broken link too.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// CopyAndHash returns a file's SHA-256, and copies it to w unless that is nil.
func CopyAndHash(ctx context.Context, w io.Writer, path, label string, progress Progress) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	hash := sha256.New()
	total := FileSize(path)
	both := io.MultiWriter(hash, cmp.Or(w, io.Discard))
	for done := int64(0); ctx.Err() == nil; {
		n, err := io.CopyN(both, f, 4<<20)
		done += n
		if progress != nil {
			progress(label, done, total)
		}
		if errors.Is(err, io.EOF) {
			return hex.EncodeToString(hash.Sum(nil)), nil
		}
		if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}
