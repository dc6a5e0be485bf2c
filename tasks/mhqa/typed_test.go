package mhqa

import (
	"slices"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"

	"fano/tasks"
)

func sharedTypedPool(t *testing.T) typedPool { return libraryOf(t, TypedNames).names.(typedPool) }

func TestTypedSamplesHaveIDsAndAVariantOfTheirOwn(t *testing.T) {
	s := generate(t, Config{Names: TypedNames, Seed: 1, Hops: 2, Length: 500, Distractors: 0.25}, 7)
	if s.ID != "mhqa-typed-d0.25-s1-h2-l500-0007" || s.BaseChain != "mhqa-typed-s1-0007" || s.Variant != "distractors=0.25,names=typed" {
		t.Errorf("got %s, %s, %s", s.ID, s.BaseChain, s.Variant)
	}
	if NamesOf(s.Variant) != TypedNames || NamesOf("distractors=0.25") != PlainNames {
		t.Error("a variant does not tell its names")
	}
}

func TestEveryKindShowsInItsNames(t *testing.T) {
	pool, kindOf := sharedTypedPool(t), map[string]string{}
	for _, template := range libraryOf(t, TypedNames).templates {
		for _, kind := range template.kinds() {
			word := pool.kindWords[kind].text
			if other, ok := kindOf[word]; ok && other != kind || (word == "") != (kind == person) {
				t.Errorf("%q does not tell a %s", word, kind)
			}
			kindOf[word] = kind
		}
	}
	for _, name := range pool.givenNames {
		if !must(t, func() (bool, error) { return hasTokens(name, 1) }) {
			t.Errorf("%s is not one token", name)
		}
	}
}

func TestOnlyTheWordsThatTellANameApartScore(t *testing.T) {
	r := must(t, sharedReader)
	for index := range 48 {
		s := generate(t, Config{Names: TypedNames, Seed: 1, Hops: 1 + index/12, Length: 8000, Distractors: 0.25}, index)
		want := map[string]float64{s.Answers[0]: 1, "the " + strings.ToUpper(s.Answers[0]): 1, s.Answers[0] + " or " + s.Decoys[0]: 0}
		for word := range strings.FieldsSeq(s.Answers[0]) {
			if r.isInvented[word] {
				want[word] = 1
			}
		}
		for _, decoy := range s.Decoys {
			for _, wrong := range append(strings.Fields(decoy), decoy) {
				want[wrong] = 0
			}
		}
		for prediction, score := range want {
			if f1, exact := s.Rule.Score(prediction, s.Answers); f1 != score || exact != (score == 1) {
				t.Errorf("%q earns %v for %q, want %v", prediction, f1, s.Answers, score)
			}
		}
	}
}

func firstTokens(t *testing.T, names []string) []uint {
	tokenizer := codec.NewCl100kBase()
	var first []uint
	for _, name := range names {
		tokens, _, err := tokenizer.Encode(" " + name)
		if err != nil {
			t.Fatal(err)
		}
		first = append(first, tokens[0])
	}
	slices.Sort(first)
	return slices.Compact(first)
}

func TestCandidatesDifferFromTheirFirstTokenWhileThePoolLasts(t *testing.T) {
	pool := sharedTypedPool(t)
	for index := range 12 {
		for _, length := range []int{500, 10_000, 64_000} {
			s := generate(t, Config{Names: TypedNames, Seed: 1, Hops: 1 + index%4, Length: length, Distractors: 0.25}, index)
			candidates, available := candidatesOf(s), len(pool.stems)
			if slices.Contains(pool.givenNames, strings.Fields(s.Answers[0])[0]) {
				available = len(pool.givenNames)
			}
			if got, want := len(firstTokens(t, candidates)), min(len(candidates), available); got < want {
				t.Errorf("the %d candidates of %s begin in %d ways, want %d", len(candidates), s.ID, got, want)
			}
		}
	}
}

func candidatesOf(s tasks.Sample) []string { return slices.Concat(s.Answers[:1], s.Decoys) }

func TestTypedNamesCannotRunOut(t *testing.T) {
	stems := len(sharedTypedPool(t).stems)
	t.Logf("%d stems make %d words", stems, len(inventedWords(sharedTypedPool(t))))
	for _, template := range libraryOf(t, TypedNames).templates {
		for hops := 1; hops <= maxHops; hops++ {
			// Each position deals a stem once a round, and the base chain's spare entities at most once.
			rounds := (plannedWidth(template[:hops], maxLength*8/10) + stems - 1) / stems
			if most := rounds*(hops+1) + 1; most > minWordsPerStem {
				t.Errorf("%d hops may take %d words of one stem", hops, most)
			}
		}
	}
}
