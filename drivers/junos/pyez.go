package junos

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
)

var _ drivers.PyEZFactsGetter = (*Driver)(nil)

// PyEZFacts returns the facts that PyEZ gathers, read afresh. One that the device will not give is None.
func (d *Driver) PyEZFacts(ctx context.Context) (*value.Dict, error) {
	d.known = lastingFacts{}
	s := &survey{ctx: ctx, driver: d}
	engines := s.software()
	if len(engines) == 0 {
		return nil, cmp.Or(s.err, s.refusal, errors.New("the device did not say what software it runs"))
	}
	var current value.Value
	if names := once(s, &d.known.engineNames, (*survey).engineNames); names != nil {
		current = value.ListOf(names)
	}
	own, domain := s.ownEngine(engines), s.domain()
	facts := value.DictOf(
		"current_re", current, "domain", orNone(domain), "fqdn", orNone(qualified(own.hostname, domain)),
		"switch_style", orNone(once(s, &d.known.switchStyle, (*survey).switchStyle)), "HOME", s.home(),
	)
	facts.Update(s.clusterFacts())
	inventory, hardware := s.ask(getInventory), s.ask("<get-route-engine-information/>")
	facts.Update(value.DictOf("RE_hw_mi", nameOf(inventory) == "multi-routing-engine-results", "serialnumber", orNone(serialOf(inventory))))
	facts.Update(engineFacts(hardware))
	facts.Update(softwareFacts(engines, own))
	facts.Update(s.satelliteFacts())
	facts.Update(virtualChassisFacts(s.ask(getVirtualChassis)))
	personality, virtual := personalityOf(own.model, hardware.Text("//route-engine/model"))
	style := cmp.Or(map[string]string{"SWITCH": "SWITCH"}[personality], "CLASSIC")
	if personality == "JDM" {
		style = ""
	}
	facts.Update(value.DictOf("ifd_style", orNone(style), "personality", orNone(personality), "virtual", virtual))
	facts.Update(s.hostFacts(len(hardware.All("//route-engine")) > 1))
	return facts, s.err
}

func orNone(text string) value.Value {
	if text == "" {
		return nil
	}
	return text
}

func dictOrNone(d *value.Dict) value.Value {
	if d.Len() == 0 {
		return nil
	}
	return d
}

// fact is the text at a path with its spaces evened out, or None.
func fact(n *node, path string) value.Value {
	if !n.Has(path) {
		return nil
	}
	return strings.Join(strings.Fields(n.Text(path)), " ")
}

func (s *survey) home() value.Value {
	list := s.ask("<file-list><path>~</path></file-list>")
	if nameOf(list) != "directory-list" {
		list = list.Find("//directory-list")
	}
	return orNone(strings.TrimRight(list.Attr("root-path"), "/"))
}

func (s *survey) clusterFacts() *value.Dict {
	status := s.ask(getCluster)
	if status == nil {
		// An SRX that stands alone says so; any other model does not know the question.
		var clustered value.Value
		if s.refusal != nil && strings.Contains(s.refusal.Error(), "not enabled") {
			clustered = false
		}
		return value.DictOf("srx_cluster", clustered, "srx_cluster_id", nil, "srx_cluster_redundancy_group", nil)
	}
	keys := map[string]string{
		"device-priority": "priority", "redundancy-group-status": "status", "preempt": "preempt",
		"failover-mode": "failover_mode", "monitor-failures": "monitor-failures",
	}
	groups := value.NewDict(0)
	for _, g := range status.All("redundancy-group") {
		group := value.DictOf("cluster_id", fact(g, "cluster-id"), "failover_count", fact(g, "redundancy-group-failover-count"))
		member := value.NewDict(0)
		// Each member's name is followed by its details.
		for _, item := range g.All("device-stats/*") {
			if item.Name == "device-name" {
				member = value.NewDict(len(keys))
				group.Set(item.Text(""), member)
			} else if key, ok := keys[item.Name]; ok {
				member.Set(key, item.Text(""))
			}
		}
		groups.Set(g.Text("redundancy-group-id"), group)
	}
	return value.DictOf("srx_cluster", true, "srx_cluster_id", fact(status, "cluster-id"), "srx_cluster_redundancy_group", groups)
}

func engineFacts(hardware *node) *value.Dict {
	engines := hardware.All("//route-engine")
	facts := value.DictOf("2RE", len(engines) > 1, "master", nil, "RE0", nil, "RE1", nil)
	chassis, masterSlots := value.NewDict(0), value.NewDict(0)
	var masters []string
	var firstChassis, firstSlot string
	for _, e := range engines {
		name, slot, state := e.Parent.Parent.TextOr("re-name", "default"), e.TextOr("slot", "0"), e.TextOr("mastership-state", "master")
		firstChassis, firstSlot = cmp.Or(firstChassis, name), cmp.Or(firstSlot, slot)
		info := value.DictOf("mastership_state", state, "status", fact(e, "status"), "model", fact(e, "model"), "last_reboot_reason", fact(e, "last-reboot-reason"))
		if key := "RE" + slot; name == firstChassis && facts.Has(key) && facts.At(key) == nil {
			timed := info.Clone()
			timed.Set("up_time", fact(e, "up-time"))
			facts.Set(key, timed)
		}
		if !chassis.Has(name) {
			chassis.Set(name, value.NewDict(0))
		}
		chassis.Sub(name).Set(slot, info)
		if strings.HasPrefix(strings.ToLower(state), "master") {
			masterSlots.Set(name, slot)
			masters = append(masters, "RE"+slot)
		}
	}
	if own := chassis.Sub(firstChassis); own != nil {
		own.Set("default", own.Sub(firstSlot).Clone())
		chassis.Set("default", own.Copy())
	}
	if masterSlots.Has(firstChassis) {
		masterSlots.Set("default", masterSlots.At(firstChassis))
	}
	if len(masters) == 1 {
		facts.Set("master", masters[0])
	} else if len(masters) > 1 {
		facts.Set("master", value.ListOf(masters))
	}
	facts.Update(value.DictOf("re_info", dictOrNone(chassis), "re_master", dictOrNone(masterSlots)))
	return facts
}

func virtualChassisFacts(info *node) *value.Dict {
	var fabric, master value.Value
	if id := info.Find("//virtual-chassis-id-information"); id != nil {
		fabric = id.Attr("style") == "fabric"
	}
	for _, role := range info.All("//member-role") {
		if strings.HasPrefix(role.Text(""), "Master") && master == nil {
			master = fact(role.Parent, "member-id")
		}
	}
	return value.DictOf("vc_capable", info != nil, "vc_mode", fact(info, "//virtual-chassis-mode"), "vc_fabric", fabric, "vc_master", master)
}

// satelliteFacts gives what the controller says of its satellites, without asking each of them.
func (s *survey) satelliteFacts() *value.Dict {
	satellites := value.NewDict(0)
	for _, satellite := range s.ask("<get-jnu-satellites-information/>").All("//satellite-information") {
		satellites.Set(satellite.Text("satellite-ip"), value.DictOf(
			"alive", fact(satellite, "alive"), "model", fact(satellite, "satellite-model"), "version", fact(satellite, "satellite-version")))
	}
	return value.DictOf("jnu_satellite", satellites.Len() > 0, "satellites_info", satellites)
}

// hostFacts say whether Junos runs in a virtual machine on the routing engine, and which versions its disks hold.
func (s *survey) hostFacts(severalEngines bool) *value.Dict {
	hosts := value.NewDict(0)
	facts := value.DictOf("vmhost", false, "vmhost_info", hosts)
	if s.evolved() {
		return facts
	}
	mode := s.ask("<request-shell-execute><command>sysctl -n hw.re.vmhost_mode</command></request-shell-execute>")
	if s.refusal != nil {
		facts.Set("vmhost", nil)
	}
	if mode.Text("") != "1" {
		return facts
	}
	facts.Set("vmhost", true)
	command := "show vmhost version"
	if severalEngines {
		command += " invoke-on all-routing-engines"
	}
	if body := s.ask(element("command", command)); body != nil {
		for _, info := range body.Parent.All("//vmhost-version-information") {
			disk := func(name string) value.Value {
				return fact(having(info, "set-disk-info", "set-disk-name", name), "set-junos-version")
			}
			hosts.Set(info.Parent.TextOr("re-name", "re0"), value.DictOf(
				"vmhost_current_root_set", fact(info, "current-root-set"), "vmhost_version_set_p", disk("set p"), "vmhost_version_set_b", disk("set b")))
		}
	}
	return facts
}
