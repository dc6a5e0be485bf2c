package plots

import (
	"hash/fnv"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"fano/internal/names"
)

var sans = font.Font{Typeface: "Liberation", Variant: "Sans"}

func textStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: color.Black, Font: font.From(sans, size), XAlign: x, YAlign: y, Handler: plot.DefaultTextHandler}
}

const maxLabelRunes = 120

// drawable replaces what the font lacks with a question mark, since a missing
// glyph would vanish and could change a label's meaning.
func drawable(label string) string {
	face := font.DefaultCache.Lookup(sans, 10)
	runes := []rune(strings.Map(func(r rune) rune {
		if index, err := face.Face.GlyphIndex(nil, r); err != nil || index == 0 || r < ' ' {
			return '?'
		}
		return r
	}, label))
	if len(runes) > maxLabelRunes {
		runes = append(runes[:maxLabelRunes], '…')
	}
	return string(runes)
}

// A look is how a series is drawn. Without a marker it is only a line.
type look struct {
	color  color.Color
	marker draw.GlyphDrawer
	dashes []vg.Length
	noLine bool
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// The colours are from Paul Tol's colour-blind-safe schemes, and each has a
// marker of its own so that print in grey still tells them apart.
var looks = []look{
	{color: rgb(0xCC6677), marker: polygon{corners: 24}},
	{color: rgb(0x332288), marker: polygon{corners: 4, rotation: 45}},
	{color: rgb(0xDDAA33), marker: polygon{corners: 3}},
	{color: rgb(0x117733), marker: polygon{corners: 4}},
	{color: rgb(0x66AADD), marker: polygon{corners: 3, rotation: 180}},
	{color: rgb(0x882255), marker: polygon{corners: 24, hollow: true}},
	{color: rgb(0x44AA99), marker: polygon{corners: 4, rotation: 45, hollow: true}},
	{color: rgb(0x000000), marker: polygon{corners: 10, star: true}},
	{color: rgb(0x999933), marker: polygon{corners: 3, hollow: true}},
	{color: rgb(0xAA4499), marker: polygon{corners: 4, hollow: true}},
	{color: rgb(0xEE7733), marker: polygon{corners: 3, rotation: 90}},
	{color: rgb(0x0077BB), marker: polygon{corners: 3, rotation: 270}},
	{color: rgb(0xCC3311), marker: polygon{corners: 5}},
	{color: rgb(0x666666), marker: polygon{corners: 3, rotation: 180, hollow: true}},
}

var (
	grey      = rgb(0x808080)
	floorLook = look{color: grey, dashes: []vg.Length{1.5, 2}}
	// guideLook is for a line of reference, and formulaLook for what a formula predicts.
	guideLook   = look{color: grey, dashes: []vg.Length{4, 3}}
	formulaLook = look{color: rgb(0x444444)}
)

// lineLook tells formulas apart by their dashes, since the colours belong to methods.
func lineLook(i int) look {
	return look{color: rgb(0x004488), dashes: [][]vg.Length{nil, {6, 3}, {1.5, 2}, {6, 2, 1.5, 2}}[i]}
}

// markerOnly is the look without its line.
func (l look) markerOnly() look {
	l.noLine = true
	return l
}

func methodLook(method string) look {
	rank := names.MethodRank(method)
	if rank == names.MethodRank("") { // a user's own: by its name, so that it too keeps one look
		hash := fnv.New32a()
		hash.Write([]byte(method))
		own := looks[hash.Sum32()%uint32(len(looks))]
		own.dashes = []vg.Length{5, 2}
		return own
	}
	return looks[rank%len(looks)]
}

func (l look) line() draw.LineStyle {
	return draw.LineStyle{Color: l.color, Width: 1.1, Dashes: l.dashes}
}

func (l look) drawMarker(c draw.Canvas, at vg.Point) {
	if l.marker != nil {
		c.DrawGlyphNoClip(draw.GlyphStyle{Color: l.color, Radius: 2.6, Shape: l.marker}, at)
	}
}

func (l look) drawSample(c draw.Canvas, left vg.Point, width vg.Length) {
	if !l.noLine {
		c.StrokeLine2(l.line(), left.X, left.Y, left.X+width, left.Y)
	}
	l.drawMarker(c, left.Add(vg.Point{X: width / 2}))
}

// A polygon is a regular marker with a corner at the top, turned by some degrees.
type polygon struct {
	corners      int
	rotation     float64
	hollow, star bool
}

func (p polygon) DrawGlyph(c *draw.Canvas, style draw.GlyphStyle, centre vg.Point) {
	var points []vg.Point
	for i := range p.corners {
		radius := style.Radius * vg.Length(1+1/float64(p.corners)) // fewer corners cover less
		if p.star {
			radius *= vg.Length(1.45 - 0.8*float64(i%2))
		}
		sin, cos := math.Sincos((p.rotation + 360*float64(i)/float64(p.corners)) * math.Pi / 180)
		points = append(points, centre.Add(vg.Point{X: radius * vg.Length(sin), Y: radius * vg.Length(cos)}))
	}
	if !p.hollow {
		c.FillPolygon(style.Color, points)
		return
	}
	c.FillPolygon(color.White, points)
	c.StrokeLines(draw.LineStyle{Color: style.Color, Width: 0.9}, append(points, points[0], points[1]))
}
