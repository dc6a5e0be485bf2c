package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot"

	"fano/analysis"
	"fano/internal/names"
)

// ByLength draws F1 against context length, with a panel for each hop count.
func ByLength(g analysis.Grid) *Figure {
	f := newFigure(g.Title() + ": F1 by context length")
	// A dataset without lengths is drawn at a single place.
	position := func(length int) int { return max(length, 1) }
	var positions []int
	for _, length := range g.Lengths {
		positions = append(positions, position(length))
	}
	x := logAxis(lengthLabel, positions, func(at int) string { return names.Length(g.Lengths[slices.Index(positions, at)]) })

	hasFloor := false
	for _, hops := range g.Hops {
		floor := curve{look: floorLook}
		scored := false
		for _, length := range g.Lengths {
			floor.points = append(floor.points, bare(float64(position(length)), g.Floor(hops, length)))
			hasFloor = hasFloor || !math.IsNaN(g.Floor(hops, length))
		}
		layers := []plot.Plotter{floor}
		for i, method := range g.Methods {
			line := curve{look: methodLook(method), shift: dodge(i, len(g.Methods), len(positions))}
			for _, length := range g.Lengths {
				if s := g.At(method, hops, length); s != nil {
					line.points = append(line.points, estimated(float64(position(length)), s.F1))
					scored = scored || s.F1.Known()
				}
			}
			layers = append(layers, line)
			f.addLegend(names.Method(method), line.look)
		}
		if !scored {
			layers = append(layers, remark("no scored trials"))
		}
		f.addPanel(names.Hops(hops), x, scoreAxis(f1Label), layers...)
	}
	if hasFloor {
		f.addLegend("guessing floor", floorLook)
	}
	return f
}

func estimated(x float64, e analysis.Estimate) point { return point{x, e.Value, e.Low, e.High} }
