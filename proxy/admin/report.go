package admin

import (
	"os"
	"time"

	"saltgate/devices"
	"saltgate/internal/value"
	"saltgate/internal/version"
	"saltgate/proxy"
)

// Report is a running gateway's account of itself.
type Report struct {
	ProxyID string    `json:"proxyid"`
	PID     int       `json:"pid"`
	Version string    `json:"version"`
	Started time.Time `json:"started"`
	// Metrics is the address of the metrics, or "" if they are off.
	Metrics string   `json:"metrics"`
	Masters []Master `json:"masters"`
	Minions []Minion `json:"minions"`
}

// Master is the link to one master.
type Master struct {
	Address   string `json:"address"`
	Connected bool   `json:"connected"`
	Reason    string `json:"reason,omitempty"`
}

// Minion is one minion and its device.
type Minion struct {
	ID       string `json:"id"`
	Platform string `json:"platform,omitempty"`
	// State is up or down for a minion that is ready and has tried its device, and otherwise the minion's own.
	State      string    `json:"state"`
	Since      time.Time `json:"since"`
	Reason     string    `json:"reason,omitempty"`
	RetryAt    time.Time `json:"retry_at,omitzero"`
	Reconnects int       `json:"reconnects"`
	Queued     int       `json:"queued"`
	// Holding is true while a candidate or a lock is held between jobs.
	Holding bool  `json:"holding"`
	Jobs    []Job `json:"jobs"`
}

// Job is a running job. Its arguments are left out, since they may hold secrets.
type Job struct {
	JID     string    `json:"jid"`
	Fun     string    `json:"fun"`
	User    string    `json:"user"`
	Arrived time.Time `json:"arrived"`
}

func (s *Server) report() Report {
	status := s.gateway.Status()
	r := Report{ProxyID: status.ID, PID: os.Getpid(), Version: version.Saltgate(), Started: s.started, Metrics: s.metrics}
	for _, to := range status.Link.Masters {
		r.Masters = append(r.Masters, Master{to.Address, to.Connected, reason(to.Err)})
	}
	for _, m := range status.Minions {
		r.Minions = append(r.Minions, describe(m))
	}
	return r
}

func describe(m proxy.MinionStatus) Minion {
	d := m.Device
	described := Minion{
		ID: m.ID, Platform: m.Platform, State: string(m.State), Since: m.Since, Reason: reason(m.Reason),
		Reconnects: d.Reconnects, Queued: d.Queued, Holding: d.Holding, Jobs: []Job{},
	}
	if m.State == proxy.Ready && (d.State == devices.Up || d.State == devices.Down) {
		described.State, described.Since = string(d.State), d.Since
	}
	if described.State == string(devices.Down) {
		described.Reason, described.RetryAt = reason(d.LastError), d.RetryAt
	}
	for _, j := range m.Jobs {
		described.Jobs = append(described.Jobs, Job{j.JID, value.Str(j.Load.At("fun")), j.User, j.Arrived})
	}
	return described
}

func reason(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
