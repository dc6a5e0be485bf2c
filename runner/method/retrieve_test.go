package method

import (
	"context"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fano/runner/trace"
	"fano/tasks"
)

func TestPassages(t *testing.T) {
	const wrapped = "The pump that stands in the cellar of the old mill was built by\nIlse Roo in 1931."
	for text, want := range map[string][]string{
		"Dr. Roo came. J. Venn left!\r\nWhy?":             {"Dr. Roo came.", "J. Venn left!", "Why?"},
		wrapped + " It leaks.":                            {wrapped, wrapped + "\nIt leaks."},
		"# Pump\n\n- red\n- old\n\n## Fan\nBlue.":         {"# Pump\n- red", "# Pump\n- old", "## Fan\nBlue."},
		"Tern (boat)\nShe sank. Roo swam.\n\nNobody saw.": {"Tern (boat)", "Tern (boat)\nShe sank.", "Tern (boat)\nRoo swam.", "Nobody saw."},
		"Dr.\u00a0Roo came.\u00a0 Why?":                   {"Dr.\u00a0Roo came.", "Why?"},
		"東京は首都です。大阪は違う。":                                  {"東京は首都です。", "大阪は違う。"},
	} {
		x := newIndex(text)
		var got []string
		for i := range x.passages {
			got = append(got, x.text(i))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestPassagesLoseNoText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"It ", "Roo", ". ", "\n", "\n\n", " ", "- ", "é", "。", "\u00a0", strings.Repeat("語", 300)})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		x, joined := newIndex(text), ""
		for i := range x.passages {
			if joined += x.sentence(i); len(x.sentence(i)) > maxPassageBytes || strings.ToValidUTF8(x.sentence(i), "") != x.sentence(i) {
				t.Fatalf("got the passage %q", x.sentence(i))
			}
		}
		if squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }; squeeze(joined) != squeeze(text) {
			t.Fatalf("got %q", joined)
		}
	})
}

// A reader replies to the first rule whose sentence it is shown, and otherwise "None".
// It chooses the first of the liked sentences that it is offered.
type reader struct {
	context string
	rules   [][2]string
	liked   []string
	calls   int
	most    int
}

func (r *reader) Ask(_ context.Context, prompt Prompt) (Reply, error) {
	shown := ""
	for _, span := range prompt.Show {
		shown += r.context[span.Start:span.Stop] + "\n"
	}
	r.calls, r.most = r.calls+1, max(r.most, len(shown))
	if prompt.Choice {
		letter := "A"
		for _, sentence := range slices.Backward(r.liked) {
			if at := strings.Index(prompt.Text, ". "+sentence); at > 0 {
				letter = prompt.Text[at-1 : at]
			}
		}
		return Reply{Logprobs: []trace.Logprob{{Token: letter}, {Token: "The", Value: -12}}}, nil
	}
	for _, rule := range r.rules {
		if strings.Contains(shown, rule[0]) {
			return Reply{Text: rule[1]}, nil
		}
	}
	return Reply{Text: "None"}, nil
}

func TestRetrieval(t *testing.T) {
	const made, born, sold = "Ilse Roo built Tern.", "Ilse Roo comes from Orra.", "Tern was sold to the maker Pim."
	const dated, home = "In 1931 Ilse Roo built Tern at Hull.", "Home for the builder is Orra."
	filler := func(sentences int) string { return strings.Repeat("The kettle boiled for some minutes. ", sentences) }
	twoHops, both := [][2]string{{born, "Answer: Orra"}, {made, "Next: Ilse Roo"}}, []string{made, born}
	saying := func(reply string) [][2]string { return [][2]string{{born, reply}} }
	for name, c := range map[string]struct {
		context string
		rules   [][2]string
		liked   []string
		answer  string
		quotes  []string
	}{
		"two hops in a large text":     {born + " " + filler(30_000) + made, twoHops, both, "Orra", both},
		"certainty outweighs words":    {sold + " " + made + " " + born, twoHops, both, "Orra", both},
		"reading when none is chosen":  {made + " " + filler(20) + born, twoHops, nil, "Orra", both},
		"a sentence of several names":  {born + " " + dated, [][2]string{twoHops[0], {dated, "Answer: Ilse Roo"}}, []string{dated, born}, "Orra", []string{dated, born}},
		"a scan finds other words":     {filler(300) + made + " " + filler(300) + home, [][2]string{{home, "Answer: Orra"}}, both, "Orra", []string{made, home}},
		"a dead end is left":           {sold + " " + made + " " + born, [][2]string{{sold, "None"}, twoHops[0]}, []string{sold, made, born}, "Orra", both},
		"a copied sentence":            {born + " " + made, saying("Answer: " + born), both, "Orra", both},
		"a sentence of its own":        {born + " " + made, saying("Answer: Orra gave us Ilse Roo."), both, "Orra", both},
		"a repeated name":              {born + " " + made, saying("Answer: Ilse Roo"), both, "Orra", both},
		"a name made up":               {born + " " + made, saying("Answer: Paris"), both, "Orra", both},
		"a pronoun after the fact":     {born + " This year it rained. " + made, twoHops, []string{made, born + " /", born}, "Orra", both},
		"a name that the text lacks":   {born, twoHops, both, "", nil},
		"a missing fact":               {made + " " + filler(30_000), twoHops, both, "", []string{made}},
		"a fact about something else":  {made + " Ilse Roo likes Pim.", nil, both, "", []string{made}},
		"an answer that no text gives": {made, [][2]string{{made, "Answer: Paris"}}, both, "", []string{made}},
		"an answer from the memory":    {filler(9), [][2]string{{"kettle", "Answer: Paris"}}, nil, "", nil},
	} {
		model, heard := &reader{context: c.context, rules: c.rules, liked: c.liked}, 0
		problem := Problem{Context: c.context, Question: "Where was the maker of Tern born?", Wording: firmProblem.Wording, OnStep: func(int, trace.Step) { heard++ }}
		result, err := infoQARetrieve(t.Context(), problem, model)
		var quotes []string
		for _, step := range result.Steps {
			quotes = append(quotes, c.context[step.QuoteAt:][:len(step.Quote)])
		}
		if err != nil || result.Answer != c.answer || (result.Outcome == trace.Answered) != (c.answer != "") || !slices.Equal(quotes, c.quotes) || heard < len(quotes) {
			t.Errorf("%s: got %+v, %v", name, result, err)
		}
		if model.most > pageBytes+500 || model.calls > 3*(2+maxScans) {
			t.Errorf("%s: %d calls, of up to %d bytes", name, model.calls, model.most)
		}
	}
}

func TestDescriptions(t *testing.T) {
	for question, want := range map[string][]string{
		"Who wrote Emma?":                                      nil,
		"What is the date of birth of Ada Roo?":                nil,
		"Who directed the film Emma?":                          nil,
		"Who met the first wife of Ada Roo's father?":          nil,
		"Where was the author of Emma born?":                   {"the author of Emma"},
		"Who taught the son of the man who built Isle of Ely?": {"the man who built Isle of Ely", "the son of the man who built Isle of Ely"},
		"Which town is the star of Move (1970) from?":          {"the star of Move (1970)"},
		"Has Bo the same job as Cy?":                           nil,
		"Where is the home of the NHL team that Bo plays for?": nil,
	} {
		var got []string
		for _, d := range descriptionsIn(question) {
			got = append(got, d.text())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", question, got)
		}
	}
}

type modelFunc func(Prompt) Reply

func (f modelFunc) Ask(_ context.Context, prompt Prompt) (Reply, error) { return f(prompt), nil }

func TestAChoiceIsNotSwayedByLetters(t *testing.T) {
	sentences := []string{"Tern hit Ann.", "Tern passed Bo.", "Cy built Tern."}
	for name, model := range map[string]modelFunc{
		"a taste for C": func(p Prompt) (reply Reply) {
			for letter, value := range map[string]float64{"B": -2, "C": -1.2, "D": -2} {
				if strings.Contains(p.Text, letter+". Cy") {
					value += 0.1
				}
				reply.Logprobs = append(reply.Logprobs, trace.Logprob{Token: letter, Value: value})
			}
			return Reply{Logprobs: append(reply.Logprobs, trace.Logprob{Token: "A", Value: -9})}
		},
		"a server without log-probabilities": func(p Prompt) Reply {
			return Reply{Text: p.Text[strings.Index(p.Text, ". Cy")-1:][:1]}
		},
	} {
		for _, order := range [][]int{{0, 1, 2}, {2, 0, 1}, {1, 2, 0}} {
			retriever := &retriever{model: model, index: newIndex(strings.Join(sentences, " "))}
			if got, ok, err := retriever.choose(t.Context(), "Tern", "the maker of Tern", order); got != 2 || !ok || err != nil {
				t.Errorf("%s, in the order %v: chose %d, %v, %v", name, order, got, ok, err)
			}
		}
	}
}

func TestAnAnswerInAFullSentenceNeedsItsNewWordsInTheText(t *testing.T) {
	const text = "Tern was launched in 1931. Pim called Tern a leaky old tub. Gannet was launched in 1950."
	for _, c := range []struct{ question, answer, quote string }{
		{"What did Pim describe Tern as?", "Pim described Tern as a leaky tub", "Pim called Tern a leaky old tub."},
		{"What did Pim describe Tern as?", "Pim described Tern as a fine ship", ""},
		{"What did Pim describe Tern as?", "Pim did describe Tern", ""},
		{"Was Tern or Gannet launched first?", "Tern was launched first", "Tern was launched in 1931."},
		{"Was Tern or Gannet launched first?", "Nothing says whether Tern was launched first", ""},
	} {
		model := &reader{context: text, rules: [][2]string{{"Tern", "Answer: " + c.answer}}}
		got, err := infoQARetrieve(t.Context(), Problem{Context: text, Question: c.question, Wording: tasks.PlainWording()}, model)
		if answered := got.Outcome == trace.Answered; err != nil || answered != (c.quote != "") || answered && (got.Answer != c.answer || got.Steps[0].Quote != c.quote) {
			t.Errorf("%s: got %+v, %v", c.answer, got, err)
		}
	}
}
