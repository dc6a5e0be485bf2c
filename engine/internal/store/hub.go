package store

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
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"

	"fano/engine/internal/backend"
	"fano/engine/internal/retry"
	"fano/internal/usage"
)

const downloadSilence = 5 * time.Minute

// Download fetches one pinned file into the user's cache, going on from what an
// earlier attempt left, and returns its path once its SHA-256 is right.
func Download(ctx context.Context, source *HubSource, file HubFile, progress Progress) (string, error) {
	endpoint := cmp.Or(backend.Getenv("HF_ENDPOINT"), "https://huggingface.co")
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
	sum, err := CopyAndHash(ctx, nil, path, "", nil)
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
		before := FileSize(path)
		_, err := retry.Do(ctx, func() (struct{}, error) { return struct{}{}, appendRest(ctx, address, path, report) })
		if err == nil || ctx.Err() != nil || FileSize(path) <= before {
			return err
		}
	}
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
		return backoff.Permanent(fmt.Errorf("the hub answered %s; run \"hf auth login\", or set HF_TOKEN to a token that may read it", response.Status))
	case status == http.StatusNotFound:
		return backoff.Permanent(usage.Errorf("the hub has no such file; check HF_ENDPOINT and the catalogue"))
	case status == http.StatusTooManyRequests:
		return tooManyRequests(response)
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
	if token := hubToken(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token) // net/http drops it on a redirect to another domain
	}
	return http.DefaultClient.Do(request)
}

// hubToken looks where the Hub's own tools do: in HF_TOKEN, then in the file of "hf auth login".
func hubToken() string {
	if token := backend.Getenv("HF_TOKEN"); token != "" {
		return token
	}
	cache := cmp.Or(backend.Getenv("XDG_CACHE_HOME"), "~/.cache")
	home := cmp.Or(backend.Getenv("HF_HOME"), filepath.Join(cache, "huggingface"))
	token, _ := os.ReadFile(expandHome(cmp.Or(backend.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token"))))
	return strings.TrimSpace(string(token))
}

// secondsToReset is the t of the Hub's header, as in `RateLimit: "resolvers";r=0;t=55`.
var secondsToReset = regexp.MustCompile(`;\s*t=(\d+)`)

// tooManyRequests has the next attempt wait for as long as the hub asks.
func tooManyRequests(response *http.Response) error {
	const longestWait = 15 * 60 // seconds; the Hub counts requests over five minutes
	wait := response.Header.Get("Retry-After")
	if match := secondsToReset.FindStringSubmatch(response.Header.Get("RateLimit")); match != nil {
		wait = match[1]
	}
	refusal := fmt.Errorf("the hub answered %s; try again later", response.Status)
	seconds, err := strconv.Atoi(wait)
	switch {
	case err != nil:
		return refusal
	case seconds > longestWait:
		return backoff.Permanent(fmt.Errorf("%w, in %d seconds", refusal, seconds))
	}
	return fmt.Errorf("%w (%w)", refusal, backoff.RetryAfter(seconds))
}

type byteCounter func(n int)

func (count byteCounter) Write(p []byte) (int, error) {
	count(len(p))
	return len(p), nil
}

// Progress hears how many of an item's bytes have arrived.
type Progress func(item string, done, total int64)
