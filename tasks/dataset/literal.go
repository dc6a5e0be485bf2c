package dataset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A table has no lists, so programs write one into a cell as JSON or as Python prints it.

var (
	// opensCollection matches how a list of text or a dict begins, which prose does not.
	opensCollection = regexp.MustCompile(`^(?:[\[({]\s*|(?:array|np\.str_)\()+['"]|^\[\s*\]$`)
	opensList       = regexp.MustCompile(`^(?:array\()?\[|^\{\s*'`)
)

// unpacked returns the list or dict that a text spells out, and any other value as it is.
func unpacked(field string, value json.RawMessage) (json.RawMessage, error) {
	// The first letter rules out most texts, which spares decoding every context twice.
	if len(value) < 2 || value[0] != '"' || !strings.ContainsRune("[({a \\", rune(value[1])) {
		return value, nil
	}
	var text string
	if err := json.Unmarshal(value, &text); err != nil {
		return nil, fmt.Errorf("%q: %w", field, err)
	}
	text = strings.TrimSpace(text)
	switch {
	case !opensCollection.MatchString(text):
		return value, nil
	case json.Valid([]byte(text)):
		return json.RawMessage(text), nil
	}
	if literal := pythonAsJSON(text); json.Valid(literal) {
		return literal, nil
	}
	if opensList.MatchString(text) {
		return nil, fmt.Errorf(`%q begins like a list or a dict but cannot be read as one, and may be cut short; write it as ["one", "two"]`, field)
	}
	return value, nil
}

// pythonToken matches a string, NumPy's note of a type, the start of a call, a word or a mark.
var pythonToken = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|dtype=(?:'[^']*'|\w+)|[\w.]+\(|[\w.+-]+|\S`)

var pythonWords = map[string]string{"None": "null", "nan": "null", "True": "true", "False": "false", "(": "["}

// pythonAsJSON translates what Python and NumPy print. The result is valid only if text was.
// It sets the commas itself, since NumPy leaves them out and Python allows a last one.
func pythonAsJSON(text string) []byte {
	var out []byte
	var closers []string // for each open parenthesis: a tuple's bracket, or nothing for a call
	afterValue := false
	for _, token := range pythonToken.FindAllString(text, -1) {
		last := len(closers) - 1
		switch {
		case token == "," || strings.HasPrefix(token, "dtype="):
		case len(token) > 1 && strings.HasSuffix(token, "("):
			closers = append(closers, "")
		case token == ")" && last >= 0:
			out = append(out, closers[last]...)
			closers = closers[:last]
			afterValue = true
		case token == "]" || token == "}" || token == ":":
			out = append(out, token...)
			afterValue = token != ":"
		default:
			if afterValue {
				out = append(out, ',')
			}
			if token == "(" {
				closers = append(closers, "]")
			}
			out = append(out, jsonToken(token)...)
			afterValue = token != "[" && token != "{" && token != "("
		}
	}
	return out
}

func jsonToken(token string) string {
	if len(token) < 2 || token[0] != '\'' && token[0] != '"' {
		return cmp.Or(pythonWords[token], token)
	}
	var text strings.Builder
	for rest := token[1 : len(token)-1]; rest != ""; {
		r, _, after, err := strconv.UnquoteChar(rest, token[0])
		if err != nil { // Python keeps the backslash of an escape that it does not know
			r, after = '\\', rest[1:]
		}
		text.WriteRune(r)
		rest = after
	}
	quoted, _ := json.Marshal(text.String()) // any string can be written
	return string(quoted)
}
