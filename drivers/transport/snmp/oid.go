package snmp

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxArcs is the length of the longest OID (RFC 2578, 3.5).
const maxArcs = 128

// OID is an object identifier, or the index at the end of one.
type OID []uint32

// String writes the numbers with no leading dot.
func (o OID) String() string {
	text := make([]byte, 0, 4*len(o))
	for i, arc := range o {
		if i > 0 {
			text = append(text, '.')
		}
		text = strconv.AppendUint(text, uint64(arc), 10)
	}
	return string(text)
}

// Under reports whether o is root or lies below it.
func (o OID) Under(root OID) bool { return len(o) >= len(root) && slices.Equal(o[:len(root)], root) }

// wire is o as gosnmp takes it. The encoding has no form for a single arc.
func (o OID) wire() string {
	if len(o) == 1 {
		return o.String() + ".0"
	}
	return o.String()
}

// ParseOID reads numbers, or a common name and any numbers after it: 1.3.6.1.2.1.1.5.0, sysName.0 or SNMPv2-MIB::sysName.0.
func ParseOID(text string) (OID, error) {
	rest := strings.TrimPrefix(text, ".")
	if _, name, qualified := strings.Cut(rest, "::"); qualified {
		rest = name
	}
	var oid OID
	if rest != "" && (rest[0] < '0' || rest[0] > '9') {
		name, index, indexed := strings.Cut(rest, ".")
		known := mib().byName[name]
		if known == nil {
			return nil, fmt.Errorf("%.80q is not a name that saltgate knows; give the OID by number", name)
		}
		if oid, rest = slices.Clone(known.OID), index; !indexed {
			return oid, nil
		}
	}
	oid, ok := appendArcs(oid, rest)
	if !ok || len(oid) > maxArcs || oid[0] > 2 || len(oid) > 1 && oid[0] < 2 && oid[1] >= 40 {
		return nil, fmt.Errorf("%.80q is not an OID, such as 1.3.6.1.2.1.1.5.0 or sysName.0", text)
	}
	return oid, nil
}

// MustOID is ParseOID for a constant.
func MustOID(text string) OID {
	oid, err := ParseOID(text)
	if err != nil {
		panic(err)
	}
	return oid
}

func appendArcs(oid OID, text string) (_ OID, ok bool) {
	oid = slices.Grow(oid, min(strings.Count(text, ".")+1, maxArcs))
	for part := range strings.SplitSeq(text, ".") {
		arc, err := strconv.ParseUint(part, 10, 32)
		if err != nil {
			return nil, false
		}
		oid = append(oid, uint32(arc))
	}
	return oid, true
}
