// Package testenv finds the real programs and the model that some tests need.
// Without them those tests skip, except under "go run ./dev test", which
// installs them first and so makes their absence a failure.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

const (
	// StoreVariable names the Ollama store that holds Model.
	StoreVariable = "FANO_TEST_STORE"
	// Model is the catalogue's smallest.
	Model = "smollm2-135m"
)

// Program returns the path of the first of these programs that is on PATH.
func Program(tb testing.TB, names ...string) string {
	tb.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv(StoreVariable) != "" {
		tb.Fatalf("%s is not on PATH", names[0])
	}
	tb.Skipf("%s is not on PATH; \"go run ./dev test\" installs it", names[0])
	return ""
}

// HasPandas reports whether the python on PATH can read Parquet with pandas.
func HasPandas() bool { return exec.Command("python", "-c", "import pandas, pyarrow").Run() == nil }

// Pandas returns the name of such a python.
func Pandas(tb testing.TB) string {
	tb.Helper()
	if HasPandas() {
		return "python"
	} else if os.Getenv(StoreVariable) != "" {
		tb.Fatal("python lacks pandas or pyarrow")
	}
	tb.Skip("python lacks pandas or pyarrow; \"go run ./dev test\" installs them")
	return ""
}

// Browser returns the path of a Chromium. conda-forge has none, so the test skips
// without one, except under .ci/run, which installs it.
func Browser(tb testing.TB) string {
	tb.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("FANO_TEST_BROWSER") != "" {
		tb.Fatal("chromium is not on PATH")
	}
	tb.Skip("chromium is not on PATH")
	return ""
}

// RealOllama returns the store from which a private server can run Model.
func RealOllama(tb testing.TB) string {
	tb.Helper()
	Program(tb, "ollama")
	store := os.Getenv(StoreVariable)
	if store == "" {
		tb.Skip("no model was pulled; \"go run ./dev test\" pulls one")
	}
	return store
}
