package method

import (
	"slices"
	"strings"

	"fano/internal/prose"
	"fano/runner/trace"
)

// A retriever is the state of infoQARetrieve: the facts found so far, and the index in
// which it looks for more.
type retriever struct {
	Problem
	model Model
	*index
	facts []fact
	// tried holds every passage that is or was a fact's.
	tried map[int]bool
}

// A fact is a finding with its sentence.
type fact struct {
	passage int
	finding string
	// goal is the description that it was chosen for, if any, and remaining the question after it.
	goal, remaining string
}

func (r *retriever) add(f fact) {
	r.facts = append(r.facts, f)
	r.tried[f.passage] = true
	if r.OnStep != nil {
		r.OnStep(len(r.facts), r.step(f))
	}
}

func (r *retriever) step(f fact) trace.Step {
	step := trace.Step{SubQuestion: f.goal, Finding: f.finding, Quote: r.sentence(f.passage), QuoteAt: r.passages[f.passage].Start}
	if f.goal != "" {
		step.Contracted = f.remaining
	}
	return step
}

func (r *retriever) steps() (steps []trace.Step) {
	for _, f := range r.facts {
		steps = append(steps, r.step(f))
	}
	return steps
}

// result leaves out the facts that went past the answer.
func (r *retriever) result(end Result) Result {
	gives := func(f fact) bool {
		return sameWords(f.finding, end.Answer) || sameWords(r.sentence(f.passage), end.Answer)
	}
	if at := slices.IndexFunc(r.facts, gives); at >= 0 && !mentions(r.Question, end.Answer) {
		r.facts = r.facts[:at+1]
		end.Answer = r.facts[at].finding
	}
	end.Steps = r.steps()
	return end
}

// remaining is the question with what has been unwrapped.
func (r *retriever) remaining() string {
	if n := len(r.facts); n > 0 {
		return r.facts[n-1].remaining
	}
	return r.Question
}

func (r *retriever) kept() (passages []int) {
	for _, f := range r.facts {
		passages = append(passages, f.passage)
	}
	return passages
}

// wanted returns the terms to look up: the last finding, the names that were unwrapped,
// and whatever else of the question no kept sentence has.
func (r *retriever) wanted() query {
	q := r.queryOf(r.remaining())
	for _, i := range r.kept() {
		for _, term := range r.terms(r.text(i)) {
			delete(q, term)
		}
	}
	for n, f := range r.facts {
		if n == len(r.facts)-1 || f.goal != "" && mentions(r.remaining(), f.finding) {
			for _, term := range r.terms(f.finding) {
				q[term] = nameWeight
			}
		}
	}
	return q
}

// seen is the question and the kept passages.
func (r *retriever) seen() string {
	text := r.Question
	for _, i := range r.kept() {
		text += "\n" + r.text(i)
	}
	return text
}

func (r *retriever) known(name string) bool { return mentions(r.seen(), name) }

// newNames returns the names in a passage that neither the question nor the facts so far have.
func (r *retriever) newNames(i int) []string {
	return slices.DeleteFunc(prose.NewNames(r.sentence(i), r.seen()), func(name string) bool { return len(r.terms(name)) == 0 })
}

// mentions reports whether text holds a name as whole words.
func mentions(text, name string) bool {
	name = strings.Join(word.FindAllString(prose.PlainWords(name), -1), " ")
	return name != "" && strings.Contains(" "+strings.Join(word.FindAllString(prose.PlainWords(text), -1), " ")+" ", " "+name+" ")
}
