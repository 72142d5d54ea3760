package snmp

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosnmp/gosnmp"
)

// Type is the type of a value.
type Type string

// The types. Absent is an object or instance that the agent does not have, and Null a value that holds nothing that can be read.
const (
	Absent    Type = ""
	Null      Type = "null"
	Integer   Type = "integer"
	String    Type = "string"
	ObjectID  Type = "oid"
	IPAddress Type = "ipaddress"
	Counter32 Type = "counter32"
	Unsigned  Type = "unsigned"
	TimeTicks Type = "timeticks"
	Counter64 Type = "counter64"
	Opaque    Type = "opaque"
	Float     Type = "float"
	// Hex is a String that is given to Parse as pairs of hexadecimal digits.
	Hex Type = "hex"
)

var wireTypes = map[Type]gosnmp.Asn1BER{
	Integer: gosnmp.Integer, String: gosnmp.OctetString, ObjectID: gosnmp.ObjectIdentifier, IPAddress: gosnmp.IPAddress,
	Counter32: gosnmp.Counter32, Unsigned: gosnmp.Gauge32, TimeTicks: gosnmp.TimeTicks, Counter64: gosnmp.Counter64,
}

var readTypes = func() map[gosnmp.Asn1BER]Type {
	types := map[gosnmp.Asn1BER]Type{
		gosnmp.Uinteger32: Unsigned, gosnmp.Opaque: Opaque, gosnmp.OpaqueFloat: Float, gosnmp.OpaqueDouble: Float,
		gosnmp.NoSuchObject: Absent, gosnmp.NoSuchInstance: Absent, gosnmp.EndOfMibView: Absent,
	}
	for ours, theirs := range wireTypes {
		types[theirs] = ours
	}
	return types
}()

// Var is an OID and its value.
type Var struct {
	OID  OID
	Type Type
	// Value is an int, a uint64 (only beyond int's range), a float64, a string (octets, an address or an OID's numbers) or nil.
	Value any
}

func varOf(pdu gosnmp.SnmpPDU) (Var, error) {
	oid, ok := appendArcs(nil, strings.TrimPrefix(pdu.Name, "."))
	if !ok || len(oid) > maxArcs {
		return Var{}, fmt.Errorf("the agent sent %.80q, which is not an OID", pdu.Name)
	}
	kind, known := readTypes[pdu.Type]
	if !known || kind != Absent && pdu.Value == nil {
		return Var{OID: oid, Type: Null}, nil
	}
	v := Var{OID: oid, Type: kind, Value: pdu.Value}
	switch raw := pdu.Value.(type) {
	case []byte:
		v.Value = string(raw)
	case string:
		v.Value = strings.TrimPrefix(raw, ".")
	case uint:
		// Some agents extend the sign of a large number.
		v.Value = int(uint32(raw))
	case uint32:
		v.Value = int(raw)
	case uint64:
		v.Value = narrow(raw)
	case float32:
		v.Value, _ = strconv.ParseFloat(fmt.Sprint(raw), 64)
	}
	return v, nil
}

func narrow(n uint64) any {
	if n > math.MaxInt {
		return n
	}
	return int(n)
}

// pdu is the reverse of varOf, for what Parse returns.
func (v Var) pdu() gosnmp.SnmpPDU {
	pdu := gosnmp.SnmpPDU{Name: v.OID.wire(), Type: wireTypes[v.Type], Value: v.Value}
	if n, ok := v.Value.(int); ok && v.Type == Counter64 {
		pdu.Value = uint64(n)
	} else if ok && v.Type != Integer {
		pdu.Value = uint32(n)
	}
	return pdu
}

// Int returns a number, or otherwise if the value is none.
func (v Var) Int(otherwise int) int {
	if n, ok := v.Value.(int); ok {
		return n
	}
	return otherwise
}

// Octets returns a value that is a string, or "".
func (v Var) Octets() string {
	octets, _ := v.Value.(string)
	return octets
}

// Text returns the octets as text, with bad bytes replaced.
func (v Var) Text() string { return strings.ToValidUTF8(v.Octets(), "\uFFFD") }

// Hex returns the octets as 00:1A:2B.
func (v Var) Hex() string { return strings.ReplaceAll(fmt.Sprintf("% X", v.Octets()), " ", ":") }

// Syntax says how the value's octets are shown. SNMP has one type for text and
// for binary data, so for an object whose MIB is not known the octets decide.
func (v Var) Syntax() Syntax {
	if object, _ := v.OID.Object(); object != nil && object.Syntax != Unstated {
		return object.Syntax
	}
	control := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }
	if octets := v.Octets(); v.Type == Opaque || !utf8.ValidString(octets) || strings.ContainsFunc(octets, control) {
		return Binary
	}
	return Textual
}

// Shown returns the value as people see it. With allHex, text is shown as binary data is.
func (v Var) Shown(allHex bool) any {
	switch {
	case v.Type != String && v.Type != Opaque:
		return v.Value
	case allHex || v.Syntax() == Binary:
		return v.Hex()
	}
	return v.Text()
}

// Settable lists the types that Parse takes.
var Settable = []Type{Integer, Unsigned, String, Hex, ObjectID, IPAddress, TimeTicks, Counter32, Counter64}

// Parse reads a value to set. Its error does not show the text, which may be a secret.
func Parse(oid OID, kind Type, text string) (v Var, err error) {
	v = Var{OID: oid, Type: kind}
	var want string
	switch kind {
	case String:
		v.Value = text
	case Hex:
		var octets []byte
		octets, err = hex.DecodeString(strings.NewReplacer(":", "", " ", "").Replace(text))
		if slices.ContainsFunc(strings.Fields(strings.ReplaceAll(text, ":", " ")), func(group string) bool { return len(group)%2 != 0 }) {
			err = hex.ErrLength
		}
		v.Type, v.Value, want = String, string(octets), "pairs of hexadecimal digits, such as 00:1A:2B"
	case Integer:
		var n int64
		n, err = strconv.ParseInt(text, 10, 32)
		v.Value, want = int(n), "a whole number that fits in 32 bits"
	case Unsigned, TimeTicks, Counter32:
		var n uint64
		n, err = strconv.ParseUint(text, 10, 32)
		v.Value, want = narrow(n), "a whole number from 0 to 4294967295"
	case Counter64:
		var n uint64
		n, err = strconv.ParseUint(text, 10, 64)
		v.Value, want = narrow(n), "a whole number, 0 or more, that fits in 64 bits"
	case ObjectID:
		var target OID
		target, err = ParseOID(text)
		v.Value, want = target.wire(), "an OID"
	case IPAddress:
		address, _ := netip.ParseAddr(text)
		if v.Value, want = address.String(), "an IPv4 address"; !address.Is4() {
			err = errors.ErrUnsupported
		}
	default:
		return Var{}, fmt.Errorf("%s: a value of type %q cannot be set; the types are %v", oid.Name(), kind, Settable)
	}
	if err != nil {
		return Var{}, fmt.Errorf("%s is of type %s, so its value must be %s", oid.Name(), kind, want)
	}
	return v, nil
}
