package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"saltgate/devices/sim"
	"saltgate/e2e/lab"
	"saltgate/internal/pyre"
	"saltgate/internal/textedit"
	"saltgate/internal/value"
)

// twins are two simulated devices that start alike: one is stock salt-proxy's, and the other saltgate's.
type twins struct {
	master      *lab.Master
	stock, ours twin
}

type twin struct {
	id     string
	device *sim.Device
}

// twinOptions may all be left out.
type twinOptions struct {
	// Master is the shared 3008 one unless set. The stock proxy is of its release.
	Master *lab.Master
	Device sim.Options
	// Proxy returns a device's proxy mapping, where its own Pillar will not do.
	Proxy func(*sim.Device) lab.Map
	// Pillar holds further keys for both minions, and Files are served.
	Pillar lab.Map
	Files  map[string]string
}

// twinCall is one job for both minions.
type twinCall struct {
	Fun    string
	Args   []any
	Kwargs lab.Kwargs
	// Ignore lists globs of the paths in the return that may differ, such as "out:*:last_flapped".
	Ignore []string
	// Fails means that both must fail, in words of their own. Otherwise both must succeed.
	Fails bool
}

// both is a twinCall with only arguments, which may be keywords such as "test=True".
func both(fun string, args ...any) twinCall { return twinCall{Fun: fun, Args: args} }

func (c twinCall) ignoring(paths ...string) twinCall {
	c.Ignore = append(c.Ignore, paths...)
	return c
}

func (c twinCall) failing() twinCall {
	c.Fails = true
	return c
}

var twinCount atomic.Int32

// startTwins costs a stock proxy's start, so put all of a platform's calls in one test.
func startTwins(t *testing.T, personality *sim.Personality, opts twinOptions) *twins {
	t.Helper()
	tw := &twins{master: opts.Master}
	if tw.master == nil {
		tw.master = master3008(t)
	}
	tw.master.Serve(t, opts.Files)
	if opts.Device.Name == "" {
		opts.Device.Name = "twin"
	}
	start := func(side, program string) twin {
		device, err := sim.Start(personality, opts.Device)
		lab.Check(t, err)
		t.Cleanup(device.Close)
		pillar := lab.Map{"proxy": device.Pillar()}
		if opts.Proxy != nil {
			pillar["proxy"] = opts.Proxy(device)
		}
		maps.Copy(pillar, opts.Pillar)
		id := fmt.Sprintf("twin%d-%s-%s", twinCount.Add(1), personality.Name, side)
		tw.master.SetPillar(t, id, pillar)
		tw.master.StartProxy(t, program, lab.ProxyOptions{ID: id})
		return twin{id, device}
	}
	tw.ours, tw.stock = start("saltgate", saltgate(t)), start("stock", tw.master.StockProxy(t))
	return tw
}

// compare runs each call on both minions, and reports where their returns, or then their devices' configurations, differ.
func (tw *twins) compare(t *testing.T, calls ...twinCall) {
	t.Helper()
	for _, c := range calls {
		name := fmt.Sprint(c.Fun, " ", c.Args, " ", c.Kwargs)
		returns := tw.master.Run(t, lab.Job{Target: []string{tw.stock.id, tw.ours.id}, Fun: c.Fun, Args: c.Args, Kwargs: lab.Map(c.Kwargs)})
		stock, ours := returns[tw.stock.id], returns[tw.ours.id]
		if (stock.Retcode != 0) != c.Fails || (ours.Retcode != 0) != c.Fails {
			t.Errorf("%s: should fail: %v\nstock:    %.1500s\nsaltgate: %.1500s", name, c.Fails, stock, ours)
		} else if !c.Fails {
			// These tell the time, or the two minions apart.
			ignore := append([]string{"*uptime", "*:start_time", "*:duration", "*optional_args:port"}, c.Ignore...)
			if found := differences("", stock.Value, ours.Value, ignore); found != nil {
				t.Errorf("%s:\n%s", name, strings.Join(found[:min(len(found), 12)], "\n"))
			}
		}
		if diff := textedit.Diff(tw.stock.device.Running(), tw.ours.device.Running()); diff != "" {
			t.Fatalf("after %s, saltgate's device (+) differs from stock's (-):\n%s", name, diff)
		}
	}
}

// differences is stricter than Python's ==, since a template prints 1 and 1.0 differently.
func differences(path string, stock, ours value.Value, ignore []string) (found []string) {
	if slices.ContainsFunc(ignore, func(glob string) bool { return pyre.Fnmatch(path, glob) }) {
		return nil
	}
	below := func(key value.Value) string { return strings.TrimPrefix(path+":"+value.Str(key), ":") }
	theirs, isDict := stock.(*value.Dict)
	if mine, ok := ours.(*value.Dict); ok && isDict {
		keys := theirs.Clone()
		keys.Update(mine)
		for key := range keys.All() {
			found = append(found, differences(below(key), entry(theirs, key), entry(mine, key), ignore)...)
		}
		return found
	}
	items, isList := value.Items(stock)
	if mine, ok := value.Items(ours); ok && isList && len(mine) == len(items) {
		for i, item := range items {
			found = append(found, differences(below(i), item, mine[i], ignore)...)
		}
		return found
	}
	if a, b := value.Repr(stock), value.Repr(ours); a != b {
		return []string{fmt.Sprintf("  %s: stock %.600s, saltgate %.600s", path, a, b)}
	}
	return nil
}

func entry(d *value.Dict, key value.Value) value.Value {
	if v, ok := d.Get(key); ok {
		return v
	}
	return value.Bytes("no such key")
}
