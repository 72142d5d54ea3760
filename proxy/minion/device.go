package minion

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/pyre"
	"saltgate/internal/store"
	"saltgate/internal/value"
	"saltgate/pillar"
	"saltgate/proxy/call"
)

// Device returns the minion's device, or why it has none.
func (m *Minion) Device() (*devices.Device, error) {
	s := m.now.Load()
	return s.device, s.fault
}

// Spec returns what the pillar says of the device.
func (m *Minion) Spec() pillar.Spec { return m.now.Load().spec }

// attach gives the next state the device that spec describes. An open session stays if nothing changed.
func (m *Minion) attach(next *state, spec pillar.Spec) error {
	if m.life.Err() != nil {
		return errStopping
	}
	next.spec, next.fault = spec, nil
	target := devices.Target{Platform: spec.Platform, Settings: spec.Settings, OnDemand: !spec.AlwaysAlive}
	if slices.ContainsFunc(next.files.Saltgate.Transcripts, func(glob string) bool { return pyre.Fnmatch(m.opts.ID, glob) }) {
		target.Transcript = store.Log(filepath.Join(m.stateDir(), "transcript.log"))
	}
	if next.device != nil {
		next.device.Update(target)
		return nil
	}
	opts := devices.Options{
		ID: m.opts.ID, Target: target, Dir: m.stateDir(), KeyFile: filepath.Join(next.files.Path("pki_dir"), "devices", m.opts.ID+".key"),
		Brief: m.opts.Brief, Logins: m.pool.Logins, Log: m.Log(), OnUpDown: m.upOrDown, OnAudit: m.audit,
	}
	next.device = devices.New(opts)
	return nil
}

// sameDevice returns a check that the minion still has the device that it has
// now, since what a job rendered for one must not reach another.
func (m *Minion) sameDevice() func(context.Context) error {
	before := m.now.Load()
	return func(context.Context) error {
		now, agent := m.Spec(), before.spec.SNMP
		agentMoved := agent.Host != "" && (agent.Address() != now.SNMP.Address() || agent.Context != now.SNMP.Context)
		if before.device != nil && identity(before.spec) != identity(now) || agentMoved {
			return errors.New("commit refused: the pillar named another device while this job was running")
		}
		return nil
	}
}

// Describes returns an error if a pillar names a device other than the minion's.
func (m *Minion) Describes(data *value.Dict) error {
	s := m.now.Load()
	spec, err := DeviceSpec(s.files, ProxyMapping(s.files, data), m.pool.Platforms)
	if err == nil && s.device != nil && identity(spec) != identity(s.spec) {
		return fmt.Errorf("commit refused: the pillar now names %s, and the minion still has %s; run saltutil.refresh_pillar", identity(spec), identity(s.spec))
	}
	return nil
}

func (m *Minion) upOrDown(up bool, cause error) {
	if !up {
		m.Fire("down", value.DictOf("kind", string(drivers.KindOf(cause)), "error", cause.Error()))
		return
	}
	m.Fire("up", value.NewDict(0))
	m.learnSoon()
}

func (m *Minion) audit(a devices.Audit) {
	data := value.DictOf("jid", a.JID, "user", a.User, "diff", a.Diff, "outcome", a.Outcome.String())
	if a.Timer != "" {
		data.Set("timer", string(a.Timer))
	}
	if a.Err != nil {
		data.Set("error", a.Err.Error())
	}
	m.Fire("config/"+a.What, data)
}

// Status is a snapshot of a minion.
type Status struct {
	// Platform is "" for a minion with no device.
	Platform string
	Started  bool
	// Fault is why a minion that should have a device has none.
	Fault  error
	Device devices.Status
	// Jobs are the running ones, oldest first.
	Jobs []*call.Job
}

// Status never waits.
func (m *Minion) Status() Status {
	s := m.now.Load()
	status := Status{Started: m.Started(), Jobs: m.Running()}
	if s.device != nil {
		status.Platform, status.Device = s.spec.Platform.Name, s.device.Status()
	} else if !s.control {
		status.Fault = s.fault
	}
	return status
}
