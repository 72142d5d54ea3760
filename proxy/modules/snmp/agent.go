package snmp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
	platform "saltgate/drivers/snmp"
	"saltgate/drivers/transport/snmp"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// talk runs work against the minion's agent. That of an snmp block is reached
// outside the device's queue, so it answers while the main session is busy or down.
func talk[R any](ctx context.Context, j *call.Job, method string, writes bool, work func(*snmp.Client) (R, error)) (result R, err error) {
	if _, err := j.Minion.Device(); err != nil {
		return result, err
	}
	spec := j.Minion.Spec()
	if spec.Platform == platform.Platform {
		onDriver := func(d *platform.Driver, ctx context.Context) (R, error) {
			if writes && d.Agent.Context != spec.SNMP.Context {
				return result, errors.New("the pillar named another context while the job waited")
			}
			return snmp.With(ctx, d.Agent, work)
		}
		if writes {
			return netjob.Alter(ctx, j, method, onDriver)
		}
		return netjob.Read(ctx, j, method, onDriver)
	}
	if spec.SNMP.Host == "" {
		return result, drivers.Errorf(drivers.ErrUnsupported, "%s has no SNMP settings; add an snmp block to its proxy pillar", j.Minion.ID())
	}
	if writes {
		if err := j.MayCommit(ctx); err != nil {
			return result, err
		}
	}
	if result, err = snmp.With(ctx, spec.SNMP, work); err != nil {
		err = fmt.Errorf(`Cannot execute "%s" on %s. Reason: %w!`, method, spec.SNMP.Address(), err)
	}
	return result, err
}

// asked is an OID, and how the user wrote it.
type asked struct {
	snmp.OID
	text string
}

func readOID(v value.Value) (a asked, err error) {
	// The command line makes 0.1 of ".1".
	if number, ok := v.(float64); ok && number < 1 {
		return a, fmt.Errorf("the OID was read as the number %v; leave out its first dot", number)
	}
	a.text = value.Str(v)
	a.OID, err = snmp.ParseOID(a.text)
	return a, err
}

// spell writes another OID the way that this one was: by name, or by number with or without a first dot.
func (a asked) spell(oid snmp.OID) string {
	switch {
	case strings.Trim(a.text, ".0123456789") != "":
		return oid.Name()
	case a.text[0] == '.':
		return "." + oid.String()
	}
	return oid.String()
}

func shown(v snmp.Var, allHex bool) value.Value { return value.Of(v.Shown(allHex)) }

func get(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	var oids []snmp.OID
	var texts []string
	for _, arg := range slices.Concat([]value.Value{a.Value("oid")}, a.Rest) {
		items, isList := value.Items(arg)
		if !isList {
			items = []value.Value{arg}
		}
		for _, item := range items {
			oid, err := readOID(item)
			if err != nil {
				return netjob.Failure(err), nil
			}
			oids, texts = append(oids, oid.OID), append(texts, oid.text)
		}
	}
	if oids == nil {
		return nil, call.Invalid("give at least one OID")
	}
	vars, err := talk(ctx, j, "snmp.get", false, func(c *snmp.Client) ([]snmp.Var, error) { return c.Get(oids...) })
	if err != nil {
		return netjob.Failure(err), nil
	}
	out := value.NewDict(len(vars))
	var absent []string
	for i, v := range vars {
		if out.Set(texts[i], shown(v, a.Flag("hex"))); v.Type == snmp.Absent {
			absent = append(absent, texts[i])
		}
	}
	reply := netjob.Success(out)
	if absent != nil {
		reply.Update(value.DictOf("result", false, "comment",
			fmt.Sprintf("No such object or instance on %s: %s. An OID ends in its index, which is .0 outside a table.", j.Minion.ID(), strings.Join(absent, ", "))))
	}
	return reply, nil
}

func walk(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	root, err := readOID(a.Value("oid"))
	if err != nil {
		return netjob.Failure(err), nil
	}
	vars, err := talk(ctx, j, "snmp.walk", false, func(c *snmp.Client) ([]snmp.Var, error) {
		c.Unordered = c.Unordered || a.Flag("unordered")
		vars, err := c.Walk(root.OID)
		if err != nil || len(vars) > 0 {
			return vars, err
		}
		// As with net-snmp, the walk of one instance is that instance.
		vars, err = c.Get(root.OID)
		return slices.DeleteFunc(vars, func(v snmp.Var) bool { return v.Type == snmp.Absent }), err
	})
	out := value.NewDict(len(vars))
	for _, v := range vars {
		out.Set(root.spell(v.OID), shown(v, a.Flag("hex")))
	}
	return netjob.Reply(out, err), nil
}

func table(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	root, err := readOID(a.Value("oid"))
	if err != nil {
		return netjob.Failure(err), nil
	}
	entry, err := root.Entry()
	if err != nil {
		return netjob.Failure(err), nil
	}
	vars, err := talk(ctx, j, "snmp.table", false, func(c *snmp.Client) ([]snmp.Var, error) {
		c.Unordered = c.Unordered || a.Flag("unordered")
		return c.Walk(entry[:len(entry)-1])
	})
	rows := value.NewDict(0)
	for _, v := range vars {
		if !v.OID.Under(entry) || len(v.OID) < len(entry)+2 {
			return netjob.Failure(fmt.Errorf("%s is not a table, since it holds %s; use snmp.walk", root.text, v.OID.Name())), nil
		}
		column, index := v.OID[len(entry):len(entry)+1].String(), v.OID[len(entry)+1:].String()
		if object, _ := v.OID.Object(); object != nil {
			column = object.Name
		}
		if !rows.Has(index) {
			rows.Set(index, value.NewDict(0))
		}
		rows.Sub(index).Set(column, shown(v, a.Flag("hex")))
	}
	return netjob.Reply(rows, err), nil
}
