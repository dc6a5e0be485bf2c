package ollama

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/mod/semver"

	"fano/engine/internal/backend"
	"fano/engine/internal/process"
)

// maxCalls is where batching has given most of its gain on one GPU.
const maxCalls = 8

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
func (s *Server) Advice(w backend.Workload) string {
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
	return int(s.private.slots.Load())
}

type slotQuestion struct {
	tag    string
	window int
	backend.Workload
}

type slotChoice struct {
	calls, slots int
	// apart keeps the slots from copying each other's prompts.
	apart bool
}

var oneSlot = slotChoice{calls: 1, slots: 1}

// Prepare implements backend.Backend. Only a private server's slots can be chosen.
func (m *model) Prepare(ctx context.Context, window int, w backend.Workload) (backend.Placement, error) {
	private := m.server.private
	if private == nil || w == (backend.Workload{}) {
		placement, err := m.load(ctx, window)
		placement.Calls = w.Calls
		return placement, err
	}
	w.Most = min(w.Most, maxCalls)
	question := slotQuestion{m.info.Tag, window, w}
	choice, known := private.chosen[question]
	if !known {
		var err error
		if choice, err = m.chooseSlots(ctx, window, w); err != nil {
			return backend.Placement{}, err
		}
		private.chosen[question] = choice
	}
	return m.loadWith(ctx, window, choice)
}

func (m *model) chooseSlots(ctx context.Context, window int, w backend.Workload) (slotChoice, error) {
	if w.Calls > 0 && m.server.runsLlamaServer() {
		return slotChoice{calls: w.Calls, slots: w.Calls}, nil
	}
	alone, err := m.loadWith(ctx, window, oneSlot)
	if err != nil {
		return oneSlot, err
	}
	apart := m.server.private.cannotCopySlots()
	choiceFor := func(calls int) slotChoice {
		if apart {
			return slotChoice{calls: calls, slots: calls, apart: calls > 1}
		}
		return slotChoice{calls: calls, slots: m.server.slotsFor(calls, w.Asides)}
	}
	switch {
	case w.Calls > 0:
		return choiceFor(w.Calls), nil
	case alone.Device() == "spill":
		return oneSlot, nil
	case alone.Device() != "gpu": // a CPU is as busy with one call as with several
		return choiceFor(1), nil
	}
	candidates := []slotChoice{oneSlot}
	for calls := 1; calls <= w.Most; calls++ {
		candidates = append(candidates, choiceFor(calls))
	}
	return m.largestOnGPU(ctx, window, alone.Bytes, slices.Compact(candidates)), ctx.Err()
}

// largestOnGPU returns the last of the candidates that stays on the GPU. The first is
// known to, in aloneBytes. What does not fit goes to the host's memory, where a scheduler
// may kill the job for it, so no candidate far beyond the GPU's size is ever loaded.
func (m *model) largestOnGPU(ctx context.Context, window int, aloneBytes int64, candidates []slotChoice) slotChoice {
	if len(candidates) == 1 {
		return oneSlot
	}
	slotBytes := m.slotBytes(ctx, window)
	if slotBytes <= 0 { // the server keeps this architecture to one slot
		return oneSlot
	}
	fits := func(at int) bool {
		placement, err := m.loadWith(ctx, window, candidates[at])
		return err == nil && placement.Device() == "gpu"
	}
	at := 0
	free := m.server.private.freeGPUBytes()
	if free == 0 { // the log does not say, so go up until one spills
		for at+1 < len(candidates) && fits(at+1) {
			at++
		}
		return candidates[at]
	}
	const usableShare = 0.9 // the rest is for the driver, and for buffers that grow with the slots
	room := int((usableShare*free-float64(aloneBytes))/slotBytes) + 1
	for at+1 < len(candidates) && candidates[at+1].slots <= room {
		at++
	}
	for at > 0 && !fits(at) {
		at--
	}
	return candidates[at]
}

// slotBytes works out the memory of one more slot from two small loads, or returns 0.
// A sliding-window model's cache grows more slowly than this, so it errs on the safe side.
func (m *model) slotBytes(ctx context.Context, window int) float64 {
	const smallWindow = 2048 // the least that a vision model gets
	small := min(window, smallWindow)
	one, err := m.loadWith(ctx, small, oneSlot)
	if err != nil {
		return 0
	}
	two, err := m.loadWith(ctx, small, slotChoice{calls: 2, slots: 2})
	if err != nil {
		return 0
	}
	return float64(two.Bytes-one.Bytes) * float64(window) / float64(small)
}

var gpuInLog = regexp.MustCompile(`msg="inference compute" id=(\S+) .*available="([\d.]+) ([MG])iB"`)

// freeGPUBytes is the memory that the server found on its GPUs, or 0. Only the log tells.
func (p *privateServer) freeGPUBytes() (free float64) {
	log, _ := os.ReadFile(p.LogFile())
	counted := map[string]bool{"cpu": true} // each start lists the devices again
	for _, match := range gpuInLog.FindAllStringSubmatch(string(log), -1) {
		id := match[1]
		amount := match[2]
		unit := match[3]
		if !counted[id] {
			number, _ := strconv.ParseFloat(amount, 64)
			free += number * map[string]float64{"M": 1 << 20, "G": 1 << 30}[unit]
		}
		counted[id] = true
	}
	return free
}

// cannotCopySlots reports whether the model that was loaded last went to llama.cpp's
// runner of before 0.30, which aborts on copying a part of a slot. Only the log tells.
func (p *privateServer) cannotCopySlots() bool {
	log, _ := os.ReadFile(p.LogFile())
	return bytes.LastIndex(log, []byte("starting go runner")) > bytes.LastIndex(log, []byte("starting ollama engine"))
}

func (m *model) loadWith(ctx context.Context, window int, choice slotChoice) (backend.Placement, error) {
	if err := m.server.private.setSlots(ctx, choice); err != nil {
		return backend.Placement{}, fmt.Errorf("%w: %w", backend.ErrServerGone, err)
	}
	placement, err := m.load(ctx, window)
	placement.Calls = choice.calls
	placement.Slots = choice.slots
	return placement, err
}

// setSlots restarts the server if it has other settings, which it reads only once.
func (p *privateServer) setSlots(ctx context.Context, choice slotChoice) error {
	p.slots.Store(int64(choice.slots))
	env := append(slices.Clip(p.env), slotsVariable+"="+strconv.Itoa(choice.slots), sharingVariable+"="+strconv.FormatBool(!choice.apart))
	return p.Run(ctx, process.Command{Args: []string{"serve"}, Env: env})
}
