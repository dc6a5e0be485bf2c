// Package runner plans, schedules and resumes trials, and stores them.
//
// There is no separate path for resuming. Every trial replays its method against
// the calls that the run has already made, and only a call that is not among
// them goes to the model. A fault of the server never becomes a trial.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"fano/engine"
	"fano/runner/method"
	"fano/runner/trace"
	"fano/tasks"
)

// DefaultSettings are the paper's temperature and reply limit, with Qwen3's
// advice for the options on which the paper is silent.
func DefaultSettings() trace.Settings {
	return trace.Settings{Seed: 1, Temperature: 0.2, TopP: 0.8, TopK: 20, MaxTokens: 4096}
}

// A Config describes a run directory and the means to fill it.
type Config struct {
	Dir string
	// Servers share the work. Each Ollama must hold every model; a server that was started
	// with its models gets the work of those.
	Servers  []*engine.Server
	Models   []engine.Entry
	Methods  []method.Method
	Settings trace.Settings
	// Shard, if it has a Count, is this directory's part of every grid.
	Shard trace.Shard
	// Dropped, if set, reports whether a stored sample has left the file that it came from.
	Dropped func(task, variant, id string) bool
	// Parallel is how many samples are in flight on each server. 0 means as many as
	// fit on a private one, and 1 on any other.
	Parallel int
	// Drain, once closed, lets the calls in flight finish and starts no more.
	Drain <-chan struct{}
	// Deadline, if set, is when the last call must have ended.
	Deadline time.Time
	// Progress may be nil.
	Progress Progress
}

// Work selects the trials to run. By default that is all of them: every model on every
// series, with each method that suits the series.
type Work struct {
	Series []tasks.Series
	// Wanted, if set, picks the trials. series is a position in Series.
	Wanted func(model, method string, series, index int) bool
	// Enough, if set, stops a cell once it is true of the cell's first scores.
	Enough func([]trace.Score) bool
	// OneRound is for work so small that each model should be loaded only once.
	OneRound bool
}

// Progress hears how a run goes. Its methods are called from many goroutines.
type Progress interface {
	// Begin gives the trials asked for, and how many of them are stored already.
	Begin(total, stored int)
	// Spare takes trials off the total, because their cell has enough.
	Spare(trials int)
	// Token is called for each token that the model writes.
	Token()
	// Trial is called for each trial that is stored or given up.
	Trial()
	// Notify tells the user something, in a sentence.
	Notify(message string)
}

type noProgress struct{}

func (noProgress) Begin(int, int) {}
func (noProgress) Spare(int)      {}
func (noProgress) Token()         {}
func (noProgress) Trial()         {}
func (noProgress) Notify(string)  {}

var (
	// ErrDrained means that the run stopped early because Config.Drain was closed.
	ErrDrained = errors.New("interrupted")
	// ErrOutOfTime means that the run stopped early to keep Config.Deadline.
	ErrOutOfTime = errors.New("the budget is spent")
	// ErrIncomplete means that the server failed on some trials. The rest are stored.
	ErrIncomplete = errors.New("the run is incomplete")
)

// Run stores every trial of the work that the directory lacks. Whatever it
// returns, all that was finished is kept, and the same call goes on from there.
func Run(ctx context.Context, config Config, work Work) error {
	s, err := Open(ctx, config)
	if err != nil {
		return err
	}
	err = s.Run(ctx, work)
	return cmp.Or(s.Close(), err) // what could not be stored outweighs why the run ended
}

// A Session is one start of a run directory, for callers that decide on more work
// from the scores so far.
type Session struct {
	config Config
	store  *trace.Writer
	hosts  []*host
	models []trace.Model
	// unchanged holds the stored samples that were checked against their file.
	unchanged map[trace.SampleKey]bool
	// keptRules holds, by task and variant, those of formerRules that the run began with.
	keptRules map[[2]string]map[tasks.Rule]tasks.Rule
	// notedLoads holds each trace.Load of this start.
	notedLoads sync.Map

	mu       sync.Mutex
	manifest trace.Manifest
	started  bool
	warned   map[string]bool
	// misjudged names the models that this start found to open a thought.
	misjudged []string
}

// Open finds the models and locks the directory. It loads nothing.
func Open(ctx context.Context, config Config) (s *Session, err error) {
	if config.Progress == nil {
		config.Progress = noProgress{}
	}
	s = &Session{config: asBegun(config), unchanged: map[trace.SampleKey]bool{}, keptRules: map[[2]string]map[tasks.Rule]tasks.Rule{}, warned: map[string]bool{}}
	if err := s.openHosts(ctx); err != nil {
		return nil, err
	}
	if s.store, err = trace.OpenWriter(config.Dir); err != nil {
		return nil, err
	}
	return s, nil
}

// Close stores what is left and unlocks the directory.
func (s *Session) Close() error {
	if err := s.store.Close(); err != nil {
		return err
	}
	return s.rescoreMisjudged()
}

// Models describes the models, each once.
func (s *Session) Models() []trace.Model { return s.models }

// Score returns a stored trial's score.
func (s *Session) Score(model, method string, series *tasks.Series, index int) (trace.Score, bool) {
	return s.store.Score(trialID(model, method, keyOf(series, index)))
}

// SetComparison stores which trials pair up.
func (s *Session) SetComparison(c trace.Comparison) error { return s.store.SetComparison(c) }

// Run is the package's Run, and may be called again when it has returned.
func (s *Session) Run(ctx context.Context, work Work) error {
	sc := newScheduler(s, work)
	if err := s.extendManifest(sc); err != nil {
		return err
	}
	if err := s.markCramped(); err != nil {
		return err
	}
	if err := sc.reopenStale(); err != nil {
		return err
	}
	total, stored := sc.survey()
	if stored < total && !s.started {
		s.begin()
	}
	if err := s.storePlan(sc); err != nil {
		return err
	}
	s.config.Progress.Begin(total, stored)
	if stored == total {
		return nil
	}
	err := sc.schedule(ctx)
	total, stored = sc.survey()
	switch planErr := s.storePlan(sc); {
	case err != nil && !errors.Is(err, ErrOutOfTime):
		return err
	case planErr != nil || stored == total:
		return planErr
	case err != nil && !sc.lost:
		return ErrOutOfTime
	}
	return fmt.Errorf("%w: the server failed, and %d of %d trials are missing (%w); the same command tries them again",
		ErrIncomplete, total-stored, total, sc.lastFault)
}

func (s *Session) draining() bool {
	select {
	case <-s.config.Drain:
		return true
	default:
		return false
	}
}

// warn tells the user, and the manifest, once.
func (s *Session) warn(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	s.mu.Lock()
	repeated := s.warned[message]
	s.warned[message] = true
	s.mu.Unlock()
	if repeated {
		return nil
	}
	s.config.Progress.Notify("Warning: " + message)
	return s.record(func(start *trace.Start) { start.Warnings = append(start.Warnings, message) })
}

// record changes the manifest's account of this start.
func (s *Session) record(change func(*trace.Start)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.manifest.Starts[len(s.manifest.Starts)-1])
	return s.store.SetManifest(s.manifest)
}

// begin adds this start to the manifest.
func (s *Session) begin() {
	start := trace.Start{
		Time: time.Now().UTC().Truncate(time.Second), Program: Version(),
		Parallel: s.config.Parallel, Hardware: thisMachine(), Loads: []trace.Load{}, Warnings: []string{},
	}
	var names, kinds, versions []string
	for _, h := range s.hosts {
		info := h.server.Info()
		names = append(names, info.Host)
		kinds = append(kinds, info.Kind)
		versions = append(versions, info.Version)
		if info.Settings != nil {
			start.ServerSettings = info.Settings
		}
		if advice := h.server.Advice(s.workload(0)); advice != "" {
			s.config.Progress.Notify(advice)
		}
	}
	start.Host = strings.Join(names, ", ")
	start.Server = strings.Join(kinds, ", ")
	start.ServerVersion = strings.Join(versions, ", ")
	for _, m := range s.config.Methods {
		if isOutdated(m) {
			s.config.Progress.Notify(fmt.Sprintf("This run goes on with version %d of the %s prompts. A new --out directory gets today's.", m.Version, m.Name))
		}
	}
	s.manifest.Starts = append(s.manifest.Starts, start)
	s.started = true
}
