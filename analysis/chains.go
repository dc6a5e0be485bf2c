package analysis

import "math"

// Diagnoses looks up the diagnosis of a cell's trial on a sample.
type Diagnoses func(score *Score, sampleID string) Diagnosis

// Tally counts a method's mistakes and drifted questions over a whole grid.
type Tally struct {
	Wrong                 int
	Mistakes              map[Mistake]int
	Contractions, Drifted int
}

// Tally sums the diagnoses of a method's scored trials.
func (g Grid) Tally(method string, diagnoses Diagnoses) Tally {
	t := Tally{Mistakes: map[Mistake]int{}}
	g.eachDiagnosis(method, diagnoses, func(_ *Score, _ observation, d Diagnosis) {
		if d.Mistake != "" {
			t.Wrong++
			t.Mistakes[d.Mistake]++
		}
		t.Contractions += d.Contractions
		t.Drifted += d.Drifted
	})
	return t
}

func (g Grid) eachDiagnosis(method string, diagnoses Diagnoses, visit func(*Score, observation, Diagnosis)) {
	for _, score := range g.Scores() {
		if score.Method == method {
			for _, trial := range score.trials {
				visit(score, trial, diagnoses(score, trial.sample))
			}
		}
	}
}

// A Break says where a multi-call method lost the chains of one hop count.
type Break struct {
	Hops int
	// FirstWrong counts the trials by the first hop that they missed, from index 0.
	FirstWrong []int
	// StepError is ε: the misses over the hops that were tried from a right start.
	StepError Estimate
	// Success is the share of trials that found every hop.
	Success Estimate
	// Predicted is equation 10 with the ε of all hop counts, taken at each length.
	Predicted float64
}

// Breaks returns a Break for each hop count at which the method left steps.
func (g Grid) Breaks(method string, diagnoses Diagnoses) []Break {
	type sums struct {
		firstWrong         []int
		stepError, success clustered
		// lengths has an entry for each trial.
		lengths []int
	}
	byHops := map[int]*sums{}
	stepErrorByLength := map[int]*average{}
	g.eachDiagnosis(method, diagnoses, func(score *Score, trial observation, d Diagnosis) {
		if !d.Followed || score.Hops == 0 || d.FirstWrong > score.Hops {
			return
		}
		if byHops[score.Hops] == nil {
			byHops[score.Hops] = &sums{firstWrong: make([]int, score.Hops)}
		}
		if stepErrorByLength[score.Length] == nil {
			stepErrorByLength[score.Length] = &average{}
		}
		s := byHops[score.Hops]
		// A trial tries each hop up to its first miss. What follows has a wrong start, and does not count.
		tried, missed := float64(score.Hops), 0.0
		if d.FirstWrong > 0 {
			tried, missed = float64(d.FirstWrong), 1
			s.firstWrong[d.FirstWrong-1]++
		}
		s.stepError.add(trial.chain, missed/tried, tried)
		s.success.add(trial.chain, 1-missed, 1)
		s.lengths = append(s.lengths, score.Length)
		stepErrorByLength[score.Length].addTotal(missed, tried)
	})
	var breaks []Break
	for _, hops := range g.Hops {
		s := byHops[hops]
		if s == nil {
			continue
		}
		var predicted average
		for _, length := range s.lengths {
			predicted.add(ChainBound(stepErrorByLength[length].value(), hops))
		}
		b := Break{hops, s.firstWrong, s.stepError.estimate(errorRate), s.success.estimate(errorRate), predicted.value()}
		if len(byHops) == 1 { // ε would come from the very trials that it predicts
			b.Predicted = math.NaN()
		}
		breaks = append(breaks, b)
	}
	return breaks
}
