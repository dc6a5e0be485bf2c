package report

import (
	"fmt"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/table"
)

func turnRows(s *chapter) table.Table {
	t := table.Table{Columns: []string{
		"method", "hops", "length", "n", "turn_accuracy", "turn_low", "turn_high", "task_accuracy", "task_low", "task_high", "horizon", "horizon_low", "horizon_high", "censored",
	}}
	for _, e := range s.Executions() {
		turn := e.TurnAccuracy
		task := e.TaskAccuracy()
		horizon := e.Horizon
		var censored any
		if horizon.Censored != "" {
			censored = string(horizon.Censored)
		}
		t.Add(e.Cell.Method, orNone(e.Cell.Hops), orNone(e.Cell.Length), task.N, turn.Value, turn.Low, turn.High,
			task.Value, task.Low, task.High, horizon.Within(), horizon.Low.Length, horizon.High.Within(), censored)
	}
	return t
}

func turnTable(s *chapter) table.Table {
	t := table.Table{
		Title:   s.Title() + ": execution in turns, with 95% intervals",
		Columns: []string{"Method", "Steps", "Length", "n", "Floor", "Turn accuracy", "Task accuracy", "Horizon"},
		Notes: []string{"A turn is right if it follows from the state that the model last claimed; InfoQA's turn is a chunk of inputs. " +
			"Task accuracy is the share of trials with no wrong turn. The horizon is the first step at which that is under a half."},
	}
	scoreAndInterval := func(e analysis.Estimate) string { return table.Show(score(e.Value)) + " (" + interval(e) + ")" }
	for _, e := range s.Executions() {
		t.Add(e.Cell.Method, orNone(e.Cell.Hops), names.Length(e.Cell.Length), e.TaskAccuracy().N, score(e.Cell.Chance), scoreAndInterval(e.TurnAccuracy), scoreAndInterval(e.TaskAccuracy()), reachText(e.Horizon))
	}
	return t
}

func (s *chapter) turnFindings() (all []string) {
	cells, executions := s.LongestWalks()
	for i, e := range executions {
		all = append(all, fmt.Sprintf("At %s tokens, %s has a turn accuracy of %s, and its horizon in steps is %s.",
			names.Length(cells[i].Length), cells[i].Method, withInterval(e.TurnAccuracy), reachText(e.Horizon)))
	}
	return all
}
