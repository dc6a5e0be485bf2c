// Package transport is the HTTP that every kind of server shares. Requests go to one
// address, past any proxy and without redirects, and no error holds a key or a password.
package transport

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"fano/engine/internal/backend"
)

// KeyVariable names the environment variable that holds a bearer token.
const KeyVariable = "FANO_API_KEY"

const largestError, largestBody = 1 << 16, 1 << 30 // bytes

// A Client calls one server.
type Client struct {
	Address *url.URL
	HTTP    *http.Client
}

// New returns a client that sends key as a bearer token, unless it is empty.
func New(address *url.URL, key string) *Client {
	password, _ := address.User.Password()
	return &Client{Address: address, HTTP: &http.Client{
		Transport:     authorizer{key, password, &http.Transport{MaxIdleConnsPerHost: 64, IdleConnTimeout: time.Minute}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Host is the address as it may be shown and stored.
func (c *Client) Host() string { return c.Address.Redacted() }

// Stream posts a message as JSON, or gets the route if the message is nil, and passes
// the body of a successful response to read. A route may end in a query.
func (c *Client) Stream(ctx context.Context, route string, message any, read func(io.Reader) error) error {
	method := http.MethodGet
	var body []byte
	if message != nil {
		method = http.MethodPost
		var err error
		if body, err = json.Marshal(message); err != nil {
			return err
		}
	}
	path, query, _ := strings.Cut(route, "?")
	target := c.Address.JoinPath(path)
	target.RawQuery = cmp.Or(query, target.RawQuery)
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	// llama-server closes a connection after an error without saying so. This has net/http
	// send the request again on a new one; a header without a value is not sent.
	request.Header["Idempotency-Key"] = nil
	response, err := c.HTTP.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(response.Body, largestError))
		return backend.StatusError{Code: response.StatusCode, Message: MessageIn(text)}
	}
	return read(io.LimitReader(response.Body, largestBody))
}

// JSON is Stream for a response that is one JSON value.
func (c *Client) JSON(ctx context.Context, route string, message, answer any) error {
	return c.Stream(ctx, route, message, func(body io.Reader) error {
		text, err := io.ReadAll(body) // to its end, so that the connection is used again
		if err != nil {
			return err
		}
		return json.Unmarshal(text, answer)
	})
}

// MessageIn returns the words of an error, which servers wrap in JSON in three ways.
func MessageIn(body []byte) string {
	var flat struct{ Error, Message string }
	var nested struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &flat)
	_ = json.Unmarshal(body, &nested)
	return cmp.Or(nested.Error.Message, flat.Error, flat.Message, strings.TrimSpace(string(body)))
}

// An authorizer adds the key to requests, and takes secrets out of error responses,
// in which servers and proxies like to quote them.
type authorizer struct {
	key, password string
	next          http.RoundTripper
}

func (a authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if a.key != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+a.key)
	}
	response, err := a.next.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusUnauthorized {
		return nil, backend.StatusError{Code: response.StatusCode, Message: a.remedy()}
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, largestError))
	for _, secret := range []string{a.key, a.password} {
		if secret != "" {
			// Not within a word: a key such as "x" must not spoil "context", by which an overflow is known.
			whole := regexp.MustCompile(`(^|\PL)` + regexp.QuoteMeta(strings.ToValidUTF8(secret, "")) + `($|\PL)`)
			text = whole.ReplaceAll(text, []byte("${1}xxxxx${2}"))
		}
	}
	response.Body = io.NopCloser(bytes.NewReader(text))
	return response, nil
}

func (a authorizer) remedy() string {
	switch {
	case a.key != "":
		return "the server does not take the key; correct " + KeyVariable
	case a.password != "":
		return "the server does not take the password; correct it in --host"
	}
	return "the server wants a key; put it into " + KeyVariable
}
