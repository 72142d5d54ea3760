package xmlreply

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"saltgate/drivers/netparse"
)

// Err quotes the first element of the whole document that failed, if any did.
func (n *Node) Err() error {
	if n == nil {
		return nil
	}
	return n.document.failure
}

// Fail records that what is named cannot be read from this element.
func (n *Node) Fail(what string) {
	if n != nil && n.document.failure == nil {
		n.document.failure = fmt.Errorf("cannot read %s from this part of the reply: %.300s", what, n.Outer())
	}
}

// Has reports whether there is an element at the path.
func (n *Node) Has(path string) bool { return n.Find(path) != nil }

// TextOr is Text with a value for an element that is missing or empty.
func (n *Node) TextOr(path, missing string) string { return cmp.Or(n.Text(path), missing) }

// Need is Text for an element that a row cannot do without.
func (n *Node) Need(path string) string {
	text := n.Text(path)
	if text == "" {
		n.Fail(strconv.Quote(path))
	}
	return text
}

// Read parses the text at a path. An element that is missing or empty gives missing.
func Read[T any](n *Node, path string, missing T, parse func(string) (T, error)) T {
	text := n.Text(path)
	if text == "" {
		return missing
	}
	v, err := parse(text)
	if err != nil {
		n.Fail(strconv.Quote(cmp.Or(path, n.Name)))
	}
	return v
}

// Int reads a number, less any fraction.
func (n *Node) Int(path string, missing int) int {
	return Read(n, path, missing, func(text string) (int, error) {
		if whole, err := strconv.Atoi(text); err == nil {
			return whole, nil
		}
		f, err := parseFloat(text)
		if math.Abs(f) >= math.MaxInt64 {
			return 0, strconv.ErrRange
		}
		return int(f), err
	})
}

// Float reads a finite number.
func (n *Node) Float(path string, missing float64) float64 { return Read(n, path, missing, parseFloat) }

func parseFloat(text string) (float64, error) {
	f, err := strconv.ParseFloat(text, 64)
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return 0, strconv.ErrRange
	}
	return f, err
}

// MAC reads a hardware address, or "" if there is none.
func (n *Node) MAC(path string) string { return Read(n, path, "", netparse.MAC) }

// IP reads an address, or "" if there is none.
func (n *Node) IP(path string) string { return Read(n, path, "", netparse.IP) }

// ASN reads an AS number, or 0 if there is none.
func (n *Node) ASN(path string) int { return Read(n, path, 0, netparse.ASN) }
