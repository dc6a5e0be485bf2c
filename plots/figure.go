// Package plots draws estimates as PNG and SVG figures fit for a paper. A method
// has one colour and one marker in all of them, the legend never lies over data,
// and what was withheld is left out, not drawn as zero.
package plots

import (
	"bytes"
	"image/color"
	"io"
	"regexp"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Figure is a titled grid of panels with one legend beneath.
type Figure struct {
	title   string
	panels  []*plot.Plot
	columns int
	// panelWidth and panelHeight include the axes.
	panelWidth, panelHeight vg.Length
	legend                  []legendEntry
}

type legendEntry struct {
	label string
	look  look
}

const (
	padding      = 8 // points
	titleHeight  = 22
	legendRow    = 15
	legendSample = 26
	minWidth     = 340
	pngDPI       = 200
	// widerFont leaves room for DejaVu Sans, in which a bare Linux system shows an SVG's text.
	widerFont = 1.16
)

func newFigure(title string) *Figure {
	return &Figure{title: title, columns: 4, panelWidth: 200, panelHeight: 175}
}

// Title says what the figure shows.
func (f *Figure) Title() string { return f.title }

// addLegend adds an entry to the legend, unless it has one with that label.
func (f *Figure) addLegend(label string, look look) {
	for _, entry := range f.legend {
		if entry.label == label {
			return
		}
	}
	f.legend = append(f.legend, legendEntry{label, look})
}

// WritePNG draws the figure at 200 dots an inch.
func (f *Figure) WritePNG(w io.Writer) error {
	canvas := vgimg.NewWith(vgimg.UseWH(f.size()), vgimg.UseDPI(pngDPI))
	f.draw(draw.New(canvas))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	return err
}

var svgFontFamily = regexp.MustCompile(`style="font-family:[^;"]*`)

// WriteSVG draws the figure with its text kept as text.
func (f *Figure) WriteSVG(w io.Writer) error {
	canvas := vgsvg.New(f.size())
	f.draw(draw.New(canvas))
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return err
	}
	// These have the same metrics, for a reader without the Liberation fonts.
	_, err := w.Write(svgFontFamily.ReplaceAll(svg.Bytes(), []byte(`style="font-family:'Liberation Sans',Arial,Helvetica,sans-serif`)))
	return err
}

// shape spreads the panels evenly over as few rows as f.columns allows.
func (f *Figure) shape() (rows, columns int) {
	n := max(len(f.panels), 1)
	rows = (n + f.columns - 1) / f.columns
	return rows, (n + rows - 1) / rows
}

func (f *Figure) size() (width, height vg.Length) {
	rows, columns := f.shape()
	width = max(vg.Length(columns)*f.panelWidth, minWidth, widerFont*titleStyle().Width(drawable(f.title))) + 2*padding
	return width, vg.Length(rows)*f.panelHeight + titleHeight + vg.Length(len(f.legendRows(width)))*legendRow + 3*padding
}

func (f *Figure) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	c.FillText(titleStyle(), vg.Point{X: c.Center().X, Y: c.Max.Y - padding}, drawable(f.title))

	legend := f.legendRows(c.Size().X)
	for i, row := range legend {
		at := vg.Point{X: c.Center().X - entriesWidth(row)/2, Y: c.Min.Y + padding + (vg.Length(len(legend)-i)-0.5)*legendRow}
		for _, entry := range row {
			entry.look.drawSample(c, at, legendSample-6)
			c.FillText(legendStyle(), at.Add(vg.Point{X: legendSample}), drawable(entry.label))
			at.X += entriesWidth([]legendEntry{entry})
		}
	}

	rows, columns := f.shape()
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: padding, PadY: padding}
	area := draw.Crop(c, padding, -padding, 2*padding+vg.Length(len(legend))*legendRow, -padding-titleHeight)
	for i, panel := range f.panels {
		panel.Draw(tiles.At(area, i%columns, i/columns))
	}
}

func (f *Figure) legendRows(width vg.Length) [][]legendEntry {
	var rows [][]legendEntry
	for _, entry := range f.legend {
		if n := len(rows); n == 0 || entriesWidth(rows[n-1])+entriesWidth([]legendEntry{entry}) > width-2*padding {
			rows = append(rows, nil)
		}
		rows[len(rows)-1] = append(rows[len(rows)-1], entry)
	}
	return rows
}

func entriesWidth(entries []legendEntry) (width vg.Length) {
	for _, entry := range entries {
		width += legendSample + legendStyle().Width(drawable(entry.label)) + 1.5*padding
	}
	return width
}

func titleStyle() text.Style { return textStyle(11, text.XCenter, text.YTop) }

func legendStyle() text.Style { return textStyle(9, text.XLeft, text.YCenter) }
