package method

import (
	"context"
	"slices"

	"fano/internal/prose"
	"fano/runner/trace"
)

// unwrap takes a hop that needs no sub-question: the model chooses the sentence that
// fits the innermost description, and its new name takes the description's place.
func (r *retriever) unwrap(ctx context.Context) (bool, error) {
	nested := descriptionsIn(r.remaining())
	if len(nested) == 0 || !r.unwrapping() {
		return false, nil
	}
	inner := nested[0]
	passage, ok, err := r.chooseAbout(ctx, inner.name, inner.text())
	if !ok {
		return false, err
	}
	next := fact{passage: passage}
	if names := r.newNames(passage); len(names) == 1 {
		next.finding = names[0]
	} else {
		problem := r.Problem
		problem.Question = "Who or what is " + inner.text() + "?"
		reply, err := ask(ctx, r.model, Prompt{Role: "name", Show: r.spans([]int{passage})}, "direct", promptData{Problem: problem})
		found, ok := r.newFact(reply.Result(problem.Question).Answer, []int{passage})
		if err != nil || !ok {
			return false, err
		}
		next.finding = found.finding
	}
	// "the fields of X" is only part of "the province that contains the fields of X".
	// A sentence shows that by having the word before it.
	before := r.terms(inner.question[:inner.start])
	if len(before) > 0 && slices.Contains(r.terms(r.sentence(passage)), before[len(before)-1]) {
		if len(nested) == 1 {
			return false, nil
		}
		inner = nested[1]
	}
	next.goal = inner.text()
	next.remaining = inner.replacedBy(next.finding)
	r.add(next)
	return true, nil
}

// unwrapping reports whether every fact so far was found by unwrap, and so is already
// written into the remaining question.
func (r *retriever) unwrapping() bool { return len(r.facts) == 0 || r.facts[len(r.facts)-1].goal != "" }

// chooseAbout offers the model the best passages that have a name.
func (r *retriever) chooseAbout(ctx context.Context, name, goal string) (int, bool, error) {
	order := r.rank(r.queryOf(goal))
	holders := map[int]bool{}
	for _, term := range r.terms(name) {
		for _, i := range r.postings[term] {
			holders[int(i)] = true
		}
	}
	candidates := slices.DeleteFunc(order, func(i int) bool { return !holders[i] || r.tried[i] || !mentions(r.text(i), name) })
	about := r.page(candidates, len(letters)-1) // one letter is "None"
	if len(about) == 0 {
		return 0, false, nil
	}
	return r.choose(ctx, name, goal, about)
}

// narrowed returns the passage that the model chooses for a question about one name,
// and the best others under its heading. It is empty for any other question.
func (r *retriever) narrowed(ctx context.Context, order []int) ([]int, error) {
	question := r.remaining()
	names := namesIn(question)
	if len(names) != 1 || !r.unwrapping() {
		return nil, nil
	}
	chosen, ok, err := r.chooseAbout(ctx, names[0], question)
	if !ok {
		return nil, err
	}
	heading := r.passages[chosen].heading
	beside := slices.DeleteFunc(slices.Clone(order), func(i int) bool { return i == chosen || heading == (trace.Span{}) || r.passages[i].heading != heading })
	return append([]int{chosen}, r.page(beside, besideChosen)...), nil
}

const besideChosen = 2

// namesIn passes over a question's first word, which has a capital anyway.
func namesIn(question string) []string {
	return prose.NewNames(question, word.FindString(question))
}
