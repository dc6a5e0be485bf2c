package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fano/internal/names"
	"fano/runner/trace"
)

func (s *source) label(model string) string { return cmp.Or(s.labels[model], model) }

func (s *source) model(name string) trace.Model {
	if i := slices.IndexFunc(s.Manifest.Models, func(m trace.Model) bool { return m.Name == name }); i >= 0 {
		return s.Manifest.Models[i]
	}
	return trace.Model{}
}

// labelModels decides which runs are pooled. Where two ran one model in different
// ways, each gets a label of its own, so that no cell mixes them.
func (l *loader) labelModels() error {
	conflicts := map[[2]*source][]string{}
	pools := map[string][][]*source{}
	for i, s := range l.sources {
		for _, earlier := range l.sources[:i] {
			found, err := runDifferences(earlier, s, l.apart && earlier.given != s.given)
			if err != nil {
				return err
			}
			if conflicts[[2]*source{earlier, s}] = found; found != nil {
				l.warnings = append(l.warnings, fmt.Sprintf("%s differs from %s, which has %s. Their trials are kept apart.", s.Dir, earlier.Dir, strings.Join(found, ", and ")))
			}
		}
		for _, model := range s.Manifest.Models {
			at := slices.IndexFunc(pools[model.Name], func(pool []*source) bool {
				return !slices.ContainsFunc(pool, func(other *source) bool {
					return l.apart && other.given != s.given || conflicts[[2]*source{other, s}] != nil || l.otherModel(model, s, other)
				})
			})
			if at < 0 {
				at, pools[model.Name] = len(pools[model.Name]), append(pools[model.Name], nil)
			}
			pools[model.Name][at] = append(pools[model.Name][at], s)
		}
	}
	for model, list := range pools {
		for _, pool := range list {
			for _, s := range pool {
				if len(list) > 1 {
					s.labels[model] = fmt.Sprintf("%s [%s]", model, l.shortName(pool[0]))
				}
			}
		}
	}
	return nil
}

func (l *loader) otherModel(model trace.Model, s, other *source) bool {
	theirs := other.model(model.Name)
	differs := theirs.Weights != model.Weights || theirs.Template != model.Template
	if differs {
		l.warnings = append(l.warnings, fmt.Sprintf("%s has other weights or another template in %s than in %s. Their trials are kept apart.", model.Name, s.Dir, other.Dir))
	}
	return differs
}

func (l *loader) shortName(s *source) string {
	if slices.ContainsFunc(l.sources, func(other *source) bool { return other != s && filepath.Base(other.Dir) == filepath.Base(s.Dir) }) {
		return filepath.Clean(s.Dir)
	}
	return filepath.Base(s.Dir)
}

// runDifferences names what a has that keeps b from being pooled with it. Between
// the sides of a comparison, other replies are no news.
func runDifferences(a, b *source, compared bool) ([]string, error) {
	found := a.Manifest.Settings.Differences(b.Manifest.Settings)
	var prompts []string
	for method, version := range a.Manifest.Prompts {
		if other, ok := b.Manifest.Prompts[method]; ok && other != version {
			prompts = append(prompts, "other prompts for "+method)
		}
	}
	slices.Sort(prompts)
	found = append(found, prompts...)
	fromFiles := false
	for _, task := range a.Manifest.Tasks {
		for _, other := range b.Manifest.Tasks {
			if task.Name != other.Name || task.Variant != other.Variant {
				continue
			}
			fromFiles = fromFiles || task.Version == 0 || other.Version == 0
			if task.Version != other.Version && task.Version*other.Version != 0 || !bytes.Equal(task.Wording, other.Wording) {
				found = append(found, "another version of the task "+task.Name)
			}
		}
	}
	var err error
	if found == nil && fromFiles {
		found, err = changedSample(a, b)
	}
	if found == nil && err == nil && !compared {
		found, err = otherReplies(a, b)
	}
	return found, err
}

// otherReplies finds the trials that both runs hold with other results. If those were
// pooled, the order of the runs would choose the score.
func otherReplies(a, b *source) ([]string, error) {
	if shard := a.Manifest.Shard; shard.Count == b.Manifest.Shard.Count && shard != b.Manifest.Shard {
		return nil, nil // they share no trial, and there may be thousands of them
	}
	first, err := a.fingerprints()
	if err != nil {
		return nil, err
	}
	second, err := b.fingerprints()
	differing := 0
	for trial, fingerprint := range second {
		if other, ok := first[trial]; ok && other != fingerprint {
			differing++
		}
	}
	if differing == 0 {
		return nil, err
	}
	return []string{"other replies or scores in " + names.Count(differing, "shared trial")}, err
}

// fingerprints returns a hash of each trial's replies and result, by its id and
// weights. Runs with other weights are kept apart model by model, and not here.
func (s *source) fingerprints() (map[string][sha256.Size]byte, error) {
	if s.prints != nil {
		return s.prints, nil
	}
	s.prints = map[string][sha256.Size]byte{}
	for trial, err := range s.Trials() {
		if err != nil {
			return nil, err
		} else if trial.Stale {
			continue
		}
		text := fmt.Append(nil, trial.F1, trial.Outcome)
		for _, call := range trial.Calls {
			text = fmt.Appendf(text, "%q", call.Reply)
		}
		model := s.model(trial.Model)
		s.prints[trial.TrialID+model.Weights+model.Template] = sha256.Sum256(text)
	}
	return s.prints, nil
}

func changedSample(a, b *source) ([]string, error) {
	digests := map[trace.SampleKey]string{}
	for _, s := range []*source{a, b} {
		for sample, err := range s.Samples() {
			if err != nil {
				return nil, err
			}
			if digest, ok := digests[sample.SampleKey]; ok && digest != sample.Digest {
				return []string{fmt.Sprintf("another sample called %q", sample.ID)}, nil
			}
			digests[sample.SampleKey] = sample.Digest
		}
	}
	return nil, nil
}
