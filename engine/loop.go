package engine

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// A reply is looping when its tail is one passage written loopRepeats times
// running, over at least loopBytes. Good replies do restate a line or a list
// once or twice.
const (
	loopRepeats   = 4
	loopBytes     = 400
	longestPeriod = 3000
	checkEvery    = 32 // bytes
	// Servers before 0.30 stop a reply after 31 equal tokens.
	stuckTokens = 30
)

// A counter that opens a line, as in "12." or "Step 12:", goes up while the rest repeats.
var lineCounter = regexp.MustCompile(`^([\s*#>-]*(?:\pL[\pL -]{0,20})?)\d+([.:)*]+\s*\S)`)

// A loopGuard watches a reply grow.
type loopGuard struct {
	lines   []byte // the finished lines, without their counters
	line    []byte // the line being written
	checked int    // the length at the last check

	token   string
	repeats int
}

func (g *loopGuard) add(token string) {
	if trimmed := strings.TrimSpace(token); trimmed == g.token {
		g.repeats++
	} else {
		g.token = trimmed
		g.repeats = 1
	}
	for part := range strings.Lines(token) {
		g.line = append(g.line, part...)
		if strings.HasSuffix(part, "\n") {
			g.lines = append(g.lines, lineCounter.ReplaceAll(g.line, []byte("$1$2"))...)
			g.line = g.line[:0]
		}
	}
}

func (g *loopGuard) stuckOnOneToken() bool { return g.repeats >= stuckTokens }

// looping reports whether the reply has fallen into a loop. Repetition that
// stands in the prompt is being copied, and is none.
func (g *loopGuard) looping(prompt []Message) bool {
	if len(g.lines)+len(g.line) < g.checked+checkEvery {
		return false
	}
	g.checked = len(g.lines) + len(g.line)
	for _, text := range [][]byte{g.lines, g.line} {
		if tail := repeatingTail(text); tail != nil {
			return !slices.ContainsFunc(prompt, func(m Message) bool {
				return m.Role != "assistant" && strings.Contains(m.Content, string(tail))
			})
		}
	}
	return false
}

// repeatingTail returns the end of text if that is periodic for long enough.
func repeatingTail(text []byte) []byte {
	for period := 1; period <= longestPeriod; period++ {
		span := max(loopRepeats*period, loopBytes)
		if span > len(text) {
			break
		}
		if tail := text[len(text)-span:]; bytes.Equal(tail[period:], tail[:span-period]) {
			return tail
		}
	}
	return nil
}
