package plots

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func (f *Figure) addPanel(title string, x, y axis, layers ...plot.Plotter) {
	p := plot.New()
	p.Title.Text = drawable(title)
	p.Title.TextStyle = textStyle(10, text.XCenter, text.YTop)
	p.Title.Padding = 4
	grid := plotter.NewGrid()
	grid.Vertical.Color = nil
	grid.Horizontal.Color = rgb(0xE6E6E6)
	p.Add(grid)
	p.Add(layers...)
	x.apply(&p.X)
	y.apply(&p.Y)
	f.panels = append(f.panels, p)
}

// A point has an interval in y unless low is NaN. A y of NaN is a gap.
type point struct{ x, y, low, high float64 }

// bare is a point without an interval.
func bare(x, y float64) point { return point{x, y, math.NaN(), math.NaN()} }

// A curve is points in one look, moved sideways so that intervals do not hide each other.
type curve struct {
	look   look
	points []point
	shift  vg.Length
}

// dodge is the shift of the i-th of n curves. On an axis with a single place they spread out.
func dodge(i, n, places int) vg.Length {
	gap := min(3, 9/vg.Length(n))
	if places == 1 {
		gap = min(20, 130/vg.Length(n))
	}
	return (vg.Length(i) - vg.Length(n-1)/2) * gap
}

func (s curve) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	at := func(x, y float64) vg.Point { return vg.Point{X: toX(x) + s.shift, Y: toY(y)} }
	runs := [][]vg.Point{nil} // the stretches between gaps
	for _, pt := range s.points {
		if math.IsNaN(pt.y) {
			runs = append(runs, nil)
			continue
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], at(pt.x, pt.y))
		if !math.IsNaN(pt.low) {
			c.StrokeLines(draw.LineStyle{Color: faded(s.look.color), Width: 0.8}, []vg.Point{at(pt.x, pt.low), at(pt.x, pt.high)})
		}
	}
	for _, run := range runs {
		if len(run) == 1 && s.look.marker == nil { // a lone point of a line would not show
			run = []vg.Point{run[0].Add(vg.Point{X: -12}), run[0].Add(vg.Point{X: 12})}
		}
		if !s.look.noLine {
			c.StrokeLines(s.look.line(), c.ClipLinesXY(run)...)
		}
		for _, pt := range run {
			s.look.drawMarker(c, pt)
		}
	}
}

func faded(c color.Color) color.Color {
	pale := color.NRGBAModel.Convert(c).(color.NRGBA)
	pale.A = 130
	return pale
}

// A remark is text in the middle of a panel that has nothing else to show.
type remark string

func (r remark) Plot(c draw.Canvas, _ *plot.Plot) {
	style := textStyle(9, text.XCenter, text.YCenter)
	style.Color = grey
	c.FillText(style, c.Center(), string(r))
}
