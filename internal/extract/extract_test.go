package extract

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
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
		if got := Answer(c.Reply, firmQuestion, true); got != c.Answer {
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
		"Answer: « Tessaly Works ».",
		"Answer: »Tessaly Works«",
		"答案：「Tessaly Works」。",
		"答案是Tessaly Works。它买了工厂。",
		"Ответ: «Tessaly Works»",
		"Respuesta final: Tessaly Works",
		"Die Antwort lautet Tessaly Works.",
		"정답: Tessaly Works",
		"Zwischenantwort: Brimlow Mills\nAntwort: Tessaly Works",
		`$\boxed{\text{Tessaly}\;\text{Works}}$`,
		`Answer: $\mathrm{Tessaly\,Works}$`,
		"Answer:\n1. Tessaly Works",
		"1. Oda Venn works at Brimlow Mills.\n2. Tessaly Works",
		"Answer: Brimlow Mills. Intermediate answer: Oda. Final answer: Tessaly Works",
		"Answer: Tessaly Works. Intermediate answer: Brimlow Mills",
		"<answer>Brimlow Mills</answer> or rather <answer>Tessaly Works</answer>",
		"The answer is Brimlow Mills. No, the answer is Tessaly Works.",
		"Answer: Tessaly Works\nNote: this answer is based on the text.",
	} {
		if got := Answer(reply, firmQuestion, true); got != "Tessaly Works" {
			t.Errorf("%q gave %q", reply, got)
		}
	}
}

func TestKeepsWhatBelongsToAnAnswer(t *testing.T) {
	for _, answer := range []string{
		"3.14", "-7", "1,200", "St. Ives", "Washington, D.C.", "C#", "yes", "rock and roll", "May 5, 1821", "Oda Venn", "Yahoo!", "$5 million", "Émile Zola", "東京",
		"1. FC Selm", "am 3. Oktober 1990", "17. mai 1814", "C++", "<5", ".NET", "B♭", "5~10", "Das Boot „Tern“", "“Tern” and “Gull”", "f(x)", "O’Dunlin",
	} {
		if got := Answer("Answer: "+answer, firmQuestion, true); got != answer {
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
		if got := Answer(c.reply, c.question, true); got != c.want {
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
		if got := Answer("Answer: "+sentence+".", question, true); got != want {
			t.Errorf("%q gave %q, want %q", sentence, got, want)
		}
	}
}

func TestATurnEndsAtItsControlToken(t *testing.T) {
	for _, token := range []string{"<|im_end|>", "<|eot_id|>", "<|endoftext|>", "<｜end▁of▁sentence｜>", "<end_of_turn>", "<turn|>", "</s>", "[INST]", "[|endofturn|]", "<eos>"} {
		reply := "<s><|im_start|>assistant\nAnswer: Tessaly Works" + token + "user\nSure?\nassistant\nNo.</think>\nAnswer: Brimlow Mills\nand th"
		if got := Answer(reply, firmQuestion, false); got != "Tessaly Works" {
			t.Errorf("%s: got %q", token, got)
		}
	}
}

func TestThinkingIsNeverGraded(t *testing.T) {
	const draft = "Hm.\nAnswer: Brimlow Mills\n"
	for opens, closes := range map[string]string{
		"<seed:think>": "</seed:think>", "<Reasoning>": "</Reasoning>", "◁think▷": "◁/think▷", "<unused94>thought\n": "<unused95>",
		"<|begin_of_thought|>": "<|end_of_thought|><|begin_of_solution|>", "<|START_THINKING|>": "<|END_THINKING|><|START_RESPONSE|>",
		"Here is my thought process:": "Here is my response:", "analysis": "assistantfinal",
		"<|channel|>analysis<|message|>": "<|end|><|start|>assistant<|channel|>final<|message|>",
	} {
		for reply, want := range map[string]string{
			opens + draft + closes + "Tessaly Works": "Tessaly Works",
			draft + closes + "Tessaly Works":         "Tessaly Works",
			opens + draft:                            "",
		} {
			if got := Answer(reply, firmQuestion, true); got != want {
				t.Errorf("%q gave %q, want %q", reply, got, want)
			}
			if got, want := BeginsInThought(reply), strings.HasPrefix(reply, draft); got != want {
				t.Errorf("BeginsInThought(%q) = %v", reply, got)
			}
		}
	}
}

func TestCutReplyCountsOnlyAFinishedAnswerLine(t *testing.T) {
	for reply, want := range map[string]string{
		"Answer: Tessaly Works\nand then and then": "Tessaly Works",
		"Two steps.\nAnswer: Tessaly":              "",
		"Tessaly Works\nBrimlow Mills\nTess":       "",
	} {
		if got := Answer(reply, firmQuestion, false); got != want {
			t.Errorf("%q gave %q, want %q", reply, got, want)
		}
	}
}

func TestAnyReplyGivesAtMostOneTrimmedLine(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	pieces := strings.Split("Answer:;answer is;**;\n;\\boxed{;};<think>;</think>;<|im_end|>;Question:;?;.;。;, ; ;(;);';\";Oda;firm;bought;é;\xff;$;Finish[;];1.;-;:;“;~", ";")
	rapid.Check(t, func(t *rapid.T) {
		reply := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 14).Draw(t, "pieces"), "")
		if got := Answer(reply, firmQuestion, true); strings.Contains(got, "\n") || got != strings.TrimSpace(got) {
			t.Fatalf("%q gave %q", reply, got)
		}
	})
}

// The bytes a second should be alike at both sizes.
func BenchmarkAwkwardReplies(b *testing.B) {
	for name, parts := range map[string][2]string{
		"brackets": {"(", ")."}, "latex": {`\text{`, "}"}, "boxes": {`\boxed{`, "}"}, "markers": {"Answer: ", "*"},
		"names": {"Oda firm, ", "Venn, "}, "sentences": {"1. ", "A. "}, "tokens": {"<|a|>", "</think>"},
	} {
		for _, size := range []int{32 << 10, 256 << 10} {
			times := size / len(parts[0]+parts[1])
			reply := "Answer: " + strings.Repeat(parts[0], times) + "x" + strings.Repeat(parts[1], times)
			b.Run(fmt.Sprintf("%s/%dKB", name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(reply)))
				for b.Loop() {
					Answer(reply, firmQuestion, true)
				}
			})
		}
	}
}
