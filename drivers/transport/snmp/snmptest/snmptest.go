// Package snmptest is a v1 and v2c agent in the test's own process, which can be made to misbehave.
package snmptest

import (
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gosnmp/gosnmp"

	"saltgate/drivers/transport/snmp"
	"saltgate/internal/secret"
)

// Community is the one that a new agent answers to.
const Community = "c0mmun1ty"

// Values are by OID or name. Each is an int, a string, or a gosnmp.SnmpPDU for any other type.
type Values map[string]any

// Typed is a value of any type.
func Typed(kind gosnmp.Asn1BER, v any) gosnmp.SnmpPDU { return gosnmp.SnmpPDU{Type: kind, Value: v} }

type entry struct {
	oid snmp.OID
	pdu gosnmp.SnmpPDU
}

// Agent is a running agent.
type Agent struct {
	// Settings reach it.
	Settings snmp.Agent

	mu     sync.Mutex
	views  map[string][]entry
	sets   int
	meddle func(request, reply *gosnmp.SnmpPacket) (send bool)
}

// Start serves values until the test ends.
func Start(t testing.TB, values Values) *Agent {
	t.Helper()
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	a := &Agent{views: map[string][]entry{}, Settings: snmp.Agent{
		Host: "127.0.0.1", Port: conn.LocalAddr().(*net.UDPAddr).Port, Version: "2c", Community: secret.New(Community),
		Timeout: time.Minute, Repetitions: snmp.DefaultRepetitions,
	}}
	a.Serve(Community, values)
	var serving sync.WaitGroup
	serving.Go(func() {
		for buffer := make([]byte, 1<<16); ; {
			n, from, err := conn.ReadFromUDP(buffer)
			if err != nil {
				return
			}
			if reply := a.answer(t, slices.Clone(buffer[:n])); reply != nil {
				_, _ = conn.WriteToUDP(reply, from)
			}
		}
	})
	t.Cleanup(func() {
		_ = conn.Close()
		serving.Wait()
	})
	return a
}

// Serve replaces what one community sees.
func (a *Agent) Serve(community string, values Values) {
	view := []entry{}
	for name, v := range values {
		e := entry{oid: snmp.MustOID(name)}
		switch v := v.(type) {
		case int:
			e.pdu = Typed(gosnmp.Integer, v)
		case string:
			e.pdu = Typed(gosnmp.OctetString, v)
		case gosnmp.SnmpPDU:
			e.pdu = v
		}
		e.pdu.Name = e.oid.String()
		view = append(view, e)
	}
	slices.SortFunc(view, func(a, b entry) int { return slices.Compare(a.oid, b.oid) })
	a.mu.Lock()
	defer a.mu.Unlock()
	a.views[community] = view
}

// Meddle lets f change or withhold each reply, after the request has had its effect.
func (a *Agent) Meddle(f func(request, reply *gosnmp.SnmpPacket) (send bool)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.meddle = f
}

// Sets counts the set requests so far.
func (a *Agent) Sets() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sets
}

func (a *Agent) answer(t testing.TB, datagram []byte) []byte {
	a.mu.Lock()
	defer a.mu.Unlock()
	request, err := new(gosnmp.GoSNMP).SnmpDecodePacket(datagram)
	view := a.views[request.Community]
	if err != nil || view == nil {
		return nil
	}
	if request.PDUType == gosnmp.SetRequest {
		a.sets++
	}
	reply := &gosnmp.SnmpPacket{Version: request.Version, Community: request.Community, PDUType: gosnmp.GetResponse, RequestID: request.RequestID}
	for i, asked := range request.Variables {
		pdus, status := look(view, request, asked)
		if last := pdus[len(pdus)-1].Type; request.Version == gosnmp.Version1 && (last == gosnmp.NoSuchObject || last == gosnmp.EndOfMibView) {
			status = gosnmp.NoSuchName
		}
		if status != gosnmp.NoError {
			reply.Error, reply.ErrorIndex, reply.Variables = status, uint8(i+1), request.Variables
			break
		}
		reply.Variables = append(reply.Variables, pdus...)
	}
	if a.meddle != nil && !a.meddle(request, reply) {
		return nil
	}
	encoded, err := reply.MarshalMsg()
	if err != nil {
		t.Errorf("the agent cannot encode its reply: %v", err)
	}
	return encoded
}

// look does a request's work for one of its OIDs.
func look(view []entry, request *gosnmp.SnmpPacket, asked gosnmp.SnmpPDU) (pdus []gosnmp.SnmpPDU, status gosnmp.SNMPError) {
	at, found := slices.BinarySearchFunc(view, snmp.MustOID(strings.TrimPrefix(asked.Name, ".")), func(e entry, oid snmp.OID) int {
		return slices.Compare(e.oid, oid)
	})
	switch set, get := request.PDUType == gosnmp.SetRequest, request.PDUType == gosnmp.GetRequest; {
	case set && !found:
		return []gosnmp.SnmpPDU{asked}, gosnmp.NoCreation
	case set && view[at].pdu.Type != asked.Type:
		return []gosnmp.SnmpPDU{asked}, gosnmp.WrongType
	case set:
		view[at].pdu = asked
		return []gosnmp.SnmpPDU{asked}, gosnmp.NoError
	case get && !found:
		return []gosnmp.SnmpPDU{{Name: asked.Name, Type: gosnmp.NoSuchObject}}, gosnmp.NoError
	case get:
		return []gosnmp.SnmpPDU{view[at].pdu}, gosnmp.NoError
	case found:
		at++
	}
	for ; len(pdus) < int(max(request.MaxRepetitions, 1)); at++ {
		if at == len(view) {
			return append(pdus, gosnmp.SnmpPDU{Name: asked.Name, Type: gosnmp.EndOfMibView}), gosnmp.NoError
		}
		pdus = append(pdus, view[at].pdu)
	}
	return pdus, gosnmp.NoError
}
