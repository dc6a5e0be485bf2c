package names

import (
	"cmp"
	"slices"

	"fano/internal/sheet"
)

// A methodEntry is how tables and figures present a built-in method.
type methodEntry struct {
	name, label string
	// baseline marks the paper's seven baselines, which InfoQA is measured against.
	baseline bool
}

// builtIn lists the built-in methods in the order of the tables. It lives here, and
// not beside their code, so that analysing a run links no method.
var builtIn = []methodEntry{
	{name: "direct", label: "Direct", baseline: true},
	{name: "cot", label: "CoT", baseline: true},
	{name: "self-refine", label: "S-R", baseline: true},
	{name: "self-consistency", label: "S-C", baseline: true},
	{name: "react", label: "ReAct", baseline: true},
	{name: "plan-and-solve", label: "P&S", baseline: true},
	{name: "self-ask", label: "S-A", baseline: true},
	{name: "infoqa", label: "InfoQA"},
	{name: "infoqa-no-decomposition", label: "w/o D."},
	{name: "infoqa-no-pruning", label: "w/o P."},
	{name: "fsm-prompting", label: "FSM-P"},
	{name: "turn-by-turn", label: "Turns"},
	{name: "infoqa-retrieve", label: "InfoQA-R"},
	{name: "retrieve-direct", label: "R-Direct"},
}

// MethodRank is a method's place in the tables. Unknown methods share the last.
func MethodRank(name string) int {
	if i := slices.IndexFunc(builtIn, func(m methodEntry) bool { return m.name == name }); i >= 0 {
		return i
	}
	return len(builtIn)
}

// CompareMethods orders methods as the tables do.
func CompareMethods(a, b string) int {
	return cmp.Or(cmp.Compare(MethodRank(a), MethodRank(b)), cmp.Compare(a, b))
}

// Method is a method's short label.
func Method(name string) string {
	if rank := MethodRank(name); rank < len(builtIn) {
		return builtIn[rank].label
	}
	return name
}

// IsBaseline reports whether a method is one of the paper's seven baselines.
func IsBaseline(name string) bool {
	rank := MethodRank(name)
	return rank < len(builtIn) && builtIn[rank].baseline
}

// MethodCalled returns the name of the built-in method with this name or label,
// in any case and punctuation, or else the text as it is.
func MethodCalled(text string) string {
	folded := sheet.Fold(text)
	for _, m := range builtIn {
		if folded == sheet.Fold(m.name) || folded == sheet.Fold(m.label) {
			return m.name
		}
	}
	return text
}
