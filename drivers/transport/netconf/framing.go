package netconf

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"saltgate/drivers/transport/sshdial"
	"saltgate/internal/scratch"
)

const endOfMessage = "]]>]]>"

var errTooLarge = fmt.Errorf("a NETCONF message is past the limit of %d MiB", sshdial.MaxReply>>20)

var messages scratch.Pool

// Framer reads and writes the messages of RFC 6242, at either end of a session.
type Framer struct {
	// Chunked is set after the hellos, if both name base:1.1.
	Chunked bool
	in      *bufio.Reader
	source  *source
	out     io.Writer
}

// source is a stream, after what was read past the end of a message.
type source struct {
	io.Reader
	ahead []byte
}

func (s *source) Read(p []byte) (int, error) {
	if len(s.ahead) == 0 {
		s.ahead = nil
		n, err := s.Reader.Read(p)
		if n > 0 {
			return n, nil // The error must come after what is put back, and the stream will give it again.
		}
		return 0, err
	}
	n := copy(p, s.ahead)
	s.ahead = s.ahead[n:]
	return n, nil
}

// NewFramer returns a framer that is not yet chunked.
func NewFramer(stream io.ReadWriter) *Framer {
	s := &source{Reader: stream}
	return &Framer{in: bufio.NewReaderSize(s, scratch.ReadSize(0)), source: s, out: stream}
}

// Write sends one message.
func (f *Framer) Write(message []byte) (err error) {
	if f.Chunked {
		_, err = f.out.Write(fmt.Appendf(nil, "\n#%d\n%s\n##\n", len(message), message))
	} else {
		_, err = f.out.Write(fmt.Appendf(nil, "%s%s", message, endOfMessage))
	}
	return err
}

// Read returns the next message. One that is cut short is an error.
func (f *Framer) Read() (string, error) {
	if _, err := f.in.Peek(1); err != nil { // The wait for a slow device holds no buffer.
		return "", err
	}
	message := messages.Get()
	defer messages.Put(message)
	read := f.readToMark
	if f.Chunked {
		read = f.readChunks
	}
	if err := read(message); err != nil {
		return "", err
	}
	return message.String(), nil
}

// readSome adds one read to the message. Unless most holds it back, that leaves f.in with nothing buffered.
func (f *Framer) readSome(message *bytes.Buffer, most int) (int, error) {
	size := min(scratch.ReadSize(message.Len()), most)
	message.Grow(size)
	room := message.AvailableBuffer()[:size]
	n, err := f.in.Read(room)
	message.Write(room[:n])
	return n, err
}

func (f *Framer) readToMark(message *bytes.Buffer) error {
	for message.Len() <= sshdial.MaxReply {
		from := max(0, message.Len()-len(endOfMessage))
		if _, err := f.readSome(message, sshdial.MaxReply); err != nil {
			return err
		}
		if last, ahead, ended := bytes.Cut(message.Bytes()[from:], []byte(endOfMessage)); ended {
			f.source.ahead = slices.Concat(ahead, f.source.ahead)
			message.Truncate(from + len(last))
			return nil
		}
	}
	return errTooLarge
}

func (f *Framer) readChunks(message *bytes.Buffer) error {
	for {
		size, err := f.readHeader()
		if err != nil || size == 0 {
			return err
		} else if size > sshdial.MaxReply-int64(message.Len()) {
			return errTooLarge
		}
		for left, n := int(size), 0; left > 0; left -= n {
			if n, err = f.readSome(message, left); err != nil {
				return err
			}
		}
	}
}

// readHeader returns the next chunk's size, or 0 at the end of the message.
func (f *Framer) readHeader() (int64, error) {
	// The RFC has one newline before a header. Servers put more after their hello, and some none.
	var line []byte
	for blank := 0; len(line) == 0 && blank < 4; blank++ {
		raw, err := f.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		line = bytes.TrimRight(raw, "\r\n")
	}
	if string(line) == "##" {
		return 0, nil
	}
	digits, marked := bytes.CutPrefix(line, []byte("#"))
	size, err := strconv.ParseUint(string(digits), 10, 32)
	if !marked || err != nil || size == 0 {
		return 0, fmt.Errorf("the NETCONF framing is broken: %.40q stands where a chunk's header should", line)
	}
	return int64(size), nil
}
