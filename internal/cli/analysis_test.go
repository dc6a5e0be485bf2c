package cli

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

func (e ending) rows() (rows []map[string]any) {
	e.t.Helper()
	if err := json.Unmarshal([]byte(e.wantStatus(0).stdout), &rows); err != nil {
		e.t.Fatal(err, e.stdout)
	}
	return rows
}

func TestBound(t *testing.T) {
	row := fano(t, "bound", "--demand", "400", "--capacity", "199", "--answer-bits", "400", "--format", "json").rows()[0]
	if exact := row["exact"].(float64); row["linear"] != 0.5 || row["uniform"] != 0.5 || exact > 0.5 || exact < 0.4999 {
		t.Errorf("got %v", row)
	}
	fano(t, "bound", "--demand", "9", "--vocabulary", "2", "--max-tokens", "3").wantOutput("3.90689 bits")
	fano(t, "bound", "--demand", "9", "--capacity", "1", "--answer-bits", "8").wantRefusal("more than an answer of 8 bits")
	fano(t, "bound", "--demand", "9").wantRefusal("--capacity")
}

func TestFitTables(t *testing.T) {
	path := saved(t, t.TempDir(), "s.csv", "model,method,hops,length,f1,n\nm,cot,1,500,1,50\nm,cot,1,2000,0.9,50\nm,cot,2,500,0.9,50\nm,cot,2,2000,0.7,50\nm,cot,3,500,0.5,50\nm,cot,3,2000,0.2,50\n")
	reach := fano(t, "fit", path, "--table", "reach", "--format", "json").rows()
	if reach[0]["censored"] != "beyond" || reach[0]["reach"] != nil || reach[1]["reach"] != 1000.0 || reach[1]["censored"] != nil || reach[2]["censored"] != "below" {
		t.Errorf("got %v", reach)
	}
	fano(t, "fit", path, "--table", "reach").wantOutput("beyond 2k", "below 0.5k")
	fano(t, "fit", path, "--format", "csv").wantOutput("model,method,alpha,gamma,beta0,capacity,mae,")
	fano(t, "fit", path, "--table", "free").wantOutput("no intervals: they take 10 cells, not 6")
	fano(t, "fit", path, "--table", "rivals", "--format", "markdown").wantOutput("| cot | 0.")
	fano(t, "fit", path, "--table", "best").wantRefusal("use grid, free")
	fano(t, "fit", path, "--threshold", "80").wantRefusal("--threshold")
	fano(t, "fit", path+"x").wantRefusal("name a score table")
}

func TestAScoreTableGivesItsRunsFiguresAgain(t *testing.T) {
	s := newStudy(t, knowing(generated(t, "--hops 1,2 --lengths 100 --samples 3")))
	s.run("--hops 1,2 --lengths 100,200 --samples 4 --methods direct").wantStatus(0)
	out := t.TempDir()
	fano(t, "fit", filepath.Join(s.dir, "tables", "scores.csv"), "--out", out).wantStatus(0, "The figures are in")
	for _, kind := range []string{"length", "heat"} {
		drawn, _ := filepath.Glob(filepath.Join(out, "figures", kind+"-*.png"))
		if len(drawn) != 1 || contentOf(t, drawn[0]) != contentOf(t, filepath.Join(s.dir, "figures", filepath.Base(drawn[0]))) {
			t.Errorf("%s: %v is not the run's own figure", kind, drawn)
		}
	}
}

func TestReportAndRescoreNeedNoModel(t *testing.T) {
	const grid = "--hops 1,2 --lengths 100,200 --samples 4"
	s := newStudy(t, knowing(generated(t, "--hops 1,2 --lengths 100 --samples 4")))
	s.run(grid+" --methods direct,infoqa").wantStatus(0, "report.html")
	calls, before := len(s.fake.Calls()), contentOf(t, filepath.Join(s.dir, "report.html"))

	fano(t, "rescore", s.dir).wantStatus(0, "0 of 32 trials changed")
	out := t.TempDir()
	fano(t, "report", s.dir, "--out", out, "--format", "json").wantOutput(`"f1": 1`)
	if contentOf(t, filepath.Join(out, "report.html")) != before || len(s.fake.Calls()) != calls {
		t.Error("the report changed, or the model was called")
	}
	for _, source := range []string{s.dir, filepath.Join(s.dir, "tables", "scores.csv")} {
		got := fano(t, "fit", source, "--table", "reach", "--format", "csv").wantStatus(0).stdout
		if want := contentOf(t, filepath.Join(s.dir, "tables", "reach.csv")); got != want || !strings.Contains(got, "114.869") {
			t.Errorf("%s gave\n%s\nand the report\n%s", source, got, want)
		}
	}
	fano(t, "report", out).wantRefusal("has no manifest.json")
	fano(t, "rescore", out).wantRefusal("has no manifest.json")
}
