package plots

import (
	"math"

	"gonum.org/v1/plot"

	"fano/analysis"
	"fano/internal/names"
)

// ByCost draws each method's mean F1 in a block against what a trial costs.
func ByCost(g analysis.Grid, block analysis.Block, speeds analysis.Speeds) *Figure {
	f := newFigure(g.Title() + ": F1 against cost")
	f.panelWidth, f.panelHeight = 250, 200
	for _, unit := range []struct {
		label string
		of    func(analysis.Cost) float64
	}{
		{"Cost of a trial (tokens)", func(c analysis.Cost) float64 { return c.Tokens }},
		{"Cost of a trial (seconds)", func(c analysis.Cost) float64 { return c.Seconds }},
	} {
		var layers []plot.Plotter
		low, high := math.Inf(1), 0.0
		for _, method := range g.Methods {
			if cost := unit.of(g.Cost(method, block, speeds)); cost > 0 {
				mark := curve{look: methodLook(method).markerOnly(), points: []point{estimated(cost, g.Average(method, block))}}
				layers = append(layers, mark)
				low, high = min(low, cost), max(high, cost)
				f.addLegend(names.Method(method), mark.look)
			}
		}
		if layers == nil {
			layers = []plot.Plotter{remark("not measured")}
			low, high = 1, 10
		}
		f.addPanel(names.Hops(block.Hops...), decadeAxis(unit.label, low, high), scoreAxis(f1Label), layers...)
	}
	return f
}

// BesidePublished draws each cell against the paper's score for it.
func BesidePublished(g, published analysis.Grid) *Figure {
	f := singlePanel(g.Title() + " beside the paper")
	f.panelHeight = 300
	layers := []plot.Plotter{curve{look: guideLook, points: []point{bare(0, 0), bare(1, 1)}}}
	for _, s := range g.Scores() {
		if theirs := published.At(s.Method, s.Hops, s.Length); theirs != nil && s.F1.Known() {
			mark := curve{look: methodLook(s.Method).markerOnly(), points: []point{estimated(theirs.F1.Value, s.F1)}}
			layers = append(layers, mark)
			f.addLegend(names.Method(s.Method), mark.look)
		}
	}
	f.addLegend("equal scores", guideLook)
	f.addPanel("", scoreAxis("F1 published for "+published.Model), scoreAxis("F1 here, with 95% interval"), layers...)
	return f
}
