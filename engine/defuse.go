package engine

import "regexp"

var controlToken = regexp.MustCompile(`<(\|\w+\||(?:start|end)_of_(?:turn|image)|[be]os|/?think)>`)

// Defuse puts a space into whatever looks like a control token, such as
// <|im_end|>. A server would obey it instead of showing it to the model as text.
func Defuse(text string) string {
	return controlToken.ReplaceAllString(text, "< $1>")
}
