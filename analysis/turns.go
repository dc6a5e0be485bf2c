package analysis

import (
	"math"

	"fano/runner/trace"
	"fano/tasks"
)

// A turn is one step of a trial on a walk.
type turn struct {
	// inputs counts those taken so far, this turn's included.
	inputs int32
	// judged is false if the claim before it was no state, so that nothing follows from it.
	judged, right bool
}

// turns judges each claimed state by the one claimed before it.
func (e Examiner) turns(steps []trace.Step) (turns []turn) {
	state := tasks.Normalize(e.sample.Start)
	done := 0 // inputs
	for _, step := range steps {
		if step.Inputs < 1 || done+step.Inputs > len(e.sample.Inputs) {
			break
		}
		known := true
		for _, input := range e.sample.Inputs[done : done+step.Inputs] {
			if known {
				state, known = e.nextState[stateInput{state, input}]
			}
		}
		claimed := tasks.Normalize(step.Finding)
		done += step.Inputs
		turns = append(turns, turn{inputs: int32(done), judged: known, right: known && claimed == state})
		state = claimed
	}
	return turns
}

// Execution is how a method that takes a walk in turns fared in one cell.
type Execution struct {
	// TurnAccuracy is the share of turns that were right, given the state that the
	// model last claimed. Its N counts turns.
	TurnAccuracy Estimate
	// Turns has a point for the end of each turn.
	Turns []TurnPoint
	// Horizon is the first step count at which task accuracy is under a half. Its
	// Lengths are in steps.
	Horizon Reach
}

// A TurnPoint is the state of a cell after some steps.
type TurnPoint struct {
	Steps int
	// Task is the share of trials without an error so far, and Turn the accuracy of this turn.
	Task, Turn Estimate
	// Constant is the task accuracy that the cell's turn accuracy would give if it
	// were the same at every turn.
	Constant float64
}

// Execution returns false for a cell whose trials took no turns.
func (s *Score) Execution(diagnoses Diagnoses) (e Execution, ok bool) {
	var longest []turn
	var overall clustered
	byTrial := make([][]turn, len(s.trials))
	for i, trial := range s.trials {
		byTrial[i] = diagnoses(s, trial.sample).turns
		if len(byTrial[i]) > len(longest) {
			longest = byTrial[i]
		}
	}
	if longest == nil {
		return e, false
	}
	erred := make([]bool, len(s.trials))
	for at := range longest {
		var task, thisTurn clustered
		for i, turns := range byTrial {
			// A trial that ended early has failed the task, and takes no more turns.
			erred[i] = erred[i] || at >= len(turns) || !turns[at].right
			task.add(s.trials[i].chain, indicator(!erred[i]), 1)
			if at < len(turns) && turns[at].judged {
				thisTurn.add(s.trials[i].chain, indicator(turns[at].right), 1)
				overall.add(s.trials[i].chain, indicator(turns[at].right), 1)
			}
		}
		e.Turns = append(e.Turns, TurnPoint{Steps: int(longest[at].inputs), Task: task.estimate(errorRate), Turn: thisTurn.estimate(errorRate)})
	}
	e.TurnAccuracy = overall.estimate(errorRate)
	for i := range e.Turns {
		e.Turns[i].Constant = math.Pow(e.TurnAccuracy.Value, float64(i+1))
	}
	e.Horizon.Crossing = e.firstUnderHalf(func(task Estimate) float64 { return task.Value })
	e.Horizon.Low = e.firstUnderHalf(func(task Estimate) float64 { return task.Low })
	e.Horizon.High = e.firstUnderHalf(func(task Estimate) float64 { return task.High })
	return e, true
}

func (e Execution) firstUnderHalf(of func(Estimate) float64) Crossing {
	for _, point := range e.Turns {
		if of(point.Task) < 0.5 {
			return Crossing{Length: float64(point.Steps)}
		}
	}
	return Crossing{float64(e.Turns[len(e.Turns)-1].Steps), Beyond}
}
