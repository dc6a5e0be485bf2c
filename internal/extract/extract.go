// Package extract reads the answer in a model's reply. It is the same for every
// method, and sees the reply and the question, never the gold answer.
//
// It has four stages, each in a file with its table, and each linear in the reply:
//
//  1. thinking.go takes out the thinking;
//  2. control.go cuts at the control token that ends the model's turn;
//  3. find.go finds the answer;
//  4. tidy.go strips what stands around it.
package extract

import "strings"

// Answer returns the answer in a reply, or "". In a reply that is not finished, only
// a marked answer on a whole line counts.
func Answer(reply, question string, finished bool) string {
	said, ended := Said(reply)
	finished = finished || ended
	if !finished {
		said = WholeLines(said)
	}
	for candidate := range candidates(said, question, finished) {
		if answer := tidy(candidate, question); answer != "" {
			return answer
		}
	}
	return ""
}

// Said returns a reply without its thinking, up to the end of the model's turn. It
// reports whether a control token marked that end, so that nothing before it was cut off.
func Said(reply string) (said string, ended bool) {
	said, _ = SplitThinking(reply)
	return ownTurn(said)
}

// WholeLines drops the last line of a reply that was cut off within it.
func WholeLines(reply string) string { return reply[:strings.LastIndexByte(reply, '\n')+1] }
