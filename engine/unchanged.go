package engine

import (
	"context"
	"fmt"
)

// A changedModel is a server on which a name has come to mean another model. For the
// work that was begun on it, such a server is as good as gone.
type changedModel struct {
	host    string
	was, is ModelInfo
}

func (changedModel) Is(target error) bool { return target == ErrServerGone }

func (c changedModel) Error() string {
	what := "another chat template or system prompt"
	if c.was.Unverified != c.is.Unverified {
		what = fmt.Sprintf("other weights (%s, not %s)", c.is.Unverified, c.was.Unverified)
	} else if c.was.Weights != c.is.Weights {
		what = fmt.Sprintf("other weights (sha256 %.12s, not %.12s)", c.is.Weights, c.was.Weights)
	}
	return fmt.Sprintf("%s has changed on %s, and now has %s; no reply of that model was kept, so put the first one back", c.was.Name, c.host, what)
}

// checkUnchanged follows each reply, since a reply does not say which weights wrote it.
// It makes no second attempt: after a gap, the server may not be the one that replied.
func (m *Model) checkUnchanged(ctx context.Context, reply Reply) error {
	ctx, cancel := context.WithTimeout(ctx, m.server.options.Patience)
	defer cancel()
	now, err := m.backend.Describe(ctx)
	switch {
	case err != nil:
		return fmt.Errorf("checking which model has replied: %w", err)
	case now.Weights != m.info.Weights || now.Template != m.info.Template:
		return changedModel{m.server.Info().Host, m.info, now}
	case now.Window < m.info.Window && reply.Stop.Cramped(): // the trace would blame a window that it did not have
		return fmt.Errorf("%w: it came back with a window of %d tokens in place of %d", ErrServerGone, now.Window, m.info.Window)
	}
	return nil
}
