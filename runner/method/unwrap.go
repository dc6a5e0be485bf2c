package method

import (
	"context"
	"slices"

	"fano/internal/prose"
	"fano/runner/trace"
)

// unwrap takes a hop that needs no sub-question: the model chooses the sentence that
// fits the innermost description, and its new name takes the description's place.
func (t *trail) unwrap(ctx context.Context) (bool, error) {
	nested := descriptionsIn(t.remaining())
	if len(nested) == 0 || !t.unwrapping() {
		return false, nil
	}
	inner := nested[0]
	passage, ok, err := t.chooseAbout(ctx, inner.name, inner.text())
	if !ok {
		return false, err
	}
	next := link{passage: passage}
	if names := t.newNames(passage); len(names) == 1 {
		next.finding = names[0]
	} else {
		problem := t.Problem
		problem.Question = "Who or what is " + inner.text() + "?"
		reply, err := ask(ctx, t.model, Prompt{Role: "name", Show: t.spans([]int{passage})}, "direct", promptData{Problem: problem})
		found, ok := t.newLink(reply.Result(problem.Question).Answer, []int{passage})
		if err != nil || !ok {
			return false, err
		}
		next.finding = found.finding
	}
	// "the fields of X" is only part of "the province that contains the fields of X".
	// A sentence shows that by having the word before it.
	if before := t.terms(inner.question[:inner.start]); len(before) > 0 && slices.Contains(t.terms(t.sentence(passage)), before[len(before)-1]) {
		if len(nested) == 1 {
			return false, nil
		}
		inner = nested[1]
	}
	next.goal, next.remaining = inner.text(), inner.replacedBy(next.finding)
	t.add(next)
	return true, nil
}

// unwrapping reports whether the remaining question knows of every link.
func (t *trail) unwrapping() bool { return len(t.links) == 0 || t.links[len(t.links)-1].goal != "" }

// chooseAbout offers the model the best passages that have a name.
func (t *trail) chooseAbout(ctx context.Context, name, goal string) (int, bool, error) {
	order := t.rank(t.queryOf(goal))
	holders := map[int]bool{}
	for _, term := range t.terms(name) {
		for _, i := range t.holders[term] {
			holders[int(i)] = true
		}
	}
	about := t.window(slices.DeleteFunc(order, func(i int) bool { return !holders[i] || t.tried[i] || !mentions(t.text(i), name) }), len(letters)-1)
	if len(about) == 0 {
		return 0, false, nil
	}
	return t.choose(ctx, name, goal, about)
}

// narrowed returns the passage that the model chooses for a question about one name,
// and the best others under its heading. It is empty for any other question.
func (t *trail) narrowed(ctx context.Context, order []int) ([]int, error) {
	question := t.remaining()
	names := namesIn(question)
	if len(names) != 1 || !t.unwrapping() {
		return nil, nil
	}
	chosen, ok, err := t.chooseAbout(ctx, names[0], question)
	if !ok {
		return nil, err
	}
	heading := t.passages[chosen].heading
	beside := slices.DeleteFunc(slices.Clone(order), func(i int) bool { return i == chosen || heading == (trace.Span{}) || t.passages[i].heading != heading })
	return append([]int{chosen}, t.window(beside, besideChosen)...), nil
}

const besideChosen = 2

// namesIn passes over a question's first word, which has a capital anyway.
func namesIn(question string) []string {
	return prose.NewNames(question, word.FindString(question))
}
