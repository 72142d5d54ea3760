package minion

import (
	"context"
	"errors"

	"slices"
	"strings"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/beacon"
	"saltgate/proxy/call"
	"saltgate/proxy/config"
	"saltgate/proxy/schedule"
)

// stockUpkeep are the functions of the jobs that salt-proxy writes into a saved schedule for itself.
var stockUpkeep = []string{"mine.update", "status.proxy_reconnect", "status.master", "status.ping_master", "event.fire"}

func (m *Minion) newServices() {
	saver := func(file config.Saved, key string) func(*value.Dict) error {
		return func(own *value.Dict) error { return m.opts.Config.Save(m.opts.ID, file, value.DictOf(key, own)) }
	}
	m.schedule = schedule.New(m, saver(config.Schedule, "schedule"))
	m.beacons = beacon.New(m, m.pool.Beacons, saver(config.Beacons, "beacons"))
	m.loadOwnServices()
}

// loadOwnServices takes the schedule and beacons of the configuration files.
func (m *Minion) loadOwnServices() {
	files := m.now.Load().files
	jobs, _ := files.Opt("schedule").(*value.Dict)
	jobs = jobs.Clone()
	for _, name := range jobs.Keys() {
		text := value.Str(name)
		if strings.HasPrefix(text, "__") && slices.Contains(stockUpkeep, value.Str(jobs.Sub(text).At("function"))) {
			jobs.Delete(name)
		}
	}
	m.schedule.SetOwn(jobs)
	beacons, _ := files.Opt("beacons").(*value.Dict)
	m.beacons.SetOwn(beacons)
}

// loadPillarServices takes the schedule, beacons and mine of the pillar.
func (m *Minion) loadPillarServices() {
	s := m.now.Load()
	for _, key := range []string{"schedule", "beacons"} {
		if value.Truthy(s.pillar.At(key)) && s.pillar.Sub(key) == nil {
			m.Log().Error("the pillar's " + key + " must be a mapping by name, so none of it will run")
		}
	}
	m.schedule.SetPillar(s.pillar.Sub("schedule"))
	m.beacons.SetPillar(s.pillar.Sub("beacons"))

	upkeep := value.NewDict(0)
	if s.config.Flag("mine_enabled") && (s.config.Flag("mine_functions") || value.Truthy(s.pillar.At("mine_functions"))) {
		minutes := s.config.Opt("mine_interval")
		if own := s.pillar.At("mine_interval"); own != nil && s.config.Flag("proxy_mines_pillar") {
			minutes = own
		}
		upkeep.Set("__mine_interval", value.DictOf(
			"function", "mine.update", "minutes", minutes, "maxrunning", 2, "run_on_start", true, "return_job", s.config.Opt("mine_return_job"),
		))
	}
	if s.config.Flag("grains_refresh_every") {
		upkeep.Set("__update_grains", value.DictOf(
			"function", "saltutil.refresh_grains", "minutes", s.config.Opt("grains_refresh_every"), "run_on_start", false, "return_job", false,
		))
	}
	m.schedule.SetBuiltIn(upkeep)
}

// Whens returns the names that the pillar and grains give to times.
func (m *Minion) Whens() *value.Dict {
	whens := m.Grains().Sub("whens").Clone()
	whens.Update(m.Pillar().Sub("whens"))
	return whens
}

// RunScheduled runs a scheduled job and returns its result to the master.
func (m *Minion) RunScheduled(job schedule.Job) {
	order := NewOrder(NewJID(), "", Call{job.Function, job.Args, job.Kwargs})
	order.Load.Update(value.DictOf("schedule", job.Name, "ret", job.Returner))
	if job.Metadata != nil {
		now := time.Now()
		order.Load.Set("metadata", job.Metadata.Merged(value.DictOf(
			"_TOS", now.Format("-0700"), "_TS", now.Format(time.ANSIC), "_TT", now.UTC().Format("2006 January 02 Mon 15 01"),
		), false))
	}
	args := value.NewList(slices.Clone(job.Args)...)
	if job.Kwargs != nil {
		args.Append(job.Kwargs)
	}
	m.runOwn(order, job.JID, args)
}

// runOwn runs a job that no master published, and returns it under jid unless that is "".
func (m *Minion) runOwn(order *Order, jid string, args value.Value) {
	task := m.Take(context.Background(), order)
	defer task.Done()
	if errors.Is(task.refusal, errStopping) {
		return
	}
	results := task.Run()
	if jid == "" {
		if results[0].Retcode != 0 {
			m.Log().Warn("a scheduled job failed", "fun", order.Calls[0].Fun)
		}
		return
	}
	fields := task.Returned(results)
	fields.Update(value.DictOf("jid", jid, "fun_args", args))
	if err := m.opts.Master.Return(context.Background(), fields); err != nil {
		m.Log().Error("a job's return was lost", "fun", order.Calls[0].Fun, "error", err)
	}
}

// LoopInterval is how often a beacon with no interval polls.
func (m *Minion) LoopInterval() time.Duration { return m.Config().Seconds("loop_interval") }

// Watch runs a beacon's poll in a job that cannot commit, and fires its events.
func (m *Minion) Watch(poll func(context.Context, beacon.Caller) []value.Value) {
	m.unseen(func(ctx context.Context) error {
		ctx, j := call.NewJob(ctx, NewOrder(NewJID(), "", Call{Fun: "beacon"}).Request, m, m.pool.Funcs)
		defer j.Cancel(nil)
		j.MarkDryRun()
		events := poll(ctx, j)
		if len(events) == 0 {
			return nil
		}
		_, err := m.opts.Master.Request(ctx, "_minion_event", value.DictOf("events", value.NewList(events...), "pretag", nil))
		return err
	})
}

// unseen does work that is no job, unless the minion is stopping, and logs its failure.
func (m *Minion) unseen(work func(context.Context) error) {
	if m.begin(nil) != nil {
		return
	}
	defer m.jobs.end(nil)
	err := func() (err error) {
		defer m.survive(&err)
		return work(m.life)
	}()
	if err != nil && m.life.Err() == nil {
		m.Log().Error("background work failed", "error", err)
	}
}

// background is unseen on a goroutine of its own.
func (m *Minion) background(work func(context.Context) error) { go m.unseen(work) }
