package mhqa

import (
	"fmt"
	"math"
	"slices"

	"fano/tasks"
	"fano/tasks/internal/seeded"
)

// A generator builds the samples of one cell.
type generator struct {
	Config
	library *library
}

// A baseChain is what all cells share at one index, cut to a cell's hops.
type baseChain struct {
	id       string
	template template
	entities []string
	wordings []span
	order    []int
	// namer has the gold names set aside.
	namer namer
}

func (g generator) id(index int) string {
	return fmt.Sprintf("%s-d%g-s%d-h%d-l%d-%04d", g.idPrefix(), g.Distractors, g.Seed, g.Hops, g.Length, index)
}

// Stored runs know plain samples by ids and variants that do not mention their names.
func (g generator) idPrefix() string {
	if g.Names == PlainNames {
		return Name
	}
	return Name + "-" + g.Names
}

func (g generator) variant() string {
	variant := fmt.Sprintf("distractors=%g", g.Distractors)
	if g.Names == PlainNames {
		return variant
	}
	return variant + namesInVariant + g.Names
}

func (g generator) baseChain(index int) baseChain {
	// Templates take turns, from a seeded start, so that any run covers them evenly.
	templates := g.library.templates
	first := seeded.New(fmt.Sprintf("%s-s%d", Name, g.Seed)).Below(len(templates))
	t := templates[(first+index%len(templates))%len(templates)]

	id := fmt.Sprintf("%s-s%d-%04d", g.idPrefix(), g.Seed, index)
	s := seeded.New(id)
	names := g.library.names.newNamer()
	// All links are drawn before any is cut, so that the hop count changes nothing.
	entities := names.draw(s, t.kinds())
	wordings := t.drawWordings(s)
	return baseChain{
		id:       id,
		template: t[:g.Hops],
		entities: entities[:g.Hops+1],
		wordings: wordings[:g.Hops],
		order:    evidenceOrder(s, g.Hops),
		namer:    names,
	}
}

// distractorBudget is Length × min(Distractors × (1 + 0.6(Hops-1)), 0.8), worked
// out in integers so that every platform rounds alike.
func (g generator) distractorBudget() int {
	const whole = 10_000_000
	share := int64(math.Round(g.Distractors*(whole/10))) * int64(10+6*(g.Hops-1))
	return int(int64(g.Length) * min(share, whole*8/10) / whole)
}

func (g generator) sample(index int) (tasks.Sample, error) {
	if index < 0 {
		return tasks.Sample{}, fmt.Errorf("sample index %d is negative", index)
	}
	base := g.baseChain(index)
	s := seeded.New(g.id(index))
	w := weave(s, base, g.distractorBudget(), g.Length)
	gold := w.chains[0]

	distractors := w.distractors()
	seeded.Shuffle(s, distractors)
	room := g.Length - totalTokens(gold.sentences) - totalTokens(distractors)
	filler := seeded.Riffle(s, distractors, drawNoise(s, g.library.frames, room))

	evidence := make([]string, g.Hops) // in reasoning order
	stated := make([]span, g.Hops)     // in the context's order
	for i, hop := range base.order {
		evidence[hop] = gold.sentences[hop].text
		stated[i] = gold.sentences[hop]
	}
	sentences := interleave(stated, filler)

	var decoys []string
	for _, decoy := range w.chains[1:] {
		decoys = append(decoys, decoy.end())
	}
	slices.Sort(decoys)

	context := paragraphs(s, sentences)
	answers, rule := g.library.names.scoring(gold.end(), context)
	return tasks.Sample{
		ID:            g.id(index),
		Task:          Name,
		Variant:       g.variant(),
		Hops:          g.Hops,
		Length:        g.Length,
		Context:       context,
		Question:      base.template.question(gold.entities[0]),
		Answers:       answers,
		Evidence:      evidence,
		Chain:         gold.entities[1:],
		BaseChain:     base.id,
		Decoys:        decoys,
		Chance:        1 / float64(len(w.chains)),
		Rule:          rule,
		ContextTokens: totalTokens(sentences),
	}, nil
}
