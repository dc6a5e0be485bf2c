package study

import (
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"fano/analysis"
	"fano/analysis/paper"
	"fano/internal/pool"
	"fano/runner/trace"
)

// A Replication is the paper's scores for a model, and how that model was run here.
type Replication struct {
	Published analysis.Grid
	Model     trace.Model
	Settings  trace.Settings
}

// findReplication looks up the paper's scores, if the catalogue marked the model as one of the paper's.
func (s *Study) findReplication(runs []*pool.Run) error {
	if s.Task != paper.Task {
		return nil
	}
	published, err := paper.Scores()
	if err != nil {
		return err
	}
	for _, run := range runs {
		for _, model := range run.Manifest.Models {
			i := slices.IndexFunc(published, func(g analysis.Grid) bool { return strings.EqualFold(g.Model, model.Paper) })
			if i >= 0 && run.Label(model.Name) == s.Model {
				s.Replication = &Replication{published[i], model, run.Manifest.Settings}
			}
		}
	}
	return nil
}

// A Ranking sets the methods' mean F1 beside the paper's, on the cells that both have.
type Ranking struct {
	Block   analysis.Block
	Methods []string
	// Ours and Theirs have a mean for each method.
	Ours, Theirs []float64
}

// Ranking is empty without a Replication.
func (s *Study) Ranking() Ranking {
	if s.Replication == nil {
		return Ranking{}
	}
	published := s.Replication.Published
	r := Ranking{Block: analysis.Shared(s.Grid, published)}
	for _, method := range s.Methods {
		ours, theirs := s.Average(method, r.Block), published.Average(method, r.Block)
		if ours.Known() && theirs.Known() {
			r.Methods = append(r.Methods, method)
			r.Ours = append(r.Ours, ours.Value)
			r.Theirs = append(r.Theirs, theirs.Value)
		}
	}
	return r
}

// Correlation is Spearman's rank correlation. It is NaN for fewer than three methods,
// and if either side has all its means equal.
func (r Ranking) Correlation() float64 {
	if len(r.Methods) < 3 {
		return math.NaN()
	}
	return stat.Correlation(Ranks(r.Ours), Ranks(r.Theirs), nil)
}

// Ranks counts from 1 for the highest value. Equal values share their mean rank.
func Ranks(values []float64) []float64 {
	var ranks []float64
	for _, value := range values {
		rank := 0.5 // a value's tie with itself adds the other half
		for _, other := range values {
			if math.Abs(other-value) < 1e-9 {
				rank += 0.5
			} else if other > value {
				rank++
			}
		}
		ranks = append(ranks, rank)
	}
	return ranks
}
