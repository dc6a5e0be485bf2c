package analysis

import (
	"math/rand/v2"
	"slices"
)

// A position is a point of the unit cube, which each kind of curve maps to its parameters.
type position [3]float64

// An effort is how long a search goes on.
type effort struct{ restarts, generations int }

var (
	thorough = effort{restarts: 4, generations: 150}
	// quick serves the many refits of a bootstrap, which start at a known optimum.
	quick = effort{restarts: 1, generations: 50}
)

// minimise is seeded differential evolution (rand/1/bin). A mean absolute error
// has kinks and plateaus, on which simplex and gradient searches stall. The known
// positions join each first generation.
func minimise(loss func(position) float64, e effort, known ...position) (best position, least float64) {
	const population, crossover = 30, 0.9
	random := rand.New(rand.NewPCG(1, 1))
	for restart := range e.restarts {
		var points [population]position
		var losses [population]float64
		for i := range points {
			// A point is drawn even if a known one replaces it, so the other points stay the same.
			points[i] = position{random.Float64(), random.Float64(), random.Float64()}
			if i < len(known) {
				points[i] = known[i]
			}
			losses[i] = loss(points[i])
		}
		for step := range e.generations * population {
			i := step % population
			scale := 0.4 + 0.4*random.Float64()
			base, from, to := points[random.IntN(population)], points[random.IntN(population)], points[random.IntN(population)]
			mutant := points[i]
			for d := range mutant {
				if random.Float64() < crossover {
					mutant[d] = min(max(base[d]+scale*(to[d]-from[d]), 0), 1)
				}
			}
			if l := loss(mutant); l <= losses[i] {
				points[i], losses[i] = mutant, l
			}
		}
		if l := slices.Min(losses[:]); restart == 0 || l < least {
			best, least = points[slices.Index(losses[:], l)], l
		}
	}
	return best, least
}
