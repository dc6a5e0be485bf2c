package runner

import (
	"cmp"
	"context"
	"slices"
	"time"

	"fano/runner/trace"
	"fano/tasks"
)

// A sampleCost is what one sample took under all methods.
type sampleCost struct {
	task          string
	hops, context float64
	// Reading the context once takes so many seconds, and so many of the model's tokens,
	// for each cl100k token of it.
	reading, readTokens float64
	// The rest is what the sample takes besides that reading.
	seconds, calls, promptTokens, outputTokens, bytes float64
}

type measurement struct {
	costs []sampleCost
	// pace is wall time over the calls' own, which allows for calls in flight together.
	pace float64
}

// measure runs opposite corners of each task's grid first, and then others while there is time.
func (s *Session) measure(ctx context.Context, model string, series []tasks.Series, due []float64) (m measurement, err error) {
	order, needed := measuringOrder(series, due)
	began := time.Now()
	taken := make([]int, len(series))
	wall := time.Duration(0)
	const maxVisits = 48
	for visit := 0; visit < maxVisits && (visit < needed || time.Since(began) < measureFor); visit++ {
		at := order[visit%len(order)]
		if taken[at] == series[at].Count {
			continue
		}
		// Loading comes first and apart. It says how many samples fill the slots.
		work := Work{Series: slices.Clone(series[at : at+1]), OneRound: true, Wanted: func(name, _ string, _, _ int) bool { return name == model }}
		room, err := s.preload(ctx, work, model)
		if err != nil {
			return m, err
		}
		taken[at] = min(taken[at]+room, series[at].Count)
		work.Series[0].Count = taken[at]
		start := time.Now()
		if err := s.Run(ctx, work); err != nil {
			return m, err
		}
		wall += time.Since(start)
	}
	own := 0.0
	for at := range series {
		for index := range taken[at] {
			p, err := s.costOf(ctx, model, &series[at], index)
			if err != nil {
				return m, err
			}
			m.costs = append(m.costs, p)
			own += p.seconds + p.reading*p.context
		}
	}
	m.pace = wall.Seconds() / max(own, 1e-9)
	return m, nil
}

// measuringOrder alternates between the largest and the smallest series of each
// task, and says how many of them any forecast needs.
func measuringOrder(series []tasks.Series, due []float64) (order []int, needed int) {
	byTask := map[string][]int{}
	for at := range series {
		if due[at] > 0 {
			byTask[series[at].Task] = append(byTask[series[at].Task], at)
		}
	}
	turn := map[int]int{}
	for _, list := range byTask {
		slices.SortStableFunc(list, func(a, b int) int {
			return cmp.Or(cmp.Compare(series[a].Hops, series[b].Hops), cmp.Compare(longest(&series[a]), longest(&series[b])))
		})
		for i, at := range list {
			turn[at] = min(2*i+1, 2*(len(list)-1-i))
		}
		order = append(order, list...)
		needed += min(len(list), 2)
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(turn[a], turn[b]), cmp.Compare(a, b)) })
	return order, needed
}

func (s *Session) preload(ctx context.Context, work Work, model string) (room int, err error) {
	sc := newScheduler(s, work)
	if err := s.extendManifest(sc); err != nil {
		return 0, err
	} else if !s.started {
		s.begin()
	}
	for _, h := range s.hosts {
		for _, batch := range sc.batchesOf(h) {
			if batch.model.Info().Name != model {
				continue
			}
			if err := s.prepare(ctx, batch); err != nil {
				return 0, err
			}
			room += batch.inFlight
		}
	}
	return room, s.store.SetManifest(s.manifest)
}

// Stored bytes for each byte of text, and for each call, roughly.
const contextShare, replyShare, callBytes = 0.33, 0.2, 110

func (s *Session) costOf(ctx context.Context, model string, series *tasks.Series, index int) (sampleCost, error) {
	sample, _, err := s.storedSample(series, index)
	if err != nil {
		return sampleCost{}, err
	}
	p := sampleCost{task: series.Task, hops: float64(series.Hops), context: float64(max(sample.ContextTokens, 1))}
	known, err := s.store.Recall(sample.SampleKey)
	if err != nil {
		return p, err
	}
	// Replaying gives this model's calls in their order, and so what each adds to those before.
	runner := &trialRunner{
		model: s.models[slices.IndexFunc(s.models, func(m trace.Model) bool { return m.Name == model })], settings: s.config.Settings,
		sample: &sample, wording: series.Wording, known: known, makeCall: neverAsk,
	}
	counted := map[string]bool{}
	cachedPrompts := []string{}
	for _, m := range s.config.Methods {
		if !m.Suits(*series) {
			continue
		}
		trial, err := runner.run(ctx, m)
		if err != nil {
			return p, err
		}
		for i, call := range trial.Calls {
			turns, _ := trace.Prompt(trial.Calls, i, sample.Context) // it was just played
			if counted[call.Key] {
				continue
			}
			counted[call.Key] = true
			p.add(call, flatten(turns), cachedPrompts, &sample)
			cachedPrompts = append(cachedPrompts[max(0, len(cachedPrompts)-4*maxCached):], flatten(turns)+call.Reply+"\n")
		}
	}
	return p, nil
}

func (p *sampleCost) add(call trace.Call, prompt string, cachedPrompts []string, sample *trace.Sample) {
	fresh := freshTokens(call, prompt, cachedPrompts)
	p.calls++
	p.outputTokens += float64(call.OutputTokens)
	p.bytes += callBytes + replyShare*float64(len(call.Reply)+len(call.Thinking))
	p.seconds += call.PrefillSeconds + call.DecodeSeconds
	p.promptTokens += fresh
	if showsWhole(call, sample) && p.readTokens == 0 {
		share := float64(len(sample.Context)) / float64(len(prompt))
		p.reading = share * call.PrefillSeconds / p.context
		p.readTokens = share * fresh / p.context
		p.seconds -= share * call.PrefillSeconds
		p.promptTokens -= share * fresh
	}
}
