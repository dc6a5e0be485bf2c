package extract

import (
	"regexp"
	"strings"
)

// controlTokens are the shapes of the tokens that part a chat's turns. A server lets
// them through when it does not know them for the model's own.
var controlTokens = []string{
	`<\|[\w/-]{1,32}\|?>`,           // ChatML, Llama, Phi and gpt-oss; Gemma 4's <|turn>
	`<\w{1,32}\|>`,                  // Gemma 4's <turn|>
	`<｜[^<>｜]{1,32}｜>`,              // DeepSeek
	`</?(?:start|end)_of_\w{1,16}>`, // Gemma
	`</?s>`, `\[/?INST\]`,           // Mistral and Llama 2
	`\[\|\w{1,16}\|\]`, // EXAONE
	`<(?:seed:)?(?:bos|eos|eot|pad)>`, `<(?:extra_id|SPECIAL)_\d+>`, `\[END FINAL RESPONSE\]`,
}

var (
	controlToken = regexp.MustCompile(strings.Join(controlTokens, "|"))
	// opening is what is left of a turn's header once its tokens are gone.
	opening = regexp.MustCompile(`^\s*(?:(?:assistant|model)\n)?\s*`)
	// Some tokens frame a part of the turn, and do not end it.
	withoutFrames = strings.NewReplacer(
		"<|begin_of_box|>", `\boxed{`, "<|end_of_box|>", "}", // GLM
		"<|begin_of_solution|>", "", "<|START_RESPONSE|>", "",
	)
)

// ownTurn returns the first text that stands between control tokens, and reports whether one ends it.
func ownTurn(reply string) (turn string, ended bool) {
	if !strings.ContainsAny(reply, "<[") { // every token opens with one of these
		return reply, false
	}
	reply = withoutFrames.Replace(reply)
	start := 0
	for _, token := range controlToken.FindAllStringIndex(reply, -1) {
		turn = reply[start:token[0]]
		if body := opening.ReplaceAllString(turn, ""); body != "" && body != "assistant" {
			return body, true
		}
		start = token[1]
	}
	if start == 0 {
		return reply, false
	}
	return opening.ReplaceAllString(reply[start:], ""), false
}
