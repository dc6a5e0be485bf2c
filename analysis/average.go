package analysis

import (
	"math"
	"slices"
)

// A Block is the cells at some hop counts and some lengths.
type Block struct {
	Hops, Lengths []int
}

// Headline is the block of the paper's overall average: 2 to 4 hops at every length.
// If the grid lacks one of those, it is the grid's own hop counts from 2 up. If there
// are none either, it is all of them.
func (g Grid) Headline() Block {
	hops := slices.DeleteFunc(slices.Clone(g.Hops), func(h int) bool { return h < 2 })
	paper := []int{2, 3, 4}
	if len(hops) >= len(paper) && slices.Equal(hops[:len(paper)], paper) {
		hops = paper
	} else if len(hops) == 0 {
		hops = g.Hops
	}
	return Block{hops, g.Lengths}
}

// Blocks lists the averages under Table 2: the headline, each hop count, and each
// length. It leaves out a block that is a single cell or is listed already.
func (g Grid) Blocks() []Block {
	headline := g.Headline()
	candidates := []Block{headline}
	for _, hops := range g.Hops {
		candidates = append(candidates, Block{[]int{hops}, g.Lengths})
	}
	for _, length := range g.Lengths {
		candidates = append(candidates, Block{headline.Hops, []int{length}})
	}
	var blocks []Block
	for _, b := range candidates {
		listed := slices.ContainsFunc(blocks, func(o Block) bool { return slices.Equal(o.Hops, b.Hops) && slices.Equal(o.Lengths, b.Lengths) })
		if len(b.Hops)*len(b.Lengths) > 1 && !listed {
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// Shared is the headline block without the lengths at which any of the grids lacks
// a score for one of its methods, so that all are compared on the same cells.
func Shared(grids ...Grid) Block {
	block := grids[0].Headline()
	isIncomplete := func(length int) bool {
		for _, g := range grids {
			for _, method := range g.Methods {
				if g.cells(method, Block{block.Hops, []int{length}}) == nil {
					return true
				}
			}
		}
		return false
	}
	block.Lengths = slices.DeleteFunc(slices.Clone(block.Lengths), isIncomplete)
	return block
}

// cells returns a method's scores in a block, or nil if one is missing.
func (g Grid) cells(method string, block Block) []*Score {
	var cells []*Score
	for _, hops := range block.Hops {
		for _, length := range block.Lengths {
			score := g.At(method, hops, length)
			if score == nil || !score.F1.Known() {
				return nil
			}
			cells = append(cells, score)
		}
	}
	return cells
}

// Average is the mean of a method's cells in a block, each with equal weight. It
// is withheld if any of them has no score.
func (g Grid) Average(method string, block Block) Estimate {
	cells := g.cells(method, block)
	if cells == nil {
		return withheld()
	}
	if len(cells) == 1 {
		return cells[0].F1
	}
	var byChain clustered
	var byCell average
	n := 0
	for _, cell := range cells {
		byCell.add(cell.F1.Value)
		n += cell.F1.N
		for _, trial := range cell.trials {
			byChain.add(trial.chain, trial.f1, 1/float64(len(cell.trials)))
		}
	}
	if byChain.n == 0 { // a bare score table has no trials, and so gives no interval
		return Estimate{byCell.value(), math.NaN(), math.NaN(), n}
	}
	return byChain.estimate(errorRate)
}
