package runner

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"math"

	"fano/engine"
	"fano/runner/trace"
	"fano/tasks"
)

// These hashes are part of the stored format: changing one orphans every run.

// digest hashes fields, each after its length so that no two lists collide.
func digest(fields ...any) []byte {
	hash := sha256.New()
	for _, field := range fields {
		text := fmt.Sprint(field)
		hash.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(text))))
		_, _ = io.WriteString(hash, text) // a hash never fails
	}
	return hash.Sum(nil)
}

func shortDigest(fields ...any) string { return hex.EncodeToString(digest(fields...)[:16]) }

func keyOf(series *tasks.Series, index int) trace.SampleKey {
	return trace.SampleKey{Task: series.Task, Variant: series.Variant, ID: series.ID(index)}
}

func trialID(model, method string, sample trace.SampleKey) string {
	return shortDigest(model, method, sample.Task, sample.Variant, sample.ID)
}

// shardOffset spreads the series' first samples over the shards, whatever else the grid holds.
func shardOffset(series *tasks.Series) int {
	return int(binary.LittleEndian.Uint16(digest(series.Task, series.Variant, series.Hops, series.Length)))
}

// callSeed depends on neither method nor model, so methods can share calls and
// models are compared on the same luck. It is never negative, which means random.
func callSeed(runSeed int64, sampleID string, path int) int32 {
	return int32(binary.LittleEndian.Uint32(digest(runSeed, sampleID, path)) & math.MaxInt32)
}

// callKey covers everything that changes a reply. The window does not.
func callKey(model trace.Model, turns []trace.Message, o trace.Options) string {
	fields := []any{model.Weights, model.Template, o.Temperature, o.TopP, o.TopK, o.MinP, o.Seed, o.MaxTokens, o.Think}
	if o.TopLogprobs > 0 {
		fields = append(fields, o.TopLogprobs)
	}
	for _, turn := range turns {
		fields = append(fields, turn.Role, turn.Text)
	}
	return shortDigest(fields...)
}

// formerRules are those that users' files had in the first release, in place of today's.
// A run goes on with them. "squad" was for a file that called its questions "input".
var formerRules = []map[tasks.Rule]tasks.Rule{
	{tasks.RuleText: tasks.RuleHotpot, tasks.RuleTextExact: tasks.RuleExact},
	{tasks.RuleText: tasks.RuleSquad, tasks.RuleTextExact: tasks.RuleExact},
}

func variantOf(series *tasks.Series) [2]string { return [2]string{series.Task, series.Variant} }

// storedSample builds a sample as the run holds it and the model sees it.
func (s *Session) storedSample(series *tasks.Series, index int) (sample trace.Sample, defused bool, err error) {
	built, err := series.Sample(index)
	if err != nil {
		return sample, false, err
	}
	built.Rule = cmp.Or(s.keptRules[variantOf(series)][built.Rule], built.Rule)
	sample = trace.Sample{
		SampleKey: keyOf(series, index), Hops: series.Hops, Length: series.Length,
		Context: engine.Defuse(built.Context), ContextTokens: built.ContextTokens, Question: engine.Defuse(built.Question),
		Answers: built.Answers, Evidence: built.Evidence, Chain: built.Chain, BaseChain: built.BaseChain, Decoys: built.Decoys,
		Chance: built.Chance, Rule: string(built.Rule),
	}
	sample.Digest = shortDigest(sample.Context, sample.Question, fmt.Sprintf("%q", sample.Answers), sample.Rule, sample.Hops, sample.Length)
	if built.Inputs != nil {
		sample.Start = engine.Defuse(built.Start)
		sample.Chunk = built.Chunk
		sample.StepQuestion = engine.Defuse(built.StepQuestion)
		for _, input := range built.Inputs {
			sample.Inputs = append(sample.Inputs, engine.Defuse(input))
		}
		for _, transition := range built.Transitions {
			sample.Transitions = append(sample.Transitions, trace.Transition(transition))
		}
		sample.Digest = shortDigest(sample.Digest, sample.Start, fmt.Sprintf("%q", sample.Inputs), sample.Chunk, sample.StepQuestion)
	}
	return sample, sample.Context != built.Context || sample.Question != built.Question, nil
}
