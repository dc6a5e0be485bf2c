package prose

import (
	"strings"
	"unicode"
)

// A pair is a kind of quotes or brackets.
type pair struct{ opens, closes string }

var (
	// These mean nothing alone, so one without its partner is dropped too.
	quotesAndBrackets = []pair{
		{`"`, `"`}, {"“", "”"}, {"„", "“"}, {"„", "”"}, {"‚", "‘"}, {"«", "»"}, {"»", "«"}, {"‹", "›"},
		{"「", "」"}, {"『", "』"}, {"《", "》"}, {"〈", "〉"}, {"【", "】"}, {"[", "]"}, {"{", "}"},
	}
	// These can mean something alone, as in "$5", "<5" or "Jones'", and go only as a pair.
	onlyTogether = []pair{{"(", ")"}, {"（", "）"}, {"'", "'"}, {"‘", "’"}, {"<", ">"}, {"$", "$"}}
)

// maxLayers is far more decoration than a model writes. The limit keeps the time linear.
const maxLayers = 12

// TrimDecoration strips markup, emoji, quotes, brackets and a full stop from around text.
func TrimDecoration(text string) string {
	for range maxLayers {
		trimmed := trimPair(trimFullStop(trimMarkup(text)))
		if trimmed == text {
			break
		}
		text = trimmed
	}
	return text
}

func trimMarkup(text string) string {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return isMarkup(r) || r == '#' })
	return strings.TrimRightFunc(text, func(r rune) bool { return isMarkup(r) || strings.ContainsRune(",;，、；．"+otherFullStops, r) })
}

func isMarkup(r rune) bool {
	isEmoji := unicode.In(r, unicode.So, unicode.Variation_Selector) && !strings.ContainsRune("°℃℉♭№", r)
	return isEmoji || unicode.IsSpace(r) || strings.ContainsRune("*_`:：", r)
}

func trimFullStop(text string) string {
	// A letter alone, as in "B.", is no initial.
	if EndsInAbbreviation(text) && len(text) > 2 {
		return text
	}
	return strings.TrimSuffix(text, ".")
}

func trimPair(text string) string {
	for _, pairs := range [][]pair{quotesAndBrackets, onlyTogether} {
		for _, p := range pairs {
			if inner, ok := p.around(text); ok {
				return inner
			}
		}
	}
	for _, p := range quotesAndBrackets {
		if rest, ok := strings.CutPrefix(text, p.opens); ok && !hasPartner(rest, p.opens) {
			return rest
		}
		if rest, ok := strings.CutSuffix(text, p.closes); ok && !hasPartner(rest, p.closes) {
			return rest
		}
	}
	return text
}

// around returns what a pair encloses, if that is all of text: “A” and “B” is two pairs.
func (p pair) around(text string) (inner string, ok bool) {
	inner, opened := strings.CutPrefix(text, p.opens)
	inner, closed := strings.CutSuffix(inner, p.closes)
	firstCloses := strings.Index(inner, p.closes)
	return inner, opened && closed && (firstCloses < 0 || firstCloses >= strings.Index(inner, p.opens))
}

func hasPartner(text, mark string) bool {
	for _, p := range quotesAndBrackets {
		if p.opens == mark && strings.Contains(text, p.closes) || p.closes == mark && strings.Contains(text, p.opens) {
			return true
		}
	}
	return false
}
