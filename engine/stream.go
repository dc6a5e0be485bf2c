package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/ollama/ollama/api"
)

// stream is the client's Chat or Generate without the 8 MB that they allocate for
// each call, which would be half of a run's own CPU time.
func (s *Server) stream(ctx context.Context, route string, message any, each func(api.ChatResponse) error) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address.JoinPath(route).String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := s.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	const mostError, mostReply = 1 << 16, 1 << 30 // bytes
	if response.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(response.Body, mostError))
		status := api.StatusError{StatusCode: response.StatusCode, Status: response.Status, ErrorMessage: strings.TrimSpace(string(text))}
		_ = json.Unmarshal(text, &status) // takes the message out of JSON, if it is that
		return status
	}
	for decoder := json.NewDecoder(io.LimitReader(response.Body, mostReply)); ; {
		var chunk struct {
			api.ChatResponse
			Error string `json:"error"`
			// The generate route has these in place of a message.
			Response string `json:"response"`
			Thinking string `json:"thinking"`
		}
		if err := decoder.Decode(&chunk); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		} else if chunk.Error != "" {
			return errors.New(chunk.Error)
		}
		chunk.Message.Content += chunk.Response
		chunk.Message.Thinking += chunk.Thinking
		if err := each(chunk.ChatResponse); err != nil {
			return err
		}
	}
}
