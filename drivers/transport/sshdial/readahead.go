package sshdial

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
)

type readBuffer [64 << 10]byte

var readBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

// readAhead takes all that a socket has in one system call, where x/crypto/ssh
// would make one or two for each packet. Unlike a bufio.Reader, it has no buffer while it waits.
type readAhead struct {
	*net.TCPConn
	buffer *readBuffer
	unread []byte
}

func (r *readAhead) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		if err := r.fill(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	if r.unread = r.unread[n:]; len(r.unread) == 0 {
		readBuffers.Put(r.buffer)
		r.buffer, r.unread = nil, nil
	}
	return n, nil
}

func (r *readAhead) fill() error {
	socket, err := r.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = socket.Read(func(fd uintptr) (done bool) {
		buffer := readBuffers.Get().(*readBuffer)
		n, err := syscall.Read(int(fd), buffer[:])
		if n > 0 {
			r.buffer, r.unread, failure = buffer, buffer[:n], nil
			return true
		}
		readBuffers.Put(buffer)
		if failure = io.EOF; err != nil {
			failure = os.NewSyscallError("read", err)
		}
		return !errors.Is(err, syscall.EAGAIN)
	})
	if err == nil {
		return failure
	}
	return err
}
