package snmp

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gosnmp/gosnmp"
)

// limits bound one walk.
type limits struct {
	values, bytes int
	length        time.Duration
}

var walkLimits = limits{values: 500_000, bytes: 64 << 20, length: 10 * time.Minute}

// A walk begins with a small request, since most tables are short, and then asks for what fills one unfragmented datagram.
const firstCount, leastCount, replyBytes = 20, 10, 1400

// Walk returns every value below root, in the agent's order, or an error and none of them.
func (c *Client) Walk(root OID) ([]Var, error) {
	w := &walk{Client: c, root: root, last: root, next: firstCount, began: time.Now()}
	if c.Unordered {
		w.seen = map[string]bool{}
	}
	for !w.done {
		if err := w.step(); err != nil {
			if w.count == 0 {
				return nil, err
			}
			return nil, fmt.Errorf("the walk of %s failed after %d values, and none is returned: %w", root.Name(), w.count, err)
		}
	}
	return w.vars, nil
}

// Has reports whether the agent shows anything below root.
func (c *Client) Has(root OID) (bool, error) {
	pdus, err := c.after(root, 1)
	if err != nil || len(pdus) == 0 {
		return false, err
	}
	v, err := varOf(pdus[0])
	return v.Type != Absent && v.OID.Under(root), err
}

// after returns up to count values that follow oid, or none at the end of a v1 agent's.
func (c *Client) after(oid OID, count int) ([]gosnmp.SnmpPDU, error) {
	bulk := c.Version != "1" && count > 1
	reply, err := c.exchange(c.Retries, func(lib *gosnmp.GoSNMP) (*gosnmp.SnmpPacket, error) {
		if bulk {
			return lib.GetBulk([]string{oid.wire()}, 0, uint32(count))
		}
		return lib.GetNext([]string{oid.wire()})
	})
	switch {
	case err != nil:
		return nil, err
	case bulk && (reply.Error == gosnmp.TooBig || reply.Error == gosnmp.NoError && len(reply.Variables) == 0):
		c.Repetitions = count / 2
		return c.after(oid, c.Repetitions)
	// The fault may lie in a value past the end of the walk, which single steps never reach.
	case bulk && (reply.Error == gosnmp.GenErr || reply.Error == gosnmp.NoSuchName):
		return c.after(oid, count/2)
	case reply.Error == gosnmp.NoSuchName && c.Version == "1":
		return nil, nil
	case reply.Error != gosnmp.NoError:
		return nil, fmt.Errorf("after %s, %w", oid.Name(), refused(reply))
	case len(reply.Variables) == 0:
		return nil, errors.New("the agent's reply is empty")
	}
	return reply.Variables, nil
}

type walk struct {
	*Client
	root, last   OID
	began        time.Time
	vars         []Var
	count, bytes int
	// next is how many values to ask for.
	next int
	// seen is nil unless the OIDs may come in any order.
	seen map[string]bool
	done bool
}

func (w *walk) step() error {
	switch {
	case w.count > w.limits.values:
		return fmt.Errorf("it is past the limit of %d values; walk a smaller part", w.limits.values)
	case w.bytes > w.limits.bytes:
		return fmt.Errorf("it is past the limit of %d MiB; walk a smaller part", w.limits.bytes>>20)
	case time.Since(w.began) > w.limits.length:
		return fmt.Errorf("it is past the limit of %s; walk a smaller part", w.limits.length)
	}
	pdus, err := w.after(w.last, min(w.next, w.Repetitions))
	w.done, w.next = len(pdus) == 0, max(leastCount, replyBytes*len(pdus)/max(len(w.conn.last), 1))
	for i := 0; i < len(pdus) && err == nil && !w.done; i++ {
		err = w.take(pdus[i])
	}
	return err
}

func (w *walk) take(pdu gosnmp.SnmpPDU) error {
	v, err := varOf(pdu)
	if err != nil {
		return err
	}
	order, inside := slices.Compare(v.OID, w.last), v.OID.Under(w.root)
	switch {
	case pdu.Type == gosnmp.EndOfMibView || order > 0 && !inside:
		w.done = true
		return nil
	case order == 0 || w.seen[pdu.Name]:
		return fmt.Errorf("the agent repeats %s, so it would never end", v.OID.Name())
	case !inside:
		return fmt.Errorf("the agent went back to %s", v.OID.Name())
	case order < 0 && w.seen == nil:
		return fmt.Errorf("the agent gave %s after %s, which is out of order; set unordered to True to allow that", v.OID.Name(), w.last.Name())
	case w.seen != nil:
		w.seen[pdu.Name] = true
	}
	w.last = v.OID
	w.count++
	w.bytes += 4*len(v.OID) + len(v.Octets())
	if v.Type != Absent {
		w.vars = append(w.vars, v)
	}
	return nil
}
