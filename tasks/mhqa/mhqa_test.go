package mhqa

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"fano/tasks"
)

// The property tests are seeded; -rapid.seed on the command line still wins.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func TestBadConfigsNameTheFlagAndTheRemedy(t *testing.T) {
	for _, c := range []struct {
		config Config
		want   string
	}{
		{Config{Hops: 0, Length: 500}, "--hops 0 is out of range: use 1 to 8"},
		{Config{Hops: 9, Length: 500}, "--hops 9 is out of range: use 1 to 8"},
		{Config{Hops: 2, Length: 128_001}, "--lengths 128001 is too long: use at most 128000 tokens"},
		{Config{Hops: 2, Length: -1}, "--lengths -1 is too short for a 2-hop question: use at least 32 tokens"},
		{Config{Hops: 2, Length: 500, Distractors: -0.1}, "--distractors -0.1 is not a share: use a number from 0 to 1"},
		{Config{Hops: 2, Length: 500, Distractors: 25}, "--distractors 25 is not a share: use a number from 0 to 1"},
		{Config{Hops: 2, Length: 500, Distractors: math.NaN()}, "--distractors NaN is not a share: use a number from 0 to 1"},
		{Config{Hops: 2, Length: 500, Names: "real"}, `there is no --names "real": use typed or plain`},
		{Config{Hops: 2, Length: 500, Count: -1}, "--samples -1 is negative: use a positive number"},
	} {
		if _, err := New(c.config); err == nil || err.Error() != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestTheLeastLengthIsNamedAndWorks(t *testing.T) {
	r := must(t, sharedReader)
	for names, lengths := range map[string][]int{PlainNames: {16, 32, 48, 60, 74, 92, 108, 122}, TypedNames: {20, 40, 60, 76, 94, 116, 136, 154}} {
		for i, least := range lengths {
			_, err := New(Config{Names: names, Hops: i + 1, Length: least - 1})
			if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("at least %d tokens", least)) {
				t.Errorf("%d hops: got %v, want a refusal that names %d", i+1, err, least)
			}
			for index := range 120 {
				s := generate(t, Config{Names: names, Seed: int64(index / 12), Hops: i + 1, Length: least, Distractors: float64(index / 60)}, index)
				checkLength(t, s)
				if got := r.solve(s.Question, s.Context); len(got) != 1 || got[0] != s.Answers[0] || len(s.Decoys) == 0 {
					t.Errorf("%s solved as %v among %v and %v", s.ID, got, s.Answers, s.Decoys)
				}
			}
		}
	}
}

func TestSeriesNamesItsSamples(t *testing.T) {
	c := Config{Seed: 1, Hops: 2, Length: 500, Distractors: 0.25, Count: 8}
	series, s := must(t, func() (tasks.Series, error) { return New(c) }), generate(t, c, 7)
	got := fmt.Sprintln(series.Task, series.Variant, series.Version, series.Count, series.ID(7), s.ID, s.BaseChain, s.Variant)
	want := "mhqa distractors=0.25 1 8 mhqa-d0.25-s1-h2-l500-0007 mhqa-d0.25-s1-h2-l500-0007 mhqa-s1-0007 distractors=0.25\n"
	if got != want {
		t.Errorf("got %swant %s", got, want)
	}
	if _, err := series.Sample(-1); err == nil {
		t.Error("a negative index was accepted")
	}
}

// Stored runs are resumed by id, so if this hash changes, version must rise.
func TestSamplesNeverChange(t *testing.T) {
	for names, want := range map[string]string{
		PlainNames: "8161b937a041d29990fc0866aed4407926873942b9cf1eed9858bd876496a613",
		TypedNames: "66e0d351cdf7b1e66af83e8fa7be2e6c871abb8657748b2d7f00e5a80dffdfa9",
	} {
		hash := sha256.New()
		encoder := json.NewEncoder(hash)
		for hops := 1; hops <= maxHops; hops++ {
			for _, length := range []int{libraryOf(t, names).minLength(hops), 250, 4000} {
				for index := range 12 {
					if err := encoder.Encode(generate(t, Config{Names: names, Seed: 1, Hops: hops, Length: length, Distractors: 0.25}, index)); err != nil {
						t.Fatal(err)
					}
				}
			}
		}
		if got := fmt.Sprintf("%x", hash.Sum(nil)); got != want {
			t.Errorf("the %s samples hash to %s, want %s", names, got, want)
		}
	}
}

// One operation is the paper's 7,200 samples.
func BenchmarkPaperGrid(b *testing.B) {
	for b.Loop() {
		for hops := 1; hops <= 4; hops++ {
			for _, length := range []int{500, 1000, 2000, 4000, 8000, 10_000} {
				for index := range 300 {
					generate(b, Config{Names: TypedNames, Seed: 1, Hops: hops, Length: length, Distractors: 0.25}, index)
				}
			}
		}
	}
}
