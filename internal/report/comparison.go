package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"fano/analysis"
	"fano/internal/usage"
	"fano/runner/trace"
)

// A comparison sets candidates against a base.
type comparison struct {
	margin     float64
	base       contender
	candidates []contender
	notes      []string
	// flips counts the pairs on which the base scored otherwise under another seed, of reseeded.
	flips, reseeded int
}

// A contender is a model of a comparison. The base has every trial that any candidate was paired with.
type contender struct {
	label  string
	model  trace.Model
	source *source
	// pairs holds the base's entry and its own.
	pairs [][2]*entry
	analysis.Judgement
}

// Compare reads runs that were made apart, and pairs the samples that they have in
// common. The first model of the first run is the base, and all others are candidates.
func Compare(threshold, margin float64, dirs ...string) (*Report, error) {
	l, err := load(threshold, true, dirs)
	if err != nil {
		return nil, err
	}
	var all []contender
	for _, s := range l.sources {
		for _, model := range s.Manifest.Models {
			if !slices.ContainsFunc(all, func(c contender) bool { return c.label == s.label(model.Name) }) {
				all = append(all, contender{label: s.label(model.Name), model: model, source: s})
			}
		}
	}
	if len(all) < 2 || len(l.sources[0].Manifest.Models) != 1 {
		return nil, usage.Errorf("%s must hold one model, the base, and the other directories others; or name the models themselves", dirs[0])
	}
	c := &comparison{margin: margin, base: all[0]}
	keys := slices.SortedFunc(maps.Keys(l.entries), func(a, b entryKey) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.sample, b.sample), cmp.Compare(a.Method, b.Method))
	})
	keys = slices.DeleteFunc(keys, func(key entryKey) bool { return key.Model != c.base.label })
	for _, candidate := range all[1:] {
		for _, key := range keys {
			if pair, ok := l.pair(key, candidate.label); ok {
				candidate.pairs = append(candidate.pairs, pair)
			}
		}
		if candidate.pairs == nil {
			return nil, usage.Errorf("%s and %s have no trial in common; run both with the same --seed, grid and methods", c.base.source.Dir, candidate.source.Dir)
		} else if unpaired := len(keys) - len(candidate.pairs); unpaired > 0 {
			c.notes = append(c.notes, fmt.Sprintf("%s lacks %d of the base's %d trials, which are left out.", candidate.label, unpaired, len(keys)))
		}
		c.judge(candidate, analysis.Rule{Margin: margin, Candidates: len(all) - 1})
	}
	l.adopt(c)
	return l.Report, nil
}

func (l *loader) pair(baseKey entryKey, candidate string) ([2]*entry, bool) {
	key := baseKey
	key.Model = candidate
	base, other := l.entries[baseKey], l.entries[key]
	return [2]*entry{base, other}, base != nil && other != nil && !base.Stale && !other.Stale && base.digest == other.digest
}

// readComparison judges the comparison that a run was made for, if it was.
func (l *loader) readComparison(s *source) error {
	record, err := trace.ReadComparison(s.Dir)
	if record == nil {
		return err
	}
	contenderOf := func(name string) contender {
		model := s.model(name)
		return contender{label: s.label(name), model: model, source: s}
	}
	c, byDraw := &comparison{margin: record.Margin, base: contenderOf(record.Base), notes: record.Notes}, map[trace.Draw]entryKey{}
	for key, e := range l.entries {
		if key.Model == c.base.label {
			byDraw[trace.Draw{SampleKey: e.SampleKey(), Method: e.Method}] = key
		}
	}
	for _, name := range record.Candidates {
		candidate := contenderOf(name)
		for _, draw := range record.Draws {
			pair, ok := l.pair(byDraw[draw], candidate.label)
			if !ok {
				break // a verdict never skips a pair
			}
			candidate.pairs = append(candidate.pairs, pair)
		}
		c.judge(candidate, analysis.Rule{Margin: record.Margin, Candidates: len(record.Candidates), Round: max(record.Round, 1)})
	}
	l.adopt(c)
	dir := filepath.Join(s.Dir, trace.ReseededDir)
	if !trace.IsRun(dir) {
		return nil
	}
	again, _, err := (&trace.Run{Dir: dir}).Results()
	for _, result := range again {
		if first := l.entries[byDraw[trace.Draw{SampleKey: result.SampleKey(), Method: result.Method}]]; first != nil && result.Model == record.Base && result.Outcome != trace.Overflow {
			if c.reseeded++; first.F1 != result.F1 {
				c.flips++
			}
		}
	}
	return err
}

func (c *comparison) judge(candidate contender, rule analysis.Rule) {
	pairs := make([]analysis.Pair, len(candidate.pairs))
	for i, pair := range candidate.pairs {
		pairs[i] = analysis.Pair{Base: pair[0].Score(), Candidate: pair[1].Score()}
	}
	candidate.Judgement = rule.Judge(pairs)
	candidate.pairs = slices.DeleteFunc(candidate.pairs[:candidate.Used], func(pair [2]*entry) bool { return pair[0].Outcome == trace.Overflow })
	if len(candidate.pairs) > len(c.base.pairs) {
		c.base.pairs = nil
		for _, pair := range candidate.pairs {
			c.base.pairs = append(c.base.pairs, [2]*entry{pair[0], pair[0]})
		}
	}
	c.candidates = append(c.candidates, candidate)
}

func (l *loader) adopt(c *comparison) {
	l.comparisons, l.warnings = append(l.comparisons, c), append(l.warnings, c.notes...)
	for _, candidate := range c.candidates {
		if warning := analysis.Unlike(c.base.model, candidate.model); warning != "" {
			l.warnings = append(l.warnings, warning)
		}
	}
}

// Verdicts returns the verdict on each candidate, if the runs are a comparison.
func (r *Report) Verdicts() (verdicts []analysis.Verdict) {
	for _, c := range r.comparisons {
		for _, candidate := range c.candidates {
			verdicts = append(verdicts, candidate.Verdict)
		}
	}
	return verdicts
}

// seconds is what the model's trials would take alone, in all and for each right answer.
func (c contender) seconds(speeds analysis.Speeds) (perTrial, perRight float64) {
	var total, right float64
	for _, pair := range c.pairs {
		e := pair[1]
		if total += speeds.Seconds(e.Cell, float64(e.InputTokens), float64(e.OutputTokens)); e.ExactMatch {
			right++
		}
	}
	if len(c.pairs) == 0 {
		return math.NaN(), math.NaN()
	}
	return total / float64(len(c.pairs)), total / right
}

// load returns the model's largest load.
func (c contender) load() (largest trace.Load) {
	for _, start := range c.source.Manifest.Starts {
		for _, load := range start.Loads {
			if load.Model == c.model.Name && load.Bytes >= largest.Bytes {
				largest = load
			}
		}
	}
	return largest
}
