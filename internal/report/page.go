package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"fano/internal/table"
	"fano/runner/trace"
)

//go:embed page.html.tmpl
var pageText string

// The page has no script. Its links and filters are CSS, so that nothing a model
// wrote can ever run, and it works in any browser of an air-gapped lab.
var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"show": table.Show,
	"href": func(cell any) string {
		target, _ := cell.(link)
		return target.id
	},
}).Parse(pageText))

// maxPageBytes keeps the page under 20 MB, with room for its frame.
const maxPageBytes = 19_000_000

// A link is a table's cell that leads to a part of the page.
type link struct{ text, id string }

func (l link) String() string { return l.text }

type pageSection struct {
	Title    string
	Findings []string
	Figures  []pageFigure
	Tables   []table.Table
}

// A pageFigure without a Source did not fit, and is only named.
type pageFigure struct {
	Title, Path string
	Source      template.URL
}

type pageData struct {
	Sections      []pageSection
	Disagreements []disagreements
	Warnings      []string
	Provenance    []table.Table
	// Selection says which trials the Explorer holds.
	Selection string
	Explorer  template.HTML
}

func (r *Report) page(figures []figure, drawn files) ([]byte, error) {
	data := pageData{Warnings: r.warnings, Provenance: r.provenance()}
	figureRoom := maxPageBytes / 2
	figuresOf := func(s *chapter, ofComparison bool) (list []pageFigure) {
		for _, f := range figures {
			if f.chapter != s || f.ofComparison != ofComparison {
				continue
			}
			shown := pageFigure{Title: f.Title(), Path: f.path(".svg")}
			if encoded := base64.StdEncoding.EncodeToString(drawn[shown.Path]); len(encoded) <= figureRoom {
				shown.Source = template.URL("data:image/svg+xml;base64," + encoded)
				figureRoom -= len(encoded)
			}
			list = append(list, shown)
		}
		return list
	}
	if r.comparisons != nil {
		section := pageSection{Title: "The comparison", Figures: figuresOf(nil, true), Tables: r.verdictTables()}
		for _, c := range r.comparisons {
			section.Findings = append(section.Findings, verdictFindings(c, r.pool.Speeds)...)
		}
		data.Sections = append(data.Sections, section)
	}
	overall := pageSection{Title: "Samples and theory", Figures: figuresOf(nil, false), Tables: []table.Table{r.sampleTable()}}
	for _, s := range r.chapters {
		section := pageSection{Title: s.Title(), Findings: s.findings(), Figures: figuresOf(s, false)}
		for _, kind := range tableKinds {
			section.Tables = append(section.Tables, kind.views(s)...)
			if kind.name == "scores" {
				section.Tables = append(section.Tables, outcomeTable(s.Grid))
			}
		}
		data.Sections = append(data.Sections, section)
	}
	data.Sections = append(data.Sections, overall)

	return r.render(data)
}

// render adds the trials' text to the page. It renders the page once without the explorer,
// to learn how much room is left for that.
func (r *Report) render(data pageData) ([]byte, error) {
	var err error
	if data.Disagreements, err = r.disagreements(); err != nil {
		return nil, err
	}
	var page bytes.Buffer
	if err := pageTemplate.Execute(&page, data); err != nil {
		return nil, err
	}
	if data.Explorer, data.Selection, err = r.explorer(maxPageBytes - page.Len()); err != nil {
		return nil, err
	}
	page.Reset()
	err = pageTemplate.Execute(&page, data)
	return page.Bytes(), err
}

func (r *Report) provenance() []table.Table {
	runs := table.Table{Title: "Runs", Columns: []string{"Run", "Seed", "Temperature", "top_p", "top_k", "min_p", "Reply limit", "Thinking", "Generators", "Prompts"}}
	models := table.Table{Title: "Models", Columns: []string{"Run", "Model", "Tag", "Architecture", "Quantization", "Window", "SHA-256 of the weights"}}
	starts := table.Table{Title: "Starts", Columns: []string{"Run", "Time", "fano", "Server", "Machine", "Loads"}}
	for _, run := range r.pool.Runs {
		m := run.Manifest
		s := m.Settings
		var generators, prompts []string
		for _, method := range slices.Sorted(maps.Keys(m.Prompts)) {
			prompts = append(prompts, fmt.Sprintf("%s:%d", method, m.Prompts[method]))
		}
		for _, task := range m.Tasks {
			generators = append(generators, fmt.Sprintf("%s:%d", task.Name, task.Version))
		}
		runs.Add(run.Dir, s.Seed, s.Temperature, s.TopP, s.TopK, s.MinP, s.MaxTokens, s.Think, strings.Join(generators, " "), strings.Join(prompts, " "))
		for _, model := range m.Models {
			models.Add(run.Dir, model.Name, model.Tag, model.Architecture, model.Quantization, model.Window, weightsText(model))
		}
		for _, start := range m.Starts {
			var loads []string
			for _, load := range start.Loads {
				loads = append(loads, fmt.Sprintf("%s, window %d, %s, %d in flight", load.Model, load.Window, load.Device, load.InFlight))
			}
			h := start.Hardware
			starts.Add(run.Dir, start.Time.Format(time.RFC3339), start.Program, fmt.Sprintf("%s, %s %s", start.Host, cmp.Or(start.Server, "Ollama"), start.ServerVersion),
				strings.TrimSpace(fmt.Sprintf("%s, %d cores %s %s", h.System, h.Cores, h.CPU, strings.Join(h.GPUs, ", "))), strings.Join(loads, "; "))
		}
	}
	return []table.Table{runs, models, starts}
}

// weightsText is the digest of a model's weights, or what its server said in place of one.
func weightsText(model trace.Model) string {
	if model.Unverified != "" {
		return "unverified: " + model.Unverified
	}
	return model.Weights
}
