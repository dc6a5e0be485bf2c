package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"fano/analysis"
	"fano/internal/names"
	"fano/internal/pool"
	"fano/runner/trace"
)

// The explorer is the part of the page that leads from a cell to its trials and their calls.

// An entryKey names a trial for its anchor. Renaming the type or its fields would change
// the anchors, and break links into stored reports.
type entryKey struct {
	trace.Cell
	sample string
}

// anchor returns an id for a part of the page, which is the same in every report on a run.
func anchor(kind string, key any) string {
	return fmt.Sprintf("%s%.6x", kind, sha256.Sum256(fmt.Appendf(nil, "%#v", key)))
}

type cellView struct {
	ID, Title string
	Stored    int
	Trials    []*trialView
}

type trialView struct {
	trace.Trial
	ID, CellID, Title, Mistake string
	Prompts                    []string
}

type sampleView struct {
	trace.Sample
	Pieces []piece
	Trials []*trialView
}

// A piece of a context is the evidence of a Hop, or plain text if that is 0.
type piece struct {
	Text string
	Hop  int
}

// A storedSample is a sample of one run.
type storedSample struct {
	run *pool.Run
	trace.SampleKey
}

// explorer renders as many trials as fit in room bytes, and says which.
func (r *Report) explorer(room int) (template.HTML, string, error) {
	queue := r.trialsByPriority()
	for budget := room; ; {
		chosen := affordable(queue, budget)
		cells, samples, err := r.views(chosen)
		if err != nil {
			return "", "", err
		}
		var out strings.Builder
		if err := pageTemplate.ExecuteTemplate(&out, "explorer", map[string]any{"Cells": cells, "Samples": samples}); err != nil {
			return "", "", err
		}
		if out.Len() > room && len(chosen) > 0 { // escaping took more than was allowed for
			budget = int(0.9 * float64(budget) * float64(room) / float64(out.Len()))
			continue
		}
		selection := fmt.Sprintf("This page holds all %s.", names.Count(len(queue), "trial"))
		if len(chosen) < len(queue) {
			selection = fmt.Sprintf("This page holds %d of the %d trials: from each cell its first failures and its first successes in turn, "+
				"as far as they fit. Their mix says nothing about the score. \"fano show\" prints any trial.", len(chosen), len(queue))
		}
		return template.HTML(out.String()), selection, nil
	}
}

// trialsByPriority takes from every cell in turn, alternating failures and successes.
func (r *Report) trialsByPriority() []*pool.Entry {
	type ranked struct {
		entry *pool.Entry
		// turn is even for a cell's failures and odd for its successes.
		turn int
	}
	var all []ranked
	for _, s := range r.chapters {
		for _, score := range s.Scores() {
			nextFailure, nextSuccess := 0, 1
			bySample := slices.SortedFunc(slices.Values(r.pool.InCell(score.Cell)), func(a, b *pool.Entry) int { return cmp.Compare(a.SampleID, b.SampleID) })
			for _, e := range bySample {
				if e.ExactMatch {
					all = append(all, ranked{e, nextSuccess})
					nextSuccess += 2
				} else {
					all = append(all, ranked{e, nextFailure})
					nextFailure += 2
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.turn, b.turn) })
	queue := make([]*pool.Entry, len(all))
	for i := range all {
		queue[i] = all[i].entry
	}
	return queue
}

// affordable takes trials from the queue as far as their estimated HTML fits a budget in
// bytes. A sample's context is paid for by the first trial that needs it.
func affordable(queue []*pool.Entry, budget int) (chosen []*pool.Entry) {
	const frameBytes, bytesPerToken = 1200, 5
	paid := map[storedSample]bool{}
	for _, e := range queue {
		cost := frameBytes + e.TextBytes*11/10 // a tenth more for escaping
		sample := storedSample{e.Run, e.SampleKey()}
		if !paid[sample] {
			cost += frameBytes + bytesPerToken*e.ContextTokens
		}
		if cost <= budget {
			chosen = append(chosen, e)
			paid[sample] = true
			budget -= cost
		}
	}
	return chosen
}

// views reads the chosen trials and their samples again, now with their text.
func (r *Report) views(chosen []*pool.Entry) (cells []*cellView, samples []*sampleView, err error) {
	byCell := map[trace.Cell]*cellView{}
	for _, s := range r.chapters {
		for _, score := range s.Scores() {
			byCell[score.Cell] = &cellView{ID: anchor("c", score.Cell), Title: cellTitle(s, score), Stored: len(r.pool.InCell(score.Cell))}
			cells = append(cells, byCell[score.Cell])
		}
	}
	for _, run := range r.pool.Runs {
		wanted := map[string]*pool.Entry{}
		bySample := map[trace.SampleKey][]*trialView{}
		for _, e := range chosen {
			if e.Run == run {
				wanted[e.TrialID] = e
			}
		}
		for trial, err := range run.Trials() {
			if err != nil {
				return nil, nil, err
			}
			if e := wanted[trial.TrialID]; e != nil {
				cell := byCell[e.Cell]
				view := &trialView{Trial: trial, ID: anchor("t", entryKey{e.Cell, e.SampleID}), CellID: cell.ID, Title: cell.Title, Mistake: e.Diagnosis.Mistake.Words()}
				cell.Trials = append(cell.Trials, view)
				bySample[e.SampleKey()] = append(bySample[e.SampleKey()], view)
			}
		}
		for sample, err := range run.Samples() {
			if err != nil {
				return nil, nil, err
			}
			if trials := bySample[sample.SampleKey]; trials != nil {
				samples = append(samples, newSampleView(sample, trials))
			}
		}
	}
	for _, cell := range cells {
		slices.SortFunc(cell.Trials, func(a, b *trialView) int { return cmp.Compare(a.SampleID, b.SampleID) })
	}
	return cells, samples, nil
}

func cellTitle(s *chapter, score *analysis.Score) string {
	return fmt.Sprintf("%s: %s, %s", s.Title(), names.Method(score.Method), where(analysis.Block{Hops: []int{score.Hops}, Lengths: []int{score.Length}}))
}

func newSampleView(sample trace.Sample, trials []*trialView) *sampleView {
	for _, trial := range trials {
		for _, call := range trial.Calls {
			trial.Prompts = append(trial.Prompts, call.Brief(len(sample.Context)))
		}
	}
	return &sampleView{sample, markEvidence(sample.Context, sample.Evidence), trials}
}

// markEvidence cuts a context at its evidence. A sentence that serves twice keeps its first hop.
func markEvidence(context string, evidence []string) (pieces []piece) {
	type place struct{ start, stop, hop int }
	var places []place
	for i, sentence := range evidence {
		if at := strings.Index(context, sentence); at >= 0 {
			places = append(places, place{at, at + len(sentence), i + 1})
		}
	}
	slices.SortStableFunc(places, func(a, b place) int { return cmp.Compare(a.start, b.start) })
	done := 0
	for _, p := range places {
		if p.start >= done {
			pieces = append(pieces, piece{Text: context[done:p.start]}, piece{context[p.start:p.stop], p.hop})
			done = p.stop
		}
	}
	return append(pieces, piece{Text: context[done:]})
}
