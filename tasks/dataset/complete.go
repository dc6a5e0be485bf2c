package dataset

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"fano/tasks"
	"fano/tasks/registry"
)

// maxWordBytes keeps the tokenizer, which is quadratic in a word's length, quick.
const maxWordBytes = 20_000

// complete checks a record and fills in what a user's file may leave out.
func complete(s *tasks.Sample, fileName string) error {
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	s.Answers = slices.DeleteFunc(s.Answers, blank)
	// Models write composed accents, which would match no decomposed answer.
	s.Context = norm.NFC.String(s.Context)
	s.Question = norm.NFC.String(s.Question)
	for _, texts := range [][]string{s.Answers, s.Evidence, s.Chain, s.Decoys} {
		for i, text := range texts {
			texts[i] = norm.NFC.String(text)
		}
	}
	s.Task = strings.ToLower(strings.TrimSpace(s.Task))
	s.Rule = ruleOf(s)
	switch {
	case blank(s.Context):
		return errors.New(`the record has no "context"; add the text to answer from`)
	case blank(s.Question):
		return errors.New(`the record has no "question"; add one`)
	case len(s.Answers) == 0:
		return errors.New(`the record has no "answers", so it cannot be scored; add the right ones, or take a split that has them, such as dev`)
	case s.Hops < 0 || s.Length < 0:
		return errors.New(`"hops" and "length" cannot be negative; correct them or leave them out`)
	case s.Chance < 0 || s.Chance > 1:
		return errors.New(`"chance" runs from 0 to 1; correct it or leave it out`)
	case !slices.Contains([]tasks.Rule{tasks.RuleText, tasks.RuleTextExact, tasks.RuleHotpot, tasks.RuleSquad, tasks.RuleExact}, s.Rule):
		return fmt.Errorf(`there is no "rule" %q; use text, exact, hotpot or squad`, s.Rule)
	case !canScore(s):
		return fmt.Errorf(`under the %s rule no reply could match %q, which it takes for articles or punctuation; give the answer in words, or set another "rule"`, s.Rule, s.Answers[0])
	case hasLongRun(s.Context):
		return fmt.Errorf("the context has over %d bytes of unbroken text or space; remove what is not prose", maxWordBytes)
	}
	if err := completeWalk(s); err != nil {
		return err
	}
	if s.Task == "" {
		s.Task = Name
		s.Variant = cmp.Or(s.Variant, fileName)
	}
	if s.ID == "" { // from the content, so that it survives reordering
		s.ID = contentID(s.Context + "\x00" + s.Question)
	}
	s.BaseChain = cmp.Or(s.BaseChain, s.ID)
	return nil
}

func contentID(text string) string { return fmt.Sprintf("%.6x", sha256.Sum256([]byte(text))) }

// ruleOf gives a user's own sample the rules that are made for those. A generated one keeps its generator's.
func ruleOf(s *tasks.Sample) tasks.Rule {
	rule := tasks.Rule(strings.ToLower(strings.TrimSpace(string(s.Rule))))
	if _, err := registry.Find(s.Task); s.Task != "" && err == nil {
		return cmp.Or(rule, tasks.RuleHotpot)
	}
	if rule == tasks.RuleExact {
		return tasks.RuleTextExact
	}
	return cmp.Or(rule, tasks.RuleText)
}

// completeWalk keeps a walk only where "step_question" declares one, since other
// files use "start" and "inputs" for other things.
func completeWalk(s *tasks.Sample) error {
	switch {
	case s.StepQuestion == "":
		s.Walk, s.Transitions = tasks.Walk{}, nil
	case s.Start == "" || len(s.Inputs) == 0 || len(s.Chain) != len(s.Inputs):
		return errors.New(`a record with a "step_question" needs a "start", its "inputs" and a "chain" with the state after each; add them`)
	case !strings.Contains(s.StepQuestion, tasks.StartMark) || !strings.Contains(s.StepQuestion, tasks.InputsMark):
		return fmt.Errorf(`"step_question" must hold %s and %s; add them`, tasks.StartMark, tasks.InputsMark)
	default:
		s.Chunk = min(max(s.Chunk, 1), math.MaxInt32)
	}
	return nil
}

// canScore reports whether a right reply would earn anything, which "A" may not.
func canScore(s *tasks.Sample) bool {
	return slices.ContainsFunc(s.Answers, func(answer string) bool {
		f1, _ := s.Rule.Score(answer, s.Answers)
		return f1 > 0
	})
}

// hasLongRun breaks words where the tokenizer does, so prose without spaces passes.
func hasLongRun(text string) bool {
	type kind struct{ letter, space bool }
	start, last := 0, kind{}
	for i, r := range text {
		if now := (kind{unicode.IsLetter(r), unicode.IsSpace(r)}); now != last {
			start, last = i, now
		}
		if i-start >= maxWordBytes {
			return true
		}
	}
	return false
}
