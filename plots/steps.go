package plots

import (
	"gonum.org/v1/plot"

	"fano/analysis"
	"fano/internal/names"
)

const accuracyLabel = "Accuracy, with 95% interval"

// BySteps draws accuracy against the steps of a walk, with a panel for each length.
func BySteps(g analysis.Grid) *Figure {
	f := newFigure(g.Title() + ": accuracy by steps")
	f.panelWidth = 240
	var positions []int
	for _, steps := range g.Hops {
		positions = append(positions, max(steps, 1))
	}
	for _, length := range g.Lengths {
		floor := curve{look: floorLook}
		for i, steps := range g.Hops {
			floor.points = append(floor.points, bare(float64(positions[i]), g.Floor(steps, length)))
		}
		layers := []plot.Plotter{floor}
		for i, method := range g.Methods {
			line := curve{look: methodLook(method), shift: dodge(i, len(g.Methods), len(positions))}
			for j, steps := range g.Hops {
				if s := g.At(method, steps, length); s != nil {
					line.points = append(line.points, estimated(float64(positions[j]), s.F1))
				}
			}
			layers = append(layers, line)
			f.addLegend(names.Method(method), line.look)
		}
		f.addPanel(names.Length(length)+" tokens", countAxis("Steps", positions), scoreAxis(accuracyLabel), layers...)
	}
	f.addLegend("guessing floor", floorLook)
	return f
}

// Turns draws task and turn accuracy along the walk, with a panel for each of cells.
func Turns(g analysis.Grid, cells []*analysis.Score, executions []analysis.Execution) *Figure {
	f := newFigure(g.Title() + ": task and turn accuracy")
	f.columns = 3
	f.panelWidth = 250
	turnLook := look{color: rgb(0x004488), marker: polygon{corners: 24, hollow: true}, noLine: true}
	for i, e := range executions {
		task := curve{look: methodLook(cells[i].Method), shift: -1}
		turn := curve{look: turnLook, shift: 2}
		constant := curve{look: formulaLook}
		const maxMarkers = 20
		last := len(e.Turns) - 1
		for at, point := range e.Turns {
			steps := float64(point.Steps)
			constant.points = append(constant.points, bare(steps, point.Constant))
			if at%(last/maxMarkers+1) == 0 || at == last {
				task.points = append(task.points, estimated(steps, point.Task))
				turn.points = append(turn.points, estimated(steps, point.Turn))
			}
		}
		lastStep := float64(e.Turns[last].Steps)
		floor := curve{look: floorLook, points: []point{bare(0, cells[i].Chance), bare(lastStep, cells[i].Chance)}}
		title := names.Method(cells[i].Method) + ", " + names.Length(cells[i].Length) + " tokens"
		f.addPanel(title, linearAxis("Steps", 0, lastStep, roundStep(lastStep/5)), scoreAxis(accuracyLabel), floor, constant, turn, task)
		f.addLegend("task accuracy of "+names.Method(cells[i].Method), task.look)
	}
	f.addLegend("turn accuracy", turnLook)
	f.addLegend("task accuracy at a constant error", formulaLook)
	f.addLegend("a guessed turn", floorLook)
	return f
}

// roundStep returns the least of 1, 2, 5, 10, 20 and so on that is not under least.
func roundStep(least float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, step := range []float64{power, 2 * power, 5 * power} {
			if step >= least {
				return step
			}
		}
	}
}
