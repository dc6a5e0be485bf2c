package mhqa

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"fano/tasks"
)

// A view is what a guesser may use. It is told the candidates, which flatters it.
type view struct {
	question   string
	subject    string
	path       []linkEntry
	statements []statement
	candidates []string
	mentions   map[string]int
}

func (r reader) view(s tasks.Sample) view {
	v := view{question: s.Question, statements: r.statements(s.Context), mentions: map[string]int{}}
	v.subject, v.path = r.parse(s.Question)
	v.candidates = slices.Sorted(slices.Values(candidatesOf(s)))
	for _, statement := range v.statements {
		for _, name := range statement.names {
			v.mentions[name]++
		}
	}
	return v
}

// best returns the names that share the highest score.
func best(names []string, score func(string) int) []string {
	top := score(slices.MaxFunc(names, func(a, b string) int { return score(a) - score(b) }))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return score(name) < top })
}

func (v view) byOverlap() []string {
	asked := strings.Fields(strings.ToLower(strings.TrimSuffix(v.question, "?")))
	overlap := map[string]int{}
	for _, statement := range v.statements {
		shared := 0
		for word := range strings.FieldsSeq(strings.ToLower(strings.TrimSuffix(statement.text, "."))) {
			if slices.Contains(asked, word) {
				shared++
			}
		}
		for _, name := range statement.names {
			overlap[name] = max(overlap[name], shared)
		}
	}
	return best(v.candidates, func(name string) int { return overlap[name] })
}

func (v view) byLastRelation() []string {
	var objects []string
	for _, names := range edges(v.statements, v.path[len(v.path)-1].Says) {
		objects = append(objects, names...)
	}
	return objects
}

// walk returns the end of every path from the subject through the given links,
// whatever the relations.
func (v view) walk(path []linkEntry) []string {
	reached := []string{v.subject}
	for _, l := range path {
		reached = follow(reached, edges(v.statements, l.Says, l.Rivals[0], l.Rivals[1]))
	}
	return reached
}

func (v view) byMostPaths() []string {
	paths := map[string]int{}
	for _, name := range v.walk(v.path) {
		paths[name]++
	}
	return best(v.candidates, func(name string) int { return paths[name] })
}

// byRelationWords is told how the question words each hop. From the entity that it has
// reached, it goes on through the sentences that share the most word stems with that.
// It knows no meanings. It returns the probability of each end.
func (v view) byRelationWords() map[string]float64 {
	reached := map[string]float64{v.subject: 1}
	for hop, l := range v.path {
		wording := l.Phrase
		if hop == len(v.path)-1 {
			wording = l.Ask
		}
		next := map[string]float64{}
		for name, probability := range reached {
			neighbours := v.closestNeighbours(name, wording)
			for _, neighbour := range neighbours {
				next[neighbour] += probability / float64(len(neighbours))
			}
		}
		reached = next
	}
	return reached
}

func (v view) closestNeighbours(name, wording string) []string {
	asked, shared := stems(wording), map[string]int{}
	for _, statement := range v.statements {
		if at := slices.Index(statement.names, name); at >= 0 {
			common := slices.DeleteFunc(stems(statement.shape), func(stem string) bool { return !slices.Contains(asked, stem) })
			neighbour := statement.names[1-at]
			shared[neighbour] = max(shared[neighbour], len(common))
		}
	}
	return best(slices.Sorted(maps.Keys(shared)), func(neighbour string) int { return shared[neighbour] })
}

// stems returns the first four letters of each word that has as many.
func stems(text string) []string {
	const letters = 4
	var found []string
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if len(word) >= letters {
			found = append(found, word[:letters])
		}
	}
	return found
}

// Each guesser returns the names that it picks from at random.
var guessers = []struct {
	name  string
	guess func(view) []string
}{
	{"frequent", func(v view) []string { return best(v.candidates, func(n string) int { return v.mentions[n] }) }},
	{"rare", func(v view) []string { return best(v.candidates, func(n string) int { return -v.mentions[n] }) }},
	{"long", func(v view) []string { return best(v.candidates, func(n string) int { return len(n) }) }},
	{"short", func(v view) []string { return best(v.candidates, func(n string) int { return -len(n) }) }},
	{"alphabet", func(v view) []string { return v.candidates[:1] }},
	{"overlap", view.byOverlap},
	{"last", view.byLastRelation},
	{"walk", func(v view) []string { return v.walk(v.path) }},
	{"paths", view.byMostPaths},
}

func hitRate(guesses []string, answer string) float64 {
	hits := 0.0
	for _, guess := range guesses {
		if guess == answer {
			hits++
		}
	}
	return hits / float64(len(guesses))
}

// With -v this prints the table of docs/benchmark.md.
func TestShortcutsStayUnderThirtyPercent(t *testing.T) {
	for _, names := range bothNames {
		t.Run(names, func(t *testing.T) { checkShortcuts(t, names) })
	}
}

func checkShortcuts(t *testing.T, names string) {
	r := must(t, sharedReader)
	for hops := 2; hops <= maxHops; hops++ {
		for _, cell := range []struct{ length, samples int }{{1000, 300}, {2000, 120}, {4000, 48}, {10_000, 24}} {
			rates := make([]float64, len(guessers))
			chance, halfRead, matched := 0.0, 0.0, 0.0
			for index := range cell.samples {
				s := generate(t, Config{Names: names, Seed: 1, Hops: hops, Length: cell.length, Distractors: 0.25}, index)
				v, weight := r.view(s), 1/float64(cell.samples)
				for i, g := range guessers {
					rates[i] += weight * hitRate(g.guess(v), s.Answers[0])
				}
				chance += weight * s.Chance
				// Reading the last hop is half the work at 2 hops, so it is only reported.
				lastRead := follow(v.walk(v.path[:hops-1]), edges(v.statements, v.path[hops-1].Says))
				halfRead += weight * hitRate(lastRead, s.Answers[0])
				// Matching words does every hop, if crudely, so it too is only reported.
				matched += weight * v.byRelationWords()[s.Answers[0]]
			}
			row := fmt.Sprintf("h%d l%-5d chance %.2f", hops, cell.length, chance)
			for i, g := range guessers {
				row += fmt.Sprintf(" %s %.2f", g.name, rates[i])
				if !(rates[i] < 0.3) {
					t.Errorf("%d hops, %d tokens: %q is right %.2f of the time", hops, cell.length, g.name, rates[i])
				}
			}
			t.Logf("%s walk+last %.2f words %.2f", row, halfRead, matched)
		}
	}
}
