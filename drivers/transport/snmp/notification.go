package snmp

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gosnmp/gosnmp"

	"saltgate/internal/secret"
)

// timeWindow is how far, in seconds, a signed message's time may be off (RFC 3414, 2.2.3).
const timeWindow = 150

// Claim is who a datagram says that it is from: a community or a user.
type Claim struct {
	Community secret.Text
	User      string
}

// Claims returns those under which the agent's notifications come.
func (a Agent) Claims() (claims []Claim) {
	if a.Version == "3" {
		claims = append(claims, Claim{User: a.User})
	}
	if !a.TrapCommunity.IsZero() {
		return append(claims, Claim{Community: a.TrapCommunity})
	}
	if !a.Community.IsZero() {
		claims = append(claims, Claim{Community: a.Community})
	}
	return claims
}

// Message is a datagram that came to the trap port.
type Message struct {
	Claim
	// Clock is set for v3. It is the sender's in a trap, and ours in an inform.
	Clock    Clock
	datagram []byte
	packet   *gosnmp.SnmpPacket
}

// Clock is the time of a v3 engine.
type Clock struct {
	Engine      string
	Boots, Time uint32
}

// Before reports whether c is too far behind the latest time that was seen of the same engine.
func (c Clock) Before(latest Clock) bool {
	return c.Engine == latest.Engine && (c.Boots < latest.Boots || c.Boots == latest.Boots && c.Time+timeWindow < latest.Time)
}

// ReadMessage reads what needs no key. The message is valid for as long as the datagram is.
func ReadMessage(datagram []byte) (*Message, bool) {
	packet := peek(datagram)
	m := &Message{datagram: datagram, packet: packet}
	if packet.Version == gosnmp.Version1 || packet.Version == gosnmp.Version2c {
		m.Community = secret.New(packet.Community)
		return m, packet.PDUType != 0
	}
	// Under any other security model, gosnmp would check no signature.
	usm, ok := packet.SecurityParameters.(*gosnmp.UsmSecurityParameters)
	if !ok || packet.Version != gosnmp.Version3 || packet.SecurityModel != gosnmp.UserSecurityModel {
		return nil, false
	}
	m.User, m.Clock = usm.UserName, Clock{usm.AuthoritativeEngineID, usm.AuthoritativeEngineBoots, usm.AuthoritativeEngineTime}
	return m, true
}

// V3 reports whether the message is of version 3.
func (m *Message) V3() bool { return m.packet.Version == gosnmp.Version3 }

// Signed reports whether the message has a signature, which covers its Clock.
func (m *Message) Signed() bool { return m.packet.MsgFlags&gosnmp.AuthNoPriv != 0 }

// Discovers reports whether the sender asks for our engine's id, as it does before an inform.
func (m *Message) Discovers() bool {
	return m.V3() && m.Clock.Engine == "" && m.packet.MsgFlags&gosnmp.Reportable != 0
}

// Open returns the whole message if it has the keys and the security level of an agent that has its Claim, and otherwise nil.
func (m *Message) Open(a Agent) (opened *Message) {
	if !m.V3() {
		return m
	}
	defer func() {
		if recover() != nil {
			opened = nil
		}
	}()
	if m.packet.MsgFlags&gosnmp.AuthPriv != a.level() {
		return nil
	}
	packet, err := a.library().UnmarshalTrap(slices.Clone(m.datagram), true)
	if err != nil {
		return nil
	}
	return &Message{Claim: m.Claim, Clock: m.Clock, packet: packet}
}

// Inform reports whether an opened message wants an answer.
func (m *Message) Inform() bool { return m.packet.PDUType == gosnmp.InformRequest }

// Notification is a trap or an inform, in the form of v2.
type Notification struct {
	Version string
	OID     OID
	// Uptime is in hundredths of a second.
	Uptime int
	// RequestID stays the same when an inform is sent again.
	RequestID uint32
	Vars      []Var
}

// Notification reads an opened message.
func (m *Message) Notification() (n Notification, err error) {
	p := m.packet
	n = Notification{Version: p.Version.String(), RequestID: p.RequestID}
	switch p.PDUType {
	case gosnmp.Trap:
		// RFC 3584, 3.1.
		name := fmt.Sprintf("%s.0.%d", p.Enterprise, uint32(p.SpecificTrap))
		if p.GenericTrap >= 0 && p.GenericTrap < 6 {
			name = fmt.Sprint("snmpTraps.", p.GenericTrap+1)
		}
		n.OID, _ = ParseOID(name)
		n.Uptime = int(uint32(p.Timestamp))
	case gosnmp.SNMPv2Trap, gosnmp.InformRequest:
	default:
		return n, errors.New("it is neither a trap nor an inform")
	}
	for _, pdu := range p.Variables {
		v, err := varOf(pdu)
		if err != nil {
			return n, err
		}
		switch object, _ := v.OID.Object(); {
		case object != nil && object.Name == "sysUpTime":
			n.Uptime = v.Int(0)
		case object != nil && object.Name == "snmpTrapOID" && v.Type == ObjectID:
			n.OID, _ = ParseOID(v.Octets())
		case object != nil && object.Name == "snmpTrapCommunity": // A forwarder adds this secret.
		default:
			n.Vars = append(n.Vars, v)
		}
	}
	if n.OID == nil {
		return n, errors.New("it has no snmpTrapOID")
	}
	return n, nil
}

// Engine is our side of v3 informs, for which the receiver keeps the time.
type Engine struct {
	id    string
	began time.Time
}

// NewEngine returns an engine whose id depends on name alone, since devices are configured with it.
func NewEngine(name string) Engine {
	sum := sha256.Sum256([]byte(name))
	// RFC 3411: no enterprise, and then octets of our own choosing.
	return Engine{id: "\x80\x00\x00\x00\x05" + string(sum[:12]), began: time.Now()}
}

// ID returns the engine's id.
func (e Engine) ID() string { return e.id }

// clock counts boots by the time of the start, which grows with each and needs no file.
func (e Engine) clock() Clock {
	boots := e.began.Sub(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))
	return Clock{e.id, uint32(max(boots/time.Second, 1)), uint32(time.Since(e.began) / time.Second)}
}

// Correct returns the report that tells the sender our id or time, if it must send the message again with them.
func (e Engine) Correct(m *Message) []byte {
	now := e.clock()
	switch {
	case !m.V3():
	case m.Discovers() || m.Inform() && m.Clock.Engine != e.id:
		return e.answer(m, gosnmp.Report, gosnmp.NoAuthNoPriv, counter(reportEngine))
	case m.Signed() && m.Clock.Engine == e.id && (m.Clock.Before(now) || now.Before(m.Clock)):
		return e.answer(m, gosnmp.Report, gosnmp.AuthNoPriv, counter(reportTime))
	}
	return nil
}

func counter(name string) []gosnmp.SnmpPDU {
	return []gosnmp.SnmpPDU{{Name: name, Type: gosnmp.Counter32, Value: uint32(1)}}
}

// Acknowledge returns the response to an opened inform.
func (e Engine) Acknowledge(m *Message) []byte {
	echo := slices.Clone(m.packet.Variables)
	for i, pdu := range echo {
		if _, readable := readTypes[pdu.Type]; !readable || pdu.Value == nil {
			echo[i].Type = gosnmp.Null
		}
	}
	return e.answer(m, gosnmp.GetResponse, m.packet.MsgFlags&gosnmp.AuthPriv, echo)
}

// answer returns nil for what cannot be encoded.
func (e Engine) answer(m *Message, kind gosnmp.PDUType, level gosnmp.SnmpV3MsgFlags, vars []gosnmp.SnmpPDU) []byte {
	reply := *m.packet
	reply.PDUType, reply.MsgFlags, reply.Variables, reply.Error, reply.ErrorIndex, reply.MsgMaxSize = kind, level, vars, gosnmp.NoError, 0, 0
	if m.V3() {
		usm, now := reply.SecurityParameters.Copy().(*gosnmp.UsmSecurityParameters), e.clock()
		usm.AuthoritativeEngineID, usm.AuthoritativeEngineBoots, usm.AuthoritativeEngineTime = now.Engine, now.Boots, now.Time
		usm.PrivacyParameters = make([]byte, 8)
		_, _ = rand.Read(usm.PrivacyParameters)
		if reply.SecurityParameters = usm; kind == gosnmp.Report {
			reply.ContextEngineID, reply.ContextName = e.id, ""
		}
	}
	datagram, _ := reply.MarshalMsg()
	return datagram
}
