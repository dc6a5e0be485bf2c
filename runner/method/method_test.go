package method

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"fano/runner/trace"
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

const firmQuestion = "Which firm bought the employer of Oda Venn?"

var firmProblem = Problem{
	Context:  "Oda Venn works at Brimlow Mills. Tessaly Works bought Brimlow Mills.",
	Question: firmQuestion,
	Wording:  tasks.Wording{Source: "text", Answer: "the name alone", StepLimit: 4},
}

// A script gives its replies in turn, again and again. "…" ends one that looped.
type script struct {
	replies []string
	prompts []Prompt
}

func (s *script) Ask(_ context.Context, prompt Prompt) (Reply, error) {
	text, cut := strings.CutSuffix(s.replies[len(s.prompts)%len(s.replies)], "…")
	s.prompts = append(s.prompts, prompt)
	reply := Reply{Number: len(s.prompts), Text: text}
	if cut {
		reply.Cut = trace.Looped
	}
	return reply, nil
}

func play(t *testing.T, name string, replies ...string) (Result, []Prompt) {
	t.Helper()
	return playOn(t, firmProblem, name, replies...)
}

func playOn(t *testing.T, problem Problem, name string, replies ...string) (Result, []Prompt) {
	t.Helper()
	all := All()
	return playMethod(t, problem, all[slices.IndexFunc(all, func(m Method) bool { return m.Name == name })], replies...)
}

func playMethod(t *testing.T, problem Problem, m Method, replies ...string) (Result, []Prompt) {
	t.Helper()
	model := &script{replies: replies}
	result, err := m.Solve(t.Context(), problem, model)
	if err != nil {
		t.Fatal(err)
	}
	return result, model.prompts
}

func TestMethodsEnd(t *testing.T) {
	const right, wrong = "Answer: Tessaly Works", "Answer: Brimlow Mills"
	for _, c := range []struct {
		name, method string
		replies      []string
		answer       string
		outcome      trace.Outcome
		calls        int
	}{
		{"vote on normalised answers", "self-consistency", []string{wrong, right, "Answer: the tessaly works.", wrong, "Answer: TESSALY WORKS"}, "Tessaly Works", trace.Answered, 5},
		{"unusable paths have no vote", "self-consistency", []string{"", "", "and…", "and…", right}, "Tessaly Works", trace.Answered, 5},
		{"tie goes to the coldest path", "self-consistency", []string{"", wrong, right, right, wrong}, "Brimlow Mills", trace.Answered, 5},
		{"a turn that ended is not cut off", "direct", []string{right + "<|im_end|>and…"}, "Tessaly Works", trace.Answered, 1},
		{"an invented turn asks nothing", "infoqa", []string{"Sub-question: Who bought it?", right, "Done<|im_end|>\nNew question: Who?"}, "Tessaly Works", trace.Answered, 3},
		{"no usable path", "self-consistency", []string{"and…"}, "", trace.Looped, 5},
		{"refinement wins", "self-refine", []string{wrong, "That is the employer.", right}, "Tessaly Works", trace.Answered, 3},
		{"refinement changes nothing", "self-refine", []string{right, "Fine.", "No changes are needed."}, "Tessaly Works", trace.Answered, 3},
		{"a single hop", "infoqa", []string{"Sub-question: " + firmQuestion, right}, "Tessaly Works", trace.Answered, 2},
		{"done after a reworded hop", "infoqa", []string{"Sub-question: Who bought it?", right, "Done"}, "Tessaly Works", trace.Answered, 3},
		{"the working before a sub-question", "infoqa", []string{"Parts: (1) Who bought it?\nLast part: (1) Who bought it?\nSub-question: " + firmQuestion, right}, "Tessaly Works", trace.Answered, 2},
		{"an invented example is done, and the question is not", "infoqa",
			[]string{twoHops[0], wrong, twoHops[2] + "\n\nQuestion: Who won?\nFound: Who won? Ada\nDone", twoHops[3], right}, "Tessaly Works", trace.Answered, 5},
		{"a hop without an answer", "infoqa", []string{"Sub-question: Who employs Oda Venn?", "and…"}, "", trace.Looped, 2},
		{"never done", "infoqa", []string{"Sub-question: Who a?", wrong, "New question: Who b?", "Sub-question: Who c?", wrong, "New question: Who d?"}, "", trace.OutOfSteps, 12},
		{"one call without decomposition", "infoqa-no-decomposition", []string{right}, "Tessaly Works", trace.Answered, 1},
	} {
		result, prompts := play(t, c.method, c.replies...)
		if result.Answer != c.answer || result.Outcome != c.outcome || len(prompts) != c.calls {
			t.Errorf("%s: %q, %s after %d calls; want %q, %s after %d", c.name, result.Answer, result.Outcome, len(prompts), c.answer, c.outcome, c.calls)
		}
	}
}

func TestVotesAreCountedByTheSamplesRule(t *testing.T) {
	problem := firmProblem
	problem.Rule = tasks.RuleText
	if result, _ := playOn(t, problem, "self-consistency", "Answer: 5", "Answer: -5", "Answer: −5", "Answer: 7", "Answer: 8"); result.Answer != "-5" {
		t.Errorf("got %q", result.Answer)
	}
}

func TestPathsHaveThePapersTemperaturesAndOwnSeeds(t *testing.T) {
	_, prompts := play(t, "self-consistency", "Answer: x")
	var got []string
	for _, p := range prompts {
		got = append(got, fmt.Sprint(p.Path, "@", *p.Temperature))
	}
	if want := []string{"1@0.1", "2@0.3", "3@0.5", "4@0.7", "5@0.9"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

const firstReading = "I reason at length. \"Oda Venn works at Brimlow Mills.\"\nAnswer: Brimlow Mills"

var twoHops = []string{
	"Sub-question: Who employs Oda Venn?", firstReading, "New question: Which firm bought Brimlow Mills?",
	"Sub-question: Which firm bought Brimlow Mills?", "Answer: Tessaly Works",
}

func TestInfoQAPrunesAndContracts(t *testing.T) {
	result, prompts := play(t, "infoqa", twoHops...)
	want := []trace.Step{
		{SubQuestion: "Who employs Oda Venn?", Finding: "Brimlow Mills", Quote: "Oda Venn works at Brimlow Mills.", Contracted: "Which firm bought Brimlow Mills?"},
		{SubQuestion: "Which firm bought Brimlow Mills?", Finding: "Tessaly Works"},
	}
	if result.Answer != "Tessaly Works" || !slices.Equal(result.Steps, want) {
		t.Errorf("got %+v", result)
	}
	for i, p := range prompts {
		if p.After != 0 || strings.Contains(p.Text, "at length") || i > 2 && strings.Contains(p.Text, "Oda Venn") {
			t.Errorf("call %d carries the past: %+v", i+1, p)
		}
		if (p.Show != nil) != (p.Role == "answer") {
			t.Errorf("call %d, %s, shows %v", i+1, p.Role, p.Show)
		}
	}
}

func TestWithoutPruningOneConversationKeepsTheQuestion(t *testing.T) {
	result, prompts := play(t, "infoqa-no-pruning", twoHops[0], firstReading, twoHops[3], twoHops[4], twoHops[4])
	if result.Answer != "Tessaly Works" || len(result.Steps) != 2 || len(prompts) != 5 {
		t.Fatalf("got %+v after %d calls", result, len(prompts))
	}
	for i, p := range prompts[2:] {
		if p.After != i+2 || p.Role == "decompose" && !strings.Contains(p.Text, firmQuestion) {
			t.Errorf("call %d: %+v", i+3, p)
		}
	}
}

// Stored runs are replayed against these prompts. A change needs a new Version.
func TestPromptsMatchTheirVersions(t *testing.T) {
	pinned := map[string]string{
		"direct": "1:45f0257b", "cot": "1:bb2c1e5b", "self-refine": "1:f9fbf0e7", "self-consistency": "1:c6fc38e9",
		"react": "1:aba356e5", "plan-and-solve": "1:b0131e29", "self-ask": "1:33f85f26",
		"infoqa": "1:4ff9082b 2:0aef97c6", "infoqa-no-decomposition": "1:b3271219", "infoqa-no-pruning": "1:03f7fe4a 2:22b64127",
		"fsm-prompting": "1:536b9b7f 2:337b40f5", "turn-by-turn": "1:ebc7a67c", "infoqa-retrieve": "3:baf230b2", "retrieve-direct": "2:022ee83a",
	}
	for _, m := range All() {
		var got []string
		for version := 1; version <= m.Version; version++ {
			if then, ok := m.AtVersion(version); ok {
				got = append(got, fmt.Sprintf("%d:%.4x", then.Version, promptHash(t, then)))
			}
		}
		if strings.Join(got, " ") != pinned[m.Name] {
			t.Errorf("%q: %q, is not what was pinned", m.Name, strings.Join(got, " "))
		}
	}
}

func promptHash(t *testing.T, m Method) []byte {
	var prompts []Prompt
	if m.Suits(tasks.Series{}) {
		_, prompts = playMethod(t, firmProblem, m, twoHops...)
	}
	if m.Suits(tasks.Series{Sequential: true}) {
		_, onWalk := playMethod(t, walkProblem, m, "Answer: River")
		prompts = append(prompts, onWalk...)
	}
	hash := sha256.New()
	for _, p := range prompts {
		fmt.Fprintln(hash, p.After, p.Show, p.Text)
		if strings.ContainsAny(p.Text, "<>[]{}") {
			t.Errorf("%s has a placeholder that a model could echo: %s", m.Name, p.Text)
		}
	}
	return hash.Sum(nil)
}
