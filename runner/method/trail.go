package method

import (
	"slices"
	"strings"

	"fano/internal/prose"
	"fano/runner/trace"
)

// A trail is the facts that lead from the question so far.
type trail struct {
	Problem
	model Model
	*index
	links []link
	// tried holds every passage that is or was a link's.
	tried map[int]bool
}

// A link is a finding with its sentence.
type link struct {
	passage int
	finding string
	// goal is the description that it was chosen for, if any, and remaining the question after it.
	goal, remaining string
}

func (t *trail) add(l link) {
	t.links, t.tried[l.passage] = append(t.links, l), true
	if t.OnStep != nil {
		t.OnStep(len(t.links), t.step(l))
	}
}

func (t *trail) step(l link) trace.Step {
	step := trace.Step{SubQuestion: l.goal, Finding: l.finding, Quote: t.sentence(l.passage), QuoteAt: t.passages[l.passage].Start}
	if l.goal != "" {
		step.Contracted = l.remaining
	}
	return step
}

func (t *trail) steps() (steps []trace.Step) {
	for _, l := range t.links {
		steps = append(steps, t.step(l))
	}
	return steps
}

// result leaves out the links that went past the answer.
func (t *trail) result(end Result) Result {
	gives := func(l link) bool {
		return sameWords(l.finding, end.Answer) || sameWords(t.sentence(l.passage), end.Answer)
	}
	if at := slices.IndexFunc(t.links, gives); at >= 0 && !mentions(t.Question, end.Answer) {
		t.links, end.Answer = t.links[:at+1], t.links[at].finding
	}
	end.Steps = t.steps()
	return end
}

// remaining is the question with what has been unwrapped.
func (t *trail) remaining() string {
	if n := len(t.links); n > 0 {
		return t.links[n-1].remaining
	}
	return t.Question
}

func (t *trail) kept() (passages []int) {
	for _, l := range t.links {
		passages = append(passages, l.passage)
	}
	return passages
}

// wanted returns the terms to look up: the last finding, the names that were unwrapped,
// and whatever else of the question no kept sentence has.
func (t *trail) wanted() query {
	q := t.queryOf(t.remaining())
	for _, i := range t.kept() {
		for _, term := range t.terms(t.text(i)) {
			delete(q, term)
		}
	}
	for n, l := range t.links {
		if n == len(t.links)-1 || l.goal != "" && mentions(t.remaining(), l.finding) {
			for _, term := range t.terms(l.finding) {
				q[term] = nameWeight
			}
		}
	}
	return q
}

// seen is the question and the kept passages.
func (t *trail) seen() string {
	text := t.Question
	for _, i := range t.kept() {
		text += "\n" + t.text(i)
	}
	return text
}

func (t *trail) known(name string) bool { return mentions(t.seen(), name) }

// newNames returns the names in a passage that neither the question nor the trail has.
func (t *trail) newNames(i int) []string {
	return slices.DeleteFunc(prose.NewNames(t.sentence(i), t.seen()), func(name string) bool { return len(t.terms(name)) == 0 })
}

// mentions reports whether text holds a name as whole words.
func mentions(text, name string) bool {
	name = strings.Join(word.FindAllString(prose.PlainWords(name), -1), " ")
	return name != "" && strings.Contains(" "+strings.Join(word.FindAllString(prose.PlainWords(text), -1), " ")+" ", " "+name+" ")
}
