package cli

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"
)

type escapeState uint8

const (
	plain escapeState = iota
	afterEscape
	inControlSequence
	inTitle
)

// screen turns what a terminal is sent into the text that a person would have
// seen, however the bytes are split between reads: line ends become \n, and
// backspaces, NULs and escape sequences go.
type screen struct {
	text []byte
	// line is where the last line starts.
	line   int
	escape escapeState
	// returned is set between a carriage return and whatever shows what it meant.
	returned bool
}

func (s *screen) write(data []byte) {
	for len(data) > 0 {
		n := 0
		if s.escape == plain {
			n = beforeControl(data)
		}
		if n > 0 {
			s.print(data[:n])
		} else {
			s.control(data[0])
		}
		data = data[max(n, 1):]
	}
}

// beforeControl returns the number of bytes before the first that is below a space.
func beforeControl(data []byte) (n int) {
	const each = 0x0101010101010101
	for ; n+8 <= len(data); n += 8 {
		// Such a byte borrows, and so gains a top bit that it did not have.
		eight := binary.LittleEndian.Uint64(data[n:])
		if borrowed := (eight - ' '*each) &^ eight & (0x80 * each); borrowed != 0 {
			return n + bits.TrailingZeros64(borrowed)/8
		}
	}
	for n < len(data) && data[n] >= ' ' {
		n++
	}
	return n
}

func (s *screen) print(text []byte) {
	if s.returned {
		s.returned = false
		if len(bytes.TrimLeft(s.lastLine(), " ")) == 0 {
			s.dropLine() // A pager has wiped its mark with spaces.
		} else {
			s.newLine() // netmiko's reading of a lone carriage return, which loses nothing.
		}
	}
	if len(text) >= cap(s.text)-len(s.text) {
		s.text = slices.Grow(s.text, len(s.text)+len(text)) // append's steps of a quarter would copy a long reply five times.
	}
	s.text = append(s.text, text...)
}

func (s *screen) control(b byte) {
	switch {
	case b == '\n':
		s.escape, s.returned = plain, false
		s.newLine()
	case b == 0x1b:
		s.escape = afterEscape
	case s.escape != plain:
		s.escape = s.escape.next(b)
	case b == '\r':
		s.returned = true
	case b == '\b':
		_, size := utf8.DecodeLastRune(s.lastLine())
		s.text = s.text[:len(s.text)-size]
	case b != 0 && b != '\a':
		s.print([]byte{b})
	}
}

func (e escapeState) next(b byte) escapeState {
	switch {
	case e == afterEscape && b == '[':
		return inControlSequence
	case e == afterEscape && b == ']':
		return inTitle
	case e == afterEscape && b < '0', e == inControlSequence && b < '@', e == inTitle && b != '\a':
		return e
	}
	return plain
}

func (s *screen) newLine() {
	s.text = append(s.text, '\n')
	s.line = len(s.text)
}

func (s *screen) lastLine() []byte { return s.text[s.line:] }

func (s *screen) dropLine() { s.text = s.text[:s.line] }

// dropBefore forgets the text before a line's start.
func (s *screen) dropBefore(start int) {
	s.text = s.text[:copy(s.text, s.text[start:])]
	s.line -= start
}

// tail returns where the last few lines start, looking back no further than a prompt can be long.
func (s *screen) tail(lines int) int {
	start := s.line
	for ; lines > 1 && start > 0; lines-- {
		floor := max(0, start-1-maxPrompt)
		i := bytes.LastIndexByte(s.text[floor:start-1], '\n')
		if i < 0 && floor > 0 {
			break
		}
		start = floor + i + 1
	}
	return start
}
