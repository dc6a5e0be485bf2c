package method

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"fano/internal/extract"
	"fano/internal/prose"
	"fano/runner/trace"
	"fano/tasks"
)

// infoQA is the paper's method (4.1) with its two ablations (5.3).
type infoQA struct {
	// decompose gives each hop calls of its own; without it one call does them all.
	decompose bool
	// prune drops each hop's reasoning and carries on a contracted question; without
	// it one conversation keeps all reasoning and the original question.
	prune bool
}

// A chain is InfoQA's state between calls.
type chain struct {
	model Model
	// problem holds the question that is left to answer.
	problem Problem
	// next is the coming hop's sub-question, if it is known already.
	next string
	// past is the last reply of the conversation that is kept without pruning.
	past  int
	steps []trace.Step
}

func (m infoQA) solve(ctx context.Context, p Problem, model Model) (Result, error) {
	sequential := len(p.Walk.Inputs) > 0
	switch {
	case sequential && m.decompose:
		return m.walk(ctx, p, model)
	case sequential:
		return solveOnce(ctx, p, model, "walk-in-one")
	case !m.decompose:
		return solveOnce(ctx, p, model, "infoqa-in-one")
	}
	c := &chain{model: model, problem: p}
	advance := c.keepEverything
	if m.prune {
		advance = c.contract
	}
	for range p.StepLimit {
		end, err := c.hop(ctx, advance)
		if err != nil {
			return Result{}, err
		}
		if end != nil {
			end.Steps = c.steps
			return *end, nil
		}
	}
	return Result{Outcome: trace.OutOfSteps, Steps: c.steps}, nil
}

// An advancer readies the chain for the hop after a finding, or returns its end.
type advancer func(ctx context.Context, reading Reply, finding Result) (*Result, error)

// hop finds one fact. It returns nil while more are needed.
func (c *chain) hop(ctx context.Context, advance advancer) (*Result, error) {
	question := c.problem.Question
	if c.next == "" {
		reply, err := ask(ctx, c.model, Prompt{Role: "decompose"}, "decompose", promptData{Problem: c.problem})
		if err != nil {
			return nil, err
		}
		c.next = questionIn(reply)
		if c.next == "" && reply.Cut != "" {
			return &Result{Outcome: reply.Cut}, nil
		}
	}
	// A model that names no smaller question takes this one for a single hop.
	step := trace.Step{SubQuestion: cmp.Or(c.next, question)}
	c.next = ""

	prompt := Prompt{Role: "answer", After: c.past}
	if c.past == 0 {
		prompt.Show = c.problem.Whole()
	}
	reading, err := ask(ctx, c.model, prompt, "single-hop", promptData{Problem: c.problem, Step: step})
	if err != nil {
		return nil, err
	}
	finding := reading.Result(step.SubQuestion)
	step.Finding = finding.Answer
	step.Quote = quoteIn(reading.Text, c.problem.Context, finding.Answer)
	c.steps = append(c.steps, step)
	if finding.Outcome != trace.Answered || sameWords(step.SubQuestion, question) {
		return &finding, nil
	}
	return advance(ctx, reading, finding)
}

// contract folds the finding into the question. Nothing else of the hop is kept.
func (c *chain) contract(ctx context.Context, _ Reply, finding Result) (*Result, error) {
	step := &c.steps[len(c.steps)-1]
	reply, err := ask(ctx, c.model, Prompt{Role: "contract"}, "contract", promptData{Problem: c.problem, Step: *step})
	if err != nil {
		return nil, err
	}
	reply.Text = beforeInventedExample(reply.Text)
	rest := questionIn(reply)
	switch {
	case rest == "" && reply.Cut != "":
		return &Result{Outcome: reply.Cut}, nil
	case rest == "" || saysDone.MatchString(reply.Text) || sameWords(rest, c.problem.Question) || sameWords(rest, step.SubQuestion):
		return &finding, nil // nothing was left to replace
	}
	step.Contracted = rest
	c.problem.Question = rest
	return nil, nil
}

// keepEverything asks, in the same conversation, for the next sub-question.
func (c *chain) keepEverything(ctx context.Context, reading Reply, finding Result) (*Result, error) {
	reply, err := ask(ctx, c.model, Prompt{Role: "decompose", After: reading.Number}, "decompose-next", promptData{Problem: c.problem})
	if err != nil {
		return nil, err
	}
	c.past = reply.Number
	c.next = questionIn(reply)
	result := reply.Result(c.problem.Question)
	switch {
	case c.next == "" && result.Outcome != trace.Unparsed && !saysDone.MatchString(reply.Text):
		return &result, nil
	case c.next == "" || sameWords(c.next, c.steps[len(c.steps)-1].SubQuestion):
		return &finding, nil // nothing new was asked
	}
	return nil, nil
}

var (
	saysDone      = regexp.MustCompile(`(?im)^\W*done\W*$`)
	questionLabel = regexp.MustCompile(`(?i)^[\s*_#>\d.)-]*((?:first|next|new|sub|rewritten|follow.?up)?[ -]*(?:sub)?[ -]*question)?[\s\d*_]*:[\s*_]*`)
)

// inventedExample is a further example, which a model may add to those of the prompt.
var inventedExample = regexp.MustCompile(`(?ms)^(?:New question:|Done\b).*?(^Question:)`)

// beforeInventedExample cuts such examples off, since their "Done" or their new
// question would be taken for the reply's own.
func beforeInventedExample(reply string) string {
	if at := inventedExample.FindStringSubmatchIndex(reply); at != nil {
		return reply[:at[2]]
	}
	return reply
}

// questionIn returns the question that a reply was asked to write, or "". A line
// labelled as a new question comes before one that merely repeats "Question:".
func questionIn(reply Reply) string {
	// The kinds of line, from the least trusted to the most.
	const (
		repeated = iota + 1
		unlabelled
		labelledNew
	)
	best, bestRank := "", 0
	if reply.Cut != "" {
		reply.Text = extract.WholeLines(reply.Text)
	}
	for line := range strings.Lines(reply.Text) {
		label := questionLabel.FindStringSubmatch(line)
		text, rank := strings.TrimSpace(line), unlabelled
		if label != nil {
			text, rank = line[len(label[0]):], labelledNew
			if strings.EqualFold(strings.TrimSpace(label[1]), "question") {
				rank = repeated
			}
		}
		text, _, isQuestion := strings.Cut(prose.WithoutListMarker(text), "?")
		text = strings.Trim(strings.ReplaceAll(text, "**", ""), " \r\n`\"“”")
		// Unlabelled text counts only with a question mark.
		if (isQuestion || rank == labelledNew && strings.Contains(text, " ")) && text != "" && rank > bestRank {
			best, bestRank = strings.TrimSuffix(text, ".")+"?", rank
		}
	}
	return best
}

// quoteIn returns a sentence of the reply that holds the finding and really
// stands in the context, or "".
func quoteIn(reply, context, finding string) string {
	var sentences []string
	for line := range strings.Lines(reply) {
		sentences = append(sentences, prose.Sentences(prose.WithoutListMarker(strings.TrimSpace(line)))...)
	}
	for _, sentence := range sentences {
		for piece := range strings.FieldsFuncSeq(sentence, func(r rune) bool { return strings.ContainsRune("\"“”*:>", r) }) {
			piece = strings.TrimSpace(piece)
			isSentence := strings.Count(piece, " ") >= 2+strings.Count(finding, " ") // two words more than the finding
			if finding != "" && isSentence && strings.Contains(piece, finding) && strings.Contains(context, piece) {
				return piece
			}
		}
	}
	return ""
}

func sameWords(a, b string) bool {
	return tasks.Normalize(norm.NFC.String(a)) == tasks.Normalize(norm.NFC.String(b))
}
