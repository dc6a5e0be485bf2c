package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"

	"fano/internal/usage"
)

const downloadSilence = 5 * time.Minute

// download fetches one pinned file into the user's cache, going on from what an
// earlier attempt left, and returns its path once its SHA-256 is right.
func download(ctx context.Context, source *HubSource, file HubFile, progress Progress) (string, error) {
	endpoint := cmp.Or(variable("HF_ENDPOINT"), "https://huggingface.co")
	address, err := url.JoinPath(endpoint, source.Repo, "resolve", source.Commit, file.Name)
	if err != nil || !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://") {
		return "", usage.Errorf("HF_ENDPOINT is %q; set it to an address that starts with https://", endpoint)
	}
	dir, err := cacheDir("downloads")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, strings.ToLower(file.SHA256))
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, time.Second); err != nil {
		return "", err
	}
	defer lock.Close()

	report := func(done, total int64) { progress(file.Name, done, total) }
	if err := complete(ctx, address, path, report); err != nil {
		return "", fmt.Errorf("downloading %s of %s: %w", file.Name, source.Repo, err)
	}
	sum, err := copyAndHash(ctx, nil, path, "", nil)
	if err != nil {
		return "", err
	}
	if !strings.EqualFold(sum, file.SHA256) {
		return "", errors.Join(fmt.Errorf("%s of %s has the SHA-256 %s, not %s, and was deleted; pull again, or correct the catalogue",
			file.Name, source.Repo, sum, file.SHA256), os.Remove(path))
	}
	return path, nil
}

// complete gives up only when a whole round of attempts adds nothing, because a
// poor line cuts a download of gigabytes many times.
func complete(ctx context.Context, address, path string, report func(done, total int64)) error {
	for {
		before := fileSize(path)
		_, err := retry(ctx, func() (struct{}, error) { return struct{}{}, appendRest(ctx, address, path, report) })
		if err == nil || ctx.Err() != nil || fileSize(path) <= before {
			return err
		}
	}
}

func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// appendRest adds to the file at path the bytes of address that it lacks.
func appendRest(ctx context.Context, address, path string, report func(done, total int64)) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return backoff.Permanent(err)
	}
	defer f.Close()
	have, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(downloadSilence, cancel)
	defer watchdog.Stop()

	response, err := getFrom(ctx, address, have)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch status := response.StatusCode; {
	case status == http.StatusRequestedRangeNotSatisfiable:
		return nil // nothing is missing
	case status == http.StatusOK: // the range was ignored
		have = 0
		if err := f.Truncate(0); err != nil {
			return err
		}
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return backoff.Permanent(fmt.Errorf("the hub answered %s; set HF_TOKEN to a token that may read it", response.Status))
	case status == http.StatusNotFound:
		return backoff.Permanent(usage.Errorf("the hub has no such file; check HF_ENDPOINT and the catalogue"))
	case status != http.StatusPartialContent:
		return fmt.Errorf("the hub answered %s; try again later", response.Status)
	}
	total := have + response.ContentLength
	_, err = io.Copy(io.NewOffsetWriter(f, have), io.TeeReader(response.Body, byteCounter(func(n int) {
		watchdog.Reset(downloadSilence)
		have += int64(n)
		report(have, max(total, have))
	})))
	return err
}

func getFrom(ctx context.Context, address string, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	if token := variable("HF_TOKEN"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token) // net/http drops it on a redirect to another domain
	}
	return http.DefaultClient.Do(request)
}

type byteCounter func(n int)

func (count byteCounter) Write(p []byte) (int, error) {
	count(len(p))
	return len(p), nil
}

func cacheDir(name string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "fano", name)
	return dir, os.MkdirAll(dir, 0o755)
}

// scratchDir is for whole models, so it prefers the cache to the temporary folder, which is often RAM.
func scratchDir(name string) (string, error) {
	if parent, err := cacheDir(name); err == nil {
		if dir, err := os.MkdirTemp(parent, ""); err == nil {
			return dir, nil
		}
	}
	return os.MkdirTemp("", "fano-"+name+"-")
}
