package runner

import (
	"context"
	"fmt"
	"slices"

	"fano/engine"
	"fano/internal/extract"
	"fano/runner/trace"
)

// Some chat templates open a thought, so that the model only closes it. A reply that is
// cut off before then has no mark at all, and its drafts would pass for answers.

// isUnmarkedThought reports whether a call of such a model ended within its thought.
func isUnmarkedThought(call trace.Call) bool {
	return engine.Stop(call.StopReason) != engine.StopFinished && call.Thinking == ""
}

// learnFrom notes that a model opens a thought, if a reply shows it where the template did not.
func (s *Session) learnFrom(name, reply string) error {
	if s.knownModel(name).OpensThought || !extract.BeginsInThought(reply) {
		return nil
	}
	s.config.Progress.Notify(fmt.Sprintf("The replies of %s begin inside a thought, so one that is cut off before its end has no answer.", name))
	return s.record(func(*trace.Start) {
		s.manifest.Models[s.modelAt(name)].OpensThought = true
		s.misjudged = append(s.misjudged, name)
	})
}

func (s *Session) modelAt(name string) int {
	return slices.IndexFunc(s.manifest.Models, func(m trace.Model) bool { return m.Name == name })
}

// knownModel returns a model as the run knows it.
func (s *Session) knownModel(name string) trace.Model {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.manifest.Models[s.modelAt(name)]
}

// rescoreMisjudged corrects the trials that were scored before their model was known to open a thought.
func (s *Session) rescoreMisjudged() error {
	if s.misjudged == nil {
		return nil
	}
	return new(Rescored).add(context.Background(), s.config.Dir, func(trial *trace.Trial) bool {
		return slices.Contains(s.misjudged, trial.Model) && slices.ContainsFunc(trial.Calls, isUnmarkedThought)
	})
}
