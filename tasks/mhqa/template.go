package mhqa

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fano/tasks/internal/seeded"
)

// The marks that stand for a link's two entities in data/links.yaml.
const (
	subjectMark = "$A"
	objectMark  = "$B"
)

// rivalCount is the number of other relations that each link has.
const rivalCount = 2

// partsPerToken lets means be integers, which every platform computes alike.
const partsPerToken = 60

// A template is a chain's links, in reasoning order.
type template []link

// A link is one hop: the relation that a question asks for, and its rivals,
// which join the same kinds of entity but mean something else.
type link struct {
	from, to    string // kinds of entity
	ask, phrase string
	asked       relation
	rivals      [rivalCount]relation
}

// A relation is its wordings, shortest first, with marks in place of the names
// and measured with the names in.
type relation []span

// meanParts is the mean length of the wordings in parts of a token.
func (r relation) meanParts() int {
	return totalTokens(r) * partsPerToken / len(r)
}

// withNames puts two names into a wording.
func withNames(wording span, subject, object string) span {
	text := strings.Replace(wording.text, subjectMark, subject, 1)
	return span{strings.Replace(text, objectMark, object, 1), wording.tokens}
}

// question asks for the end of the chain that starts at subject.
func (t template) question(subject string) string {
	last := len(t) - 1
	for _, l := range t[:last] {
		subject = strings.Replace(l.phrase, subjectMark, subject, 1)
	}
	return strings.Replace(t[last].ask, subjectMark, subject, 1)
}

// kinds lists the kind of each entity along the chain.
func (t template) kinds() []string {
	kinds := []string{t[0].from}
	for _, l := range t {
		kinds = append(kinds, l.to)
	}
	return kinds
}

// drawWordings picks a wording for each link.
func (t template) drawWordings(s seeded.Stream) []span {
	wordings := make([]span, len(t))
	for i, l := range t {
		wordings[i] = seeded.Pick(s, l.asked)
	}
	return wordings
}

func (t template) shortestWordings() []span {
	wordings := make([]span, len(t))
	for i, l := range t {
		wordings[i] = l.asked[0]
	}
	return wordings
}

type linkEntry struct {
	From, To, Ask, Phrase, Says string
	Rivals                      [rivalCount]string
}

func loadTemplates(names namePool) ([]template, error) {
	var entries map[string]linkEntry
	if err := readData("links.yaml", &entries); err != nil {
		return nil, err
	}
	var outlines []struct {
		Domain string
		Links  [maxHops]string
	}
	if err := readData("templates.yaml", &outlines); err != nil {
		return nil, err
	}
	templates := make([]template, len(outlines))
	for i, outline := range outlines {
		for _, name := range outline.Links {
			l, err := parseLink(entries[name], names)
			if err != nil {
				return nil, fmt.Errorf("link %q of the %s template: %w", name, outline.Domain, err)
			}
			templates[i] = append(templates[i], l)
		}
	}
	return templates, nil
}

func parseLink(entry linkEntry, names namePool) (link, error) {
	nameTokens := names.tokens(entry.From) + names.tokens(entry.To)
	asked, err := parseRelation(entry.Says, nameTokens)
	if err != nil {
		return link{}, err
	}
	l := link{from: entry.From, to: entry.To, ask: entry.Ask, phrase: entry.Phrase, asked: asked}
	for i, rival := range entry.Rivals {
		if l.rivals[i], err = parseRelation(rival, nameTokens); err != nil {
			return link{}, err
		}
	}
	return l, nil
}

// parseRelation measures each wording with two names that take nameTokens together.
func parseRelation(wordings string, nameTokens int) (relation, error) {
	var r relation
	for text := range strings.SplitSeq(wordings, " | ") {
		if strings.Count(text, subjectMark) != 1 || strings.Count(text, objectMark) != 1 {
			return nil, fmt.Errorf("%q needs one %s and one %s", text, subjectMark, objectMark)
		}
		wording := span{text: text + "."}
		// Each letter is one token, and stands for a name.
		lettered, err := measure(withNames(wording, "A", "B").text)
		if err != nil {
			return nil, err
		}
		wording.tokens = lettered.tokens - 2 + nameTokens
		r = append(r, wording)
	}
	slices.SortStableFunc(r, func(a, b span) int { return cmp.Compare(a.tokens, b.tokens) })
	return r, nil
}
