package transport

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strings"

	"fano/internal/usage"
)

// ParseAddress reads an address as Ollama reads OLLAMA_HOST: without a scheme the
// port defaults to Ollama's, and with one to the scheme's. A final /v1, with which
// OpenAI-compatible servers are often named, is dropped.
func ParseAddress(host string) (*url.URL, error) {
	text := host
	hasScheme := strings.Contains(host, "://")
	if ip := net.ParseIP(host); ip != nil && ip.To4() == nil {
		text = "http://[" + host + "]"
	} else if !hasScheme {
		text = "http://" + host
	}
	address, err := url.Parse(text)
	if err != nil || !isServer(address) {
		return nil, usage.Errorf("%q is not a server's address; give --host as NAME:PORT, http://NAME:PORT or private, with any password percent-encoded", withoutLogin(host))
	}
	name := strings.ToLower(address.Hostname())
	if strings.HasSuffix("."+name, ".ollama.com") {
		return nil, usage.Errorf("%s is Ollama's cloud, and fano measures local models only; pass --host private", withoutLogin(host))
	}
	if name == "" || net.ParseIP(name).IsUnspecified() { // where it listens, not where to call
		name = "127.0.0.1"
	}
	port := "11434"
	if hasScheme {
		port = schemePorts[address.Scheme]
	}
	address.Host = net.JoinHostPort(name, cmp.Or(address.Port(), port))
	address.Path = strings.TrimSuffix(strings.TrimSuffix(address.Path, "/"), "/v1")
	return address, nil
}

var schemePorts = map[string]string{"http": "80", "https": "443"}

// isServer also refuses an @ after the host. That comes of a password with a slash or
// a question mark, whose start would be taken for a host and a port.
func isServer(address *url.URL) bool {
	return address.Host != "" && schemePorts[address.Scheme] != "" && !strings.Contains(address.Path+address.RawQuery+address.Fragment, "@")
}

// withoutLogin hides all that could be a password in an address that may not parse.
func withoutLogin(host string) string {
	if at := strings.LastIndex(host, "@"); at >= 0 {
		return "xxxxx" + host[at:]
	}
	return host
}

// FreeLoopback returns an address on which a private server can listen.
func FreeLoopback() (*url.URL, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("finding a port for a private server: %w", err)
	}
	return &url.URL{Scheme: "http", Host: listener.Addr().String()}, listener.Close()
}
