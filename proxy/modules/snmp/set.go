package snmp

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/snmp"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// typeAliases are snmpset's letters, and the MIBs' own names.
var typeAliases = map[string]snmp.Type{
	"i": snmp.Integer, "u": snmp.Unsigned, "s": snmp.String, "x": snmp.Hex, "o": snmp.ObjectID, "a": snmp.IPAddress, "t": snmp.TimeTicks,
	"int": snmp.Integer, "integer32": snmp.Integer, "gauge": snmp.Unsigned, "gauge32": snmp.Unsigned, "unsigned32": snmp.Unsigned, "octetstring": snmp.String,
}

var looksHex = netparse.Pattern(`^[[:xdigit:]]{2}([: ][[:xdigit:]]{2})*$`)

// Write is a value that a user wants an OID to have.
type Write struct {
	oid asked
	// kind is Absent if the agent's present value is to tell.
	kind snmp.Type
	text string
}

// NewWrite checks what can be checked without the agent.
func NewWrite(oid, v value.Value, kind string) (w Write, err error) {
	if w.oid, err = readOID(oid); err != nil {
		return w, err
	}
	switch v.(type) {
	case string, int, *big.Int:
		w.text = value.Str(v)
	case nil:
		return w, fmt.Errorf("the value for %s is missing", w.oid.text)
	default:
		// YAML has already made 1.1 of 1.10, and True of yes.
		return w, fmt.Errorf("the value for %s must be text or a whole number, not %s; put it in quotes", w.oid.text, value.TypeName(v))
	}
	w.kind = snmp.Type(strings.ToLower(kind))
	if alias, ok := typeAliases[string(w.kind)]; ok {
		w.kind = alias
	}
	if w.kind != snmp.Absent {
		_, err = snmp.Parse(w.oid.OID, w.kind, w.text)
	}
	return w, err
}

// Change is a Write beside what the agent has.
type Change struct {
	old, new snmp.Var
	hex      bool
}

// Differs reports whether the write changes the value.
func (c Change) Differs() bool { return c.old.Type != c.new.Type || c.old.Value != c.new.Value }

// Values returns the old value, which is None if there is none, and the new.
func (c Change) Values() (before, after value.Value) { return shown(c.old, c.hex), shown(c.new, c.hex) }

// against gives the write its type.
func (w Write) against(old snmp.Var) (c Change, err error) {
	kind := w.kind
	object, _ := old.OID.Object()
	stated := object != nil && object.Syntax != snmp.Unstated
	switch {
	case kind != snmp.Absent:
	case old.Type == snmp.Absent || old.Type == snmp.Null:
		return c, fmt.Errorf("the agent has no value for %s; check its index, or give the type to create it", w.oid.text)
	case old.Type == snmp.String && stated && object.Syntax == snmp.Binary:
		kind = snmp.Hex
	case old.Type == snmp.String && !stated && (old.Syntax() == snmp.Binary || looksHex().MatchString(w.text)):
		return c, fmt.Errorf("%s may hold text or binary data; give the type, string or hex", w.oid.text)
	default:
		kind = old.Type
	}
	c = Change{old: old, hex: kind == snmp.Hex}
	if c.new, err = snmp.Parse(old.OID, kind, w.text); err == nil && old.Value != nil && old.Type != c.new.Type {
		err = fmt.Errorf("%s is of type %s, not %s", w.oid.text, old.Type, kind)
	}
	return c, err
}

// Apply reads the present values and, unless the job is a dry run, writes the
// new ones in one request. With onlyIfDifferent, nothing is sent if none would change.
func Apply(ctx context.Context, j *call.Job, method string, onlyIfDifferent bool, writes ...Write) ([]Change, error) {
	dryRun := j.DryRun()
	return talk(ctx, j, method, !dryRun, func(c *snmp.Client) ([]Change, error) {
		oids := make([]snmp.OID, len(writes))
		for i, w := range writes {
			oids[i] = w.oid.OID
		}
		// This also shows that the agent answers, which the write, being sent once, could not.
		old, err := c.Get(oids...)
		if err != nil {
			return nil, fmt.Errorf("nothing was set: %w", err)
		}
		changes, vars := make([]Change, len(writes)), make([]snmp.Var, len(writes))
		for i, w := range writes {
			if changes[i], err = w.against(old[i]); err != nil {
				return nil, fmt.Errorf("nothing was set: %w", err)
			}
			vars[i] = changes[i].new
		}
		if dryRun || onlyIfDifferent && !slices.ContainsFunc(changes, Change.Differs) {
			return changes, nil
		}
		return changes, c.Set(vars[0], vars[1:]...)
	})
}

// Settled reads a written value back, and returns the change with what the agent has now as its new value.
func (c Change) Settled(ctx context.Context, j *call.Job, method string) (settled Change, asWritten bool, err error) {
	now, err := talk(ctx, j, method, false, func(client *snmp.Client) ([]snmp.Var, error) { return client.Get(c.new.OID) })
	if err != nil {
		return c, false, err
	}
	return Change{c.old, now[0], c.hex}, !Change{old: c.new, new: now[0]}.Differs(), nil
}

func set(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	writes, err := readWrites(a)
	if err != nil {
		return netjob.Failure(err), nil
	}
	if a.Flag("test") {
		j = j.Fork()
		j.MarkDryRun()
	} else if j.DryRun() {
		return netjob.Failure(call.ErrDryRun), nil
	}
	changes, err := Apply(ctx, j, "snmp.set", false, writes...)
	if err != nil {
		return netjob.Failure(err), nil
	}
	out := value.NewDict(len(changes))
	for i, c := range changes {
		_, after := c.Values()
		out.Set(writes[i].oid.text, after)
	}
	reply := netjob.Success(out)
	if j.DryRun() {
		reply.Set("comment", "Testing mode: nothing was set.")
	}
	return reply, nil
}

// readWrites takes one OID and its value, or a mapping of OIDs to values or to {value, type}.
func readWrites(a call.Args) (writes []Write, err error) {
	wanted, several := a.Value("oid").(*value.Dict)
	if !several {
		w, err := NewWrite(a.Value("oid"), a.Value("value"), a.Text("type"))
		return []Write{w}, err
	}
	if wanted.Len() == 0 || a.Value("value") != nil {
		return nil, errors.New("give one OID and its value, or a mapping of OIDs to values")
	}
	for oid, v := range wanted.All() {
		kind := a.Text("type")
		if typed, ok := v.(*value.Dict); ok {
			if typed.Len() != 2 || !typed.Has("type") {
				return nil, fmt.Errorf("the mapping for %s must have the keys value and type, and no other", value.Str(oid))
			}
			v, kind = typed.At("value"), value.Str(typed.At("type"))
		}
		w, err := NewWrite(oid, v, kind)
		if err != nil {
			return nil, err
		}
		writes = append(writes, w)
	}
	return writes, nil
}
