package plots

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"fano/analysis"
	"fano/internal/names"
)

// HeatMaps draws each method's F1 over hops and length.
func HeatMaps(g analysis.Grid) *Figure {
	f := newFigure(g.Title() + ": F1 by hops and length")
	f.panelWidth = max(f.panelWidth, vg.Length(45+26*len(g.Lengths)))
	f.panelHeight = vg.Length(60 + 20*max(len(g.Hops), 2))
	var columns, rows []string
	for _, length := range g.Lengths {
		columns = append(columns, names.Length(length))
	}
	for _, hops := range g.Hops {
		rows = append(rows, names.HopList(hops))
	}
	for _, method := range g.Methods {
		f.addPanel(names.Method(method), categoryAxis(lengthLabel, columns), rowAxis("Hops", rows), heatMap{g, method})
	}
	for _, f1 := range []float64{0, 0.25, 0.5, 0.75, 1} {
		f.addLegend(fmt.Sprintf("F1 %g", f1), look{color: shade(f1), marker: swatch{}, noLine: true})
	}
	return f
}

type heatMap struct {
	analysis.Grid
	method string
}

func (h heatMap) Plot(c draw.Canvas, p *plot.Plot) {
	toX, toY := p.Transforms(&c)
	for row, hops := range h.Hops {
		for column, length := range h.Lengths {
			x, y := float64(column), rowAt(row)
			label := "–"
			fill := color.Color(color.White)
			style := textStyle(8, text.XCenter, text.YCenter)
			if s := h.At(h.method, hops, length); s != nil && s.F1.Known() {
				label = fmt.Sprintf("%.2f", s.F1.Value)
				fill = shade(s.F1.Value)
				if s.F1.Value > 0.55 { // black would not show on so dark a shade
					style.Color = color.White
				}
			}
			c.SetColor(fill)
			c.Fill(vg.Rectangle{Min: vg.Point{X: toX(x - 0.48), Y: toY(y - 0.48)}, Max: vg.Point{X: toX(x + 0.48), Y: toY(y + 0.48)}}.Path())
			c.FillText(style, vg.Point{X: toX(x), Y: toY(y)}, label)
		}
	}
}

// shade darkens steadily in one hue, so it reads alike in grey and to every eye.
func shade(f1 float64) color.Color {
	pale, dark := rgb(0xEAF1F8), rgb(0x0B3C78)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + f1*(float64(b)-float64(a))) }
	return color.NRGBA{mix(pale.R, dark.R), mix(pale.G, dark.G), mix(pale.B, dark.B), 255}
}

type swatch struct{}

func (swatch) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, centre vg.Point) {
	half := vg.Point{X: 9, Y: 5}
	c.SetColor(style.Color)
	c.Fill(vg.Rectangle{Min: centre.Sub(half), Max: centre.Add(half)}.Path())
}
