package engine

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"fano/engine/internal/chattemplate"
	"fano/internal/fakeollama"
)

func TestAPromptIsTheSameAfterMidnight(t *testing.T) {
	fake := fakeollama.Start(t, nil)
	fake.Configure(func(s *fakeollama.Server) {
		s.Models["fake:latest"] = fakeollama.Model{Template: `{% set today = strftime_now("%d %B %Y") %}`}
	})
	days, sent := []string{"31 December 2026", "01 January 2027"}, []string{}
	dated := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/api/chat":
			var chat api.ChatRequest
			_ = json.NewDecoder(r.Body).Decode(&chat)
			prompt := fmt.Sprintf("Cutoff: June 2025. Today: %s. <user>%s<assistant>", days[len(sent)], chat.Messages[0].Content)
			_ = json.NewEncoder(w).Encode(api.ChatResponse{DebugInfo: &api.DebugInfo{RenderedTemplate: prompt}})
		case "/api/generate":
			var generate api.GenerateRequest
			_ = json.NewDecoder(r.Body).Decode(&generate)
			if generate.Raw && !*generate.Truncate && !*generate.Shift {
				sent = append(sent, generate.Prompt)
			}
			_ = json.NewEncoder(w).Encode(api.GenerateResponse{Response: "Monday", Done: true, DoneReason: "stop"})
		default:
			fake.ServeHTTP(w, r)
		}
	}))
	defer dated.Close()
	model := open(t, connect(t, dated.URL, ServerOptions{}), fakeEntry)
	for range days {
		if reply, err := model.Chat(t.Context(), question("What day was 14 March 1988?")); err != nil || reply.Text != "Monday" {
			t.Fatalf("got %+v, %v", reply, err)
		}
	}
	const want = "Cutoff: June 2025. Today: 01 July 2025. <user>What day was 14 March 1988?<assistant>"
	if !slices.Equal(sent, []string{want, want}) {
		t.Errorf("the model got %q", sent)
	}
}

func TestEachWayOfWritingADateIsPinned(t *testing.T) {
	for _, test := range []struct{ format, today, want string }{
		{"%d %b %Y", "27 Dec 2026", "01 Jul 2025"},
		{"%Y-%m-%d", "2026-12-27", "2025-07-01"},
		{"%A, %B %-d, %Y (%H:%M)", "Sunday, December 27, 2026 (23:59)", "Tuesday, July 1, 2025 (12:00)"},
	} {
		got, err := chattemplate.WithPinnedDate(test.today+" Hello "+test.today, "Hello", chattemplate.DateFormatsOf("strftime_now('"+test.format+"')"))
		if want := test.want + " Hello " + test.today; err != nil || got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	_, err := chattemplate.WithPinnedDate("", "Hello", chattemplate.DateFormatsOf(`strftime_now("%F")`))
	wantError(t, err, "does not show a prompt")
}

func TestAGoTemplateWithADateIsCalledThroughACopy(t *testing.T) {
	fake := fakeollama.Start(t, fakeollama.Always("Yes."))
	fake.Configure(func(s *fakeollama.Server) {
		s.Models["fake:latest"] = fakeollama.Model{Template: `currentDate: {{ currentDate }}, not {{ yesterdayDate }} {{ .Messages }}`}
	})
	model := openFake(t, fake)
	_, err := model.Chat(t.Context(), question("Well?"))
	must(t, err)
	created := fake.Created(fake.Calls()[0].Model)
	if !strings.Contains(created, `currentDate: {{ \"2025-07-01\" }}, not {{ \"2025-06-30\" }}`) || model.Info().Tag != "fake:latest" {
		t.Errorf("%s is called as %s", model.Info().Tag, created)
	}
}
