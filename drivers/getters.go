package drivers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Getter is one of NAPALM's reading methods.
//
// Its result is built of structs, slices, pointers and Tables, and the json
// tags give NAPALM's keys. A nil slice is an empty list. A nil pointer is
// None, or no key at all if its tag says omitempty.
type Getter struct {
	// Name is NAPALM's, such as get_facts.
	Name string
	// Params are in NAPALM's order.
	Params []Param

	has  func(Driver) bool
	call func(context.Context, Driver, getterArgs) (any, error)
}

// Param is an argument of a getter.
type Param struct {
	Name string
	// Default is a string, an int or a bool, and gives the argument's type.
	Default any
	// Required means that the argument may not be left out or empty.
	Required bool
	// Choices, if any, are the only values allowed.
	Choices []string
}

// getterArgs hold a value of the right type for each parameter.
type getterArgs map[string]any

func (a getterArgs) text(name string) string { return a[name].(string) }
func (a getterArgs) number(name string) int  { return a[name].(int) }
func (a getterArgs) flag(name string) bool   { return a[name].(bool) }

// Getters returns every getter, in order of name. Callers must not change it.
func Getters() []Getter { return getters() }

var getters = sync.OnceValue(func() []Getter {
	return []Getter{
		filtered("get_arp_table", ARPTableGetter.ARPTable, "vrf"),
		getter("get_bgp_config", func(ctx context.Context, d BGPConfigGetter, a getterArgs) (any, error) {
			return d.BGPConfig(ctx, a.text("group"), a.text("neighbor"))
		}, param("group", ""), param("neighbor", "")),
		plain("get_bgp_neighbors", BGPNeighborsGetter.BGPNeighbors),
		filtered("get_bgp_neighbors_detail", BGPNeighborsDetailGetter.BGPNeighborsDetail, "neighbor_address"),
		getter("get_config", func(ctx context.Context, d ConfigGetter, a getterArgs) (any, error) {
			return d.Config(ctx, ConfigQuery{a.text("retrieve"), a.flag("full"), a.flag("sanitized"), a.text("format")})
		}, Param{Name: "retrieve", Default: "all", Choices: []string{"all", "running", "startup", "candidate"}},
			param("full", false), param("sanitized", false), param("format", "text")),
		plain("get_environment", EnvironmentGetter.Environment),
		plain("get_facts", FactsGetter.Facts),
		plain("get_interfaces", InterfacesGetter.Interfaces),
		plain("get_interfaces_counters", InterfacesCountersGetter.InterfacesCounters),
		plain("get_interfaces_ip", InterfacesIPGetter.InterfacesIP),
		plain("get_ipv6_neighbors_table", IPv6NeighborsGetter.IPv6Neighbors),
		plain("get_lldp_neighbors", LLDPNeighborsGetter.LLDPNeighbors),
		filtered("get_lldp_neighbors_detail", LLDPNeighborsDetailGetter.LLDPNeighborsDetail, "interface"),
		plain("get_mac_address_table", MACTableGetter.MACTable),
		filtered("get_network_instances", NetworkInstancesGetter.NetworkInstances, "name"),
		plain("get_ntp_peers", NTPPeersGetter.NTPPeers),
		plain("get_ntp_servers", NTPServersGetter.NTPServers),
		plain("get_ntp_stats", NTPStatsGetter.NTPStats),
		plain("get_optics", OpticsGetter.Optics),
		plain("get_probes_config", ProbesConfigGetter.ProbesConfig),
		plain("get_probes_results", ProbesResultsGetter.ProbesResults),
		getter("get_route_to", func(ctx context.Context, d RouteGetter, a getterArgs) (any, error) {
			return d.RouteTo(ctx, RouteQuery{a.text("destination"), a.text("protocol"), a.flag("longer")})
		}, param("destination", ""), param("protocol", ""), param("longer", false)),
		plain("get_snmp_information", SNMPGetter.SNMPInformation),
		plain("get_users", UsersGetter.Users),
		plain("get_vlans", VLANsGetter.VLANs),
		getter("ping", func(ctx context.Context, d Pinger, a getterArgs) (any, error) {
			return d.Ping(ctx, PingQuery{
				Destination: a.text("destination"), Source: a.text("source"), SourceInterface: a.text("source_interface"), VRF: a.text("vrf"),
				TTL: a.number("ttl"), Timeout: a.number("timeout"), Size: a.number("size"), Count: a.number("count"),
			})
		}, Param{Name: "destination", Default: "", Required: true}, param("source", ""), param("ttl", 255), param("timeout", 2),
			param("size", 100), param("count", 5), param("vrf", ""), param("source_interface", "")),
		getter("traceroute", func(ctx context.Context, d Tracer, a getterArgs) (any, error) {
			return d.Traceroute(ctx, TracerouteQuery{
				Destination: a.text("destination"), Source: a.text("source"), VRF: a.text("vrf"),
				TTL: a.number("ttl"), Timeout: a.number("timeout"),
			})
		}, Param{Name: "destination", Default: "", Required: true}, param("source", ""), param("ttl", 255), param("timeout", 2), param("vrf", "")),
	}
})

func param(name string, byDefault any) Param { return Param{Name: name, Default: byDefault} }

func getter[D any](name string, call func(context.Context, D, getterArgs) (any, error), params ...Param) Getter {
	return Getter{
		Name:   name,
		Params: params,
		has:    func(d Driver) bool { _, ok := d.(D); return ok },
		call:   func(ctx context.Context, d Driver, a getterArgs) (any, error) { return call(ctx, d.(D), a) },
	}
}

func plain[D, R any](name string, method func(D, context.Context) (R, error)) Getter {
	return getter(name, func(ctx context.Context, d D, _ getterArgs) (any, error) { return method(d, ctx) })
}

func filtered[D, R any](name string, method func(D, context.Context, string) (R, error), filter string) Getter {
	return getter(name, func(ctx context.Context, d D, a getterArgs) (any, error) { return method(d, ctx, a.text(filter)) }, param(filter, ""))
}

// FindGetter returns the getter that NAPALM calls name.
func FindGetter(name string) (Getter, bool) {
	all := Getters()
	if i := slices.IndexFunc(all, func(g Getter) bool { return g.Name == name }); i >= 0 {
		return all[i], true
	}
	return Getter{}, false
}

// SupportedBy reports whether the platform has the getter.
func (g Getter) SupportedBy(p *Platform) bool { return g.has(p.Driver) }

// Check reports what Call would refuse in args, so that a caller need not connect to learn it.
func (g Getter) Check(args map[string]any) error {
	_, err := g.bind(args)
	return err
}

// Call runs the getter. The values of args are string, int, bool, or nil for the default.
func (g Getter) Call(ctx context.Context, d Driver, args map[string]any) (any, error) {
	bound, err := g.bind(args)
	if err != nil {
		return nil, err
	}
	if !g.has(d) {
		return nil, Errorf(ErrUnsupported, "%s is not implemented for this platform", g.Name)
	}
	result, err := g.call(ctx, d, bound)
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (g Getter) bind(args map[string]any) (getterArgs, error) {
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if !slices.ContainsFunc(g.Params, func(p Param) bool { return p.Name == name }) {
			return nil, fmt.Errorf("%s() got an unexpected keyword argument '%s'", g.Name, name)
		}
	}
	bound := make(getterArgs, len(g.Params))
	for _, p := range g.Params {
		v, err := p.convert(args[p.Name])
		if err != nil {
			return nil, fmt.Errorf("%s: %s %w", g.Name, p.Name, err)
		}
		bound[p.Name] = v
	}
	return bound, nil
}

// commandSyntax would let an argument add a command, a pipe or a redirection
// to the command line that it is placed in. EOS hands some of them to a shell.
const commandSyntax = "|;&$`<>?\"'\\"

func (p Param) convert(given any) (any, error) {
	if given == nil {
		given = p.Default
	}
	switch p.Default.(type) {
	case bool:
		if slices.Contains([]any{true, false, 0, 1}, given) {
			return given == true || given == 1, nil
		}
		return nil, errors.New("must be True or False")
	case int:
		if n, err := strconv.Atoi(fmt.Sprint(given)); err == nil && n >= 0 {
			return n, nil
		}
		return nil, errors.New("must be a whole number, 0 or more")
	}
	text, ok := argText(given)
	switch {
	case !ok:
		return nil, errors.New("must be text")
	case p.Required && text == "":
		return nil, errors.New("is required")
	case p.Choices != nil && !slices.Contains(p.Choices, text):
		return nil, fmt.Errorf("must be one of %s, not %q", strings.Join(p.Choices, ", "), text)
	case strings.ContainsAny(text, commandSyntax) || strings.ContainsFunc(text, unicode.IsControl):
		return nil, fmt.Errorf("%q may hold no line break and none of %s", text, commandSyntax)
	}
	return text, nil
}
