package plots

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/plot"

	"fano/internal/names"
)

const (
	lengthLabel = "Context length (tokens)"
	f1Label     = "F1, with 95% interval"
)

// An axis has fixed limits, so that panels can be compared and no data can break it.
type axis struct {
	label    string
	min, max float64
	log      bool
	ticks    []plot.Tick
}

// scoreAxis runs from 0 to 1.
func scoreAxis(label string) axis {
	a := axis{label: label, min: -0.03, max: 1.03}
	for tenths := 0; tenths <= 10; tenths += 2 {
		a.ticks = append(a.ticks, plot.Tick{Value: float64(tenths) / 10, Label: strconv.FormatFloat(float64(tenths)/10, 'f', 1, 64)})
	}
	return a
}

// logAxis spans sorted positive values, and labels as many of them as have room.
func logAxis(label string, values []int, name func(int) string) axis {
	low, high := float64(values[0]), float64(values[len(values)-1])
	pad := math.Pow(max(high/low, 4), 0.07)
	a := axis{label: label, min: low / pad, max: high * pad, log: true}
	const minGap = 0.09 // of the axis, for labels of two or three characters
	labelled := 0.0     // the value of the last tick that got a label
	for _, value := range slices.Backward(values) {
		tick := plot.Tick{Value: float64(value)}
		gap := minGap * max(1, float64(len(name(value)))/2)
		if labelled == 0 || math.Log(labelled/tick.Value) >= gap*math.Log(a.max/a.min) {
			tick.Label = name(value)
			labelled = tick.Value
		}
		a.ticks = append(a.ticks, tick)
	}
	return a
}

// decadeAxis is a log axis over a positive range, with ticks at round numbers.
func decadeAxis(label string, low, high float64) axis {
	pad := math.Pow(max(high/low, 100), 0.09)
	a := axis{label: label, min: low / pad, max: high * pad, log: true}
	decades := math.Log10(a.max / a.min)
	multiples := []float64{1}
	if decades < 1 {
		multiples = []float64{1, 1.5, 2, 3, 5, 7}
	} else if decades < 2.5 {
		multiples = []float64{1, 2, 5}
	}
	for power := math.Floor(math.Log10(a.min)); power < math.Log10(a.max); power += math.Ceil(decades / 5) {
		for _, multiple := range multiples {
			if value := multiple * math.Pow(10, power); value >= a.min && value <= a.max {
				a.ticks = append(a.ticks, plot.Tick{Value: value, Label: names.Number(value)})
			}
		}
	}
	return a
}

func linearAxis(label string, from, to, step float64) axis {
	a := axis{label: label, min: from - (to-from)*0.03, max: to + (to-from)*0.03}
	for i := 0.0; from+i*step <= to+step/1e6; i++ {
		value := math.Round((from+i*step)*1e6)/1e6 + 0 // neither rounding noise nor -0
		a.ticks = append(a.ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'f', -1, 64)})
	}
	return a
}

// countAxis spans sorted counts, such as hops. It is linear unless they run far.
func countAxis(label string, counts []int) axis {
	low, high := float64(counts[0]), float64(counts[len(counts)-1])
	if high-low > 10 {
		return logAxis(label, counts, strconv.Itoa)
	}
	a := linearAxis(label, low, high, 1)
	a.min, a.max = low-0.5, high+0.5
	return a
}

// categoryAxis puts the labels at 0, 1, 2 and so on.
func categoryAxis(label string, labels []string) axis {
	a := axis{label: label, min: -0.5, max: float64(len(labels)) - 0.5}
	for i, name := range labels {
		a.ticks = append(a.ticks, plot.Tick{Value: float64(i), Label: drawable(name)})
	}
	return a
}

// rowAxis is a categoryAxis that reads from the top down.
func rowAxis(label string, labels []string) axis {
	a := categoryAxis(label, labels)
	a.min, a.max = -a.max, -a.min
	for i := range a.ticks {
		a.ticks[i].Value = rowAt(i)
	}
	return a
}

func rowAt(row int) float64 { return -float64(row) }

func (a axis) apply(to *plot.Axis) {
	to.Min, to.Max = a.min, a.max
	to.Padding = 0
	to.Label.Text = drawable(a.label)
	to.Label.TextStyle.Font = textStyle(9, 0, 0).Font
	to.Label.Padding = 3
	to.Tick.Label.Font = textStyle(8, 0, 0).Font
	to.Tick.Length = 4
	if a.ticks != nil {
		to.Tick.Marker = plot.ConstantTicks(a.ticks)
	}
	if a.log {
		to.Scale = plot.LogScale{}
	}
}
