package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"fano/runner/trace"
)

// drawPairs gives a base that scores 0.7, and a candidate that loses and gains at these rates.
func drawPairs(random *rand.Rand, n int, lose, gain float64) []Pair {
	pairs := make([]Pair, n)
	for i := range pairs {
		u := random.Float64()
		base := trace.Score{F1: indicator(u < 0.7), BaseChain: strconv.Itoa(i)}
		pairs[i] = Pair{base, trace.Score{F1: indicator(u >= lose && u < 0.7+gain)}}
	}
	return pairs
}

// outcome is Judge without the interval, which a simulation does not need.
func outcome(rule Rule, pairs []Pair) (Verdict, int) {
	used, w := rule.stoppingPoint(pairs), rule.newBets()
	for _, p := range pairs[:used] {
		w.add(p.Candidate.F1-p.Base.F1, p.Base.F1)
	}
	verdict, _ := w.verdict()
	return verdict, used
}

func TestAtTheMarginEitherVerdictIsRare(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for _, c := range []struct {
		candidates int
		gain       float64
	}{{1, 0.025}, {1, 0}, {1, 0.2}, {3, 0.025}} {
		var wrong average
		for range *replicates {
			decided := false
			for range c.candidates {
				verdict, _ := outcome(Rule{Margin: 0.05, Candidates: c.candidates, Round: 2}, drawPairs(random, 3000, 0.05+c.gain, c.gain))
				decided = decided || verdict != Inconclusive
			}
			wrong.add(indicator(decided))
		}
		allowed := 0.05
		if *replicates < 2000 {
			allowed += 2 * math.Sqrt(0.05*0.95/wrong.n)
		}
		if t.Logf("%+v: %.3f", c, wrong.value()); wrong.value() > allowed {
			t.Error("too many verdicts at the margin")
		}
	}
}

func TestPairsNeeded(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for _, c := range []struct {
		lose, gain float64
		want       Verdict
		most       int
	}{{0.05, 0.05, GoodEnough, 400}, {0.25, 0.05, Worse, 120}, {0.2, 0, Worse, 120}} {
		var needed []int
		for range 4 * *replicates {
			verdict, used := outcome(Rule{Margin: 0.05, Candidates: 1, Round: 2}, drawPairs(random, 1500, c.lose, c.gain))
			if verdict != c.want {
				used = math.MaxInt
			}
			needed = append(needed, used)
		}
		slices.Sort(needed)
		if t.Logf("%+v: a median of %d", c, needed[len(needed)/2]); needed[len(needed)/2] > c.most {
			t.Error("too many pairs")
		}
	}
}

func TestTheIntervalAgreesWithTheVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for i := range 60 {
		j := Rule{Margin: 0.05, Candidates: 2, Round: i % 3}.Judge(drawPairs(random, 500, float64(i%6)*0.05, 0.03))
		d := j.Difference
		if (j.Verdict == GoodEnough) != (d.Low >= -0.0501) || (j.Verdict == Worse) != (d.High <= -0.0499) || d.Low > d.Value || d.Value > d.High {
			t.Errorf("got %+v", j)
		}
		near(t, "difference", d.Value, float64(j.Gained-j.Lost)/float64(d.N), 1e-12)
	}
}

func TestModelsThatOnlyGuessAreNotEqual(t *testing.T) {
	for _, chance := range []float64{0, 0.5} {
		pairs := make([]Pair, 3000)
		for i := range pairs {
			score := trace.Score{F1: 2 * chance * float64(i%2), Chance: chance, BaseChain: strconv.Itoa(i)}
			pairs[i] = Pair{score, score}
		}
		if j := (Rule{Margin: 0.05, Candidates: 1, Round: 1}).Judge(pairs); j.Verdict != Inconclusive || !j.AtFloor || !j.Settled {
			t.Errorf("at a chance of %v: %+v", chance, j)
		}
	}
}

func TestPairsOnOneChainCountOnce(t *testing.T) {
	same := Pair{trace.Score{F1: 1, BaseChain: "one"}, trace.Score{F1: 1}}
	if j := (Rule{Margin: 0.05, Candidates: 1}).Judge(slices.Repeat([]Pair{same}, 1000)); j.Verdict != Inconclusive || !(j.Further > 1000) {
		t.Errorf("got %+v", j)
	}
}
