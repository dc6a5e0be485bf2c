package analysis

import (
	"slices"
	"strings"

	"fano/internal/shortform"
	"fano/runner/trace"
	"fano/tasks"
)

// A Mistake is the kind of a wrong answer.
type Mistake string

// An answer is of the first kind that fits.
const (
	noAnswer    Mistake = "none"
	partlyRight Mistake = "partly_right"
	bridge      Mistake = "bridge"
	decoy       Mistake = "decoy"
	echo        Mistake = "from_question"
	elsewhere   Mistake = "from_context"
	invented    Mistake = "invented"
)

// Mistakes lists the kinds, in the order of the tables.
func Mistakes() []Mistake {
	return []Mistake{bridge, decoy, echo, elsewhere, invented, partlyRight, noAnswer}
}

// Words describes the kind, as in "a bridge entity".
func (m Mistake) Words() string {
	return map[Mistake]string{
		noAnswer: "no usable answer", partlyRight: "a part of the answer", bridge: "a bridge entity", decoy: "a decoy",
		echo: "words of the question", elsewhere: "something else in the context", invented: "something not in the context",
	}[m]
}

// A Diagnosis says what went wrong in one trial.
type Diagnosis struct {
	// Mistake is empty for a right answer.
	Mistake Mistake
	// Followed means that the trial has steps and its sample a chain. Only then
	// does FirstWrong count: the first hop that was missed, from 1, or 0 for none.
	Followed   bool
	FirstWrong int
	// Contractions counts the contracted questions, and Drifted those that lost something.
	Contractions, Drifted int
	// Steps counts the hops that a multi-call method took.
	Steps int

	turns []turn
}

// An Examiner diagnoses the trials of one sample.
type Examiner struct {
	sample        trace.Sample
	lowerContext  string
	chain, decoys []string
	// nextState is a walk's table. It is nil for any other task.
	nextState map[stateInput]string
}

type stateInput struct{ state, input string }

// Examine prepares for a sample's trials.
func Examine(sample trace.Sample) Examiner {
	e := Examiner{sample: sample, lowerContext: strings.ToLower(sample.Context)}
	if len(sample.Inputs) > 0 {
		sample.Chain = nil // a walk may visit every state, so its chain tells nothing about a mistake
		e.nextState = map[stateInput]string{}
		for _, t := range sample.Transitions {
			e.nextState[stateInput{tasks.Normalize(t.From), t.Input}] = tasks.Normalize(t.To)
		}
	}
	for _, entity := range sample.Chain {
		e.chain = append(e.chain, tasks.Normalize(entity))
	}
	for _, entity := range sample.Decoys {
		e.decoys = append(e.decoys, tasks.Normalize(entity))
	}
	return e
}

// fullName normalises an answer, and writes it out if it is the short form of an entity.
func (e Examiner) fullName(answer string) string {
	answer = tasks.Normalize(answer)
	for _, entity := range slices.Concat(e.chain, e.decoys) {
		if answer != entity && hasWords(entity, answer) && slices.Contains(shortform.Of(entity, e.lowerContext), answer) {
			return entity
		}
	}
	return answer
}

// Diagnose needs the trial's result, prediction and steps, and not its calls.
func (e Examiner) Diagnose(trial trace.Trial) Diagnosis {
	d := Diagnosis{Mistake: e.mistake(trial), Followed: len(trial.Steps) > 0 && len(e.chain) > 0, Steps: len(trial.Steps)}
	if d.Followed {
		d.FirstWrong = e.firstWrongHop(trial.Steps)
	} else if len(e.nextState) > 0 {
		d.turns = e.turns(trial.Steps)
	}
	question := e.sample.Question
	for _, step := range trial.Steps {
		if step.Contracted == "" {
			continue
		}
		d.Contractions++
		if drifted(question, step) {
			d.Drifted++
		}
		question = step.Contracted
	}
	return d
}

// hasWords reports whether normalised text holds a normalised name as whole words.
func hasWords(text, name string) bool {
	return name != "" && strings.Contains(" "+text+" ", " "+name+" ")
}

func (e Examiner) mistake(trial trace.Trial) Mistake {
	if trial.ExactMatch {
		return ""
	}
	answer := e.fullName(trial.Prediction)
	named := func(entity string) bool { return hasWords(answer, entity) }
	switch {
	case trial.Outcome != trace.Answered:
		return noAnswer
	case trial.F1 > 0:
		return partlyRight
	case len(e.chain) > 0 && slices.ContainsFunc(e.chain[:len(e.chain)-1], named):
		return bridge
	case slices.ContainsFunc(e.decoys, named):
		return decoy
	case hasWords(tasks.Normalize(e.sample.Question), answer):
		return echo
	case contextHas(e.lowerContext, strings.ToLower(trial.Prediction)):
		return elsewhere
	}
	return invented
}

// contextHas is hasWords for a context, which is too long to normalise.
func contextHas(text, word string) bool {
	letterAt := func(i int) bool { return i >= 0 && i < len(text) && 'a' <= text[i] && text[i] <= 'z' }
	for from := 0; word != ""; from++ {
		at := strings.Index(text[from:], word)
		if at < 0 {
			break
		}
		from += at
		if !letterAt(from-1) && !letterAt(from+len(word)) {
			return true
		}
	}
	return false
}

// firstWrongHop follows the findings along the chain. A step may take several
// hops at once or repeat the last; one that stops short misses the next hop.
func (e Examiner) firstWrongHop(steps []trace.Step) int {
	done := 0
	for _, step := range steps {
		finding := e.fullName(step.Finding)
		reached := 0 // the furthest hop, from 1, whose entity the finding names
		for hop := max(done, 1); hop <= len(e.chain); hop++ {
			if hasWords(finding, e.chain[hop-1]) {
				reached = hop
			}
		}
		if reached == 0 {
			break
		}
		done = reached
	}
	if done == len(e.chain) {
		return 0
	}
	return done + 1
}

// drifted reports whether contracting lost the finding or a constraint. Each word
// of substance in the question should go into the sub-question or stay in the
// contracted one. A new word in either excuses a lost one, as a rewording.
func drifted(question string, step trace.Step) bool {
	before := contentStems(question)
	after := contentStems(step.SubQuestion + " " + step.Contracted)
	finding := contentStems(step.Finding)
	contracted := contentStems(step.Contracted)
	lost := 0
	for word := range before {
		if !after[word] {
			lost++
		}
	}
	for word := range after {
		if !before[word] && !finding[word] {
			lost--
		}
	}
	for word := range finding {
		if contracted[word] {
			return lost > 0
		}
	}
	return lost > 0 || len(finding) > 0 // no word of the finding was kept
}

var functionWords = strings.Fields(`what which who whom whose where when how that is was are were be been has have had do does did
	of in on at to for from by with as and or it its this s name named called person`)

// contentStems returns the stems of the words that can carry a constraint.
func contentStems(text string) map[string]bool {
	const stem = 5 // letters, which joins "founded" and "founder"
	stems := map[string]bool{}
	for word := range strings.FieldsSeq(tasks.Normalize(strings.NewReplacer("'", " ", "’", " ").Replace(text))) {
		if !slices.Contains(functionWords, word) {
			stems[word[:min(len(word), stem)]] = true
		}
	}
	return stems
}
