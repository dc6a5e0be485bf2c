package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fano/internal/names"
	"fano/runner"
)

// defaultDir leaves out whatever only extends a run, and names whatever would be refused.
func defaultDir(config runner.Config, data string) string {
	var parts []string
	for _, model := range config.Models {
		parts = append(parts, names.File(model.Name))
	}
	slices.Sort(parts)
	if parts = slices.Compact(parts); len(parts) > 3 {
		parts = append(parts[:2], fmt.Sprintf("and-%d-more", len(parts)-2))
	}
	if data != "" {
		data = strings.TrimSuffix(data, ".gz")
		parts = append(parts, names.File(strings.TrimSuffix(filepath.Base(data), filepath.Ext(data))))
	}
	for _, difference := range config.Settings.Differences(runner.DefaultSettings()) {
		setting, _, _ := strings.Cut(difference, ",")
		parts = append(parts, names.File(setting))
	}
	return filepath.Join("runs", strings.Join(parts, "_"))
}
