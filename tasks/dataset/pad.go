package dataset

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sort"
	"strings"

	"fano/internal/usage"
	"fano/tasks"
	"fano/tasks/internal/seeded"
)

const maxPaddedLength = 128_000

// paddedMark ends the id of a padded sample.
var paddedMark = regexp.MustCompile(`@\d+$`)

// Padded is Series with each context brought to each length, in cl100k tokens. It
// keeps the gold paragraphs, and adds the record's others and then those of other
// records. A record that the least length cannot hold is left out of every length,
// so that all of them ask the same questions.
func (f *File) Padded(limit int, lengths []int, seed int64) ([]tasks.Series, error) {
	shortest, longest := slices.Min(lengths), slices.Max(lengths)
	p := padder{file: f, seed: seed}
	for _, g := range f.groups {
		if g.length > 0 || g.walks > 0 {
			return nil, usage.Errorf(`%s has records with a "length" or a walk of their own; leave out --lengths`, f.path)
		}
		p.donors = append(p.donors, g.records...)
	}
	if longest > maxPaddedLength {
		return nil, usage.Errorf("--lengths cannot be above %d", maxPaddedLength)
	}
	_, tokens, err := p.fill(nil, nil, 0, longest)
	if err != nil {
		return nil, err
	}
	if tokens < longest-lengthSlack {
		return nil, usage.Errorf("%s holds only %d tokens of different paragraphs; give --lengths up to that, or a larger file", f.path, tokens)
	}
	var all []tasks.Series
	var tooLong []string
	smallest := math.MaxInt
	for _, g := range f.groups {
		var records []spooled
		for _, record := range g.records {
			if limit > 0 && len(records) == limit {
				break
			}
			needed, err := p.goldTokens(record)
			if err != nil {
				return nil, err
			}
			smallest = min(smallest, needed)
			if needed > shortest {
				tooLong = append(tooLong, f.places[identity{g.task, g.variant, record.id}])
			} else {
				records = append(records, record)
			}
		}
		for i := 0; i < len(lengths) && records != nil; i++ {
			all = append(all, p.series(g, records, lengths[i]))
		}
	}
	if all == nil {
		return nil, usage.Errorf("no record of %s fits in %d tokens; give --lengths of at least %d", f.path, shortest, smallest)
	}
	for i := 0; i < len(all) && tooLong != nil; i++ {
		all[i].Warning = cmp.Or(all[i].Warning, f.path) + "; " + leftOut(tooLong, fmt.Sprintf("over %d tokens that cannot be cut", shortest))
	}
	return all, nil
}

// A padder lengthens contexts with the paragraphs of donors, which are all of a file's records.
type padder struct {
	file   *File
	seed   int64
	donors []spooled
}

func (p padder) series(g *group, records []spooled, length int) tasks.Series {
	series := p.file.seriesOf(g, records)
	series.Length, series.Longest = length, length
	series.ID = func(index int) string { return fmt.Sprintf("%s@%d", records[index].id, length) }
	series.Sample = func(index int) (tasks.Sample, error) {
		s, err := p.file.unspool(records[index])
		if err != nil {
			return s, err
		}
		stream := seeded.New(fmt.Sprint("pad ", p.seed, " ", s.ID))
		gold, own := split(s)
		padding, _, err := p.fill(gold, own, stream.Below(len(p.donors)), length)
		if err != nil {
			return s, err
		}
		seeded.Shuffle(stream, padding)
		s.ID = series.ID(index)
		s.Length = length
		s.Context = strings.Join(seeded.Riffle(stream, gold, padding), paragraphBreak)
		s.ContextTokens, err = tasks.CountTokens(s.Context)
		return s, err
	}
	return series
}

// split parts a context into what must stay and the rest. Unless every piece of
// evidence lies within a paragraph, it stays whole.
func split(s tasks.Sample) (gold, rest []string) {
	found := map[string]bool{}
	for paragraph := range strings.SplitSeq(s.Context, paragraphBreak) {
		isGold := false
		for _, evidence := range s.Evidence {
			if strings.Contains(paragraph, evidence) {
				isGold = true
				found[evidence] = true
			}
		}
		if isGold {
			gold = append(gold, paragraph)
		} else {
			rest = append(rest, paragraph)
		}
	}
	if gold == nil || slices.ContainsFunc(s.Evidence, func(evidence string) bool { return !found[evidence] }) {
		return []string{s.Context}, nil
	}
	return gold, rest
}

func (p padder) goldTokens(record spooled) (int, error) {
	s, err := p.file.unspool(record)
	if err != nil {
		return 0, err
	}
	gold, _ := split(s)
	return tasks.CountTokens(strings.Join(gold, paragraphBreak))
}

// lengthSlack is how far short of its length a context may end, for want of a short word.
const lengthSlack = 4

// fill returns the paragraphs, none of them twice, that bring the gold ones to a
// length, and the tokens of all. It takes the donors in turn from the first given.
func (p padder) fill(gold, offered []string, first, length int) (padding []string, tokens int, err error) {
	text := strings.Join(gold, paragraphBreak)
	if tokens, err = tasks.CountTokens(text); err != nil {
		return nil, 0, err
	}
	seen := map[string]bool{"": true}
	for paragraph := range strings.SplitSeq(text, paragraphBreak) {
		seen[strings.TrimSpace(paragraph)] = true
	}
	for used := 0; tokens < length-lengthSlack && (len(offered) > 0 || used < len(p.donors)); {
		if len(offered) == 0 {
			donor, err := p.file.unspool(p.donors[(first+used)%len(p.donors)])
			if err != nil {
				return nil, 0, err
			}
			offered = strings.Split(donor.Context, paragraphBreak)
			used++
		}
		paragraph := strings.TrimSpace(offered[0])
		offered = offered[1:]
		if seen[paragraph] {
			continue
		}
		seen[paragraph] = true
		if cut, size := cutToFit(paragraph, length-tokens); cut != "" {
			padding = append(padding, cut)
			tokens += size
		}
	}
	return padding, tokens, nil
}

var wordEnd = regexp.MustCompile(`\S(?:\s|$)|\p{Han}`)

// cutToFit cuts a paragraph after a word so that it and its break fit the room.
func cutToFit(paragraph string, room int) (cut string, tokens int) {
	size := func(end int) int {
		n, _ := tasks.CountTokens(strings.TrimSpace(paragraph[:end]) + paragraphBreak) // the whole context is counted again
		return n
	}
	if whole := size(len(paragraph)); whole <= room {
		return paragraph, whole
	}
	ends := wordEnd.FindAllStringIndex(paragraph, -1)
	fit := sort.Search(len(ends), func(i int) bool { return size(ends[i][1]) > room })
	if fit == 0 {
		return "", 0
	}
	return strings.TrimSpace(paragraph[:ends[fit-1][1]]), size(ends[fit-1][1])
}
