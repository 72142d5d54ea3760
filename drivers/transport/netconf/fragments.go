package netconf

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"saltgate/drivers/xmlreply"
)

// Base is the namespace of NETCONF's own elements and attributes.
const Base = "urn:ietf:params:xml:ns:netconf:base:1.0"

// CheckText refuses a user's text that XML cannot carry, rather than send other text in its place.
func CheckText(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if !utf8.ValidString(line) {
			return fmt.Errorf("line %d is not UTF-8; save the file in that encoding", number)
		}
		if strings.ContainsFunc(line, func(r rune) bool { return !xmlreply.Allows(r) }) {
			return fmt.Errorf("line %d holds a control character, which XML cannot carry", number)
		}
	}
	return nil
}

// Fragments reads a user's XML, which may have any number of top-level
// elements. It looks inside a lone one of NETCONF's own that is among the wrappers.
func Fragments(text string, wrappers ...string) ([]*xmlreply.Node, error) {
	if err := CheckText(text); err != nil {
		return nil, err
	}
	start := "<xml>"
	if strings.Contains(text, "nc:operation") {
		start = `<xml xmlns:nc="` + Base + `">`
	}
	root, err := xmlreply.Parse(start + strings.TrimPrefix(text, "\ufeff") + "</xml>")
	if err != nil {
		return nil, fmt.Errorf("the text is not well-formed XML: %w", err)
	}
	for _, wrapper := range wrappers {
		if inner := root.Find(wrapper); inner != nil && len(root.Children) == 1 && root.Text("") == "" && IsBase(inner) {
			root = inner
		}
	}
	if root.Text("") != "" {
		return nil, errors.New("the text is not XML: some of it stands outside any element")
	}
	return root.Children, nil
}

// IsBase reports whether an element is in NETCONF's own namespace, or would be inside a request.
func IsBase(n *xmlreply.Node) bool {
	namespace := n.Namespace(n.Prefix())
	return namespace == "" && n.Prefix() == "" || namespace == Base
}

// ReadCandidate returns the top-level elements of configuration in XML.
func ReadCandidate(text string, replace bool) ([]*xmlreply.Node, error) {
	elements, err := Fragments(text, "data", "config")
	if err == nil && replace && len(elements) == 0 {
		return nil, errors.New("the configuration is empty, and replacing with it would erase the device")
	}
	return elements, err
}
