// Package names words things the same way in every table, figure and message.
package names

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Length writes a context length as the paper does from 500 up: 0.5k, 10k.
func Length(tokens int) string {
	switch {
	case tokens == 0:
		return "any"
	case tokens >= 500 && tokens%100 == 0:
		return strconv.FormatFloat(float64(tokens)/1000, 'f', -1, 64) + "k"
	default:
		return strconv.Itoa(tokens)
	}
}

// Number writes three significant digits, and thousands as k: 0.8, 250, 3.25k.
func Number(value float64) string {
	if value >= 1000 && value < 1e6 {
		return Number(value/1000) + "k"
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'g', -1, 64)
}

// Duration writes seconds up to an hour, and then minutes: 4m10s, 1h39m.
func Duration(d time.Duration) string {
	if d < time.Hour {
		return d.Round(time.Second).String()
	}
	d = d.Round(time.Minute)
	return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
}

// HopList writes sorted hop counts as "2", "2–4" or "2,4".
func HopList(hops ...int) string {
	if len(hops) == 1 && hops[0] == 0 {
		return "any"
	}
	var words []string
	for _, h := range hops {
		words = append(words, strconv.Itoa(h))
	}
	if last := len(hops) - 1; last > 0 && hops[last]-hops[0] == last {
		return words[0] + "–" + words[last]
	}
	return strings.Join(words, ",")
}

// Hops is HopList with its unit: "1 hop", "2–4 hops".
func Hops(hops ...int) string {
	if slices.Equal(hops, []int{1}) {
		return "1 hop"
	}
	return HopList(hops...) + " hops"
}

// Count writes a number with its noun: "1 trial", "3 trials".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// File makes any text safe as part of a file's name.
func File(text string) string {
	const longest = 60
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' && r != '_'
	})
	name := strings.Join(words, "-")
	return cmp.Or(strings.Trim(name[:min(len(name), longest)], ".-"), "unnamed")
}
