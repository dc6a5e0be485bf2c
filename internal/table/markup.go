package table

import (
	"bytes"
	"fmt"
	"strings"
)

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "]", `\]`, "~", `\~`, "$", `\$`, "#", `\#`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "\n", " ",
)

func markdownText(cell any) string { return markdownEscapes.Replace(Printable(Show(cell))) }

func (t Table) markdown(out *bytes.Buffer) {
	if t.Title != "" {
		fmt.Fprintf(out, "**%s**\n\n", markdownText(t.Title))
	}
	line := func(cells []string) { fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | ")) }
	line(mapped(t.Columns, func(name string) string { return markdownText(name) }))
	line(t.alignments("---", "--:"))
	for _, row := range t.Rows {
		if row != nil {
			line(mapped(row, markdownText))
		}
	}
	for _, note := range t.Notes {
		fmt.Fprintf(out, "\n%s\n", markdownText(note))
	}
}

var latexEscapes = strings.NewReplacer(
	`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
	"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`,
	"[", "{[}", "]", "{]}", "*", "{*}", "\n", " ", "–", "--", "−", "$-$", "†", `\dag{}`, "‡", `\ddag{}`, "×", `$\times$`, "±", `$\pm$`,
	"α", `$\alpha$`, "β", `$\beta$`, "γ", `$\gamma$`, "ε", `$\varepsilon$`, "₀", "$_0$", "≤", `$\le$`, "≥", `$\ge$`, "…", `\dots{}`,
)

func latexText(cell any) string { return latexEscapes.Replace(Printable(Show(cell))) }

// latex writes a table that needs no package.
func (t Table) latex(out *bytes.Buffer) {
	out.WriteString("\\begin{table}\n\\centering\n")
	if t.Title != "" {
		fmt.Fprintf(out, "\\caption{%s}\n", latexText(t.Title))
	}
	fmt.Fprintf(out, "\\begin{tabular}{%s}\n\\hline\n", strings.Join(t.alignments("l", "r"), ""))
	line := func(cells []string) { fmt.Fprintf(out, "%s \\\\\n", strings.Join(cells, " & ")) }
	line(mapped(t.Columns, func(name string) string { return latexText(name) }))
	out.WriteString("\\hline\n")
	for _, row := range t.Rows {
		if row == nil {
			out.WriteString("\\hline\n")
		} else {
			line(mapped(row, latexText))
		}
	}
	out.WriteString("\\hline\n\\end{tabular}\n")
	for _, note := range t.Notes {
		fmt.Fprintf(out, "\\par{\\footnotesize %s}\n", latexText(note))
	}
	out.WriteString("\\end{table}\n")
}

func (t Table) alignments(left, right string) []string {
	marks := make([]string, len(t.Columns))
	for i := range marks {
		marks[i] = left
		if t.Numeric(i) {
			marks[i] = right
		}
	}
	return marks
}
