package call

import "saltgate/internal/value"

// view is a job's private grains, pillar and opts. Templates change what they
// are given, so each is a copy; most jobs read none, so it is made on first use.
type view struct {
	grains, pillar private
	// pinned is a pillar that replaces the minion's.
	pinned *value.Dict
	// overrides are laid over the opts.
	overrides *value.Dict
	opts      *value.Dict
}

// private is a copy of a snapshot, made again when the minion has a new one.
type private struct{ of, own *value.Dict }

func (p *private) get(snapshot *value.Dict) *value.Dict {
	if p.own == nil || p.of != snapshot {
		p.of, p.own = snapshot, snapshot.Copy()
	}
	return p.own
}

// Grains returns the job's own copy of the grains.
func (j *Job) Grains() *value.Dict { return j.view.grains.get(j.Minion.Grains()) }

// Pillar returns the job's own copy of the pillar.
func (j *Job) Pillar() *value.Dict {
	if j.view.pinned != nil {
		return j.view.pinned
	}
	return j.view.pillar.get(j.Minion.Pillar())
}

// PillarAt returns one top-level value of Pillar, or nil, without the cost of
// copying it all. The caller must not change it.
func (j *Job) PillarAt(name string) value.Value {
	if snapshot := j.Minion.Pillar(); j.view.pinned == nil && j.view.pillar.of != snapshot {
		return snapshot.At(name)
	}
	return j.Pillar().At(name)
}

// Opts returns the job's own copy of Salt's opts, with id, grains and pillar in it.
func (j *Job) Opts() *value.Dict {
	v := j.view
	if v.opts == nil {
		v.opts = j.Minion.Config().Opts(j.Minion.ID())
		v.opts.Set("proxy", value.Copy(j.Opt("proxy")))
		v.opts.Update(v.overrides)
	}
	v.opts.Set("grains", j.Grains())
	v.opts.Set("pillar", j.Pillar())
	return v.opts
}

// Opt returns one option, or nil, without the cost of copying them all. The
// caller must not change it.
func (j *Job) Opt(name string) value.Value {
	if v, ok := j.view.overrides.Field(name); ok {
		return v
	}
	v := j.Minion.Config().Opt(name)
	if v == nil && name == "proxy" {
		return j.Minion.Pillar().At(name)
	}
	return v
}

// SaltEnv returns the file environment that functions use when given none.
func (j *Job) SaltEnv() string {
	if env, _ := j.Opt("saltenv").(string); env != "" {
		return env
	}
	return "base"
}

// SetPillar gives this scope a pillar of its own, which it takes over.
func (j *Job) SetPillar(pillar *value.Dict) { j.detach().pinned = pillar }

// SetOpts overrides options, such as saltenv and test, in this scope.
func (j *Job) SetOpts(overrides *value.Dict) {
	v := j.detach()
	v.overrides = v.overrides.Clone()
	v.overrides.Update(overrides)
}

// detach gives the scope a view that its parent does not share.
func (j *Job) detach() *view {
	own := *j.view
	own.opts = nil
	j.view = &own
	return j.view
}
