package verdict

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"fano/analysis"
	"fano/internal/pool"
	"fano/internal/usage"
	"fano/runner/trace"
)

// Across compares runs that were made apart, on the trials that they have in common. The
// pool comes from pool.ReadApart. The model of its first run is the base, and all others
// are candidates. baseDir is what the user called that run, for messages.
func Across(p *pool.Pool, margin float64, baseDir string) (*Comparison, error) {
	all := contendersIn(p)
	if len(all) < 2 || len(p.Runs[0].Manifest.Models) != 1 {
		return nil, usage.Errorf("%s must hold one model, the base, and the other directories others; or name the models themselves", baseDir)
	}
	c := &Comparison{Margin: margin, Base: all[0]}
	candidates := all[1:]
	baseTrials := p.OfModel(c.Base.Label)
	// A fixed order, so that sums are rounded alike each time.
	slices.SortFunc(baseTrials, func(a, b *pool.Entry) int {
		return cmp.Or(cmp.Compare(a.Task, b.Task), cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.SampleID, b.SampleID), cmp.Compare(a.Method, b.Method))
	})
	for _, candidate := range candidates {
		var pairs []Pair
		for _, base := range baseTrials {
			if pair, ok := pairWith(p, base, candidate); ok {
				pairs = append(pairs, pair)
			}
		}
		if pairs == nil {
			return nil, usage.Errorf("%s and %s have no trial in common; run both with the same --seed, grid and methods", c.Base.Run.Dir, candidate.Run.Dir)
		}
		if unpaired := len(baseTrials) - len(pairs); unpaired > 0 {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s lacks %d of the base's %d trials, which are left out.", candidate.Label, unpaired, len(baseTrials)))
		}
		c.judge(candidate, pairs, analysis.Rule{Margin: margin, Candidates: len(candidates)})
	}
	c.warnOfUnlikeModels()
	return c, nil
}

// contendersIn returns a contender for each label. Shards share theirs.
func contendersIn(p *pool.Pool) []Contender {
	var all []Contender
	for _, run := range p.Runs {
		for _, model := range run.Manifest.Models {
			next := newContender(run, model.Name)
			if !slices.ContainsFunc(all, func(c Contender) bool { return c.Label == next.Label }) {
				all = append(all, next)
			}
		}
	}
	return all
}

// pairWith finds a candidate's trial for one of the base's, which may be nil. Both must
// exist, be up to date and have had the same sample.
func pairWith(p *pool.Pool, base *pool.Entry, candidate Contender) (Pair, bool) {
	if base == nil || base.Stale {
		return Pair{}, false
	}
	key := base.Key()
	key.Model = candidate.Label
	other := p.Entry(key)
	if other == nil || other.Stale || other.SampleDigest != base.SampleDigest {
		return Pair{}, false
	}
	return Pair{base, other}, true
}

// Stored judges the comparisons that "fano compare" stored in the pool's runs.
func Stored(p *pool.Pool) ([]*Comparison, error) {
	var comparisons []*Comparison
	for _, run := range p.Runs {
		record, err := trace.ReadComparison(run.Dir)
		if err != nil {
			return nil, err
		}
		if record == nil {
			continue
		}
		c, err := judgeRecord(p, run, record)
		if err != nil {
			return nil, err
		}
		comparisons = append(comparisons, c)
	}
	return comparisons, nil
}

// judgeRecord reads the pairs in the order of their draws, as the comparison did when it ran.
func judgeRecord(p *pool.Pool, run *pool.Run, record *trace.Comparison) (*Comparison, error) {
	c := &Comparison{Margin: record.Margin, Base: newContender(run, record.Base), Warnings: record.Notes}
	baseTrials := map[trace.Draw]*pool.Entry{}
	for _, e := range p.OfModel(c.Base.Label) {
		baseTrials[drawOf(e.Result)] = e
	}
	rule := analysis.Rule{Margin: record.Margin, Candidates: len(record.Candidates), Round: max(record.Round, 1)}
	for _, name := range record.Candidates {
		candidate := newContender(run, name)
		var pairs []Pair
		for _, draw := range record.Draws {
			pair, ok := pairWith(p, baseTrials[draw], candidate)
			if !ok {
				break // the rule's error rate holds only if no pair is skipped
			}
			pairs = append(pairs, pair)
		}
		c.judge(candidate, pairs, rule)
	}
	c.warnOfUnlikeModels()
	return c, c.countFlips(record.Base, baseTrials)
}

func drawOf(result trace.Result) trace.Draw {
	return trace.Draw{SampleKey: result.SampleKey(), Method: result.Method}
}

// countFlips sets the base's trials beside those under another seed, if there are any.
func (c *Comparison) countFlips(baseName string, baseTrials map[trace.Draw]*pool.Entry) error {
	dir := filepath.Join(c.Base.Run.Dir, trace.ReseededDir)
	if !trace.IsRun(dir) {
		return nil
	}
	reseeded, _, err := (&trace.Run{Dir: dir}).Results()
	if err != nil {
		return err
	}
	for _, again := range reseeded {
		first := baseTrials[drawOf(again)]
		if first == nil || again.Model != baseName || again.Outcome == trace.Overflow {
			continue
		}
		c.Reseeded++
		if first.F1 != again.F1 {
			c.Flips++
		}
	}
	return nil
}
