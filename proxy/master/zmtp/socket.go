package zmtp

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net"
	"time"
)

const (
	// MaxMessage is the most that a message may hold, in bytes. It is Salt's own limit.
	MaxMessage = 100 << 20
	// maxFrames is well above the two that any message of Salt's has.
	maxFrames = 8
	// writePiece is how much must be taken within one timeout.
	writePiece = 256 << 10

	greetingSize = 64
	flagMore     = 1
	flagLong     = 2
	flagCommand  = 4
)

// socket is the connection that zmq4 sees. It checks each frame's header before
// zmq4 allocates what the header claims, and fails when the peer stalls.
type socket struct {
	net.Conn
	in  *bufio.Reader
	out *bufio.Writer
	// gathering holds writes back, so that a message takes one system call.
	gathering bool
	// unread is what is left of the greeting or of the frame last checked.
	unread int
	// size and frames are the totals of the message so far.
	size, frames int
}

func newSocket(tcp net.Conn, patience time.Duration) *socket {
	timed := timedConn{tcp, patience}
	return &socket{Conn: timed, in: bufio.NewReader(timed), out: bufio.NewWriter(timed), unread: greetingSize}
}

func (s *socket) Read(p []byte) (int, error) {
	if s.unread == 0 {
		if err := s.checkFrame(); err != nil {
			return 0, err
		}
	}
	n, err := s.in.Read(p[:min(len(p), s.unread)])
	s.unread -= n
	return n, err
}

func (s *socket) Write(p []byte) (int, error) {
	if s.gathering {
		return s.out.Write(p)
	}
	return s.Conn.Write(p)
}

// gather sends together all that write writes.
func (s *socket) gather(write func() error) error {
	s.gathering = true
	defer func() { s.gathering = false }()
	if err := write(); err != nil {
		return err
	}
	return s.out.Flush()
}

// commandNext waits for the next message and reports whether it is a command.
func (s *socket) commandNext() (bool, error) {
	flags, err := s.in.Peek(1)
	return err == nil && flags[0]&flagCommand != 0, err
}

func (s *socket) checkFrame() error {
	header, err := s.in.Peek(2)
	if err != nil {
		return err
	}
	flags, size := header[0], uint64(header[1])
	if flags&flagLong != 0 {
		if header, err = s.in.Peek(9); err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}
	if size > uint64(MaxMessage-s.size) {
		return fmt.Errorf("a ZeroMQ message is over the limit of %d MiB", MaxMessage>>20)
	}
	if s.frames == maxFrames {
		return fmt.Errorf("a ZeroMQ message has more than %d frames", maxFrames)
	}
	s.unread = len(header) + int(size)
	s.size, s.frames = s.size+int(size), s.frames+1
	if flags&flagMore == 0 {
		s.size, s.frames = 0, 0
	}
	return nil
}

// timedConn fails when a read or a write makes no progress, however long a
// large message takes on a slow line.
type timedConn struct {
	net.Conn
	patience time.Duration
}

func (c timedConn) Read(p []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(c.patience)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func (c timedConn) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		extend := c.SetWriteDeadline
		if written > 0 {
			// No heartbeat can pass a long message, but a peer that takes it is alive.
			extend = c.SetDeadline
		}
		if err = extend(time.Now().Add(c.patience)); err == nil {
			var n int
			n, err = c.Conn.Write(p[written:min(len(p), written+writePiece)])
			written += n
		}
	}
	return written, err
}
