package netconf

import (
	"encoding/xml"
	"fmt"
	"io"
	"strconv"
	"strings"

	gonetconf "github.com/Juniper/go-netconf/netconf"

	"saltgate/drivers/xmlreply"
)

// transport is what go-netconf's session runs on. The library's own never
// removes chunk headers, has no size limit, and takes a cut reply for a whole one.
type transport struct {
	io.Closer
	framer     *Framer
	transcript io.Writer
	// broken is the failure after which messages can no longer be told apart.
	broken error
	// asked is the last request's message-id, and reply is the answer to it.
	asked string
	reply *xmlreply.Node
	// mend, if set, is given a reply that is not well-formed.
	mend func(string) string
}

func (t *transport) fail(err error) error {
	if t.broken == nil {
		t.broken = err
	}
	return err
}

func (t *transport) note(message string) {
	if t.transcript != nil {
		_, _ = fmt.Fprintf(t.transcript, "%s\n", message)
	}
}

func (t *transport) write(message []byte) error {
	t.note(string(message))
	return t.fail(t.framer.Write(message))
}

func (t *transport) read() (*xmlreply.Node, error) {
	message, err := t.framer.Read()
	if err != nil {
		return nil, t.fail(err)
	}
	t.note(message)
	root, err := xmlreply.ParseReply(message)
	if err != nil && t.mend != nil {
		root, err = xmlreply.ParseReply(t.mend(message))
	}
	return root, t.fail(err)
}

func (t *transport) ReceiveHello() (*gonetconf.HelloMessage, error) {
	hello := &gonetconf.HelloMessage{}
	root, err := t.read()
	if err == nil && root.Name != "hello" {
		err = t.fail(fmt.Errorf("the server began with <%s> instead of a NETCONF hello", root.Name))
	}
	hello.SessionID, _ = strconv.Atoi(root.Text("session-id"))
	for _, capability := range root.All("capabilities/capability") {
		hello.Capabilities = append(hello.Capabilities, capability.Text(""))
	}
	return hello, err
}

func (t *transport) SendHello(hello *gonetconf.HelloMessage) error {
	message, err := xml.Marshal(hello)
	if err != nil {
		return t.fail(err)
	}
	return t.write(append([]byte(xml.Header), message...))
}

func (t *transport) SetVersion(version string) { t.framer.Chunked = version == "v1.1" }

func (t *transport) Send(request []byte) error {
	_, rest, _ := strings.Cut(string(request[:min(len(request), 200)]), `message-id="`)
	t.asked, _, _ = strings.Cut(rest, `"`)
	return t.write(request)
}

// Receive keeps the parsed reply, and gives the library an empty one. The
// library would parse it again, drop it at the first error, and miss the errors
// that Junos nests inside its results.
func (t *transport) Receive() (_ []byte, err error) {
	for t.reply = nil; t.reply == nil || t.reply.Name == "notification"; {
		if t.reply, err = t.read(); err != nil {
			return nil, err
		}
	}
	// A server that could not read the request answers with no id.
	if id := t.reply.Attr("message-id"); t.reply.Name != "rpc-reply" || id != "" && id != t.asked {
		return nil, t.fail(fmt.Errorf("the server sent a <%s> that does not answer the last request", t.reply.Name))
	}
	return []byte("<rpc-reply/>"), nil
}
