package minion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"saltgate/proxy/call"
)

// maxJobs is how many jobs one minion holds, running or waiting.
const maxJobs = 1024

var errStopping = errors.New("the job was not run: this minion is shutting down")

// jobs is what a minion is doing.
type jobs struct {
	mu       sync.Mutex
	running  []*call.Job
	stopping bool
	// stateRun has the turn at running states, and stateDone is closed when it gives it up.
	stateRun  *call.Job
	stateDone chan struct{}
	// busy counts the running jobs and the polls of beacons.
	busy sync.WaitGroup
}

// begin counts j as running, or says why it cannot run. A nil j is work that users do not see.
func (s *jobs) begin(j *call.Job) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.stopping:
		return errStopping
	case j == nil:
	case len(s.running) >= maxJobs:
		return fmt.Errorf("the job was not run: this minion already has %d, which is the limit", maxJobs)
	default:
		s.running = append(s.running, j)
	}
	s.busy.Add(1)
	return nil
}

func (s *jobs) end(j *call.Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running = slices.DeleteFunc(s.running, func(other *call.Job) bool { return other == j })
	s.busy.Done()
}

func (s *jobs) refuseNew() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopping = true
}

// Running returns the minion's jobs, oldest first.
func (s *jobs) Running() []*call.Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.running)
}

// InStateRun reports whether a job has the turn at running states.
func (s *jobs) InStateRun() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stateRun != nil
}

// LockStates takes the minion's one turn at running states. A state run inside
// the job that has the turn shares it.
func (s *jobs) LockStates(ctx context.Context, j *call.Job, wait bool) (unlock func(), holder *call.Job, err error) {
	for {
		s.mu.Lock()
		holder, done := s.stateRun, s.stateDone
		if holder == nil {
			s.stateRun, s.stateDone = j, make(chan struct{})
		}
		s.mu.Unlock()
		switch {
		case holder == nil:
			return s.unlockStates, nil, nil
		case holder.Request == j.Request:
			return func() {}, nil, nil
		case !wait:
			return nil, holder, nil
		}
		select {
		case <-done:
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		}
	}
}

func (s *jobs) unlockStates() {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.stateDone)
	s.stateRun, s.stateDone = nil, nil
}
