package cli

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"fano/internal/fakeollama"
)

func TestRunsWithOtherRepliesAreShownApartInEitherOrder(t *testing.T) {
	t.Parallel()
	const grid = "--hops 1 --lengths 100 --samples 4"
	right, wrong := newStudy(t, knowing(generated(t, grid))), newStudy(t, knowing(nil))
	right.run(grid + " --methods direct").wantStatus(0)
	wrong.run(grid + " --methods direct").wantStatus(0)
	for _, dirs := range [][]string{{right.dir, wrong.dir}, {wrong.dir, right.dir}} {
		e := fano(t, "report", dirs[0], dirs[1], "--out", t.TempDir(), "--format", "csv").wantStatus(0, "other replies or scores in 4 shared trials")
		scores := map[string]string{}
		for _, row := range csvRows(t, e.stdout) {
			scores[row["model"]] = row["f1"]
		}
		if scores["fake ["+right.dir+"]"] != "1" || scores["fake ["+wrong.dir+"]"] != "0" {
			t.Errorf("got %v", scores)
		}
	}
}

func TestCompareRefusesALengthBeyondAWindow(t *testing.T) {
	s := newLadder(t, nil, ladderSkill)
	s.fake.Models["poor:latest"] = fakeollama.Model{Weights: "poor", Window: 2048}
	s.compare("base poor --hops 1 --lengths 500,4k").wantRefusal("poor holds 2048 tokens")
	if s.fake.Loads() > 0 {
		t.Error("a model was loaded")
	}
}

func TestCompareStopsWhenAModelChanges(t *testing.T) {
	// The base is replaced while it runs, and while the candidate does.
	for _, call := range []int64{10, 30} {
		t.Run(fmt.Sprint(call), func(t *testing.T) {
			s := newLadder(t, generated(t, "--samples 60"+namedCells), ladderSkill)
			script, calls := s.fake.Script, atomic.Int64{}
			s.fake.Script = func(r fakeollama.Request) fakeollama.Reply {
				if calls.Add(1) == call {
					s.fake.Configure(func(s *fakeollama.Server) { s.Models["base:latest"] = fakeollama.Model{Weights: "new"} })
				}
				return script(r)
			}
			if s.compare("base same"+namedCells).wantStatus(statusFailed, "base has changed"); calls.Load() > 40 {
				t.Errorf("it went on to %d calls", calls.Load())
			}
		})
	}
}

func TestCommandsWithoutAModelStopAtTheFirstInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	work := make(chan struct{})
	defer close(work)
	_, err := untilInterrupted(ctx, func() (int, error) {
		interrupt()
		<-work
		return 0, nil
	})
	if err == nil {
		t.Error("the work was waited for")
	}
	table := saved(t, t.TempDir(), "scores.csv", noisyScores("m", "m"))
	fanoUntil(ctx, t, "fit", table, "--table", "rivals").wantStatus(StatusInterrupted)
}

// noisyScores samples 100 trials a cell from equation 7. The model's name takes turns in two spellings.
func noisyScores(spellings ...string) string {
	random, text := rand.New(rand.NewPCG(1, 2)), "model,method,hops,length,f1,n\n"
	for i := range 12 {
		hops, length := 1+i/4, 1000<<(i%4)
		right := 0
		for range 100 {
			if random.Float64() < 100/(40+0.03*float64(length<<(hops-1))) {
				right++
			}
		}
		text += fmt.Sprintf("%s,cot,%d,%d,%.2f,100\n", spellings[i%2], hops, length, float64(right)/100)
	}
	return text
}

func TestNoiseAboveTheCurveIsNoViolation(t *testing.T) {
	t.Parallel()
	table := saved(t, t.TempDir(), "scores.csv", noisyScores("Cr\u00e9py", "Cre\u0301py"))
	rows := csvRows(t, fano(t, "fit", table, "--table", "rivals", "--format", "csv").wantStatus(0).stdout)
	if above, _ := strconv.Atoi(rows[0]["cells_above"]); len(rows) != 1 || rows[0]["cells"] != "12" || above == 0 || rows[0]["cells_clearly_above"] != "0" {
		t.Errorf("got %v", rows)
	}
}

func TestSamplesHaveALimit(t *testing.T) {
	t.Parallel()
	s := newStudy(t, knowing(nil))
	s.run("--samples 1000001").wantRefusal("up to 1000000")
	s.run("--samples 1000000 --precision 0.2 --methods direct --hops 1 --lengths 100").wantStatus(0)
	if n := s.scores()[0]["n"]; n != "10" {
		t.Errorf("got %s trials", n)
	}
}

func TestUsersFilesAreScoredByTheirOwnRule(t *testing.T) {
	t.Parallel()
	s := newStudy(t, func(r fakeollama.Request) fakeollama.Reply {
		reply, _, _ := strings.Cut(r.Last(), "\n")
		return fakeollama.Reply{Text: "Answer: " + reply}
	})
	file := saved(t, t.TempDir(), "mine.csv", "Frage;context;answer;hops\nWhat?;5;-5;1\nWhat?;C;C#;1\nWhat?;C#;C#;2\nWhat?;O’Dunlin;O'Dunlin;2\nWhat?;1. FC Selm;1. FC Selm;2\n")
	s.run("--methods direct --columns question=frage --data", file).wantStatus(0)
	if rows := s.scores(); rows[0]["f1"] != "0" || rows[1]["f1"] != "1" {
		t.Errorf("got %v", rows)
	}
}
