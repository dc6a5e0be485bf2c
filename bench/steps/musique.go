package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// A record is one question of MuSiQue, with the decomposition that its annotators wrote.
type record struct {
	ID         string `json:"id"`
	Question   string `json:"question"`
	Answerable bool   `json:"answerable"`
	Paragraphs []struct {
		Index int    `json:"idx"`
		Title string `json:"title"`
		Text  string `json:"paragraph_text"`
	} `json:"paragraphs"`
	Decomposition []struct {
		Question  string `json:"question"`
		Answer    string `json:"answer"`
		Paragraph int    `json:"paragraph_support_idx"`
	} `json:"question_decomposition"`
}

// readRecords returns the file's first answerable records of each hop count.
func readRecords(path string, each int) ([]record, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var records []record
	taken := map[int]int{}
	for decoder := json.NewDecoder(file); decoder.More(); {
		var r record
		if err := decoder.Decode(&r); err != nil {
			return nil, fmt.Errorf("%s is not MuSiQue's JSON Lines: %w", path, err)
		}
		if hops := len(r.Decomposition); r.Answerable && hops > 0 && taken[hops] < each {
			taken[hops]++
			records = append(records, r)
		}
	}
	if records == nil {
		return nil, fmt.Errorf("%s has no answerable record with a question_decomposition", path)
	}
	return records, nil
}

type hop struct {
	Question  string `json:"question"`
	Answer    string `json:"answer"`
	paragraph string
}

// hop returns a hop as a question that stands alone. The dataset writes "#1" for the
// first hop's answer, and some hops as "subject >> relation".
func (r record) hop(index int) hop {
	step := r.Decomposition[index]
	h := hop{Question: step.Question, Answer: step.Answer}
	for i, earlier := range r.Decomposition[:index] {
		h.Question = strings.ReplaceAll(h.Question, fmt.Sprint("#", i+1), earlier.Answer)
	}
	if subject, relation, found := strings.Cut(h.Question, " >> "); found {
		h.Question = fmt.Sprintf("What is the %s of %s?", relation, subject)
	}
	for _, p := range r.Paragraphs {
		if p.Index == step.Paragraph {
			h.paragraph = p.Title + "\n" + p.Text
		}
	}
	return h
}
