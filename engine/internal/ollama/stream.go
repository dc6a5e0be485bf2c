package ollama

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"github.com/ollama/ollama/api"
)

// stream is the client's Chat or Generate without the 8 MB that they allocate for
// each call, which would be half of a run's own CPU time.
func (s *Server) stream(ctx context.Context, route string, message any, each func(api.ChatResponse) error) error {
	return s.http.Stream(ctx, route, message, func(body io.Reader) error {
		decoder := json.NewDecoder(body)
		for {
			var chunk struct {
				api.ChatResponse
				Error string `json:"error"`
				// The generate route has these in place of a message.
				Response string `json:"response"`
				Thinking string `json:"thinking"`
			}
			switch err := decoder.Decode(&chunk); {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case chunk.Error != "":
				return errors.New(chunk.Error)
			}
			chunk.Message.Content += chunk.Response
			chunk.Message.Thinking += chunk.Thinking
			if err := each(chunk.ChatResponse); err != nil {
				return err
			}
		}
	})
}
