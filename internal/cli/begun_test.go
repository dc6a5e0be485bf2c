package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fano/internal/fakeollama"
)

const typedVariant, plainVariant = "distractors=0.25,names=typed", "distractors=0.25"

func variantsIn(t *testing.T, scores string) []string {
	t.Helper()
	var variants []string
	for _, row := range csvRows(t, scores) {
		if row["task"] == "mhqa" && !slices.Contains(variants, row["variant"]) {
			variants = append(variants, row["variant"])
		}
	}
	return variants
}

func TestARunKeepsTheNamesThatItBeganWith(t *testing.T) {
	const grid = "--methods direct --hops 1 --lengths 100 --format csv "
	for _, test := range []struct{ first, then, want string }{
		{"--samples 1", "--samples 2", typedVariant},
		{"--samples 1 --names Plain", "--samples 2", plainVariant},
		{"--samples 2 --shard 0/2 --names plain", "--samples 2 --shard 1/2", plainVariant},
		{"--samples 1 --task fsm --states 3 --actions 2 --lengths 200", "--samples 1", typedVariant},
	} {
		s := newStudy(t, fakeollama.Always("Answer: Nobody"))
		s.run(strings.Replace(grid, "--lengths 100", "", strings.Count(test.first, "--lengths")) + test.first).wantStatus(0)
		if got := variantsIn(t, s.run(grid+test.then).wantStatus(0).stdout); !slices.Equal(got, []string{test.want}) {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestAGridThatIsTooShortForTypedNamesGetsPlainOnes(t *testing.T) {
	fano(t, strings.Fields("generate --hops 3 --lengths 50,500 --samples 1")...).wantStatus(0, "plain names", "at least 60 tokens").wantOutput(`"mhqa-d0.25-s1-h3-l500-0000"`)
	fano(t, strings.Fields("generate --hops 3 --lengths 50 --names typed")...).wantRefusal("at least 60 tokens")
	fano(t, strings.Fields("generate --names real")...).wantRefusal("use typed or plain")
}

func TestAComparisonInItsDefaultDirectoryKeepsItsNames(t *testing.T) {
	inReleasedCopy(t)
	releasedServer(t, fakeollama.Always("Answer: Nobody"))
	const command = "compare ours small --config models.yaml --hops 1 --lengths 50 --max-pairs 4"
	fano(t, strings.Fields(command+" --names plain")...).wantStatus(4)
	fano(t, strings.Fields(command)...).wantStatus(4)
	if dirs, err := os.ReadDir("runs"); err != nil || len(dirs) != 1 {
		t.Errorf("got the directories %v, %v", dirs, err)
	}
}

func TestARunKeepsThePromptsThatItBeganWith(t *testing.T) {
	inReleasedCopy(t)
	fake := releasedServer(t, fakeollama.Always("Answer: Nobody"))
	ending := fano(t, strings.Fields(releasedGrid+" --methods infoqa --samples 3 --format csv")...).wantStatus(0, "version 1 of the infoqa prompts")
	if got := variantsIn(t, ending.stdout); !slices.Equal(got, []string{plainVariant}) {
		t.Errorf("got the variants %q", got)
	}
	if !slices.ContainsFunc(fake.Calls(), func(r fakeollama.Request) bool { return strings.Contains(r.Last(), "Which ocean borders Peru?") }) {
		t.Errorf("no prompt is version 1's: %+v", fake.Calls())
	}
	// Only the two trials of infoqa-retrieve have prompts that are gone.
	fano(t, "rescore", "run").wantStatus(0, "0 of 19 trials changed", "other prompts for their method: 2.")
}

func TestARunKeepsTheTemplateThatItsFileBeganWith(t *testing.T) {
	fake := fakeollama.Start(t, fakeollama.Always("Answer: Nobody"))
	dir := t.TempDir()
	weights := saved(t, dir, "m.gguf", fakeollama.WeightsFile("<|im_start|><|im_end|>"))
	args := append(strings.Fields("run --methods direct --hops 1 --lengths 100 --samples"), "1", "--host", fake.URL, "--model", weights, "--out", filepath.Join(dir, "run"))
	fano(t, args...).wantStatus(0, "fano's chatml template stands in")
	fake.Configure(func(s *fakeollama.Server) { s.Version = "0.40.4" })
	args[slices.Index(args, "--samples")+1] = "2"
	fano(t, args...).wantStatus(0)
	if calls := fake.Calls(); len(calls) != 2 || calls[1].Model != calls[0].Model {
		t.Errorf("got the calls %+v", calls)
	}
}

func TestTheReportWarnsOfAMethodThatTakesNoHops(t *testing.T) {
	s := newStudy(t, knowing(generated(t, "--hops 1,3 --lengths 200 --samples 2")))
	said := s.run("--methods direct,infoqa --hops 1,3 --lengths 200 --samples 2").wantStatus(0).stderr
	if !strings.Contains(said, "InfoQA took one hop in 100% of the 3-hop trials") || regexp.MustCompile(`Direct took|1-hop trials`).MatchString(said) {
		t.Errorf("got %s", said)
	}
	rows := csvRows(t, contentOf(t, filepath.Join(s.dir, "tables", "hops.csv")))
	if len(rows) != 2 || rows[1]["hops"] != "3" || rows[1]["hops_taken"] != "1" || rows[1]["trials"] != "2" {
		t.Errorf("got %v", rows)
	}
}
