package engine

import "context"

// LoadFor is Load with the slots for a workload. It may restart a private server,
// so no call may be in flight. It returns how many calls to keep in flight.
//
// Deprecated: Prepare also chooses the window, and proves that no prompt is cut.
func (m *Model) LoadFor(ctx context.Context, window int, w Workload) (placement Placement, calls int, err error) {
	m.server.prepared.Store(nil)
	placement, err = m.loadFor(ctx, window, w)
	return placement, placement.Calls, err
}

// Slots is how many prompts a private Ollama now holds, and 0 for any other server.
//
// Deprecated: use the Slots of the Placement that Prepare returns.
func (s *Server) Slots() int {
	if server, err := s.ollama(); err == nil {
		return server.Slots()
	}
	return 0
}
