package xmlreply

import (
	"strings"
	"testing"
)

func TestAnyByteIsJudgedAloneWhereverItStands(t *testing.T) {
	for _, filler := range []string{"x", "\n", " ", "\x7f"} {
		for at := range 20 {
			for b := range 256 {
				before, after, want := strings.Repeat(filler, at), strings.Repeat(filler, 19-at), "\uFFFD"
				if b < 0x80 && Allows(rune(b)) {
					want = string(rune(b))
				}
				if got := legal(before + string([]byte{byte(b)}) + after); got != before+want+after {
					t.Fatalf("byte %#x at %d gives %q", b, at, got)
				}
			}
		}
	}
}
