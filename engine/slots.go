package engine

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"sort"
	"strconv"

	"golang.org/x/mod/semver"
)

// A Workload says how a model will be called.
type Workload struct {
	// Calls is how many are to be in flight, each on a context of its own. 0 leaves it
	// to a private server, up to Most, and means 1 on any other.
	Calls, Most int
	// Asides means that calls without the context come between those with it.
	Asides bool
}

// mostCalls is where batching has given most of its gain on one GPU.
const mostCalls = 8

const slotsVariable, sharingVariable = "OLLAMA_NUM_PARALLEL", "OLLAMA_MULTIUSER_CACHE"

// runsLlamaServer reports whether the server is of the generation from 0.30 on, which
// gets an evicted prompt back from RAM. A build from source calls itself 0.0.0.
func (s *Server) runsLlamaServer() bool {
	return s.info.Version == "0.0.0" || semver.Compare("v"+s.info.Version, "v0.30.0-0") >= 0
}

// slotsFor allows for older servers, where every call overwrites the slot that was
// used longest ago. A context must outlast the asides of its own sample, and the
// calls that other samples make meanwhile.
func (s *Server) slotsFor(calls int, asides bool) int {
	switch {
	case s.runsLlamaServer() || calls == 1 && !asides:
		return calls
	case asides:
		return 4*calls - 1
	}
	return calls + 1
}

// Advice names the settings that would spare a user's own server work, or is "".
func (s *Server) Advice(w Workload) string {
	slots := s.slotsFor(max(w.Calls, 1), w.Asides)
	if s.private != nil || slots == 1 {
		return ""
	}
	settings := fmt.Sprintf("%s=%d", slotsVariable, slots)
	if !s.runsLlamaServer() {
		settings += ", OLLAMA_NEW_ENGINE=1 and " + sharingVariable + "=1 (the last can crash models other than Qwen, Gemma and Llama)"
	}
	return fmt.Sprintf("%s reads each context only once if it was started with %s. --host private sees to that.", s.info.Host, settings)
}

// Slots is how many prompts a private server now holds, and 0 for any other.
func (s *Server) Slots() int {
	if s.private == nil {
		return 0
	}
	s.private.mu.Lock()
	defer s.private.mu.Unlock()
	return s.private.slots
}

type fitting struct {
	tag    string
	window int
	Workload
}

// LoadFor is Load with the slots for a workload. It may restart a private server,
// so no call may be in flight. It returns how many calls to keep in flight.
func (m *Model) LoadFor(ctx context.Context, window int, w Workload) (placement Placement, calls int, err error) {
	w.Most = min(max(w.Most, 1), mostCalls)
	s, key := m.server, fitting{m.info.Tag, window, w}
	if s.private == nil {
		placement, err = m.Load(ctx, window)
		return placement, max(w.Calls, 1), err
	}
	chosen, ok := s.private.fitted[key]
	if !ok {
		if chosen, err = m.chooseSlots(ctx, window, w); err != nil {
			return placement, 0, err
		}
		s.private.fitted[key] = chosen
	}
	placement, err = m.loadWith(ctx, window, chosen)
	return placement, chosen.calls, err
}

type slotChoice struct {
	calls, slots int
	// apart keeps the slots from copying each other's prompts.
	apart bool
}

var oneSlot = slotChoice{calls: 1, slots: 1}

func (m *Model) chooseSlots(ctx context.Context, window int, w Workload) (slotChoice, error) {
	if w.Calls > 0 && m.server.runsLlamaServer() {
		return slotChoice{calls: w.Calls, slots: w.Calls}, nil
	}
	alone, err := m.loadWith(ctx, window, oneSlot)
	apart := m.server.private.cannotCopySlots()
	choice := func(calls int) slotChoice {
		if apart {
			return slotChoice{calls, calls, calls > 1}
		}
		return slotChoice{calls: calls, slots: m.server.slotsFor(calls, w.Asides)}
	}
	if device := alone.Device(); err != nil || device == "spill" && w.Calls == 0 {
		return oneSlot, err
	} else if device != "gpu" || w.Calls > 0 { // a CPU is as busy with one call as with several
		return choice(max(w.Calls, 1)), nil
	}
	fit := sort.Search(w.Most, func(i int) bool {
		if choice(i+1).slots == 1 {
			return false
		}
		// Memory that does not grow means that the server keeps this architecture to one slot.
		placement, err := m.loadWith(ctx, window, choice(i+1))
		return err != nil || placement.Device() != "gpu" || placement.Bytes <= alone.Bytes
	})
	if fit == 0 {
		return oneSlot, ctx.Err()
	}
	return choice(fit), ctx.Err()
}

// cannotCopySlots reports whether the model that was loaded last went to llama.cpp's
// runner of before 0.30, which aborts on copying a part of a slot. Only the log tells.
func (p *privateServer) cannotCopySlots() bool {
	log, _ := os.ReadFile(p.logFile())
	return bytes.LastIndex(log, []byte("starting go runner")) > bytes.LastIndex(log, []byte("starting ollama engine"))
}

func (m *Model) loadWith(ctx context.Context, window int, choice slotChoice) (Placement, error) {
	if err := m.server.private.setSlots(ctx, choice); err != nil {
		return Placement{}, fmt.Errorf("%w: %w", ErrServerGone, err)
	}
	return m.Load(ctx, window)
}

// setSlots restarts the server if it has other settings, which it reads only once.
func (p *privateServer) setSlots(ctx context.Context, choice slotChoice) error {
	p.mu.Lock()
	if p.slots != choice.slots || p.apart != choice.apart {
		p.slots, p.apart = choice.slots, choice.apart
		p.stopProcess()
	}
	p.mu.Unlock()
	return p.ensureRunning(ctx)
}

func (p *privateServer) environment() []string {
	return append(slices.Clip(p.env), slotsVariable+"="+strconv.Itoa(p.slots), sharingVariable+"="+strconv.FormatBool(!p.apart))
}
