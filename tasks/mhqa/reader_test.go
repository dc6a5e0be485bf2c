package mhqa

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"fano/tasks"
)

// A reader knows the language, which is to say the names and what each wording
// means, and nothing about how a sample is put together.
type reader struct {
	// isInvented holds the invented words of both pools.
	isInvented map[string]bool
	// isGiven and isKind hold the words that go before and after one in a typed name.
	isGiven, isKind map[string]bool
	links           map[string]linkEntry
}

var bothNames = []string{PlainNames, TypedNames}

func libraryOf(t fataler, names string) *library {
	t.Helper()
	return must(t, libraries[names])
}

// inventedWords lists all of a pool.
func inventedWords(pool namePool) []string {
	if typed, ok := pool.(typedPool); ok {
		return slices.Concat(slices.Collect(maps.Values(typed.words))...)
	}
	return pool.(plainPool)
}

var sharedReader = sync.OnceValues(func() (reader, error) {
	r := reader{isInvented: map[string]bool{}, isGiven: map[string]bool{}, isKind: map[string]bool{}}
	for _, names := range bothNames {
		lib, err := libraries[names]()
		if err != nil {
			return r, err
		}
		for _, word := range inventedWords(lib.names) {
			r.isInvented[word] = true
		}
		typed, _ := lib.names.(typedPool)
		for _, name := range typed.givenNames {
			r.isGiven[name] = true
		}
		for _, word := range typed.kindWords {
			r.isKind[strings.TrimSpace(word.text)] = true
		}
	}
	return r, readData("links.yaml", &r.links)
})

// nameLength returns how many of the first words are a name.
func (r reader) nameLength(words []string) int {
	switch {
	case len(words) > 1 && (r.isGiven[words[0]] && r.isInvented[words[1]] || r.isInvented[words[0]] && r.isKind[words[1]]):
		return 2
	case len(words) > 0 && r.isInvented[words[0]]:
		return 1
	}
	return 0
}

// fataler is what testing.T and rapid.T share.
type fataler interface {
	Helper()
	Fatal(...any)
}

func must[T any](t fataler, get func() (T, error)) T {
	t.Helper()
	value, err := get()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func generate(t fataler, c Config, index int) tasks.Sample {
	t.Helper()
	series := must(t, func() (tasks.Series, error) { return New(c) })
	return must(t, func() (tasks.Sample, error) { return series.Sample(index) })
}

func count(t fataler, text string) int {
	t.Helper()
	return must(t, func() (int, error) { return tasks.CountTokens(text) })
}

// A statement is a sentence that has names in it.
type statement struct {
	text string
	// shape is the sentence with "_" for each name and no full stop.
	shape string
	names []string
}

var unmark = strings.NewReplacer(subjectMark, "_", objectMark, "_")

func (r reader) statements(context string) []statement {
	var found []statement
	for sentence := range strings.SplitSeq(context, ".") {
		var names, shape []string
		for words := strings.Fields(sentence); len(words) > 0; {
			length := r.nameLength(words)
			if length > 0 {
				names = append(names, strings.Join(words[:length], " "))
				shape = append(shape, "_")
			} else {
				shape = append(shape, words[0])
			}
			words = words[max(length, 1):]
		}
		if names != nil {
			found = append(found, statement{strings.TrimSpace(sentence) + ".", strings.Join(shape, " "), names})
		}
	}
	return found
}

// edges maps each subject to its objects, in the statements that have one of the
// given wordings.
func edges(statements []statement, relations ...string) map[string][]string {
	subjectAt := map[string]int{}
	for wording := range strings.SplitSeq(strings.Join(relations, " | "), " | ") {
		shape := unmark.Replace(wording)
		subjectAt[shape] = 0
		if strings.Index(wording, subjectMark) > strings.Index(wording, objectMark) {
			subjectAt[shape] = 1
		}
	}
	objects := map[string][]string{}
	for _, s := range statements {
		if at, ok := subjectAt[s.shape]; ok {
			objects[s.names[at]] = append(objects[s.names[at]], s.names[1-at])
		}
	}
	return objects
}

// parse returns the name in a question and the links to follow from it. It takes
// the longest match at each step, as "the fields of" may go on a phrase.
func (r reader) parse(question string) (subject string, path []linkEntry) {
	rest := strings.TrimSuffix(question, "?")
	for r.nameLength(strings.Fields(rest)) == 0 {
		var best linkEntry
		longest := 0
		for _, l := range r.links {
			form := l.Phrase
			if path == nil {
				form = l.Ask
			}
			if start, _, _ := strings.Cut(form, subjectMark); strings.HasPrefix(rest, start) && len(start) > longest {
				best, longest = l, len(start)
			}
		}
		if longest == 0 {
			return "", nil
		}
		rest, path = rest[longest:], append(path, best)
	}
	slices.Reverse(path)
	return rest, path
}

// solve returns every answer that the context supports.
func (r reader) solve(question, context string) []string {
	subject, path := r.parse(question)
	statements, reached := r.statements(context), []string{subject}
	for _, l := range path {
		reached = follow(reached, edges(statements, l.Says))
	}
	return reached
}

func follow(from []string, objects map[string][]string) []string {
	var reached []string
	for _, name := range from {
		reached = append(reached, objects[name]...)
	}
	return reached
}

func TestTheReaderFindsASecondAnswer(t *testing.T) {
	r, names := must(t, sharedReader), inventedWords(libraryOf(t, PlainNames).names)
	context := names[1] + " wrote " + names[0] + ". " + names[0] + " was written by " + names[2] + "."
	if got := r.solve("Who wrote "+names[0]+"?", context); !slices.Equal(got, names[1:3]) {
		t.Errorf("got %v, want %v", got, names[1:3])
	}
}
