package cli

import (
	"bytes"
	"context"
	"io"
	"net"
	"sync"

	"saltgate/drivers"
	"saltgate/drivers/transport/sshdial"
)

// Telnet's port, commands and options (RFC 854, 857 and 858).
const (
	telnetPort = 23

	endSubnegotiation = 240
	subnegotiation    = 250
	will              = 251
	wont              = 252
	do                = 253
	dont              = 254
	iac               = 255

	optionEcho      = 1
	optionNoGoAhead = 3
)

// telnet is a stream. Its goroutine reads ahead, to notice when the device hangs up on an idle session.
type telnet struct {
	conn      net.Conn
	chunks    chan []byte
	unread    []byte
	closed    chan struct{}
	closeOnce sync.Once
}

func dialTelnet(ctx context.Context, s drivers.Settings) (*telnet, error) {
	if s.SSH.JumpHost != "" {
		return nil, drivers.Errorf(drivers.ErrUnsupported, "jump_host does not work with telnet")
	}
	conn, err := sshdial.DialTCP(ctx, s, s.Address(telnetPort))
	if err != nil {
		return nil, err
	}
	t := &telnet{conn: conn, chunks: make(chan []byte, 16), closed: make(chan struct{})}
	go t.receive()
	return t, nil
}

func (t *telnet) receive() {
	defer close(t.chunks)
	defer t.Close()
	var decoder telnetDecoder
	buf := make([]byte, 4096)
	for {
		n, err := t.conn.Read(buf)
		if err != nil {
			return
		}
		text, replies := decoder.decode(buf[:n])
		if len(replies) > 0 {
			_, _ = t.conn.Write(replies) // The next read reports a lost connection.
		}
		select {
		case t.chunks <- text:
		case <-t.closed:
			return
		}
	}
}

func (t *telnet) Read(p []byte) (int, error) {
	for len(t.unread) == 0 {
		var open bool
		if t.unread, open = <-t.chunks; !open {
			return 0, io.EOF
		}
	}
	n := copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *telnet) Write(p []byte) (int, error) {
	wire := bytes.ReplaceAll(p, []byte{iac}, []byte{iac, iac})
	if _, err := t.conn.Write(bytes.ReplaceAll(wire, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (t *telnet) Alive() bool {
	select {
	case <-t.closed:
		return false
	default:
		return true
	}
}

func (t *telnet) Close() error {
	t.closeOnce.Do(func() {
		close(t.closed)
		_ = t.conn.Close()
	})
	return nil
}

// telnetDecoder separates text from commands, which may be split between reads.
type telnetDecoder struct {
	// pending is iac, or the verb whose option comes next.
	pending byte
	inside  bool
	agreed  [optionNoGoAhead + 1]bool
}

// decode lets the device echo and do without go-aheads, and declines all else.
func (d *telnetDecoder) decode(data []byte) (text, replies []byte) {
	text = make([]byte, 0, len(data))
	for _, b := range data {
		pending := d.pending
		d.pending = 0
		switch {
		case pending == will && (b == optionEcho || b == optionNoGoAhead):
			if !d.agreed[b] {
				d.agreed[b], replies = true, append(replies, iac, do, b)
			}
		case pending == will:
			replies = append(replies, iac, dont, b)
		case pending == do:
			replies = append(replies, iac, wont, b)
		case pending == wont || pending == dont:
		case pending == iac && b >= will && b <= dont, pending == 0 && b == iac:
			d.pending = b
		case pending == iac && b != iac:
			d.inside = b == subnegotiation || d.inside && b != endSubnegotiation
		case !d.inside:
			text = append(text, b)
		}
	}
	return text, replies
}
