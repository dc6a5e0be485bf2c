// Package compare runs a base model and its candidates on the same samples until
// each candidate has a verdict. It stands apart from runner and analysis because
// it is the one place where scores decide what is run next.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"fano/analysis"
	"fano/engine"
	"fano/internal/compat"
	"fano/internal/names"
	"fano/internal/usage"
	"fano/runner"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

// A Config describes a comparison. The first of its models is the base.
type Config struct {
	runner.Config
	Margin   float64
	MaxPairs int
	// Series holds the cells that the user named, or a file's samples if FromFile.
	// Without any, a pilot chooses among the rungs of the Ladders.
	Series   []tasks.Series
	FromFile bool
	Ladders  []Ladder
}

// Run stores pairs until every verdict is known, MaxPairs is reached or the time is up.
func Run(ctx context.Context, config Config) (err error) {
	c := &comparison{Config: config, lastReported: map[string]int{}}
	if c.session, err = runner.Open(ctx, config.Config); err != nil {
		return err
	}
	defer func() { err = cmp.Or(c.session.Close(), err) }()
	if err := c.prepare(ctx); err != nil {
		return err
	}
	if err := c.runBlocks(ctx); err != nil {
		return err
	}
	return c.reseed(ctx, reseededPairs)
}

type comparison struct {
	Config
	session *runner.Session
	record  trace.Comparison
	draws   *sampler
	// lastReported holds the pairs at which each candidate was last reported.
	lastReported map[string]int
}

// prepare checks the models, chooses the cells and stores what is being compared.
func (c *comparison) prepare(ctx context.Context) (err error) {
	models := c.session.Models()
	if len(models) < len(c.Models) {
		return usage.Errorf("a model is named twice; give each once, and copy a tag to compare a model with itself")
	}
	if err := c.checkWindows(); err != nil {
		return err
	}
	c.record = trace.Comparison{Base: models[0].Name, Margin: c.Margin, Notes: []string{}}
	for _, candidate := range models[1:] {
		c.record.Candidates = append(c.record.Candidates, candidate.Name)
	}
	// Nothing loads before the directory has accepted these models and settings.
	if err := c.session.Run(ctx, runner.Work{}); err != nil {
		return err
	}
	if c.Series == nil {
		if err := c.pilot(ctx); err != nil {
			return err
		}
	}
	c.draws = newSampler(c.Config)
	c.record.Round = c.draws.round
	if err := c.checkEarlier(); err != nil {
		return err
	}
	for _, candidate := range models[1:] {
		if warning := analysis.Unlike(models[0], candidate); warning != "" {
			c.Progress.Notify("Warning: " + warning)
		}
	}
	return nil
}

// checkEarlier refuses to go on with other draws than the stored ones.
func (c *comparison) checkEarlier() error {
	earlier, err := trace.ReadComparison(c.Dir)
	if earlier == nil || len(earlier.Draws) == 0 {
		return cmp.Or(err, c.session.SetComparison(c.record))
	}
	if _, err := c.draws.extend(len(earlier.Draws)); err != nil {
		return err
	}
	c.record.Draws = c.draws.stored()
	if earlier.Round != c.record.Round || !slices.Equal(earlier.Draws, c.record.Draws) {
		return usage.Errorf("%s holds a comparison on other cells, methods or samples; keep to those, or name a new directory with --out", c.Dir)
	}
	return c.session.SetComparison(c.record)
}

const (
	// minBlockPairs is the size of the first block, and the least of any.
	minBlockPairs = 20
	// blockTime is long enough that the loads between blocks are cheap.
	blockTime = 5 * time.Minute
	// reseededPairs is how many the base answers again under another seed.
	reseededPairs = 60
	// typicalPairs is about what equal models need at the default margin.
	typicalPairs = 350
)

// runBlocks runs the pairs in blocks, in which each model is loaded once. A candidate drops
// out when its verdict is settled.
func (c *comparison) runBlocks(ctx context.Context) error {
	round := c.draws.round
	now := c.judgeCandidates()
	size := minBlockPairs
	for first := true; len(now.unsettled) > 0; first = false {
		// A verdict is looked at after whole rounds: the size is rounded up to one, and the limit down.
		wanted := min(now.judged+(size+round-1)/round*round, c.MaxPairs/round*round)
		target, err := c.draws.extend(wanted)
		if err != nil || target <= now.judged {
			return err
		}
		c.record.Draws = c.draws.stored()
		began := time.Now()
		if err := cmp.Or(c.session.SetComparison(c.record), c.runBlock(ctx, now.unsettled, target)); err != nil {
			return err
		}
		perPair := max(time.Since(began)/time.Duration(target-now.judged), 1)
		if first {
			c.announcePace(perPair)
			if err := c.reseed(ctx, minBlockPairs); err != nil {
				return err
			}
		}
		now = c.judgeCandidates()
		// A block should not run far past the pair that settles a verdict.
		size = int(max(min(float64(blockTime/perPair), float64(now.judged)/2, now.fewestFurther), minBlockPairs))
		if !c.Deadline.IsZero() {
			size = min(size, int(time.Until(c.Deadline)/perPair*9/10)) // with a tenth to spare
			if size < round && len(now.unsettled) > 0 {
				return runner.ErrOutOfTime
			}
		}
	}
	return nil
}

func (c *comparison) announcePace(perPair time.Duration) {
	const defaultMargin = 0.05
	typical := min(float64(c.MaxPairs), typicalPairs*defaultMargin/c.Margin)
	c.Progress.Notify(fmt.Sprintf("At this pace, equal models take about %s, and all %d pairs %s.",
		names.Duration(perPair*time.Duration(typical)), c.MaxPairs, names.Duration(perPair*time.Duration(c.MaxPairs))))
}

// runBlock tries again where the server failed, since a verdict never skips a pair.
func (c *comparison) runBlock(ctx context.Context, candidates []string, target int) (err error) {
	work := c.draws.work(target, append([]string{c.record.Base}, candidates...))
	for range 3 {
		err = c.session.Run(ctx, work)
		if !errors.Is(err, runner.ErrIncomplete) || errors.Is(err, engine.ErrServerGone) {
			break
		}
		c.Progress.Notify("Some pairs are incomplete: " + err.Error())
	}
	return err
}

// A standing says which candidates still need pairs.
type standing struct {
	unsettled []string
	// judged is the fewest pairs, in whole rounds, that one of them has.
	judged int
	// fewestFurther is the fewest further pairs that one of them is likely to need.
	fewestFurther float64
}

// judgeCandidates judges each on the pairs so far, and tells the user what has changed.
func (c *comparison) judgeCandidates() standing {
	rule := analysis.Rule{Margin: c.Margin, Candidates: len(c.record.Candidates), Round: c.record.Round}
	now := standing{judged: math.MaxInt, fewestFurther: math.Inf(1)}
	for _, candidate := range c.record.Candidates {
		j := rule.Judge(c.storedPairs(candidate))
		if j.Used >= minBlockPairs && j.Difference.N == 0 { // the base's window holds none of them
			continue
		}
		if !j.Settled {
			now.unsettled = append(now.unsettled, candidate)
			now.judged = min(now.judged, j.Used)
			if j.Further < now.fewestFurther { // not min, which would keep a NaN
				now.fewestFurther = j.Further
			}
		}
		if j.Difference.Known() && c.lastReported[candidate] != j.Used {
			c.lastReported[candidate] = j.Used
			c.Progress.Notify(fmt.Sprintf("%s after %d pairs: %+.3f (%+.3f to %+.3f), %s.", candidate, j.Difference.N, j.Difference.Value, j.Difference.Low, j.Difference.High, j.Verdict))
		}
	}
	return now
}

// storedPairs returns a candidate's pairs in the order of the draws, up to the first that is incomplete.
func (c *comparison) storedPairs(candidate string) []analysis.Pair {
	var pairs []analysis.Pair
	for _, d := range c.draws.drawn {
		base, hasBase := c.session.Score(c.record.Base, d.method, &c.Series[d.series], d.index)
		other, hasOther := c.session.Score(candidate, d.method, &c.Series[d.series], d.index)
		if !hasBase || !hasOther {
			break
		}
		pairs = append(pairs, analysis.Pair{Base: base, Candidate: other})
	}
	return pairs
}

// reseed runs the base on the first pairs under another seed, to show how much it
// disagrees with itself.
func (c *comparison) reseed(ctx context.Context, pairs int) error {
	pairs = min(pairs, len(c.draws.drawn))
	if pairs == 0 {
		return nil
	}
	session, err := c.openBase(ctx, trace.ReseededDir, c.Settings.Seed+1)
	if err != nil {
		return err
	}
	err = session.Run(ctx, c.draws.work(pairs, []string{c.record.Base}))
	return cmp.Or(session.Close(), err)
}

// openBase opens a run of the base alone, within the comparison's directory.
func (c *comparison) openBase(ctx context.Context, dir string, seed int64) (*runner.Session, error) {
	config := c.Config.Config
	config.Dir = filepath.Join(c.Dir, dir)
	config.Models = c.Models[:1]
	config.Settings.Seed = seed
	session, err := runner.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	if base := c.session.Models()[0]; !compat.SameModel(base, session.Models()[0]) {
		changed := fmt.Errorf("%s has changed on the server, and now has other weights or another chat template; put the first model back, and run the same command again", base.Name)
		return nil, errors.Join(changed, session.Close())
	}
	return session, nil
}

// checkWindows refuses cells that a model cannot hold, since all their pairs would be left out.
func (c *comparison) checkWindows() error {
	for _, model := range c.session.Models() {
		for _, series := range c.Series {
			showsAll := slices.ContainsFunc(c.Methods, func(m method.Method) bool { return m.Suits(series) && m.Shows == 0 })
			// A file's own "length" is only a label, unless its contexts bear it out.
			length := min(series.Length, cmp.Or(series.Longest, series.Length))
			if showsAll && model.Window > 0 && length >= model.Window {
				return usage.Errorf("%s holds %d tokens, so contexts of %d do not fit; name shorter --lengths", model.Name, model.Window, series.Length)
			}
		}
	}
	return nil
}
