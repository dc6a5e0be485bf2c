package extract

import (
	"regexp"
	"strings"
)

// A marker announces an answer. Its value runs to the next marker or the end of the line.
type marker struct {
	pattern string
	// closes, if set, ends the value sooner. nests is what opens an inner pair.
	closes, nests string
	// aside means that it announces something other than the final answer.
	aside bool
}

const (
	// answerWord is "answer" in many languages. \b knows only ASCII.
	answerWord = `(?:\b(?:answer|(?:end)?antwort|antwoord|r[ée]ponse|respuesta|resposta|risposta|răspuns|svar|vastaus|válasz|odpowiedź|odpověď|odgovor|` +
		`cevap|yanıt|jawaban|jawapan|jibu|trả lời)|đáp án|ответ|відповідь|отговор|απάντηση|תשובה|الجواب|الإجابة|پاسخ|جواب|उत्तर|উত্তর|คำตอบ|答案|答え|回答|解答|答|정답|답변|답)`
	colon     = `["*_\pZ]*(?:[:：=]|[-–—] )[*_]*`
	otherKind = `\b(?:intermediate|sub|partial|previous|initial|original|incorrect|wrong|earlier)[ -]`
)

// Where two markers begin at one place, the first listed counts.
var (
	// firm markers count even in a reply that was cut off.
	firm = newMarkers(
		marker{pattern: `starts with "Answer:"`, aside: true}, // an echo of the instruction
		marker{pattern: otherKind + `answer(?: is)?` + colon, aside: true},
		marker{pattern: `\\boxed\{`, closes: "}", nests: "{"},
		marker{pattern: `\bfinish\[`, closes: "]", nests: "["},
		marker{pattern: `<answer>`, closes: "</answer>"},
		marker{pattern: `"(?:final.)?answer" *: *"`, closes: `"`},
		marker{pattern: answerWord + `(?: line| finale?)?(?: is| ist| lautet| est| es|是|为|は)?` + colon},
		marker{pattern: `\bfinal answer (?:is|would be|should be|remains)\b:?`},
		marker{pattern: `^\W*(?:(?:the )?final )?answer[^\pL\pN]*$`}, // a heading
	)
	// loose markers are sentences, which a model also writes on its way to the answer.
	loose = newMarkers(
		marker{pattern: otherKind + `answer`, aside: true},
		marker{pattern: `\banswer(?: to (?:the|this|your) (?:\pL+ )?question(?:,? ["“].{0,400}?["”],?)?)? (?:is|would be|must be|should be)\b`},
		marker{pattern: answerWord + `(?: finale?)?(?: (?:ist|lautet|est|es|é|è) |是|は)`},
	)
)

// markers finds any of a list in one pass.
type markers struct {
	list []marker
	any  *regexp.Regexp
}

func newMarkers(list ...marker) markers {
	var groups []string
	for _, m := range list {
		groups = append(groups, "("+m.pattern+")")
	}
	return markers{list, regexp.MustCompile("(?i)" + strings.Join(groups, "|"))}
}

// values returns what a line marks as the answer, in order.
func (ms markers) values(line string) (values []string) {
	matches := ms.any.FindAllStringSubmatchIndex(line, -1)
	for i, match := range matches {
		stop := len(line)
		if i+1 < len(matches) {
			stop = matches[i+1][0]
		}
		for group, m := range ms.list {
			if match[2*group+2] >= 0 && !m.aside {
				values = append(values, m.enclosed(line[match[1]:stop]))
			}
		}
	}
	return values
}

// enclosed returns text up to where the marker closes.
func (m marker) enclosed(text string) string {
	depth := 0
	for i := 0; i < len(text) && m.closes != ""; i++ {
		switch {
		case m.nests != "" && strings.HasPrefix(text[i:], m.nests):
			depth++
		case !strings.HasPrefix(text[i:], m.closes):
		case depth == 0:
			return text[:i]
		default:
			depth--
		}
	}
	return text
}

// HasMarker reports whether a reply announces an answer.
func HasMarker(reply string) bool { return firm.any.MatchString(reply) }
