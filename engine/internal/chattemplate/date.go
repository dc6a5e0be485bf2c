package chattemplate

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// PinnedDate is the date that every model is told. Some chat templates write today's
// into every prompt. A run would then change its prompts at midnight, and two shards
// would differ by the day on which they ran.
var PinnedDate = time.Date(2025, time.July, 1, 12, 0, 0, 0, time.UTC)

// A DateFormat is one way in which a Jinja template writes the date.
type DateFormat struct {
	anyDate *regexp.Regexp
	pinned  string
}

// directives gives Go's layout and a pattern for each directive of strftime.
var directives = map[string]struct{ layout, pattern string }{
	"%Y": {"2006", `\d{4}`}, "%y": {"06", `\d\d`},
	"%m": {"01", `\d\d`}, "%-m": {"1", `\d\d?`}, "%B": {"January", `[A-Z][a-z]+`}, "%b": {"Jan", `[A-Z][a-z]{2}`},
	"%d": {"02", `\d\d`}, "%-d": {"2", `\d\d?`}, "%e": {"_2", `[ \d]\d`},
	"%A": {"Monday", `[A-Z][a-z]+day`}, "%a": {"Mon", `[A-Z][a-z]{2}`},
	"%H": {"15", `\d\d`}, "%I": {"03", `\d\d`}, "%M": {"04", `\d\d`}, "%S": {"05", `\d\d`}, "%p": {"PM", `[AP]M`},
	"%F": {time.DateOnly, `\d{4}-\d\d-\d\d`}, "%T": {time.TimeOnly, `\d\d:\d\d:\d\d`},
}

var (
	strftimeCall = regexp.MustCompile(`strftime_now\(\s*["']([^"']+)["']`)
	directive    = regexp.MustCompile(`%-?[A-Za-z]`)
)

// DateFormatsOf returns the ways in which a Jinja template writes today's date.
func DateFormatsOf(jinja string) []DateFormat {
	var formats []DateFormat
	for _, call := range strftimeCall.FindAllStringSubmatch(jinja, -1) {
		pattern := directive.ReplaceAllStringFunc(regexp.QuoteMeta(call[1]), func(name string) string {
			if known, ok := directives[name]; ok {
				return known.pattern
			}
			return `\S+`
		})
		if anyDate, err := regexp.Compile(pattern); err == nil {
			formats = append(formats, DateFormat{anyDate, strftime(call[1], PinnedDate)})
		}
	}
	return formats
}

// WithPinnedDate changes the dates in the header of a rendered prompt. Those from the
// first message on are the user's own.
func WithPinnedDate(prompt, firstMessage string, formats []DateFormat) (string, error) {
	if len(formats) == 0 {
		return prompt, nil
	}
	start := strings.Index(prompt, strings.TrimSpace(firstMessage))
	if start < 0 {
		return "", errors.New("the chat template holds today's date, and the server does not show a prompt in which to fix it; import the model with --template")
	}
	header := prompt[:start]
	for _, format := range formats {
		header = format.anyDate.ReplaceAllLiteralString(header, format.pinned)
	}
	return header + prompt[start:], nil
}

// Pinnable returns the formats of a template's dates, if they can be pinned. That means
// sending a rendered prompt, so it warns of a family for which this would not work.
func Pinnable(model, template string, formats []DateFormat, notify func(string)) []DateFormat {
	if len(formats) > 0 && (strings.Contains(template, "<|channel|>") || strings.Contains(template, "<|start|>")) {
		// Only a server's chat route can part these models' thinking from their reply.
		notify(fmt.Sprintf("Warning: the chat template of %s holds today's date, which fano cannot fix for this family, "+
			"so its prompts change at midnight; use the model's build from Ollama's library, or a template with a fixed date.", model))
		return nil
	}
	return formats
}

// usualFormats are those of the templates that are known to hold a date.
var usualFormats = []string{"%d %B %Y", "%d %b %Y", "%Y-%m-%d", "%B %d, %Y"}

// DatesIn finds today's date in a rendered prompt, for a server that hides its template.
func DatesIn(prompt string, now time.Time) []DateFormat {
	var formats []DateFormat
	for _, format := range usualFormats {
		for _, days := range []int{-1, 0, 1} { // the server may be in another time zone
			if strings.Contains(prompt, strftime(format, now.AddDate(0, 0, days))) {
				formats = append(formats, DateFormatsOf(`strftime_now("`+format+`")`)...)
				break
			}
		}
	}
	return formats
}

func strftime(format string, date time.Time) string {
	return directive.ReplaceAllStringFunc(format, func(name string) string { return date.Format(directives[name].layout) })
}
