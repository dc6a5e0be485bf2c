package mhqa

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fano/tasks"
)

// forAnySample checks a property on samples of drawn cells.
func forAnySample(t *testing.T, property func(*rapid.T, Config, tasks.Sample)) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SampledFrom(bothNames).Draw(t, "names")
		lib := libraryOf(t, names)
		hops := rapid.IntRange(1, maxHops).Draw(t, "hops")
		c := Config{
			Seed:        rapid.Int64().Draw(t, "seed"),
			Names:       names,
			Hops:        hops,
			Length:      rapid.OneOf(rapid.IntRange(lib.minLength(hops), 500), rapid.IntRange(1000, 3000)).Draw(t, "length"),
			Distractors: float64(rapid.IntRange(0, 20).Draw(t, "twentieths")) / 20,
		}
		property(t, c, generate(t, c, rapid.IntMin(0).Draw(t, "index")))
	})
}

func TestOneAnswerThatNeedsEveryHop(t *testing.T) {
	r := must(t, sharedReader)
	forAnySample(t, func(t *rapid.T, c Config, s tasks.Sample) {
		if got := r.solve(s.Question, s.Context); !slices.Equal(got, s.Answers[:1]) {
			t.Fatalf("solved as %v, want %v", got, s.Answers)
		}
		if len(s.Evidence) != c.Hops || len(s.Chain) != c.Hops || s.Chain[c.Hops-1] != s.Answers[0] {
			t.Fatalf("evidence %q and chain %v don't lead to %v", s.Evidence, s.Chain, s.Answers)
		}
		for hop, sentence := range s.Evidence {
			if strings.Count(s.Context, sentence) != 1 || !strings.Contains(sentence, s.Chain[hop]) {
				t.Fatalf("%q must occur once and name %s", sentence, s.Chain[hop])
			}
			if got := r.solve(s.Question, strings.Replace(s.Context, sentence, "", 1)); len(got) > 0 {
				t.Fatalf("solved as %v without %q", got, sentence)
			}
		}
	})
}

func TestDecoysEndWholeChainsAndEarnNothing(t *testing.T) {
	r := must(t, sharedReader)
	forAnySample(t, func(t *rapid.T, _ Config, s tasks.Sample) {
		_, path := r.parse(s.Question)
		statements := r.statements(s.Context)
		var ends []string
		for start := range edges(statements, path[0].Says) {
			ends = append(ends, start)
		}
		for _, l := range path {
			ends = follow(ends, edges(statements, l.Says))
		}
		candidates := candidatesOf(s)
		slices.Sort(ends)
		slices.Sort(candidates)
		if len(s.Decoys) == 0 || !slices.Equal(slices.Compact(ends), candidates) || s.Chance != 1/float64(len(candidates)) {
			t.Fatalf("chains end at %v, but the candidates are %v and chance is %v", ends, candidates, s.Chance)
		}
		for _, decoy := range s.Decoys {
			if f1, _ := s.Rule.Score(decoy, s.Answers); f1 != 0 {
				t.Fatalf("the decoy %s earns %v", decoy, f1)
			}
		}
		if len(s.Decoys) == 1 && len(statements) != 2*s.Hops {
			t.Fatalf("a lone decoy chain has branches: %s", s.Context)
		}
	})
}

func checkLength(t fataler, s tasks.Sample) {
	t.Helper()
	if n := count(t, s.Context); n != s.ContextTokens || n > s.Length || n < s.Length-lengthSlack {
		t.Fatal(s.ID, "has", n, "tokens and reports", s.ContextTokens)
	}
}

func TestLengthIsAsAskedAndAsReported(t *testing.T) {
	forAnySample(t, func(t *rapid.T, _ Config, s tasks.Sample) { checkLength(t, s) })
}

func TestTheLongestContexts(t *testing.T) {
	r := must(t, sharedReader)
	for _, c := range []Config{{Hops: 1, Distractors: 0}, {Hops: 1, Distractors: 1}, {Hops: maxHops, Distractors: 0.25},
		{Hops: 1, Distractors: 1, Names: TypedNames}, {Hops: maxHops, Distractors: 0.25, Names: TypedNames}} {
		c.Length = maxLength
		s := generate(t, c, 0)
		checkLength(t, s)
		if got := r.solve(s.Question, s.Context); !slices.Equal(got, s.Answers[:1]) {
			t.Errorf("%s solved as %v, want %v", s.ID, got, s.Answers)
		}
		sentences := strings.Split(strings.ReplaceAll(s.Context, "\n\n", " "), ". ")
		slices.Sort(sentences)
		if repeats := len(sentences) - len(slices.Compact(sentences)); repeats > 2 {
			t.Errorf("%s repeats %d sentences", s.ID, repeats)
		}
	}
}

func TestDistractorsFillTheirShare(t *testing.T) {
	const length = 4000
	r := must(t, sharedReader)
	for _, c := range []struct {
		hops        int
		asked, want float64
	}{{1, 0.25, 0.25}, {2, 0.25, 0.4}, {3, 0.25, 0.55}, {4, 0.25, 0.7}, {8, 0.25, 0.8}, {1, 1, 0.8}, {2, 0.1, 0.16}} {
		for index := range 12 {
			s := generate(t, Config{Seed: 1, Hops: c.hops, Length: length, Distractors: c.asked}, index)
			var distractors []string
			for _, statement := range r.statements(s.Context) {
				if !slices.Contains(s.Evidence, statement.text) {
					distractors = append(distractors, statement.text)
				}
			}
			got := float64(count(t, strings.Join(distractors, " "))) / length
			if got > c.want || got < c.want-0.015 {
				t.Errorf("%s: distractors fill %.3f, want %v", s.ID, got, c.want)
			}
		}
	}
}

func TestEvidenceOrderAndPositions(t *testing.T) {
	table1 := map[int][]int{1: {1}, 2: {2, 1}, 3: {2, 3, 1}, 4: {2, 4, 3, 1}}
	forAnySample(t, func(t *rapid.T, c Config, s tasks.Sample) {
		order := make([]int, c.Hops)
		for i := range order {
			order[i] = i + 1
		}
		offset := func(e int) int { return strings.Index(s.Context, s.Evidence[e-1]) }
		slices.SortFunc(order, func(a, b int) int { return offset(a) - offset(b) })
		if want, ok := table1[c.Hops]; ok && !slices.Equal(order, want) || !ok && (order[0] != 2 || order[c.Hops-1] != 1) {
			t.Fatalf("the evidence comes in the order %v", order)
		}

		for i, e := range order {
			middle := count(t, strings.TrimSpace(s.Context[:offset(e)])) + count(t, s.Evidence[e-1])/2
			// Sentences are never split, and the longest has about 30 tokens.
			if want := float64(c.Length*(i+1)) / float64(c.Hops+1); math.Abs(float64(middle)-want) > 18 {
				t.Fatalf("e%d is at token %d, want %.0f", e, middle, want)
			}
		}
	})
}

func TestParagraphBreaksDoNotMarkEvidence(t *testing.T) {
	r := must(t, sharedReader)
	opening, all := map[bool]float64{}, map[bool]float64{}
	for index := range 300 {
		s := generate(t, Config{Seed: 1, Hops: 4, Length: 1000, Distractors: 0.25}, index)
		for _, statement := range r.statements(s.Context) {
			gold := slices.Contains(s.Evidence, statement.text)
			all[gold]++
			if strings.Contains(s.Context, "\n"+statement.text) {
				opening[gold]++
			}
		}
	}
	if gold, other := opening[true]/all[true], opening[false]/all[false]; math.Abs(gold-other) > 0.03 {
		t.Errorf("%.3f of evidence opens a paragraph, and %.3f of distractors", gold, other)
	}
}

func TestCellsShareTheirBaseChain(t *testing.T) {
	for index := range 24 {
		names := bothNames[index%2]
		deepest := generate(t, Config{Seed: 5, Names: names, Hops: maxHops, Length: 1000, Distractors: 0.5}, index)
		for hops := 1; hops <= maxHops; hops++ {
			short := generate(t, Config{Seed: 5, Names: names, Hops: hops, Length: libraryOf(t, names).minLength(hops)}, index)
			long := generate(t, Config{Seed: 5, Names: names, Hops: hops, Length: 500, Distractors: 0.25}, index)
			if short.Question != long.Question || short.BaseChain != deepest.BaseChain ||
				!slices.Equal(short.Chain, deepest.Chain[:hops]) || !slices.Equal(long.Evidence, deepest.Evidence[:hops]) {
				t.Errorf("%s, %s and %s differ in their base chain", short.ID, long.ID, deepest.ID)
			}
		}
	}
}
