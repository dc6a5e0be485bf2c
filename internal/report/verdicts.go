package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/pool"
	"fano/internal/table"
	"fano/internal/verdict"
	"fano/plots"
	"fano/runner/trace"
)

// PrintVerdicts writes the comparisons' tables, or their rows for programs.
func (r *Report) PrintVerdicts(w io.Writer, format table.Format) error {
	if format.ForPrograms() {
		return r.verdictRows().Write(w, format)
	}
	return writeTables(w, format, r.verdictTables()...)
}

var resourceColumns = []string{"quantization", "size_gb", "memory_gb", "device", "cpu_share", "prefill_per_second", "decode_per_second", "seconds_per_right"}

// resourceCells gives a model's values for resourceColumns.
func resourceCells(c verdict.Contender, speeds analysis.Speeds) []any {
	load := c.LargestLoad()
	prefill, decode := speeds.Rates(c.Label)
	_, perRight := c.Seconds(speeds)
	memory := float64(load.Bytes) / 1e9
	if load.Bytes == 0 {
		memory = math.NaN()
	}
	return []any{
		c.Model.Quantization, fixed(float64(c.Model.Bytes)/1e9, 2), fixed(memory, 2), load.Device, score(1 - float64(load.GPUBytes)/float64(load.Bytes)),
		fixed(prefill, 0), fixed(decode, 1), fixed(perRight, 2),
	}
}

func (r *Report) verdictRows() table.Table {
	t := table.Table{Columns: append([]string{
		"base", "candidate", "verdict", "difference", "low", "high", "pairs", "margin", "base_f1", "candidate_f1", "chance", "lost", "gained",
		"base_flips", "further_pairs", "further_hours", "cells",
	}, resourceColumns...)}
	for _, c := range r.comparisons {
		for _, candidate := range c.Candidates {
			d := candidate.Difference
			t.Add(append([]any{
				c.Base.Label, candidate.Label, string(candidate.Verdict), d.Value, d.Low, d.High, d.N, c.Margin, candidate.Base, candidate.Candidate, candidate.Chance, candidate.Lost, candidate.Gained,
				float64(c.Flips) / float64(c.Reseeded), candidate.Further, c.FurtherHours(candidate, r.pool.Speeds), describeCells(candidate),
			}, resourceCells(candidate, r.pool.Speeds)...)...)
		}
	}
	return t
}

func (r *Report) verdictTables() (tables []table.Table) {
	for _, c := range r.comparisons {
		verdicts := table.Table{
			Title:   fmt.Sprintf("Against %s, with a margin of %v in F1", c.Base.Label, c.Margin),
			Columns: []string{"Candidate", "Verdict", "Base F1", "Its F1", "Floor", "Difference", "Low", "High", "Pairs", "Lost", "Gained"},
			Notes:   verdictFindings(c, r.pool.Speeds),
		}
		resources := table.Table{
			Title:   "Size and speed",
			Columns: []string{"Model", "Quantization", "GB", "Memory GB", "Device", "On CPU", "Prefill/s", "Decode/s", "Seconds per right"},
		}
		resources.Add(append([]any{c.Base.Label}, resourceCells(c.Base, r.pool.Speeds)...)...)
		for _, candidate := range c.Candidates {
			d := candidate.Difference
			verdicts.Add(candidate.Label, string(candidate.Verdict), score(candidate.Base), score(candidate.Candidate), score(candidate.Chance), fixed(d.Value, 3), fixed(d.Low, 3), fixed(d.High, 3), d.N, candidate.Lost, candidate.Gained)
			resources.Add(append([]any{candidate.Label}, resourceCells(candidate, r.pool.Speeds)...)...)
		}
		tables = append(tables, verdicts, resources)
	}
	return tables
}

// describeCells names the cells that a model's pairs come from.
func describeCells(c verdict.Contender) string {
	seen := map[trace.Cell]bool{}
	for _, pair := range c.Pairs {
		seen[pair.Base.Cell] = true
	}
	var groups, places, methods []string
	for _, cell := range slices.SortedFunc(maps.Keys(seen), func(a, b trace.Cell) int {
		return cmp.Or(cmp.Compare(a.Hops, b.Hops), cmp.Compare(a.Length, b.Length), names.CompareMethods(a.Method, b.Method), cmp.Compare(a.Task, b.Task), cmp.Compare(a.Variant, b.Variant))
	}) {
		groups = appendNew(groups, analysis.Grid{Task: cell.Task, Variant: cell.Variant}.TaskTitle())
		places = appendNew(places, where(analysis.Block{Hops: []int{cell.Hops}, Lengths: []int{cell.Length}}))
		methods = appendNew(methods, cell.Method)
	}
	if len(seen) == 0 {
		return ""
	}
	return fmt.Sprintf("%s with %s, at %s", strings.Join(groups, " and "), strings.Join(methods, ", "), strings.Join(places, "; "))
}

// appendNew appends text unless the list has it.
func appendNew(list []string, text string) []string {
	if slices.Contains(list, text) {
		return list
	}
	return append(list, text)
}

func conclusion(c *verdict.Comparison) string {
	if smallest, ok := c.SmallestGood(); ok {
		return "The smallest candidate that is good enough is " + smallest.Label
	}
	return "No candidate was shown to be good enough"
}

func verdictFindings(c *verdict.Comparison, speeds analysis.Speeds) []string {
	all := []string{conclusion(c) + "."}
	for _, candidate := range c.Candidates {
		switch hours := c.FurtherHours(candidate, speeds); {
		case candidate.Verdict == analysis.Worse:
			all = append(all, fmt.Sprintf("%s loses more than %v.", candidate.Label, c.Margin))
		case candidate.Verdict == analysis.GoodEnough && candidate.Base > 0.95:
			all = append(all, fmt.Sprintf("%s loses at most %v, but the base is at the ceiling here: harder cells could still tell them apart.", candidate.Label, c.Margin))
		case candidate.Verdict == analysis.GoodEnough:
			all = append(all, fmt.Sprintf("%s loses at most %v.", candidate.Label, c.Margin))
		case candidate.Difference.N == 0:
			all = append(all, fmt.Sprintf("%s has no pair to judge.", candidate.Label))
		case candidate.AtFloor && math.IsNaN(candidate.Further):
			all = append(all, fmt.Sprintf("%s cannot be called good enough: the base is not clearly above guessing. Choose easier cells.", candidate.Label))
		case math.IsNaN(candidate.Further):
			all = append(all, fmt.Sprintf("%s is so near the margin that the pairs needed cannot be told. A wider or narrower --margin would decide sooner.", candidate.Label))
		case math.IsNaN(hours):
			all = append(all, fmt.Sprintf("%s would take about %.0f further pairs.", candidate.Label, candidate.Further))
		default:
			all = append(all, fmt.Sprintf("%s would take about %.0f further pairs, or %s hours.", candidate.Label, candidate.Further, names.Number(hours)))
		}
	}
	if c.Reseeded > 0 {
		all = append(all, fmt.Sprintf("Under another seed the base changes its own score on %d of %d samples.", c.Flips, c.Reseeded))
	}
	if cells := describeCells(c.Base); cells != "" {
		all = append(all, fmt.Sprintf("This holds for the mean over %s. All intervals hold together 95%% of the time.", cells))
	}
	return all
}

func ladderFigure(c *verdict.Comparison, speeds analysis.Speeds) *plots.Figure {
	rung := func(candidate verdict.Contender, remark string) plots.Rung {
		_, decode := speeds.Rates(candidate.Label)
		return plots.Rung{Label: fmt.Sprintf("%s (%s)", candidate.Label, remark), Difference: candidate.Difference, Gigabytes: float64(candidate.Model.Bytes) / 1e9, TokensPerSecond: decode}
	}
	rungs := []plots.Rung{rung(c.Base, "base")}
	for _, candidate := range c.Candidates {
		rungs = append(rungs, rung(candidate, string(candidate.Verdict)))
	}
	return plots.Ladder(conclusion(c), rungs, c.Margin)
}

// A disagreement shows the last replies of a pair side by side.
type disagreement struct {
	Question, SampleID string
	Answers            []string
	Sides              [2]side
}

type side struct {
	Label, Reply string
	F1           float64
}

type disagreements struct {
	Title string
	List  []*disagreement
}

const (
	// maxDisagreements is how many the page shows for each candidate.
	maxDisagreements = 60
	// maxReplyBytes is how much it shows of the end of each reply.
	maxReplyBytes = 3000
)

// A storedTrial says where a trial's text is.
type storedTrial struct {
	run *pool.Run
	id  string
}

// disagreements returns the first pairs of each candidate whose scores differ. The pool
// holds no text, so their trials are read again.
func (r *Report) disagreements() ([]disagreements, error) {
	var all []disagreements
	// fill holds what is to be done with each trial once it has been read.
	fill := map[storedTrial][]func(trace.Trial){}
	for _, c := range r.comparisons {
		for _, candidate := range c.Candidates {
			var list []*disagreement
			for _, pair := range candidate.Pairs {
				if pair.Base.F1 == pair.Candidate.F1 || len(list) == maxDisagreements {
					continue
				}
				d := &disagreement{SampleID: pair.Base.SampleID}
				for i, e := range []*pool.Entry{pair.Base, pair.Candidate} {
					stored := storedTrial{e.Run, e.TrialID}
					fill[stored] = append(fill[stored], func(trial trace.Trial) {
						d.Question = trial.Question
						d.Answers = trial.Answers
						d.Sides[i] = side{e.Model, lastReply(trial), e.F1}
					})
				}
				list = append(list, d)
			}
			all = append(all, disagreements{fmt.Sprintf("%s: the first %d of %d disagreements with the base", candidate.Label, len(list), candidate.Lost+candidate.Gained), list})
		}
	}
	return all, r.visitTrials(fill)
}

// visitTrials reads the runs, and gives each trial to its visitors.
func (r *Report) visitTrials(visitors map[storedTrial][]func(trace.Trial)) error {
	if len(visitors) == 0 {
		return nil
	}
	for _, run := range r.pool.Runs {
		for trial, err := range run.Trials() {
			if err != nil {
				return err
			}
			for _, visit := range visitors[storedTrial{run, trial.TrialID}] {
				visit(trial)
			}
		}
	}
	return nil
}

func lastReply(trial trace.Trial) string {
	if len(trial.Calls) == 0 {
		return ""
	}
	reply := trial.Calls[len(trial.Calls)-1].Reply
	if len(reply) > maxReplyBytes {
		return "…" + strings.ToValidUTF8(reply[len(reply)-maxReplyBytes:], "")
	}
	return reply
}
