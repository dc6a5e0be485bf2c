package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"fano/tasks"
)

// An unscorable is why a sound record of a published dataset is left out. The
// user cannot be asked to mend those.
type unscorable string

func (u unscorable) Error() string { return string(u) }

const (
	noGold       unscorable = "a gold paragraph missing from the context"
	unanswerable unscorable = `"answerable": false`
	impossible   unscorable = "no answer, as SQuAD 2.0 has for a question that its passage does not settle"
	noWords      unscorable = "an answer of only articles or punctuation, which no reply could match"
)

// published holds the fields of HotpotQA, 2WikiMultiHopQA, MuSiQue, LongBench and FlashRAG.
type published struct {
	OwnID           scalar          `json:"_id"`
	SupportingFacts json.RawMessage `json:"supporting_facts"`
	Evidences       json.RawMessage `json:"evidences"`
	AnswerID        json.RawMessage `json:"answer_id"`

	Paragraphs    json.RawMessage `json:"paragraphs"`
	Decomposition json.RawMessage `json:"question_decomposition"`
	Aliases       scalars         `json:"answer_aliases"`
	Answerable    *bool           `json:"answerable"`

	Input   json.RawMessage `json:"input"`
	Dataset json.RawMessage `json:"dataset"`

	Metadata json.RawMessage `json:"metadata"`
}

func absent(field json.RawMessage) bool { return field == nil || string(field) == "null" }

// fill tells the layout by its fields, and completes the sample from them. A published
// layout sets its dataset's own rule.
func (p published) fill(s *sample, f fields) (err error) {
	s.ID = cmp.Or(s.ID, string(p.OwnID))
	s.Answers = slices.Concat(s.Answers, p.Aliases)
	context := p.contextIn(f)
	switch {
	case p.Answerable != nil && !*p.Answerable:
		return unanswerable
	case absent(f.first("context")) && !absent(p.Paragraphs):
		err = p.fromMuSiQue(&s.Sample)
	case absent(context):
	default:
		err = p.readContext(s, context)
	}
	if err == nil && s.Question == "" && json.Unmarshal(p.Input, &s.Question) == nil {
		err = p.fromLongBench(s)
	}
	hasAnswer := strings.TrimSpace(strings.Join(s.Answers, "")) != ""
	if s.gold.inSQuADLayout || f.has(inSQuADLayout) {
		// Questions on one passage are not independent.
		s.BaseChain = cmp.Or(s.BaseChain, contentID(s.Context))
		s.Rule = cmp.Or(s.Rule, tasks.RuleSquad)
		if !hasAnswer {
			return impossible
		}
	}
	isPublished := absent(f.first("rule")) && s.Rule != "" // its layout has set the rule
	if err == nil && isPublished && hasAnswer && !canScore(&s.Sample) {
		return noWords
	}
	return err
}

// contextIn looks for the context under its names, and where FlashRAG keeps it.
func (p *published) contextIn(f fields) json.RawMessage {
	var flashRAG struct {
		Context         json.RawMessage `json:"context"`
		SupportingFacts json.RawMessage `json:"supporting_facts"`
	}
	if absent(f.first("context")) && json.Unmarshal(p.Metadata, &flashRAG) == nil && !absent(flashRAG.Context) {
		p.SupportingFacts = flashRAG.SupportingFacts
		return flashRAG.Context
	}
	return f.first(contextNames...)
}

// readContext takes text, a list of paragraphs, or titles with their sentences.
func (p published) readContext(s *sample, written json.RawMessage) error {
	context, err := unpacked("context", written)
	if err != nil {
		return err
	}
	var paragraphs []string
	switch {
	case json.Unmarshal(context, &s.Context) == nil:
		return nil
	case json.Unmarshal(context, &paragraphs) == nil && (len(paragraphs) > 0 || absent(p.SupportingFacts)):
		s.Context = strings.Join(paragraphs, paragraphBreak)
		return nil
	}
	err = fromHotpot(&s.Sample, context, p.SupportingFacts)
	if errors.Is(err, errNoParagraphs) && json.Unmarshal(written, &s.Context) == nil && json.Valid([]byte(s.Context)) {
		return nil // a JSON document that is asked about
	}
	s.Rule = cmp.Or(s.Rule, tasks.RuleHotpot)
	_ = json.Unmarshal(p.AnswerID, &s.answerID) // null where the answer is no entity
	s.isFirst2Wiki = p.Evidences != nil && p.AnswerID == nil
	return err
}

var errNoParagraphs = errors.New(`"context" is neither text, a list of text nor titles with their sentences; docs/data.md gives the layouts`)

func (p published) fromMuSiQue(s *tasks.Sample) error {
	type paragraph struct {
		Index ordinal `json:"idx"`
		Title string  `json:"title"`
		Text  string  `json:"paragraph_text"`
	}
	var paragraphs []paragraph
	var steps []struct {
		Answer  scalar   `json:"answer"`
		Support *ordinal `json:"paragraph_support_idx"`
	}
	if json.Unmarshal(p.Paragraphs, &paragraphs) != nil || !absent(p.Decomposition) && json.Unmarshal(p.Decomposition, &steps) != nil {
		return errors.New(`"paragraphs" or "question_decomposition" is not as MuSiQue has it; docs/data.md gives the layouts`)
	}
	var blocks []string
	for _, paragraph := range paragraphs {
		if paragraph.Text != "" {
			blocks = append(blocks, titled(paragraph.Title, paragraph.Text))
		}
	}
	s.Context = strings.Join(blocks, paragraphBreak)
	s.Hops = len(steps)
	s.Rule = cmp.Or(s.Rule, tasks.RuleSquad)
	for _, step := range steps {
		at := slices.IndexFunc(paragraphs, func(p paragraph) bool { return step.Support != nil && p.Index == *step.Support })
		if at < 0 || oneLine(paragraphs[at].Text) == "" {
			return noGold
		}
		s.Evidence = append(s.Evidence, oneLine(paragraphs[at].Text))
		s.Chain = append(s.Chain, string(step.Answer))
	}
	return nil
}

// fromHotpot reads HotpotQA's and 2Wiki's paragraphs. Titles may repeat.
func fromHotpot(s *tasks.Sample, context, supporting json.RawMessage) error {
	titles, paragraphs, ok := titledValues[[]string](context, "sentences", "content")
	if !ok {
		return errNoParagraphs
	}
	goldTitles, goldSentences, ok := titledValues[ordinal](supporting, "sent_id")
	if !ok && !absent(supporting) {
		return errors.New(`"supporting_facts" is not titles with sentence numbers; docs/data.md gives the layouts`)
	}
	var blocks []string
	for i, title := range titles {
		blocks = append(blocks, titled(title, strings.Join(paragraphs[i], " ")))
	}
	s.Context = strings.Join(blocks, paragraphBreak)
	for i := range goldTitles {
		goldTitles[i] = oneLine(goldTitles[i])
		at := slices.IndexFunc(titles, func(title string) bool { return oneLine(title) == goldTitles[i] })
		if at < 0 || oneLine(strings.Join(paragraphs[at], "")) == "" {
			return noGold
		}
		evidence := strings.Join(paragraphs[at], " ") // a few published numbers lie past the paragraph's end
		if n := int(goldSentences[i]); n >= 0 && n < len(paragraphs[at]) && oneLine(paragraphs[at][n]) != "" {
			evidence = paragraphs[at][n]
		}
		s.Evidence = append(s.Evidence, oneLine(evidence))
	}
	s.Hops = cmp.Or(len(slices.Compact(slices.Sorted(slices.Values(goldTitles)))), s.Hops)
	return nil
}

// titledValues reads [title, value] pairs, or parallel lists under "title" and one of the names.
func titledValues[T any](data json.RawMessage, names ...string) (titles []string, values []T, ok bool) {
	var pairs [][]json.RawMessage
	if json.Unmarshal(data, &pairs) == nil {
		titles, values = make([]string, len(pairs)), make([]T, len(pairs))
		for i, pair := range pairs {
			if len(pair) != 2 || json.Unmarshal(pair[0], &titles[i]) != nil || json.Unmarshal(pair[1], &values[i]) != nil {
				return nil, nil, false
			}
		}
		return titles, values, true
	}
	var lists map[string]json.RawMessage
	if json.Unmarshal(data, &lists) != nil {
		return nil, nil, false
	}
	ok = len(lists) == 0 || json.Unmarshal(lists["title"], &titles) == nil &&
		slices.ContainsFunc(names, func(name string) bool { return json.Unmarshal(lists[name], &values) == nil })
	return titles, values, ok && len(titles) == len(values)
}

// An ordinal is the number of a paragraph or a sentence, which may be written 1, 1.0 or "1".
type ordinal int

func (p *ordinal) UnmarshalJSON(data []byte) error {
	var text scalar
	if err := text.UnmarshalJSON(data); err != nil {
		return err
	}
	number, err := wholeNumber("place", text)
	*p = ordinal(number)
	return err
}

const paragraphBreak = "\n\n"

func titled(title, text string) string {
	return strings.TrimSpace(oneLine(title) + "\n" + oneLine(text))
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
