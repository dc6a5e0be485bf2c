package mhqa

import (
	"slices"

	"fano/tasks/internal/seeded"
)

// wideEnough is the number of chains up to which more chains are preferred to
// a second branch at each entity. It keeps a blind guess well under 30%.
const wideEnough = 6

// A chain is the entities that the asked relations lead through, with a
// sentence for each hop.
type chain struct {
	entities  []string
	sentences []span
}

func newChain(entities []string, wordings []span) chain {
	sentences := make([]span, len(wordings))
	for i, wording := range wordings {
		sentences[i] = withNames(wording, entities[i], entities[i+1])
	}
	return chain{entities, sentences}
}

func (c chain) end() string { return c.entities[len(c.entities)-1] }

// A web is parallel chains, of which the first is the gold one, and the branches
// that cross between them under rival relations. Chains and branches are drawn
// by the same rules wherever they lie, so nothing but the question tells the
// gold chain from a decoy.
type web struct {
	chains   []chain
	branches []span
}

// weave builds the web around a base chain. Its distractors take up to budget
// tokens, but are at least one chain, and the whole takes at most length.
func weave(s seeded.Stream, base baseChain, budget, length int) web {
	t := base.template
	gold := base.wordings
	decoy := t.drawWordings(s)
	if totalTokens(gold)+totalTokens(decoy) > length {
		gold, decoy = t.shortestWordings(), t.shortestWordings()
	}
	w := web{chains: []chain{
		newChain(base.entities, gold),
		newChain(base.namer.draw(s, t.kinds()), decoy),
	}}
	budget = min(budget, length-totalTokens(gold))
	room := budget - totalTokens(decoy)
	width := plannedWidth(t, budget)
	for len(w.chains) < width {
		wordings := t.drawWordings(s)
		if totalTokens(wordings) > room {
			break
		}
		room -= totalTokens(wordings)
		w.chains = append(w.chains, newChain(base.namer.draw(s, t.kinds()), wordings))
	}
	// Each rival needs a chain of its own to lead to, so a lone decoy stays apart.
	if len(w.chains) > rivalCount {
		w.branches = drawBranches(s, t, w.chains, room)
	}
	return w
}

// plannedWidth is the number of chains, the gold one included, that leaves a
// fitting part of the budget for branches.
func plannedWidth(t template, budget int) int {
	chainParts, branchParts := 0, 0
	for _, l := range t {
		chainParts += l.asked.meanParts()
		for _, rival := range l.rivals {
			branchParts += rival.meanParts()
		}
	}
	total := budget*partsPerToken + chainParts
	// Rounding up leaves the last few branches out, rather than the budget unspent.
	withAllBranches := total/(chainParts+branchParts) + 1
	withOneBranch := total / (chainParts + branchParts/rivalCount)
	return max(rivalCount+1, withAllBranches, min(withOneBranch, wideEnough))
}

// drawBranches fills room with branches. At each hop, a rival relation leads
// from every chain to the one a fixed distance further round, so each entity is
// its subject once and its object once. Every entity gets a first branch before
// any gets a second.
func drawBranches(s seeded.Stream, t template, chains []chain, room int) []span {
	var rounds [rivalCount][]span
	for hop, l := range t {
		rivals := l.rivals
		seeded.Shuffle(s, rivals[:])
		for round, distance := range drawDistances(s, len(chains)) {
			for i, from := range chains {
				to := chains[(i+distance)%len(chains)]
				branch := withNames(seeded.Pick(s, rivals[round]), from.entities[hop], to.entities[hop+1])
				rounds[round] = append(rounds[round], branch)
			}
		}
	}
	var branches []span
	for _, round := range rounds {
		seeded.Shuffle(s, round)
		for _, branch := range round {
			room -= branch.tokens
			if room < 0 {
				return branches
			}
			branches = append(branches, branch)
		}
	}
	return branches
}

// drawDistances returns a different distance, from 1 to width-1, for each rival.
func drawDistances(s seeded.Stream, width int) []int {
	var distances []int
	for len(distances) < rivalCount {
		if distance := 1 + s.Below(width-1); !slices.Contains(distances, distance) {
			distances = append(distances, distance)
		}
	}
	return distances
}

func (w web) distractors() []span {
	sentences := slices.Clone(w.branches)
	for _, decoy := range w.chains[1:] {
		sentences = append(sentences, decoy.sentences...)
	}
	return sentences
}
