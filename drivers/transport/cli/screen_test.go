package cli

import (
	"bytes"
	"testing"
)

func TestFindsTheFirstControlByteWhereverItStands(t *testing.T) {
	for _, filler := range []byte{' ', '!', 0x7f, 0x80, 0x9f, 0xa0, 0xff} {
		for at := range 20 {
			for b := range 256 {
				data, want := append(bytes.Repeat([]byte{filler}, 20), '\n'), 20
				if data[at] = byte(b); b < ' ' {
					want = at
				}
				if got := beforeControl(data); got != want {
					t.Fatalf("%q: got %d, want %d", data, got, want)
				}
			}
		}
	}
}
