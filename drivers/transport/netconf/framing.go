package netconf

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"saltgate/drivers/transport/sshdial"
)

const endOfMessage = "]]>]]>"

var errTooLarge = fmt.Errorf("a NETCONF message is past the limit of %d MiB", sshdial.MaxReply>>20)

// Framer reads and writes the messages of RFC 6242, at either end of a session.
type Framer struct {
	// Chunked is set after the hellos, if both name base:1.1.
	Chunked bool
	in      *bufio.Reader
	out     io.Writer
}

// NewFramer returns a framer that is not yet chunked.
func NewFramer(stream io.ReadWriter) *Framer {
	return &Framer{in: bufio.NewReader(stream), out: stream}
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
	if f.Chunked {
		return f.readChunks()
	}
	var message strings.Builder
	for !strings.HasSuffix(message.String(), endOfMessage) {
		part, err := f.in.ReadSlice('>')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
		if message.Len()+len(part) > sshdial.MaxReply {
			return "", errTooLarge
		}
		message.Grow(len(part)) // It doubles, which Write does not.
		message.Write(part)
	}
	return strings.TrimSuffix(message.String(), endOfMessage), nil
}

func (f *Framer) readChunks() (string, error) {
	var message strings.Builder
	for {
		size, err := f.readHeader()
		switch {
		case err != nil:
			return "", err
		case size == 0:
			return message.String(), nil
		case size > sshdial.MaxReply-int64(message.Len()):
			return "", errTooLarge
		}
		message.Grow(int(size))
		for left := int(size); left > 0; {
			part, err := f.in.Peek(min(left, f.in.Size()))
			if err != nil {
				return "", err
			}
			message.Write(part)
			left -= len(part)
			_, _ = f.in.Discard(len(part))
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
