// Package snmp speaks SNMP v1, v2c and v3 through gosnmp: bounded walks, typed
// values, the common names of objects, and the receiving end of notifications.
package snmp

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosnmp/gosnmp"

	"saltgate/internal/secret"
)

// The defaults of an Agent.
const (
	DefaultPort        = 161
	DefaultTimeout     = 10 * time.Second
	DefaultRetries     = 2
	DefaultRepetitions = 100
)

// Agent says how to reach one device's agent. It is comparable, and its zero value is no agent.
type Agent struct {
	Host string
	Port int
	// Version is "1", "2c" or "3".
	Version   string
	Community secret.Text

	User, Context string
	// AuthProtocol and PrivProtocol are from AuthProtocols and PrivProtocols, or "" for none.
	AuthProtocol, PrivProtocol string
	AuthPassword, PrivPassword secret.Text

	// Timeout is the whole wait for one reply, within which a read is sent again Retries times.
	Timeout time.Duration
	Retries int
	// Repetitions is the most values that a walk asks for at once.
	Repetitions int
	// Unordered lets a walk's OIDs come in any order.
	Unordered bool

	// TrapSource and TrapCommunity replace Host and Community for the device's notifications.
	TrapSource    string
	TrapCommunity secret.Text
}

var (
	versions = map[string]gosnmp.SnmpVersion{"1": gosnmp.Version1, "2c": gosnmp.Version2c, "3": gosnmp.Version3}

	authProtocols = map[string]gosnmp.SnmpV3AuthProtocol{
		"MD5": gosnmp.MD5, "SHA": gosnmp.SHA, "SHA224": gosnmp.SHA224, "SHA256": gosnmp.SHA256, "SHA384": gosnmp.SHA384, "SHA512": gosnmp.SHA512,
	}
	privProtocols = map[string]gosnmp.SnmpV3PrivProtocol{
		"DES": gosnmp.DES, "AES": gosnmp.AES, "AES192": gosnmp.AES192, "AES256": gosnmp.AES256, "AES192C": gosnmp.AES192C, "AES256C": gosnmp.AES256C,
	}
)

// AuthProtocols returns the names of the authentication protocols.
func AuthProtocols() []string { return slices.Sorted(maps.Keys(authProtocols)) }

// PrivProtocols returns the names of the privacy protocols.
func PrivProtocols() []string { return slices.Sorted(maps.Keys(privProtocols)) }

// Address returns host:port.
func (a Agent) Address() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

// InVLAN returns the agent as Cisco's switches present it for one VLAN's bridge.
func (a Agent) InVLAN(vlan int) Agent {
	if a.Version == "3" {
		a.Context = fmt.Sprint("vlan-", vlan)
	} else {
		a.Community = secret.New(fmt.Sprint(a.Community.Reveal(), "@", vlan))
	}
	return a
}

// Narrowed reports whether the settings already select one part of the device, such as a VLAN.
func (a Agent) Narrowed() bool { return a.Context != "" || strings.Contains(a.Community.Reveal(), "@") }

// level is the v3 security level.
func (a Agent) level() gosnmp.SnmpV3MsgFlags {
	switch {
	case a.PrivProtocol != "":
		return gosnmp.AuthPriv
	case a.AuthProtocol != "":
		return gosnmp.AuthNoPriv
	}
	return gosnmp.NoAuthNoPriv
}

// library returns a gosnmp client that has the credentials, and knows no engine yet.
func (a Agent) library() *gosnmp.GoSNMP {
	if a.Version != "3" {
		return &gosnmp.GoSNMP{Version: versions[a.Version], Community: a.Community.Reveal()}
	}
	return &gosnmp.GoSNMP{
		Version: gosnmp.Version3, SecurityModel: gosnmp.UserSecurityModel, MsgFlags: a.level(), ContextName: a.Context,
		SecurityParameters: &gosnmp.UsmSecurityParameters{
			UserName:               a.User,
			AuthenticationProtocol: cmp.Or(authProtocols[a.AuthProtocol], gosnmp.NoAuth), AuthenticationPassphrase: a.AuthPassword.Reveal(),
			PrivacyProtocol: cmp.Or(privProtocols[a.PrivProtocol], gosnmp.NoPriv), PrivacyPassphrase: a.PrivPassword.Reveal(),
		},
	}
}
