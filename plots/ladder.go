package plots

import (
	"math"

	"gonum.org/v1/plot"

	"fano/analysis"
)

// A Rung is one model of a comparison. What is unknown is NaN or 0.
type Rung struct {
	Label string
	// Difference is its F1 less the base's.
	Difference                 analysis.Estimate
	Gigabytes, TokensPerSecond float64
}

// Ladder draws quality against size and against speed. The first rung is the base.
func Ladder(title string, rungs []Rung, margin float64) *Figure {
	f := newFigure(title)
	f.panelWidth, f.panelHeight = 270, 220
	low, high := -2*margin, margin
	for _, rung := range rungs {
		if e := rung.Difference; !math.IsNaN(e.Low) {
			low, high = min(low, e.Low), max(high, e.High)
		}
	}
	step := roundStep(100*(high-low)/6) / 100
	y := linearAxis("F1 less the base's, with interval", math.Floor(low/step)*step, math.Ceil(high/step)*step, step)
	for _, measure := range []struct {
		label string
		of    func(Rung) float64
	}{
		{"Size (GB)", func(r Rung) float64 { return r.Gigabytes }},
		{"Writing speed (tokens a second)", func(r Rung) float64 { return r.TokensPerSecond }},
	} {
		var marks []plot.Plotter
		least, most := math.Inf(1), 0.0
		for i, rung := range rungs {
			if at := measure.of(rung); at > 0 {
				mark := curve{look: looks[i%len(looks)].markerOnly(), points: []point{estimated(at, rung.Difference)}, shift: dodge(i, len(rungs), len(rungs)) / 2}
				marks = append(marks, mark)
				least, most = min(least, at), max(most, at)
				f.addLegend(rung.Label, mark.look)
			}
		}
		if marks == nil {
			marks = []plot.Plotter{remark("not measured")}
			least, most = 1, 10
		}
		x := decadeAxis(measure.label, least, most)
		f.addPanel("", x, y, append([]plot.Plotter{curve{look: guideLook, points: []point{bare(x.min, -margin), bare(x.max, -margin)}}}, marks...)...)
	}
	f.addLegend("the margin", guideLook)
	return f
}
