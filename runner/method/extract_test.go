package method

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fano/runner/trace"
)

const firmQuestion = "Which firm bought the employer of Oda Venn?"

func TestExtractsEachShapeOfReply(t *testing.T) {
	data, err := os.ReadFile("testdata/replies.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c struct{ Shape, Reply, Answer string }
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if got := extract(c.Reply, firmQuestion, true); got != c.Answer {
			t.Errorf("%s: got %q, want %q", c.Shape, got, c.Answer)
		}
	}
}

func TestStripsDecoration(t *testing.T) {
	for _, reply := range []string{
		"Answer: \"Tessaly Works\"",
		"Answer: “Tessaly Works”.",
		"Answer: `Tessaly Works`",
		"Answer: [Tessaly Works]",
		"Answer: *Tessaly Works*",
		"__Answer:__ Tessaly Works",
		"- Answer: Tessaly Works",
		"3. Answer: Tessaly Works",
		"> Answer: Tessaly Works",
		"Answer：Tessaly Works",
		"Answer - Tessaly Works",
		"✅ **Final Answer:** Tessaly Works",
		"Answer: Tessaly Works ✅",
		"Answer:\n\n- Tessaly Works",
		"Answer: Answer: Tessaly Works",
		"```\nAnswer: Tessaly Works\n```",
		"```json\n{\"answer\": \"Tessaly Works\"}\n```",
		"{\"answer\": \"Tessaly Works\", \"reason\": \"It bought the mill.\"}",
		"<answer>Tessaly Works</answer>",
		"Action: Finish[Tessaly Works]",
		"The mill was sold. Answer: Tessaly Works",
		"Answer: Tessaly Works (the buyer of Brimlow Mills)",
		"Answer: Tessaly Works, because it bought Brimlow Mills.",
		"Answer: Tessaly Works. It bought Brimlow Mills.",
		"Answer: The firm that bought the employer of Oda Venn is Tessaly Works.",
		"Answer: It is Tessaly Works.",
		"Answer: Venn now works under Tessaly Works.",
		"The answer is **Tessaly Works**.",
		"Tessaly Works bought the employer of Oda Venn.",
		"Oda Venn works at Brimlow Mills.\nTherefore, the firm that bought the employer of Oda Venn is Tessaly Works.",
		"Answer: Tessaly Works\n\nThe answer is correct.",
		"Answer: Tessaly Works\nNote: this answer is based on the text.",
	} {
		if got := extract(reply, firmQuestion, true); got != "Tessaly Works" {
			t.Errorf("%q gave %q", reply, got)
		}
	}
}

func TestKeepsWhatBelongsToAnAnswer(t *testing.T) {
	for _, answer := range []string{"3.14", "-7", "1,200", "St. Ives", "Washington, D.C.", "C#", "yes", "rock and roll", "May 5, 1821", "Oda Venn", "Yahoo!", "$5 million", "Émile Zola", "東京"} {
		if got := extract("Answer: "+answer, firmQuestion, true); strings.Trim(got, "$#") != strings.Trim(answer, "$#") {
			t.Errorf("%q became %q", answer, got)
		}
	}
}

func TestAChoiceIsNotReplacedByItsReason(t *testing.T) {
	for _, c := range []struct{ question, reply, want string }{
		{"Who is older, Oda Venn or Ilse Marr?", "Answer: Ilse Marr is older than Oda Venn by 9 years.", "Ilse Marr is older than Oda Venn by 9 years"},
		{"Was Oda Venn or Ilse Marr born first?", "Ilse Marr was born first, in 1908.", "Ilse Marr was born first, in 1908"},
		{"Who is older, Oda Venn or Ilse Marr?", "Answer: Ilse Marr, who was born in 1908.", "Ilse Marr"},
		{"Who wrote Sink or Swim?", "Answer: Ilse Marr wrote Sink or Swim.", "Ilse Marr"},
		{"Which firm or bank bought Brimlow Mills?", "Answer: Tessaly Works bought Brimlow Mills.", "Tessaly Works"},
	} {
		if got := extract(c.reply, c.question, true); got != c.want {
			t.Errorf("%q gave %q, want %q", c.reply, got, c.want)
		}
	}
}

func TestASentenceWithTwoNewNamesGivesTheOneOfTheAskedKind(t *testing.T) {
	const question = "Which farm supplies the restaurant run by Oda Venn?"
	for sentence, want := range map[string]string{
		"Berryview Farm supplies Fortwick Restaurant":               "Berryview Farm",
		"The restaurant Fortwick gets supplies from Berryview Farm": "Berryview Farm",
		"Berryview Farm and Oakley Farm supply Fortwick Restaurant": "Berryview Farm and Oakley Farm supply Fortwick Restaurant",
		"Berryview supplies the restaurant that is called Fortwick": "Berryview supplies the restaurant that is called Fortwick",
	} {
		if got := extract("Answer: "+sentence+".", question, true); got != want {
			t.Errorf("%q gave %q, want %q", sentence, got, want)
		}
	}
}

func TestCutReplyCountsOnlyAFinishedAnswerLine(t *testing.T) {
	for reply, want := range map[string]Result{
		"Answer: Tessaly Works\nand then and then": {Answer: "Tessaly Works", Outcome: trace.Answered},
		"Two steps.\nAnswer: Tessaly":              {Outcome: trace.Looped},
		"Tessaly Works\nBrimlow Mills\nTess":       {Outcome: trace.Looped},
	} {
		if got := (Reply{Text: reply, Cut: trace.Looped}).Result(firmQuestion); got.Answer != want.Answer || got.Outcome != want.Outcome {
			t.Errorf("%q gave %+v, want %+v", reply, got, want)
		}
	}
}

func TestAnyReplyGivesAtMostOneTrimmedLine(t *testing.T) {
	pieces := strings.Split("Answer:|answer is|**|\n|\\boxed{|}|<think>|</think>|Question:|?|.|, | |(|)|'|\"|Oda|firm|bought|é|\xff|$|Finish[|]|1.|-|:|“", "|")
	rapid.Check(t, func(t *rapid.T) {
		reply := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 14).Draw(t, "pieces"), "")
		questionIn(Reply{Text: reply})
		if got := extract(reply, firmQuestion, true); strings.Contains(got, "\n") || got != strings.TrimSpace(got) {
			t.Fatalf("%q gave %q", reply, got)
		}
	})
}
