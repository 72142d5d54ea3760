package roster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"saltgate/devices"
	"saltgate/internal/value"
	"saltgate/proxy/master"
	"saltgate/proxy/minion"
	"saltgate/proxy/state"
)

// Job is one function to run on many hosts.
type Job struct {
	minion.Call
	// User is who asked.
	User string
	// AtOnce is how many hosts are worked on at a time.
	AtOnce int
	Login  Login
	// HostsOnly is for a shell command, which a network device's minion would run on the gateway.
	HostsOnly bool
}

// RawCommand returns the call that runs a command in a host's shell, as salt-ssh -r does.
func RawCommand(command string) minion.Call {
	return minion.Call{Fun: "cmd.run_all", Positional: []value.Value{command}, Keywords: value.DictOf("python_shell", true, "rstrip", false)}
}

// Run gives done each host's result as it finishes, one at a time.
func (s *Site) Run(ctx context.Context, hosts []Host, job Job, done func(id string, result minion.Result)) {
	order := minion.NewOrder(minion.NewJID(), job.User, job.Call)
	var group errgroup.Group
	group.SetLimit(max(job.AtOnce, 1))
	var reporting sync.Mutex
	for _, h := range hosts {
		group.Go(func() error {
			result, err := s.runOn(ctx, h, job, order)
			if err != nil {
				result = minion.Result{Value: "ERROR: " + err.Error(), Retcode: 1}
			}
			reporting.Lock()
			defer reporting.Unlock()
			done(h.ID, result)
			return nil
		})
	}
	_ = group.Wait()
}

// watchedMaster remembers what was wrong with the last pillar.
type watchedMaster struct {
	localMaster
	mu     sync.Mutex
	faults value.Value
}

func (m *watchedMaster) Pillar(ctx context.Context, req master.PillarRequest) (*value.Dict, error) {
	pillar, err := m.localMaster.Pillar(ctx, req)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.faults = pillar.At("_errors")
	return pillar, err
}

func (m *watchedMaster) fault() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if faults, _ := value.Items(m.faults); len(faults) > 0 {
		return fmt.Errorf("Pillar failed to render with the following messages:\n%s", strings.Join(state.Texts(faults), "\n"))
	}
	return nil
}

func (s *Site) runOn(ctx context.Context, h Host, job Job, order *minion.Order) (minion.Result, error) {
	if job.HostsOnly && h.ProxyType() != "linux" {
		return minion.Result{}, errors.New("a network device has no shell for -r; use net.cli")
	}
	cfg, err := s.config(h, job.Login)
	if err == nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return minion.Result{}, err
	}
	local := &watchedMaster{localMaster: localMaster{s, h.ID, s.files}}
	m, err := minion.New(s.pool, minion.Options{ID: h.ID, Config: cfg, Master: local, Brief: true})
	if err != nil {
		return minion.Result{}, err
	}
	defer m.Stop(context.Background())
	err = m.Prepare(ctx)
	if fault := local.fault(); fault != nil && m.Status().Device.State == devices.Up {
		// These read no pillar, so they can help to find out what is wrong.
		if err = fault; order.Runs("test.ping") || order.Runs("grains.*") {
			err = nil
		}
	}
	if err != nil {
		return minion.Result{}, err
	}
	task := m.Take(ctx, order)
	defer task.Done()
	return task.Run()[0], nil
}
