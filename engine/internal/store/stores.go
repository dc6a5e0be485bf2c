package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"fano/engine/internal/backend"
	"fano/internal/usage"
)

// ServiceStore is where the Linux service keeps its models. Tests move it.
var ServiceStore = "/usr/share/ollama/.ollama/models"

// OwnStore is where this user's "ollama serve" would keep models.
func OwnStore() string { return cmp.Or(backend.Getenv("OLLAMA_MODELS"), homeStore()) }

func homeStore() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, ".ollama", "models")
}

// ExistingStores lists the user's stores that hold anything, the preferred first.
func ExistingStores() []string {
	stores := slices.Compact([]string{OwnStore(), homeStore(), ServiceStore})
	return slices.DeleteFunc(stores, func(store string) bool {
		blobs, _ := os.ReadDir(filepath.Join(store, "blobs"))
		return len(blobs) == 0
	})
}

// InstallingStore returns the store that keeps what a private server pulls.
func InstallingStore() (string, error) {
	own := OwnStore()
	if !writable(filepath.Join(own, "blobs")) {
		return "", usage.Errorf("the model store %s cannot be written; set OLLAMA_MODELS to a folder of your own, or pass --host to pull through the server that owns it", own)
	}
	return own, nil
}

// ReadableStore returns a store that shows the models of all stores. A server
// takes only one and writes to it, so several, or a read-only one, are merged
// into scratch: manifests as copies and weights as links.
func ReadableStore(stores []string, scratch string) (string, error) {
	if own := OwnStore(); (len(stores) == 0 || slices.Equal(stores, []string{own})) && writable(filepath.Join(own, "blobs")) {
		return own, nil
	}
	for _, store := range stores {
		for folder, bring := range map[string]func(from, to string) error{
			"blobs": linkBlob, "manifests": copyFile, "manifests-v2": copyFile,
		} {
			if err := mirror(filepath.Join(store, folder), filepath.Join(scratch, folder), bring); err != nil {
				return "", fmt.Errorf("reading the models in %s: %w", store, err)
			}
		}
	}
	return scratch, nil
}

// mirror brings each file under from to the same place under to, unless one is there.
func mirror(from, to string, bring func(from, to string) error) error {
	from, err := filepath.Abs(from)
	if err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(to, name)
		switch {
		case err != nil:
		case entry.IsDir():
			err = os.MkdirAll(target, 0o755)
		case !Exists(target):
			err = bring(filepath.Join(from, name), target)
		}
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return nil // a model that cannot be read is one that is not installed
		}
		return err
	})
}

// linkBlob copies the small blobs, such as templates: an import that shares one
// sets its time, which fails through a link to another user's file.
func linkBlob(from, to string) error {
	const largestCopy = 64 << 10
	if FileSize(from) <= largestCopy {
		return copyFile(from, to)
	}
	err := os.Symlink(from, to)
	if err != nil && os.Link(from, to) == nil { // Windows lets few users make symbolic links
		return nil
	}
	return err
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o644)
}
