package zmtp

import (
	"bytes"
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-zeromq/zmq4"
)

// hello is a ROUTER's greeting and its READY command.
func hello() []byte {
	greeting := make([]byte, greetingSize)
	copy(greeting, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
	return append(greeting, "\x04\x1c\x05READY\x0bSocket-Type\x00\x00\x00\x06ROUTER"...)
}

// connect opens a connection to a peer that takes whatever it is sent, and runs script.
func connect(t *testing.T, script func(peer net.Conn)) (*Conn, error) {
	near, far := net.Pipe()
	var peer sync.WaitGroup
	peer.Go(func() { _, _ = io.Copy(io.Discard, far) })
	peer.Go(func() { script(far) })
	c, err := open(t.Context(), near, zmq4.Dealer, 1, heartbeat)
	t.Cleanup(func() {
		if c != nil {
			c.Close()
		}
		peer.Wait()
	})
	return c, err
}

func says(wire string) func(net.Conn) {
	return func(peer net.Conn) { _, _ = peer.Write(append(hello(), wire...)) }
}

func mustConnect(t *testing.T, script func(net.Conn)) *Conn {
	t.Helper()
	c, err := connect(t, script)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestCommandsAreNotMessages(t *testing.T) {
	c := mustConnect(t, says("\x04\x07\x04PING\x00\x00"+"\x01\x00\x00\x02ok"))
	if reply, err := c.Request(t.Context(), []byte("hello"), time.Minute); string(reply) != "ok" || err != nil {
		t.Errorf("the reply is %q, %v", reply, err)
	}
}

func TestBadFramesEndTheConnection(t *testing.T) {
	for wire, want := range map[string]string{
		"\x02\x10\x00\x00\x00\x00\x00\x00\x00": "over the limit of 100 MiB",
		strings.Repeat("\x01\x00", 20):         "more than 8 frames",
		"\x00\x02ok":                           "not an empty frame and a payload",
	} {
		c := mustConnect(t, says(wire))
		if _, err := c.Request(t.Context(), nil, time.Minute); err == nil || !strings.Contains(err.Error(), want) || c.Err() == nil {
			t.Errorf("%q gives %v, want %q", wire, err, want)
		}
	}
}

func TestASilentPeerIsDead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		started := time.Now()
		if _, err := mustConnect(t, says("")).Receive(t.Context()); err == nil || time.Since(started) != 3*heartbeat {
			t.Errorf("after %v: %v", time.Since(started), err)
		}
	})
}

func TestAnAbandonedRequestEndsTheConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		for _, timeout := range []time.Duration{time.Millisecond, time.Hour} {
			c := mustConnect(t, says(""))
			if _, err := c.Request(ctx, nil, timeout); err == nil || c.Err() == nil {
				t.Errorf("the request gives %v, and the connection %v", err, c.Err())
			}
		}
	})
}

func TestRoundTripIsTheHeartbeats(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := mustConnect(t, func(peer net.Conn) {
			says("")(peer)
			time.Sleep(150 * time.Millisecond)
			_, _ = peer.Write([]byte("\x04\x05\x04PONG"))
		})
		time.Sleep(time.Second)
		if got := c.RoundTrip(); got != 150*time.Millisecond {
			t.Errorf("it is %v", got)
		}
	})
}

// FuzzFrames checks that whatever a peer sends ends in an error, and that no message holds bytes that it did not send.
func FuzzFrames(f *testing.F) {
	f.Add(append(hello(), "\x01\x00\x00\x02ok\x04\x07\x04PING\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x01x"...))
	f.Add(append(hello(), "\x04\x01\xff"...))
	f.Add(slices.Concat(hello()[:greetingSize], []byte("\x04\x08\x05READY\xffx")))
	f.Fuzz(func(t *testing.T, wire []byte) {
		c, err := connect(t, func(peer net.Conn) {
			_, _ = peer.Write(wire)
			peer.Close()
		})
		for err == nil {
			var frames [][]byte
			frames, err = c.Receive(t.Context())
			for _, frame := range frames {
				if !bytes.Contains(wire, frame) {
					t.Fatalf("received %q", frame)
				}
			}
		}
	})
}
