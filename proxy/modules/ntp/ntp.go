// Package ntp is the module that reads and sets a device's time sources.
package ntp

import (
	"errors"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/netjob/intent"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	addresses := func(out value.Value, _ call.Args) value.Value {
		return value.NewList(value.Plain(out).(*value.Dict).Keys()...)
	}
	return netjob.AlsoAs("napalm_ntp",
		netjob.Reading{Name: "ntp.peers", Getter: "get_ntp_peers", Doc: "Return the NTP peers.", Shape: addresses}.Func(),
		netjob.Reading{Name: "ntp.servers", Getter: "get_ntp_servers", Doc: "Return the NTP servers.", Shape: addresses}.Func(),
		netjob.Reading{
			Name: "ntp.stats", Getter: "get_ntp_stats", Doc: "Return the state of each time source, or of one.",
			Params: call.Params{call.Text("peer").Or(nil)},
			Shape:  netjob.Where(map[string]string{"peer": "remote"}),
		}.Func(),
		setter("ntp.set_peers", "Add NTP peers.", func(c *drivers.NTPChange, given []string) { c.AddPeers = given }),
		setter("ntp.set_servers", "Add NTP servers.", func(c *drivers.NTPChange, given []string) { c.AddServers = given }),
		setter("ntp.delete_peers", "Remove NTP peers.", func(c *drivers.NTPChange, given []string) { c.RemovePeers = given }),
		setter("ntp.delete_servers", "Remove NTP servers.", func(c *drivers.NTPChange, given []string) { c.RemoveServers = given }),
	)
}

func setter(name, doc string, place func(c *drivers.NTPChange, given []string)) call.Func {
	_, kind, _ := strings.Cut(name, "_")
	return intent.Setter[drivers.NTPWriter](name, doc, call.Params{call.Rest.As(kind)}, func(_ *call.Job, a call.Args) (intent.Plan, error) {
		if len(a.Rest) == 0 {
			return nil, errors.New("give at least one name or address")
		}
		given, err := netjob.Strings(value.Tuple(a.Rest), "a name or address")
		if err != nil {
			return nil, err
		}
		var change drivers.NTPChange
		place(&change, given)
		return intent.NTP(change)
	})
}
