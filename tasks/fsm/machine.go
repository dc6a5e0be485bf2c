package fsm

import (
	"slices"

	"fano/tasks/internal/seeded"
)

// A machine holds, for each action, the next state from each state. Every action
// is a permutation, so two walks never merge and no input is ever forgotten.
type machine [][]int

// A strictness says which shortcuts a table may not have. Small machines cannot meet the high ones.
type strictness int

const (
	anyPermutations strictness = iota
	noSelfLoops
	// noReturns also allows no input that undoes the one before it.
	noReturns
	// allTargetsDiffer also has each action lead somewhere else from a state.
	allTargetsDiffer
)

// newMachine draws a table to the highest strictness that a few tries reach.
func newMachine(s seeded.Stream, states, actions int) machine {
	const tries = 200
	level := allTargetsDiffer
	switch {
	case states == minStates:
		level = anyPermutations
	case states < safeStates:
		level = noSelfLoops
	case states < 2*actions+1:
		level = noReturns
	}
	for try := 1; ; try++ {
		if m := drawMachine(s, states, actions, level); m != nil && m.mixes() {
			return m
		}
		if try%tries == 0 {
			level = max(level-1, anyPermutations)
		}
	}
}

// drawMachine draws distinct actions, none of them the identity. It returns nil if too many draws fail.
func drawMachine(s seeded.Stream, states, actions int, level strictness) (m machine) {
	leads := func(from, to int) bool {
		return slices.ContainsFunc(m, func(action []int) bool { return action[from] == to })
	}
	for misses := 0; len(m) < actions; {
		action := drawAction(s, states, func(action []int, from, to int) bool {
			returns := leads(to, from) || to < from && action[to] == from
			return (level < noSelfLoops || from != to) && (level < noReturns || !returns) && (level < allTargetsDiffer || !leads(from, to))
		})
		if action != nil && !slices.IsSorted(action) && !slices.ContainsFunc(m, func(other []int) bool { return slices.Equal(other, action) }) {
			m = append(m, action)
			continue
		}
		misses++
		if misses > 50*actions {
			return nil
		}
	}
	return m
}

// drawAction picks each state's target among those left and allowed, or gives up.
func drawAction(s seeded.Stream, states int, allowed func(action []int, from, to int) bool) (action []int) {
	for from := range states {
		var free []int
		for to := range states {
			if !slices.Contains(action, to) && allowed(action, from, to) {
				free = append(free, to)
			}
		}
		if free == nil {
			return nil
		}
		action = append(action, seeded.Pick(s, free))
	}
	return action
}

// mixes reports whether some inputs take any two states to any other two. Then
// every state is reachable, some actions do not commute, and neither the number of
// steps nor the count of each input confines the walk to a part of the states.
func (m machine) mixes() bool {
	states := len(m[0])
	// A breadth-first search over ordered pairs of states, from (0, 1).
	queue := [][2]int{{0, 1}}
	seen := make([]bool, states*states)
	seen[1] = true
	for i := 0; i < len(queue); i++ {
		for _, action := range m {
			if a, b := action[queue[i][0]], action[queue[i][1]]; !seen[a*states+b] {
				seen[a*states+b] = true
				queue = append(queue, [2]int{a, b})
			}
		}
	}
	return len(queue) == states*(states-1)
}

// walk draws inputs that neither stay nor go straight back, where there are such.
// It returns them with the state after each. A longer walk begins with a shorter one.
func (m machine) walk(s seeded.Stream, state, steps int) (inputs, visited []int) {
	before := -1
	for range steps {
		var moving, onward []int
		for input, action := range m {
			if action[state] != state {
				moving = append(moving, input)
			}
			if action[state] != state && action[state] != before {
				onward = append(onward, input)
			}
		}
		if onward == nil {
			onward = moving
		}
		input := seeded.Pick(s, onward)
		before, state = state, m[input][state]
		inputs = append(inputs, input)
		visited = append(visited, state)
	}
	return inputs, visited
}
