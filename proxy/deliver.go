package proxy

import (
	"context"
	"errors"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/master"
	"saltgate/proxy/minion"
	"saltgate/proxy/target"
)

// job is a publication, read once for all minions.
type job struct {
	pub    *master.Publication
	order  *minion.Order
	target *target.Target
	// byID is true for a target that looks at neither grains nor pillar.
	byID bool
}

func (j *job) targets(m *minion.Minion) bool {
	return j.target.Match(target.Subject{ID: m.ID(), Grains: m.Grains(), Pillar: m.Pillar()})
}

// deliver hands a publication to the minions that it targets. It does not block.
func (g *Gateway) deliver(pub *master.Publication) {
	nodegroups, _ := g.config.Load().Opt("nodegroups").(*value.Dict)
	compiled, err := target.Compile(pub.Target, pub.TargetType, target.Options{Delimiter: pub.Delimiter, Nodegroups: nodegroups})
	if err != nil {
		g.log.Warn("a job's target cannot be read, so it selects nobody", "jid", pub.JID, "error", err)
		return
	}
	j := &job{pub: pub, target: compiled, byID: pub.TargetType == "glob" || pub.TargetType == "list" || pub.TargetType == "pcre"}
	for _, m := range g.members() {
		if m.minion == nil || !m.session.Accepted() {
			continue
		}
		// One that is still starting is matched later, when it has its grains and pillar.
		decided := j.byID || m.minion.Started()
		if decided && !j.targets(m.minion) {
			continue
		}
		if j.order == nil {
			j.order = newOrder(pub)
		}
		task := m.minion.Take(pub.Bind(context.Background()), j.order)
		go g.serve(m, j, task, decided)
	}
	if err := compiled.Err(); err != nil {
		g.log.Warn("a job's target gave up, so it selects nobody more", "jid", pub.JID, "error", err)
	}
}

func newOrder(pub *master.Publication) *minion.Order {
	order := &minion.Order{Request: &call.Request{JID: pub.JID, User: pub.User, Load: pub.Load, Arrived: pub.Arrived}, Compound: pub.Compound}
	for _, c := range pub.Calls {
		order.Calls = append(order.Calls, minion.ParseCall(c.Fun, c.Args))
	}
	return order
}

// serve runs one minion's part of a job. It counts as running until its return is acknowledged.
func (g *Gateway) serve(m *member, j *job, task *minion.Task, matched bool) {
	defer task.Done()
	ctx := j.pub.Bind(context.Background())
	if !matched && (m.minion.WaitStarted(ctx) != nil || !j.targets(m.minion)) {
		return
	}
	if err := m.session.Admit(ctx, j.pub); err != nil {
		if !errors.Is(err, master.ErrRepeated) {
			g.log.Warn("a job was not run", "minion", m.id, "jid", j.pub.JID, "error", err)
		}
		return
	}
	// A target such as `not G@os:junos` also selects a device whose facts are yet to be read.
	if !j.byID && !m.minion.Knows() {
		task.Guard(func(ctx context.Context) error {
			if err := m.minion.Ready(ctx); err != nil || j.targets(m.minion) {
				return err
			}
			return errors.New("commit refused: now that the device's facts have been read, the job's target no longer selects it")
		})
	}
	if err := m.session.Return(ctx, task.RunForMaster()); err != nil {
		g.log.Error("a job's return was lost", "minion", m.id, "jid", j.pub.JID, "error", err)
	}
}
