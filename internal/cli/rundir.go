package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fano/internal/names"
	"fano/internal/settings"
	"fano/runner"
)

// defaultDir names a run after its models, its data file and the settings that are not
// the defaults. Flags that only extend a run, such as --samples, are left out, so that
// they lead to the same directory. The names must never change: a command finds its
// stored run by them.
func defaultDir(config runner.Config, data string) string {
	var parts []string
	for _, model := range config.Models {
		parts = append(parts, names.File(model.Name))
	}
	slices.Sort(parts)
	parts = slices.Compact(parts)
	if len(parts) > 3 {
		parts = append(parts[:2], fmt.Sprintf("and-%d-more", len(parts)-2))
	}
	if data != "" {
		data = strings.TrimSuffix(data, ".gz")
		parts = append(parts, names.File(strings.TrimSuffix(filepath.Base(data), filepath.Ext(data))))
	}
	for _, changed := range settings.Diff(settings.Values(config.Settings), settings.Values(runner.DefaultSettings())) {
		parts = append(parts, names.File(fmt.Sprintf("%s %v", changed.Name, changed.Value)))
	}
	return filepath.Join("runs", strings.Join(parts, "_"))
}
