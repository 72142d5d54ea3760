package roster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"saltgate/devices"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/master"
	"saltgate/proxy/minion"
	"saltgate/proxy/state/compile"
)

// localMaster stands in for the master of one host.
type localMaster struct {
	site  *Site
	id    string
	files *files
}

func (m localMaster) Files(time.Time) master.Files { return m.files }

func (m localMaster) Pillar(ctx context.Context, req master.PillarRequest) (*value.Dict, error) {
	return m.site.Pillar(ctx, m.id, req)
}

func (m localMaster) Request(_ context.Context, cmd string, _ *value.Dict) (value.Value, error) {
	if cmd == "_master_tops" && !value.Truthy(m.site.Options.At("master_tops")) {
		return value.NewDict(0), nil
	}
	return nil, fmt.Errorf("%s needs a master", strings.Trim(strings.ReplaceAll(cmd, "_", " "), " "))
}

// InRoster implements call.RosterMaster.
func (localMaster) InRoster() {}

// Return and Event have nobody to tell.
func (localMaster) Return(context.Context, *value.Dict) error        { return nil }
func (localMaster) Event(context.Context, string, value.Value) error { return nil }

// Pillar compiles a host's pillar from pillar_roots. What went wrong is under "_errors".
func (s *Site) Pillar(ctx context.Context, id string, req master.PillarRequest) (*value.Dict, error) {
	if s.pillarFault != nil {
		return value.DictOf("_errors", value.NewList(s.pillarFault.Error())), nil
	}
	ctx, j := s.job(ctx, offline{s.desk, localMaster{s, id, s.pillars}, req.Grains, req.Override.Clone()})
	defer j.Cancel(nil)
	tree, err := compile.Open(ctx, j)
	if err != nil {
		return nil, err
	}
	pillar, err := tree.Pillar(ctx, req.PillarEnv)
	if err == nil {
		compile.MergePillar(pillar, req.Override, j.Opt)
	}
	return pillar, err
}

// Offline returns a job on the state tree, for a minion that has the given
// grains and pillar and no device. The caller cancels it.
func (s *Site) Offline(ctx context.Context, id string, grains, pillar *value.Dict) (context.Context, *call.Job) {
	return s.job(ctx, offline{s.desk, localMaster{s, id, s.files}, grains, pillar})
}

func (s *Site) job(ctx context.Context, m offline) (context.Context, *call.Job) {
	ctx, j := call.NewJob(ctx, minion.NewOrder(minion.NewJID(), "", minion.Call{}).Request, m, s.pool.Funcs)
	j.MarkDryRun()
	return ctx, j
}

// offline is a minion that is only its id, grains, pillar and files.
type offline struct {
	*minion.Minion
	master         localMaster
	grains, pillar *value.Dict
}

var errOffline = errors.New("this is rendered without a device")

func (o offline) ID() string                        { return o.master.id }
func (o offline) Master() call.Master               { return o.master }
func (o offline) Grains() *value.Dict               { return o.grains }
func (o offline) Pillar() *value.Dict               { return o.pillar }
func (offline) Ready(context.Context) error         { return nil }
func (offline) Device() (*devices.Device, error)    { return nil, errOffline }
func (offline) EditGrains(func(*value.Dict)) error  { return errOffline }
func (offline) RefreshGrains(context.Context) error { return errOffline }
func (offline) RefreshPillar(context.Context) error { return errOffline }

func (o offline) CompilePillar(_ context.Context, req master.PillarRequest) (*value.Dict, error) {
	return o.pillar.Merged(req.Override.Copy(), false), nil
}
