package mhqa

import (
	"slices"
	"strings"

	"fano/internal/shortform"
	"fano/tasks"
	"fano/tasks/internal/seeded"
)

// person is the one kind whose name begins with the word that shows it.
const person = "person"

// minWordsPerStem lets every stem last through the longest context.
const minWordsPerStem = 24

// A typedPool holds names that show their kind: "Foxhaven Farm", "Emma Saltwick".
type typedPool struct {
	// kindWords holds the word that ends each kind's names, with its leading space.
	kindWords  map[string]span
	givenNames []string
	stems      []string
	// words holds the invented words that begin with each stem.
	words map[string][]string
}

func loadTypedPool() (namePool, error) {
	var file struct {
		Kinds                        map[string]string
		Given, Stems, Endings, Taken string
	}
	err := readData("typed.yaml", &file)
	if err != nil {
		return nil, err
	}
	pool := typedPool{kindWords: map[string]span{}, givenNames: strings.Fields(file.Given), words: map[string][]string{}}
	for kind, word := range file.Kinds {
		if pool.kindWords[kind], err = measure(" " + word); err != nil {
			return nil, err
		}
	}
	endings, taken := strings.Fields(file.Endings), strings.Fields(file.Taken)
	for stem := range strings.FieldsSeq(file.Stems) {
		words, err := inventWords(stem, endings, taken)
		if err != nil {
			return nil, err
		}
		if len(words) >= minWordsPerStem {
			pool.stems = append(pool.stems, stem)
			pool.words[stem] = words
		}
	}
	return pool, nil
}

// inventWords joins a stem to each ending that makes a new word of the right length.
func inventWords(stem string, endings, taken []string) ([]string, error) {
	var words []string
	for _, ending := range endings {
		word := stem + ending
		doublesLetter := stem[len(stem)-1] == ending[0] // "Shellley" does not look like a name
		if doublesLetter || slices.Contains(taken, strings.ToLower(word)) {
			continue
		}
		fits, err := hasTokens(word, inventedTokens)
		if err != nil {
			return nil, err
		}
		if fits {
			words = append(words, word)
		}
	}
	return words, nil
}

func (p typedPool) tokens(kind string) int {
	if kind == person {
		return 1 + inventedTokens
	}
	return inventedTokens + p.kindWords[kind].tokens
}

// scoring accepts the whole name, or a word of it that no other name in the context
// has. It gives no partial credit, so the "Farm" of a wrong farm earns nothing.
func (typedPool) scoring(answer, context string) ([]string, tasks.Rule) {
	return append([]string{answer}, shortform.Of(answer, context)...), tasks.RuleExact
}

func (p typedPool) newNamer() namer {
	return typedNamer{pool: p, stems: &dealer{cards: p.stems}, givenNames: &dealer{cards: p.givenNames}, used: map[string]bool{}}
}

type typedNamer struct {
	pool              typedPool
	stems, givenNames *dealer
	// used holds the invented words that were handed out.
	used map[string]bool
}

func (n typedNamer) draw(s seeded.Stream, kinds []string) []string {
	names := make([]string, len(kinds))
	for position, kind := range kinds {
		word := n.freshWord(s, n.stems.deal(s, position))
		if kind == person {
			names[position] = n.givenNames.deal(s, position) + " " + word
		} else {
			names[position] = word + n.pool.kindWords[kind].text
		}
	}
	return names
}

// freshWord always ends, because no stem is dealt minWordsPerStem times.
func (n typedNamer) freshWord(s seeded.Stream, stem string) string {
	for {
		if word := seeded.Pick(s, n.pool.words[stem]); !n.used[word] {
			n.used[word] = true
			return word
		}
	}
}

// A dealer hands out the first tokens of names. None comes twice in a sample while
// there is one that has not come at all. After that, none comes twice at the same
// position of the chains while there is one that has not come there. The candidates
// for the answer share the last position, and so begin differently.
type dealer struct {
	cards []string
	// deck holds the cards that wait for their turn, in shuffled order.
	deck []string
	// dealt holds the cards that each position has had in its current round.
	dealt [maxHops + 1]map[string]bool
}

func (d *dealer) deal(s seeded.Stream, position int) string {
	if d.dealt[position] == nil || len(d.dealt[position]) == len(d.cards) {
		d.dealt[position] = map[string]bool{}
	}
	isNew := func(card string) bool { return !d.dealt[position][card] }
	if !slices.ContainsFunc(d.deck, isNew) {
		d.deck = slices.Clone(d.cards)
		seeded.Shuffle(s, d.deck)
	}
	at := slices.IndexFunc(d.deck, isNew)
	card := d.deck[at]
	d.deck = slices.Delete(d.deck, at, at+1)
	d.dealt[position][card] = true
	return card
}
