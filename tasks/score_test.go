package tasks

import (
	"encoding/json"
	"math"
	"os"
	"strings"
	"testing"
)

// The vectors were scored by the official HotpotQA and MuSiQue scripts.
func TestScoresEqualTheOfficialScripts(t *testing.T) {
	data, err := os.ReadFile("testdata/f1_vectors.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var v struct {
			Prediction, Gold string
			HotpotF1         float64 `json:"hotpot_f1"`
			HotpotEM         int     `json:"hotpot_em"`
			SquadF1          float64 `json:"squad_f1"`
			SquadEM          int     `json:"squad_em"`
		}
		if err := json.Unmarshal([]byte(line), &v); err != nil {
			t.Fatal(err)
		}
		check := func(rule Rule, wantF1 float64, wantEM int) {
			f1, exact := rule.Score(v.Prediction, []string{v.Gold})
			if math.Abs(f1-wantF1) > 1e-12 || exact != (wantEM == 1) {
				t.Errorf("%s(%q, %q) = %v, %v; want %v, %v", rule, v.Prediction, v.Gold, f1, exact, wantF1, wantEM)
			}
		}
		check(RuleHotpot, v.HotpotF1, v.HotpotEM)
		check(RuleSquad, v.SquadF1, v.SquadEM)
		check(RuleExact, float64(v.SquadEM), v.SquadEM)
	}
}

func TestScoreIsTheBestOverAllAnswers(t *testing.T) {
	f1, exact := RuleHotpot.Score("Oda Venn", []string{"Venn", "oda venn", "Brimlow"})
	if f1 != 1 || !exact {
		t.Errorf("got %v, %v; want 1, true", f1, exact)
	}
}

func TestUsersRulesTellApartWhatDiffers(t *testing.T) {
	for _, pair := range [][2]string{
		{"5", "-5"}, {"314", "3.14"}, {"C++", "C#"}, {"C", "C#"}, {"C", "C++"}, {"12", "1/2"}, {"21", "2-1"}, {"130", "1:30"},
		{"5", ".5"}, {"A+", "A-"}, {"A", "A-"}, {"1e5", "1e-5"}, {"<5", ">5"}, {"0123", "0,123"}, {"yes", "yes and no"}, {"A", "The"},
	} {
		for _, rule := range []Rule{RuleText, RuleTextExact} {
			if f1, exact := rule.Score(pair[0], pair[1:]); f1 != 0 || exact {
				t.Errorf("%s gives %v for %q", rule, f1, pair)
			}
		}
	}
	for _, pair := range [][2]string{{"$5", "-$5"}, {"$5", "€5"}, {"5%", "5"}, {"vitamin", "vitamin A"}} {
		if f1, exact := RuleText.Score(pair[0], pair[1:]); f1 == 1 || exact {
			t.Errorf("%q match", pair)
		}
	}
}

func TestUsersRulesIgnoreWhatDoesNot(t *testing.T) {
	for _, pair := range [][2]string{
		{"O’Dunlin", "O'Dunlin"}, {"−5", "-5"}, {"+5", "5"}, {".5", "0.5"}, {"1,200", "1200"}, {"5 %", "5%"}, {"1990–1995", "1990-1995"},
		{"„Tern“", "the Tern."}, {"青石港。", "青石港"}, {"STRASSE", "Straße"}, {"Cre\u0301py", "Crépy"}, {"１２", "12"}, {"B-52", "B52"}, {"A", "a."},
		{"May 5, 1821", "May 5 1821"},
	} {
		for _, rule := range []Rule{RuleText, RuleTextExact} {
			if f1, exact := rule.Score(pair[0], pair[1:]); f1 != 1 || !exact {
				t.Errorf("%s gives %v for %q", rule, f1, pair)
			}
		}
	}
}
