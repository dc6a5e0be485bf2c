package report

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"fano/internal/table"
	"fano/runner/method"
	"fano/runner/trace"
)

func paperSized(samples int) madeRun {
	m := madeRun{models: []string{"qwen3-14b"}, hops: []int{1, 2, 3, 4}, lengths: []int{500, 1000, 2000, 4000, 8000, 10000}, last: samples}
	for _, each := range method.All()[:10] {
		m.methods = append(m.methods, each.Name)
	}
	m.reply = strings.Repeat("The text says so, and the next step follows from it. ", 15)
	return m
}

func TestARunLikeThePapersAgreesWithIt(t *testing.T) {
	r, out := written(t, paperSized(30).write(t))
	wantIn(t, strings.Join(r.chapters[0].findings(), "\n"), "InfoQA has the highest mean F1", "10 methods agrees with the paper", "locally in Q4_K_M", "300 samples a cell, and this run 30")
	wantIn(t, out.column("claims", "verdict"), "holds holds holds")
	wantIn(t, out.column("samples", "evidence_order"), "e1 e2, e1 e2, e3, e1 e2, e4, e3, e1")
	if got := out.column("mistakes", "decoy"); got != out.column("mistakes", "wrong") {
		t.Errorf("every wrong answer is a decoy, and it counted %s", got)
	}
	if page := out.text("report.html"); len(page) > 20e6 || !strings.Contains(page, "of the 7200 trials") {
		t.Errorf("the page has %d bytes, or does not state its selection", len(page))
	}
}

func TestRunsArePooledOnlyWhenAlike(t *testing.T) {
	first, overlapping, reseeded, retrained := smallRun(), smallRun(), smallRun(), smallRun()
	overlapping.first, overlapping.last, reseeded.seed, retrained.weights = 6, 10, 2, "other"
	dir := first.write(t)
	for _, c := range []struct {
		other, n, warning string
	}{
		{dir, "8 8 8 8", ""},
		{overlapping.write(t), "10 10 10 10", "repeats 8 of the trials"},
		{reseeded.write(t), "8 8 8 8 8 8 8 8", "--seed 0, not 2"},
		{retrained.write(t), "8 8 8 8 8 8 8 8", "other weights"},
	} {
		r, out := written(t, dir, c.other)
		if got := out.column("scores", "n"); got != c.n {
			t.Errorf("%s: n is %s, want %s", c.warning, got, c.n)
		}
		wantIn(t, strings.Join(r.Warnings(), "\n"), c.warning)
	}
}

func TestUnverifiedWeightsAreMarkedAndWarnedOfOnce(t *testing.T) {
	first := smallRun()
	first.weights, first.unverified = "unverified:abc", "m.gguf of 5 GB"
	rest := first
	rest.first, rest.last = 8, 10
	r, out := written(t, first.write(t), rest.write(t))
	if warnings := strings.Join(r.Warnings(), "\n"); strings.Count(warnings, "weights of m are unverified") != 1 {
		t.Errorf("the warnings are %q", warnings)
	}
	page := out.text("report.html")
	wantIn(t, page, "<td>unverified: m.gguf of 5 GB</td>")
	if strings.Contains(page, first.weights) {
		t.Error("the page shows the stand-in for a digest")
	}
}

func TestOddGridsGiveWholeReports(t *testing.T) {
	for name, change := range map[string]func(*madeRun){
		"one cell":  func(m *madeRun) { m.methods, m.lengths, m.last = m.methods[:1], m.lengths[:1], 1 },
		"all zeros": func(m *madeRun) { m.hops, m.f1 = []int{1, 2}, func(trace.Cell) float64 { return 0 } },
		"no score":  func(m *madeRun) { m.f1 = func(trace.Cell) float64 { return -1 } },
		"an empty cell": func(m *madeRun) {
			m.hops, m.lengths = []int{1, 2, 3}, []int{100, 300, 900}
			m.f1 = func(c trace.Cell) float64 {
				return map[bool]float64{true: -1, false: 150 / float64(c.Length*c.Hops)}[c.Hops == 2 && c.Length == 300]
			}
		},
		"twelve models": func(m *madeRun) {
			for i := range 11 {
				m.models = append(m.models, fmt.Sprintf("<b>模型 %c", 'α'+i)) // all with one file name
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := smallRun()
			change(&m)
			_, out := written(t, m.write(t))
			if page := out.text("report.html"); strings.Contains(page, " NaN") || strings.Contains(page, "+Inf<") || strings.Contains(page, "%!") {
				t.Error("the page shows an unformatted value")
			}
			figures := must(filepath.Glob(filepath.Join(string(out), "figures", "length-*.svg")))
			if len(figures) != len(m.models) {
				t.Errorf("%d figures for %d models", len(figures), len(m.models))
			}
			for _, path := range must(filepath.Glob(filepath.Join(string(out), "figures", "*.svg"))) {
				wantSoundSVG(t, out.text("figures/"+filepath.Base(path)), len(m.models) == 1)
			}
		})
	}
}

func wantSoundSVG(t *testing.T, svg string, allGlyphs bool) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && allGlyphs && strings.Contains(string(text), "?") {
			t.Errorf("the font lacks a glyph of %q", text)
		}
	}
	if strings.Contains(svg, "NaN") || strings.Contains(svg, "Inf ") {
		t.Errorf("a coordinate is not a number in %.300s", svg)
	}
}

func TestPaperMarksTheTwoMAEsThatDiffer(t *testing.T) {
	out := output(t.ArtifactDir())
	must(0, Paper(io.Discard, string(out), table.LaTeX))
	if marks := strings.Count(out.column("table-3", "note")+out.column("table-4", "note"), "differs"); marks != 2 {
		t.Errorf("%d rows are marked", marks)
	}
	wantIn(t, out.text("tables/table-4.tex"), "0.0545 & 0.0465 & (1)")
	wantIn(t, out.text("tables/table-2.tex"), "mean 2--4 & all & 5400 & 0.32 & 0.73 & 0.57 & 0.75 & 0.66 & 0.66 & 0.65 & 0.86 & 0.65 & 0.78")
	for _, number := range "2356" {
		wantSoundSVG(t, out.text(fmt.Sprintf("figures/figure-%c.svg", number)), true)
		wantIn(t, out.text(fmt.Sprintf("figures/figure-%c.png", number)), "\x89PNG")
	}
}

// The paper's 72,000 trials. The memory is all that the process ever took from the system.
func BenchmarkPaperSizedReport(b *testing.B) {
	dir := paperSized(300).write(b)
	var out output
	for b.Loop() {
		_, out = written(b, dir)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB-memory")
	b.ReportMetric(float64(len(out.text("report.html")))/1e6, "MB-page")
}
