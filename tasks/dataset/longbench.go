package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"fano/tasks"
)

// LongBench scores these by word F1 on one context and one question.
var longBenchQA = []string{"hotpotqa", "2wikimqa", "musique", "narrativeqa", "qasper", "multifieldqa_en"}

// fromLongBench completes a record whose question is its "input".
func (p published) fromLongBench(s *sample) error {
	var name string
	if json.Unmarshal(p.Dataset, &name) != nil && p.OwnID == "" {
		s.Length = 0
		return nil // a user's own, which only shares that name
	}
	name = strings.TrimSuffix(name, "_e") // LongBench-E has the same datasets
	switch {
	case name == "triviaqa":
		return fmt.Errorf("LongBench's %q has worked examples for a context, and its passage within the question; use one of %s", name, strings.Join(longBenchQA, ", "))
	case name != "" && !slices.Contains(longBenchQA, name):
		return fmt.Errorf("LongBench's %q is not scored by word F1; use one of %s", name, strings.Join(longBenchQA, ", "))
	}
	s.Rule = cmp.Or(s.Rule, tasks.RuleSquad)
	s.Length = 0 // its "length" counts words
	s.mayBeUnanswerable = name == "qasper"
	return nil
}

// unanswerableWording tells the model of the answer that Qasper gives to some questions.
const unanswerableWording = `, or "unanswerable" if the text does not hold it`

var (
	choiceNames = []string{"choice_A", "choices", "options", "option_A", "A"}
	choiceLabel = regexp.MustCompile(`^\(?[A-Ja-j0-9][.)]?$`)
)

// checkNoChoices refuses an answer that points into a list which no model would be shown.
func checkNoChoices(f fields, answers []string) error {
	switch {
	case len(answers) != 1 || !choiceLabel.MatchString(answers[0]) || absent(f.first(choiceNames...)):
		return nil
	case f.has("choice_A"):
		return errors.New("this is a multiple-choice question, as LongBench v2 has them, and fano would not show its choices; use LongBench's first version, or write the choices into the question and remove their fields")
	}
	return fmt.Errorf("this is a multiple-choice question, and fano would not show %q; write the choices into the question and remove their fields", f.called(choiceNames...)[0])
}
