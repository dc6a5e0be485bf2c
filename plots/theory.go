package plots

import (
	"fmt"
	"math"

	"gonum.org/v1/plot"

	"fano/analysis"
	"fano/internal/names"
)

// AccuracyCliff is the paper's Figure 2: equation 5 at C = 200.
func AccuracyCliff() *Figure {
	const capacity, maxDemand = 200, 1000
	f := singlePanel("The accuracy cliff at a capacity of C = 200 bits")
	uniform := curve{look: lineLook(0)}
	for demand := 1.0; demand <= maxDemand; demand += 2 {
		ceilings, _ := analysis.Bound(demand, capacity, demand) // valid by construction
		uniform.points = append(uniform.points, bare(demand, ceilings.Uniform))
	}
	f.addLegend("equation 5", uniform.look)
	f.addLegend("β = C + 1", guideLook)
	f.addPanel("", linearAxis("Information demand β (bits)", 0, maxDemand, 200), scoreAxis("Upper bound on accuracy"), verticalGuide(capacity+1), uniform)
	return f
}

func verticalGuide(x float64) curve {
	return curve{look: guideLook, points: []point{bare(x, 0), bare(x, 1)}}
}

// ErrorAccumulation is the paper's Figure 3: equation 10 for several per-step errors.
func ErrorAccumulation() *Figure {
	const maxHops = 10
	f := singlePanel("Error accumulation along a chain")
	var layers []plot.Plotter
	for i, stepError := range []float64{0.01, 0.05, 0.1, 0.2} {
		line := curve{look: lineLook(i)}
		for hops := 1; hops <= maxHops; hops++ {
			line.points = append(line.points, bare(float64(hops), analysis.ChainBound(stepError, hops)))
		}
		layers = append(layers, line)
		f.addLegend(fmt.Sprintf("ε = %g", stepError), line.look)
	}
	f.addPanel("", linearAxis("Hops (K + 1)", 1, maxHops, 1), scoreAxis("Chance that every hop is right"), layers...)
	return f
}

// ByDemand is the paper's Figure 5: each method's cells against their fitted
// demand, with the fitted equation 7. fits has one fit for each of methods.
func ByDemand(g analysis.Grid, methods []string, fits []analysis.Fit) *Figure {
	f := newFigure(g.Title() + ": F1 against fitted demand")
	for i, method := range methods {
		fit := fits[i]
		label := "Fitted demand β (bits)"
		if fit.Capacity == 0 || !fit.Known() {
			label = "Fitted demand β / (C + 1)"
		}
		if !fit.Known() {
			f.addPanel(names.Method(method), axis{label: label, max: 1, ticks: []plot.Tick{}}, scoreAxis(f1Label), remark("no fit can be determined"))
			continue
		}
		if math.IsNaN(fit.Gamma) { // a single hop count, which α covers
			fit.Gamma = 1
		}
		cells := curve{look: methodLook(method).markerOnly()}
		low, high := (fit.Capacity+1)/1.5, (fit.Capacity+1)*1.5 // the cliff is always in view
		for _, s := range g.Scores() {
			if s.Method == method && s.F1.Known() && s.Hops > 0 && s.Length > 0 {
				demand := fit.Demand(s.Hops, s.Length)
				cells.points = append(cells.points, estimated(demand, s.F1))
				low, high = min(low, demand), max(high, demand)
			}
		}
		x := decadeAxis(label, low, high)
		line := curve{look: formulaLook}
		for step := 0.0; step <= 200; step++ {
			demand := x.min * math.Pow(x.max/x.min, step/200)
			line.points = append(line.points, bare(demand, fit.Predict(demand)))
		}
		f.addLegend("equation 7, fitted", formulaLook)
		f.addLegend("β = C + 1", guideLook)
		f.addPanel(fmt.Sprintf("%s (MAE %.3f)", names.Method(method), fit.MAE), x, scoreAxis(f1Label), verticalGuide(fit.Capacity+1), line, cells)
	}
	return f
}

// Chains sets the share of whole chains that each method followed beside equation 10.
// breaks has an entry for each of methods.
func Chains(g analysis.Grid, methods []string, breaks [][]analysis.Break) *Figure {
	f := newFigure(g.Title() + ": whole chains")
	for i, method := range methods {
		seen := curve{look: methodLook(method).markerOnly()}
		predicted := curve{look: formulaLook}
		var hops []int
		for _, b := range breaks[i] {
			hops = append(hops, b.Hops)
			seen.points = append(seen.points, estimated(float64(b.Hops), b.Success))
			predicted.points = append(predicted.points, bare(float64(b.Hops), b.Predicted))
		}
		f.addLegend(names.Method(method), seen.look)
		if len(hops) > 1 {
			f.addLegend("equation 10", formulaLook)
		}
		f.addPanel(names.Method(method), countAxis("Hops", hops), scoreAxis("Share with every hop right"), predicted, seen)
	}
	return f
}

func singlePanel(title string) *Figure {
	f := newFigure(title)
	f.panelWidth, f.panelHeight = minWidth, 210
	return f
}
