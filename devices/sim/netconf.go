package sim

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers/transport/netconf"
	"saltgate/drivers/xmlreply"
)

const netconfNamespace = "urn:ietf:params:xml:ns:netconf:base:1.0"

// The base capabilities.
const (
	NETCONF10 = "urn:ietf:params:netconf:base:1.0"
	NETCONF11 = "urn:ietf:params:netconf:base:1.1"
)

// NETCONF is a machine's side of one NETCONF session.
type NETCONF struct {
	Capabilities []string
	// ReplyAttrs are added to each <rpc-reply>, such as a namespace's prefix.
	ReplyAttrs string
	// Answer returns what goes inside the reply to an operation. It runs under the device's lock.
	Answer func(operation *xmlreply.Node) string
	// Command, if set, gives the command that an operation counts as, in place of its XML.
	Command func(operation *xmlreply.Node) string
}

// RPCError returns an <rpc-error>.
func RPCError(tag, message, badElement string) string {
	info := ""
	if badElement != "" {
		info = "<error-info><bad-element>" + xmlreply.Escape(badElement) + "</bad-element></error-info>"
	}
	return fmt.Sprintf("<rpc-error><error-type>application</error-type><error-tag>%s</error-tag><error-severity>error</error-severity>"+
		"<error-message>%s</error-message>%s</rpc-error>", tag, xmlreply.Escape(message), info)
}

// Serve returns when the session is over. Each operation's XML is a command, for the log and the faults.
func (n NETCONF) Serve(s *Stream) {
	framer := netconf.NewFramer(s)
	var hello strings.Builder
	for _, capability := range n.Capabilities {
		hello.WriteString("<capability>" + xmlreply.Escape(capability) + "</capability>")
	}
	if framer.Write(fmt.Appendf(nil, "<hello xmlns=%q><capabilities>%s</capabilities><session-id>1</session-id></hello>", netconfNamespace, &hello)) != nil {
		return
	}
	theirs, err := framer.Read()
	framer.Chunked = slices.Contains(n.Capabilities, NETCONF11) && strings.Contains(theirs, NETCONF11)
	for err == nil {
		err = n.serveOne(s, framer)
	}
}

func (n NETCONF) serveOne(s *Stream, framer *netconf.Framer) error {
	message, err := framer.Read()
	if err != nil {
		return err
	}
	rpc, err := xmlreply.Parse(message)
	operation := rpc.Find("*")
	body := "<ok/>"
	var end error
	switch {
	case operation == nil:
		body = RPCError("malformed-message", fmt.Sprint("no operation: ", err), "")
	case operation.Name == "close-session":
		end = errors.New("closed")
	default:
		command := strings.TrimSpace(rpc.Inner())
		if n.Command != nil {
			command = n.Command(operation)
		}
		if err := s.Do(command, func() { body = n.Answer(operation) }); errors.Is(err, ErrRefused) {
			body = RPCError("access-denied", "permission denied", operation.Name)
		} else if err != nil {
			return err
		}
	}
	reply := fmt.Appendf(nil, `<rpc-reply xmlns=%q %s message-id="%s">%s</rpc-reply>`, netconfNamespace, n.ReplyAttrs, xmlreply.Escape(rpc.Attr("message-id")), body)
	return errors.Join(framer.Write(reply), end)
}
