package plots

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"fano/analysis"
	"fano/internal/names"
)

// A span is a marker on a row, with its interval lying along the row.
type span struct {
	look             look
	row              float64
	value, low, high float64
}

func (s span) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	if !math.IsNaN(s.low + s.high) {
		c.StrokeLine2(draw.LineStyle{Color: faded(s.look.color), Width: 1.2}, toX(s.low), toY(s.row), toX(s.high), toY(s.row))
	}
	if !math.IsNaN(s.value) {
		s.look.drawMarker(c, vg.Point{X: toX(s.value), Y: toY(s.row)})
	}
}

// Reach draws, for each hop count, the length at which each method falls to the
// threshold. What lies outside the tested lengths stands in a margin of its own.
// The grid must have lengths.
func Reach(g analysis.Grid, threshold float64) *Figure {
	f := newFigure(g.Title() + ": reach at F1 " + names.Number(threshold) + ", with 95% interval")
	f.panelWidth, f.panelHeight = 250, vg.Length(65+14*max(len(g.Methods), 2))
	lengths := slices.DeleteFunc(slices.Clone(g.Lengths), func(length int) bool { return length == 0 })
	shortest, longest := float64(lengths[0]), float64(lengths[len(lengths)-1])
	x := logAxis(lengthLabel, lengths, names.Length)
	// The margins for "below" and "beyond" lie this factor outside the tested lengths.
	outside := math.Pow(max(longest/shortest, 2), 0.28)
	x.min, x.max = shortest/outside/math.Sqrt(outside), longest*outside*math.Sqrt(outside)
	x.ticks = append(x.ticks, plot.Tick{Value: shortest / outside, Label: "below"}, plot.Tick{Value: longest * outside, Label: "beyond"})
	place := func(c analysis.Crossing) float64 {
		switch {
		case c.Censored == analysis.Below && c.Length == shortest:
			return shortest / outside
		case c.Censored == analysis.Beyond && c.Length == longest:
			return longest * outside
		}
		return c.Within()
	}
	var rows []string
	for _, method := range g.Methods {
		rows = append(rows, names.Method(method))
	}
	for _, hops := range g.Hops {
		var layers []plot.Plotter
		for _, edge := range []float64{shortest, longest} {
			layers = append(layers, curve{look: guideLook, points: []point{bare(edge, 0.5), bare(edge, rowAt(len(rows))+0.5)}})
		}
		for row, method := range g.Methods {
			if r, ok := g.Reach(method, hops, threshold); ok {
				layers = append(layers, span{methodLook(method), rowAt(row), place(r.Crossing), place(r.Low), place(r.High)})
			}
		}
		f.addPanel(names.Hops(hops), x, rowAxis("", rows), layers...)
	}
	f.addLegend("ends of the tested range", guideLook)
	return f
}

// Models sets the means of several grids over one block side by side, with a
// panel for each method.
func Models(title string, grids []analysis.Grid, block analysis.Block) *Figure {
	f := newFigure(title)
	var rows, methods []string
	widest := vg.Length(0)
	for _, g := range grids {
		rows = append(rows, g.Model)
		methods = append(methods, g.Methods...)
		widest = max(widest, legendStyle().Width(drawable(g.Model)))
	}
	slices.SortFunc(methods, names.CompareMethods)
	f.panelWidth, f.panelHeight = 170+widest, vg.Length(65+14*len(rows))
	for _, method := range slices.Compact(methods) {
		var layers []plot.Plotter
		for row, g := range grids {
			e := g.Average(method, block)
			layers = append(layers, span{methodLook(method), rowAt(row), e.Value, e.Low, e.High})
		}
		f.addPanel(names.Method(method), scoreAxis(f1Label), rowAxis("", rows), layers...)
	}
	return f
}
