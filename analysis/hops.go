package analysis

// HopsTaken says how many hops a multi-call method took on the questions of one hop count.
type HopsTaken struct {
	// Hops is how many the questions need.
	Hops int
	// Trials counts the scored trials by the hops that they took.
	Trials map[int]int
}

// HopsTaken has an entry for each known hop count, and none for a method that records no steps.
func (g Grid) HopsTaken(method string, diagnoses Diagnoses) []HopsTaken {
	byHops := map[int]map[int]int{}
	anySteps := false
	g.eachDiagnosis(method, diagnoses, func(score *Score, _ observation, d Diagnosis) {
		if byHops[score.Hops] == nil {
			byHops[score.Hops] = map[int]int{}
		}
		byHops[score.Hops][d.Steps]++
		anySteps = anySteps || d.Steps > 0
	})
	var all []HopsTaken
	for _, hops := range g.Hops {
		if anySteps && hops > 0 && byHops[hops] != nil {
			all = append(all, HopsTaken{hops, byHops[hops]})
		}
	}
	return all
}
