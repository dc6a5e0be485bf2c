package runner

import (
	"slices"

	"fano/internal/begun"
	"fano/runner/method"
)

// asBegun gives a configuration the prompts and the chat templates that its run began
// with. Where this build lacks them, extendManifest refuses the run.
func asBegun(config Config) Config {
	run := begun.Read(config.Dir)
	config.Methods = slices.Clone(config.Methods)
	config.Models = slices.Clone(config.Models)
	for i, m := range config.Methods {
		if earlier, ok := m.AtVersion(run.PromptVersion(m.Name)); ok {
			config.Methods[i] = earlier
		}
	}
	for i, entry := range config.Models {
		config.Models[i] = entry.InstalledAs(run.ModelTag(entry.Name))
	}
	return config
}

func isOutdated(m method.Method) bool {
	return slices.ContainsFunc(method.All(), func(now method.Method) bool { return now.Name == m.Name && now.Version > m.Version })
}
