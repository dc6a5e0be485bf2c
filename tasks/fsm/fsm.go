// Package fsm generates the state-machine task: the context holds a machine's
// whole table among those of look-alike machines, and the question asks where
// some inputs lead. The answer holds exactly log₂(states) bits and needs every
// step. A sample depends only on the seed, its cell and its index.
package fsm

import (
	"fmt"
	"slices"
	"strings"

	"fano/tasks"
	"fano/tasks/internal/seeded"
)

// Name is the task's name in flags, ids and traces.
const Name = "fsm"

const (
	// version must rise with any change that alters a sample.
	version   = 1
	maxSteps  = 1000
	maxLength = 128_000
	minStates = 3
	// Below safeStates, no table is free of self-loops and undoing inputs.
	safeStates = 5
)

// Wording is how methods speak of this task.
var Wording = tasks.Wording{Source: "rules", Answer: "the name of the state alone", StepLimit: maxSteps}

// Ladder lists steps and lengths from easy to hard.
var Ladder = [][2]int{{1, 150}, {1, 500}, {2, 500}, {4, 1000}, {8, 2000}, {20, 4000}, {50, 8000}, {100, 16_000}}

// A Config describes the samples of one cell.
type Config struct {
	Seed int64
	// Length is the context's length in cl100k tokens.
	Steps, Length   int
	States, Actions int
	// Chunk is how many inputs InfoQA takes in one call.
	Chunk int
	Count int
}

// New returns the series that a Config describes, ready for runner.Run, or an error
// that names the flag to change.
func New(c Config) (tasks.Series, error) {
	if err := c.validate(); err != nil {
		return tasks.Series{}, err
	}
	const tokensPerInput = 3 // ", then red"
	series := tasks.Series{
		Task: Name, Variant: c.variant(), Hops: c.Steps, Length: c.Length, Version: version, Count: c.Count,
		Longest: c.Length + tokensPerInput*c.Steps, Wording: Wording, Sequential: true, ID: c.id, Sample: c.sample,
	}
	if c.States < safeStates {
		series.Warning = fmt.Sprintf("machines of %d states have shortcuts, such as inputs that undo each other; use --states %d or more for a study", c.States, safeStates)
	}
	return series, nil
}

func (c Config) validate() error {
	maxActions := len(inputNames)
	if c.States == minStates {
		maxActions = 5 // the permutations that move anything
	}
	least := c.States * c.Actions * ruleTokens // the length of the machine's own table
	switch {
	case c.States < minStates || c.States > len(stateNames):
		return fmt.Errorf("--states %d is out of range: use %d to %d", c.States, minStates, len(stateNames))
	case c.Actions < 2 || c.Actions > maxActions:
		return fmt.Errorf("--actions %d is out of range for %d states: use 2 to %d", c.Actions, c.States, maxActions)
	case c.Steps < 1 || c.Steps > maxSteps:
		return fmt.Errorf("--hops %d is out of range for a machine: use 1 to %d", c.Steps, maxSteps)
	case c.Chunk < 1 || c.Chunk > maxSteps:
		return fmt.Errorf("--chunk %d is out of range: use 1 to %d", c.Chunk, maxSteps)
	case c.Length > maxLength:
		return fmt.Errorf("--lengths %d is too long: use at most %d tokens", c.Length, maxLength)
	case c.Length < least:
		return fmt.Errorf("--lengths %d is too short for %d states and %d actions: use at least %d tokens, or a smaller machine", c.Length, c.States, c.Actions, least)
	}
	return nil
}

func (c Config) variant() string {
	return fmt.Sprintf("states=%d,actions=%d,chunk=%d", c.States, c.Actions, c.Chunk)
}

func (c Config) family() string {
	return fmt.Sprintf("%s-q%d-a%d-s%d", Name, c.States, c.Actions, c.Seed)
}

func (c Config) id(index int) string {
	return fmt.Sprintf("%s-h%d-l%d-%04d", c.family(), c.Steps, c.Length, index)
}

// A vocabulary is the words of one base chain. The first machine is the one asked about.
type vocabulary struct{ machines, states, inputs []string }

func (v vocabulary) rule(machine string, from, input, to int) string {
	return fmt.Sprintf(ruleFrame, machine, v.states[from], v.inputs[input], v.states[to])
}

func shuffled(s seeded.Stream, words []string) []string {
	words = slices.Clone(words)
	seeded.Shuffle(s, words)
	return words
}

// sample shares its machine and inputs with all cells, and its context with all
// step counts, so that the server reads it once.
func (c Config) sample(index int) (tasks.Sample, error) {
	base := fmt.Sprintf("%s-%04d", c.family(), index)
	s := seeded.New(base)
	words := vocabulary{shuffled(s, machineNames()), shuffled(s, stateNames)[:c.States], shuffled(s, inputNames)[:c.Actions]}
	m := newMachine(s, c.States, c.Actions)
	state := s.Below(c.States)
	sample := tasks.Sample{
		ID: c.id(index), Task: Name, Variant: c.variant(), Hops: c.Steps, Length: c.Length, BaseChain: base,
		Chance: 1 / float64(c.States), Rule: tasks.RuleExact, Context: c.context(seeded.New(fmt.Sprint(base, " at ", c.Length)), words, m),
		Walk: tasks.Walk{Start: words.states[state], Chunk: c.Chunk, StepQuestion: fmt.Sprintf(questionFrame, words.machines[0])},
	}
	inputs, visited := m.walk(s, state, c.Steps)
	for step, input := range inputs {
		sample.Evidence = append(sample.Evidence, strings.TrimSpace(words.rule(words.machines[0], state, input, visited[step])))
		state = visited[step]
		sample.Inputs = append(sample.Inputs, words.inputs[input])
		sample.Chain = append(sample.Chain, words.states[state])
	}
	for input, action := range m {
		for from, to := range action {
			sample.Transitions = append(sample.Transitions, tasks.Transition{From: words.states[from], Input: words.inputs[input], To: words.states[to]})
		}
	}
	sample.Question = sample.Walk.Question(sample.Start, sample.Inputs)
	sample.Answers = []string{words.states[state]}
	sample.Decoys = slices.Delete(slices.Clone(words.states), state, state+1)
	var err error
	sample.ContextTokens, err = tasks.CountTokens(sample.Context)
	return sample, err
}

// context fills the length with whole look-alike machines, and then part of one.
func (c Config) context(s seeded.Stream, words vocabulary, m machine) string {
	var lines []string
	room := c.Length / ruleTokens // in rules
	next := 0                     // the machine whose rules come next
	for ; len(lines) < room; next++ {
		var rules []string
		if next > 0 {
			m = newMachine(s, c.States, c.Actions)
		}
		for input, action := range m {
			for from, to := range action {
				rules = append(rules, words.rule(words.machines[next], from, input, to))
			}
		}
		lines = append(lines, shuffled(s, rules)[:min(len(rules), room-len(lines))]...)
	}
	for i := range c.Length % ruleTokens / fillerTokens {
		lines = append(lines, fmt.Sprintf(fillerFrame, words.machines[next+i]))
	}
	return strings.TrimSpace(strings.Join(shuffled(s, lines), ""))
}
