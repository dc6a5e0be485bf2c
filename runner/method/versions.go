package method

import (
	"context"
	"slices"
	"text/template"
)

// A run goes on with the prompts that it began with, so earlier versions stay.

// version1Prompts are today's, but for those in prompts/version1.
var version1Prompts = template.Must(template.ParseFS(promptFiles, "prompts/*.tmpl", "prompts/version1/*.tmpl"))

// changedSinceVersion1 names the methods that are those of version 1 with other prompts.
var changedSinceVersion1 = []string{"infoqa", "infoqa-no-pruning", "fsm-prompting"}

// AtVersion returns the method as it was at a Version, if this build still has that.
func (m Method) AtVersion(version int) (Method, bool) {
	if version == m.Version {
		return m, true
	}
	if version != 1 || m.Version != 2 || !slices.Contains(changedSinceVersion1, m.Name) {
		return m, false
	}
	solve := m.Solve
	m.Version = version
	m.Solve = func(ctx context.Context, p Problem, model Model) (Result, error) {
		p.prompts = version1Prompts
		return solve(ctx, p, model)
	}
	return m, true
}
