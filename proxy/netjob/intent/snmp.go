package intent

import (
	"context"
	"errors"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// SNMPParams are the agent's settings, as a setter's parameters and as the keys of a state's config.
func SNMPParams() call.Params {
	return call.Params{call.Text("chassis_id").Or(nil), call.Any("community").Or(nil), call.Text("contact").Or(nil), call.Text("location").Or(nil)}
}

// SetSNMP is the plan of setting those of SNMPParams that are given.
func SetSNMP(_ *call.Job, a call.Args) (Plan, error) {
	info, err := snmpSettings(a)
	if err != nil {
		return nil, err
	}
	return snmpPlan(drivers.SNMPChange{Set: info})
}

// RemoveSNMP is the plan of removing those of SNMPParams that are given.
func RemoveSNMP(_ *call.Job, a call.Args) (Plan, error) {
	info, err := snmpSettings(a)
	if err != nil {
		return nil, err
	}
	return snmpPlan(drivers.SNMPChange{Remove: info})
}

func snmpPlan(change drivers.SNMPChange) (Plan, error) {
	return func(_ context.Context, d drivers.Driver) (string, *value.Dict, error) {
		config, err := write(d, change, drivers.SNMPWriter.WriteSNMP)
		return config, nil, err
	}, change.Check()
}

// ExactSNMP is the plan of having these settings and no others. A chassis_id
// that is the device's serial number, its default, counts as none.
func ExactSNMP(config *value.Dict, serial string) (Plan, error) {
	a, err := fields(config, "config", SNMPParams())
	if err != nil {
		return nil, err
	}
	want, err := snmpSettings(a)
	if err != nil {
		return nil, err
	}
	if want.Community.Len() == 0 {
		return nil, errors.New("Must specify at least a community.")
	}
	return func(ctx context.Context, d drivers.Driver) (string, *value.Dict, error) {
		have, err := read(ctx, d, "SNMP config", drivers.SNMPGetter.SNMPInformation)
		if err != nil {
			return "", nil, err
		}
		if have.ChassisID == serial && want.ChassisID == "" {
			have.ChassisID = ""
		}
		change, changes := compareSNMP(have, want)
		if changes.Len() == 0 {
			return "", nil, nil
		}
		config, err := write(d, change, drivers.SNMPWriter.WriteSNMP)
		return config, changes, err
	}, drivers.SNMPChange{Set: want}.Check()
}

func compareSNMP(have, want drivers.SNMPInformation) (change drivers.SNMPChange, changes *value.Dict) {
	added, updated, removed := value.NewDict(0), value.NewDict(0), value.NewDict(0)
	for _, f := range []struct {
		key, have, want string
		set, remove     *string
	}{
		{"location", have.Location, want.Location, &change.Set.Location, &change.Remove.Location},
		{"contact", have.Contact, want.Contact, &change.Set.Contact, &change.Remove.Contact},
		{"chassis_id", have.ChassisID, want.ChassisID, &change.Set.ChassisID, &change.Remove.ChassisID},
	} {
		// NAPALM's templates put the text in quotes, which some devices keep.
		switch {
		case f.have == f.want, f.have == `"`+f.want+`"`, unset(f.have) && f.want == "":
		case unset(f.have):
			*f.set = f.want
			added.Set(f.key, f.want)
		case f.want == "":
			*f.remove = f.have
			removed.Set(f.key, f.have)
		default:
			*f.set = f.want
			updated.Set(f.key, f.want)
		}
	}
	for name, wanted := range want.Community.All() {
		old := have.Community.Find(name)
		// A community keeps the access list that guards it, unless it is given another.
		if old != nil && wanted.ACL == "" && !unset(old.ACL) {
			wanted.ACL = old.ACL
		}
		if old == nil || communityMode(old.Mode) != wanted.Mode || wanted.ACL != "" && wanted.ACL != old.ACL {
			change.Set.Community.Set(name, wanted)
		}
	}
	change.Remove.Community = have.Community.Filter(func(name string, _ drivers.SNMPCommunity) bool { return want.Community.Find(name) == nil })
	if have.Community.Len() == 0 {
		added.Set("community", communityChanges(change.Set.Community))
	} else {
		setIfAny(updated, "community", communityChanges(change.Set.Community))
	}
	setIfAny(removed, "community", value.Of(change.Remove.Community))
	changes = value.NewDict(3)
	setIfAny(changes, "added", added)
	setIfAny(changes, "updated", updated)
	setIfAny(changes, "removed", removed)
	return change, changes
}

func communityChanges(communities drivers.Table[string, drivers.SNMPCommunity]) *value.Dict {
	changes := value.NewDict(communities.Len())
	for name, community := range communities.All() {
		details := value.DictOf("mode", community.Mode)
		setIfAny(details, "acl", community.ACL)
		changes.Set(name, details)
	}
	return changes
}

// unset knows the words that NAPALM's getters give for a setting that is not there.
func unset(text string) bool { return text == "" || text == "unknown" || text == "N/A" }

// communityMode gives ro or rw for each platform's word for them, and any other word as it is.
func communityMode(word string) string {
	switch word = strings.ToLower(word); word {
	case "", "read-only", "readonly", "network-operator":
		return "ro"
	case "read-write", "write", "network-admin":
		return "rw"
	}
	return word
}

func snmpSettings(a call.Args) (drivers.SNMPInformation, error) {
	info := drivers.SNMPInformation{
		ChassisID: strings.TrimSpace(a.Text("chassis_id")), Contact: strings.TrimSpace(a.Text("contact")), Location: strings.TrimSpace(a.Text("location")),
	}
	items, isList := value.Items(a.Value("community"))
	if !isList && value.Truthy(a.Value("community")) {
		items = []value.Value{a.Value("community")}
	}
	for _, item := range items {
		byName, ok := item.(*value.Dict)
		if !ok {
			name, err := call.Text("a community").Convert(item)
			if err != nil {
				return info, err
			}
			byName = value.DictOf(name, nil)
		}
		for name, details := range byName.All() {
			f, err := fields(details, "a community's details", call.Params{call.Text("mode").Or(nil), call.Text("acl").Or(nil)})
			if err != nil {
				return info, err
			}
			community := drivers.SNMPCommunity{Mode: communityMode(f.Text("mode"))}
			if !unset(f.Text("acl")) {
				community.ACL = f.Text("acl")
			}
			info.Community.Set(value.Str(name), community)
		}
	}
	return info, nil
}
