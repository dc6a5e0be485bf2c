package mhqa

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"fano/tasks/internal/seeded"
)

func relations(l link) []relation {
	return append([]relation{l.asked}, l.rivals[:]...)
}

func TestTemplatesAreWellFormed(t *testing.T) {
	lib := libraryOf(t, PlainNames)
	if len(lib.templates) < 12 {
		t.Errorf("there are only %d templates", len(lib.templates))
	}
	for _, template := range lib.templates {
		shapes := map[string]bool{}
		for hop, l := range template {
			if hop > 0 && template[hop-1].to != l.from {
				t.Errorf("%q follows a link to a %s", l.ask, template[hop-1].to)
			}
			if !strings.HasSuffix(l.ask, subjectMark+"?") || !strings.HasSuffix(l.phrase, subjectMark) {
				t.Errorf("%q and %q must end in their subject", l.ask, l.phrase)
			}
			for _, r := range relations(l) {
				if len(r) < 3 {
					t.Errorf("%q has too few wordings", r[0].text)
				}
				for _, wording := range r {
					shape := unmark.Replace(wording.text)
					if shapes[shape] {
						t.Errorf("%q has two meanings in one template", shape)
					}
					shapes[shape] = true
				}
			}
		}
	}
}

// A context's reported length is a sum, which rests on this.
func TestSentencesHaveOneLengthWhereverTheyStand(t *testing.T) {
	s := seeded.New("test")
	var sentences []span
	for _, names := range bothNames {
		lib := libraryOf(t, names)
		namer := lib.names.newNamer()
		for _, l := range slices.Concat(lib.templates...) {
			for _, wording := range slices.Concat(relations(l)...) {
				pair := namer.draw(s, []string{l.from, l.to})
				sentences = append(sentences, withNames(wording, pair[0], pair[1]))
			}
		}
	}
	for _, f := range libraryOf(t, PlainNames).frames {
		for range 30 {
			sentences = append(sentences, f.draw(s))
		}
	}
	for _, sentence := range sentences {
		for _, text := range []string{sentence.text, " " + sentence.text + "\n\n"} {
			if got := count(t, text); got != sentence.tokens {
				t.Errorf("%q has %d tokens, not %d", text, got, sentence.tokens)
			}
		}
	}
}

func TestSomeNoiseFitsAnyGapBeyondTheSlack(t *testing.T) {
	lib, s := libraryOf(t, PlainNames), seeded.New("test")
	for range 10_000 {
		if seeded.Pick(s, lib.frames).draw(s).tokens <= lengthSlack+1 {
			return
		}
	}
	t.Fatal("drawNoise would never finish")
}

func TestNamesAreDistinctFromEachOtherAndFromAllOtherWords(t *testing.T) {
	for _, names := range bothNames {
		words := slices.Sorted(slices.Values(inventedWords(libraryOf(t, names).names)))
		for i := 1; i < len(words); i++ {
			if strings.HasPrefix(words[i], words[i-1]) {
				t.Errorf("%s starts with %s", words[i], words[i-1])
			}
		}
	}
	r := must(t, sharedReader)
	for _, file := range []string{"data/links.yaml", "data/noise.yaml"} {
		text := must(t, func() ([]byte, error) { return dataFiles.ReadFile(file) })
		for _, word := range regexp.MustCompile(`[a-z]+`).FindAllString(strings.ToLower(string(text)), -1) {
			if r.isInvented[strings.ToUpper(word[:1])+word[1:]] {
				t.Errorf("%q of %s is also a name", word, file)
			}
		}
	}
}

func TestPlainNamesCannotRunOut(t *testing.T) {
	lib := libraryOf(t, PlainNames)
	for _, template := range lib.templates {
		for hops := 1; hops <= maxHops; hops++ {
			need := plannedWidth(template[:hops], maxLength*8/10)*(hops+1) + maxHops
			if need > len(inventedWords(lib.names))*3/4 {
				t.Errorf("%d hops take %d of the %d names", hops, need, len(inventedWords(lib.names)))
			}
		}
	}
}
