package compare

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"fano/runner"
	"fano/runner/trace"
	"fano/tasks"
)

// A draw is the sample and method of one pair.
type draw struct {
	series, index int
	method        string
}

// A sampler gives each pair a base chain of its own. Generated cells take turns. A
// file's records come in a seeded order, since its own may be sorted by difficulty.
type sampler struct {
	series []tasks.Series
	// round is how many draws cover each cell once.
	round int
	drawn []draw
	// next returns false when the samples have run out.
	next func() (draw, bool, error)
}

func newSampler(config Config) *sampler {
	s := &sampler{series: config.Series, round: 1}
	var cells []draw
	for i, series := range config.Series {
		for _, m := range config.Methods {
			if m.Suits(series) {
				cells = append(cells, draw{series: i, method: m.Name})
			}
		}
	}
	if config.FromFile {
		s.next = fromFile(config, cells)
		return s
	}
	s.round = max(len(cells), 1)
	s.next = func() (draw, bool, error) {
		if len(cells) == 0 {
			return draw{}, false, nil
		}
		next := cells[len(s.drawn)%len(cells)]
		next.index = len(s.drawn)
		return next, true, nil
	}
	return s
}

// fromFile shuffles a file's records by sorting them on a seeded hash, and then gives the
// first of each base chain.
func fromFile(config Config, cells []draw) func() (draw, bool, error) {
	type hashedDraw struct {
		draw
		hash string
	}
	var queue []hashedDraw
	for _, cell := range cells {
		series := config.Series[cell.series]
		for cell.index = range series.Count {
			hash := sha256.Sum256(fmt.Appendln(nil, config.Settings.Seed, series.Task, series.Variant, series.ID(cell.index), cell.method))
			queue = append(queue, hashedDraw{cell, string(hash[:8])})
		}
	}
	slices.SortFunc(queue, func(a, b hashedDraw) int { return cmp.Compare(a.hash, b.hash) })
	used := map[string]bool{}
	return func() (draw, bool, error) {
		for ; len(queue) > 0; queue = queue[1:] {
			sample, err := config.Series[queue[0].series].Sample(queue[0].index)
			if err != nil {
				return draw{}, false, err
			}
			if !used[sample.BaseChain] {
				used[sample.BaseChain] = true
				return queue[0].draw, true, nil
			}
		}
		return draw{}, false, nil
	}
}

// extend draws until there are so many pairs. It returns that number, or fewer if the samples run out.
func (s *sampler) extend(pairs int) (int, error) {
	for len(s.drawn) < pairs {
		next, ok, err := s.next()
		if !ok {
			return len(s.drawn), err
		}
		s.drawn = append(s.drawn, next)
	}
	return pairs, nil
}

func (s *sampler) stored() (draws []trace.Draw) {
	for _, each := range s.drawn {
		series := s.series[each.series]
		draws = append(draws, trace.Draw{SampleKey: trace.SampleKey{Task: series.Task, Variant: series.Variant, ID: series.ID(each.index)}, Method: each.method})
	}
	return draws
}

// work asks some models for the first pairs.
func (s *sampler) work(pairs int, models []string) runner.Work {
	wanted := map[draw]bool{}
	series := slices.Clone(s.series)
	for i := range series {
		series[i].Count = 0
	}
	for _, each := range s.drawn[:pairs] {
		wanted[each] = true
		series[each.series].Count = max(series[each.series].Count, each.index+1)
	}
	return runner.Work{Series: series, OneRound: true, Wanted: func(model, method string, series, index int) bool {
		return wanted[draw{series, index, method}] && slices.Contains(models, model)
	}}
}
