package master

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"saltgate/internal/value"
)

// Publication is a job as a master sent it, to every subscriber whatever its
// target. All minions share it, so it is never changed.
type Publication struct {
	JID, User string
	// Target is text, or a list for the type "list".
	Target                value.Value
	TargetType, Delimiter string
	// Calls has one entry, unless the job is Compound: one that names its functions in a list.
	Calls    []Call
	Compound bool
	// Load is all of it: fun, arg, tgt, jid, ret, metadata and the rest.
	Load    *value.Dict
	Arrived time.Time

	origin *remote
	epoch  uint32
}

// Call is one function of a job.
type Call struct {
	Fun string
	// Args are as published: keywords are still among them.
	Args []value.Value
}

// Bind returns the context to run the job in. With it, a session's return,
// files and pillar go to the master that published the job.
func (p *Publication) Bind(ctx context.Context) context.Context { return p.origin.bind(ctx) }

func newPublication(load *value.Dict, origin *remote, epoch uint32) (*Publication, error) {
	text := func(name string) string {
		if v := load.At(name); v != nil {
			return value.Str(v)
		}
		return ""
	}
	pub := &Publication{
		JID: text("jid"), User: text("user"), Target: load.At("tgt"),
		TargetType: cmp.Or(text("tgt_type"), "glob"), Delimiter: cmp.Or(text("delimiter"), ":"),
		Load: load, Arrived: time.Now(), origin: origin, epoch: epoch,
	}
	if pub.JID == "" || pub.Target == nil || load.At("fun") == nil {
		return nil, errors.New("it lacks a jid, a tgt or a fun")
	}
	args, err := argumentList(load.At("arg"))
	if err != nil {
		return nil, err
	}
	funs, compound := value.Items(load.At("fun"))
	if !compound {
		pub.Calls = []Call{{text("fun"), args}}
		return pub, nil
	}
	pub.Compound = true
	for i, fun := range funs {
		call := Call{Fun: value.Str(fun)}
		if i < len(args) {
			if call.Args, err = argumentList(args[i]); err != nil {
				return nil, err
			}
		}
		pub.Calls = append(pub.Calls, call)
	}
	return pub, nil
}

func argumentList(v value.Value) ([]value.Value, error) {
	args, ok := value.Items(v)
	if !ok && value.Truthy(v) {
		return nil, fmt.Errorf("its arguments are a %s, not a list", value.TypeName(v))
	}
	return args, nil
}
