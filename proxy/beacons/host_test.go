package beacons

import (
	"context"
	"fmt"
	"testing"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/beacon"
)

// answering is a minion whose every function returns the same.
type answering struct{ returned value.Value }

func (a answering) Call(context.Context, string, []value.Value, *value.Dict) (value.Value, error) {
	return a.returned, nil
}

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := yaml.Load(text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func start(t *testing.T, kind beacon.Kind, definition string) (beacon.Poll, error) {
	t.Helper()
	options, err := beacon.Options(parse(t, definition))
	if err != nil {
		t.Fatal(err)
	}
	return kind.New(options)
}

func TestWhatAHostsBeaconsReport(t *testing.T) {
	const (
		up   = "[{'a': {'running': True}, 'service_name': 'a', 'tag': 'a'}]"
		down = "[{'a': {'running': False}, 'service_name': 'a', 'tag': 'a'}]"
		busy = "[{'1m': 3.0, '5m': None, '15m': None}]"
	)
	for _, c := range []struct {
		kind       beacon.Kind
		definition string
		// polls are what the host answers, and the events for that.
		polls [][2]string
	}{
		{service, "[services: {a: }]", [][2]string{{"true", up}, {"true", up}}},
		{service, "[services: {a: {onchangeonly: true}}]", [][2]string{{"true", up}, {"true", "[]"}, {"false", down}}},
		{service, "[services: {a: {onchangeonly: true, emitatstartup: false, is_running_state: false}}]", [][2]string{{"false", "[]"}, {"true", "[]"}, {"false", down}}},
		{service, "[services: {a: {onchangeonly: true, delay: 9999}}]", [][2]string{{"true", "[]"}, {"false", "[]"}}},
		{load, "[averages: {1m: [0, 2]}]", [][2]string{{"1-min: 2.0", "[]"}, {"1-min: 3.0", busy}, {"1-min: 3.0", busy}}},
		{load, "[averages: {1m: [0, 2]}, onchangeonly: true]", [][2]string{{"1-min: 3.0", busy}, {"1-min: 3.0", "[]"}, {"1-min: 1.0", "[]"}, {"1-min: 3.0", busy}}},
		{diskusage, "[/: 60%, /m.*: 90]", [][2]string{{"{/: {used: '2', available: '1'}, /mnt: {used: '2', available: '1'}}", "[{'diskusage': 66.7, 'mount': '/'}]"}}},
		{inotify, "[files: {/d: {exclude: ['*.swp']}}]", [][2]string{
			{"{/d: {type: dir}, /d/a: {ctime: 1, mode: 1}}", "[]"},
			{"{/d: {type: dir, mtime: 2}, /d/a: {ctime: 2, mode: 2}, /d/a.swp: {}}", "[]"},
			{"{/d: {type: dir}, /d/a: {ctime: 3, mode: 2}}", "[{'tag': '/d', 'path': '/d/a', 'change': 'IN_MODIFY'}]"},
			{"{/d: {type: dir}, /d/b: {type: dir}}", "[{'tag': '/d', 'path': '/d/b', 'change': 'IN_CREATE|IN_ISDIR'} {'tag': '/d', 'path': '/d/a', 'change': 'IN_DELETE'}]"},
		}},
	} {
		poll, err := start(t, c.kind, c.definition)
		if err != nil {
			t.Fatal(err)
		}
		for i, p := range c.polls {
			if events, err := poll(t.Context(), answering{parse(t, p[0])}); err != nil || fmt.Sprint(events) != p[1] {
				t.Errorf("%s, poll %d: got %v, %v", c.definition, i, events, err)
			}
		}
	}
}

func TestAHostsBeaconsRefuseWhatTheyCannotDo(t *testing.T) {
	for definition, kind := range map[string]beacon.Kind{
		"[services: {a: {typo: 1}}]": service, "[averages: {1m: [1]}]": load, "[averages: {2m: [1, 2]}]": load,
		"[/: full]": diskusage, "[files: {/a: {mask: [open]}}]": inotify, "[files: [/a]]": inotify,
	} {
		if _, err := start(t, kind, definition); err == nil {
			t.Errorf("%s was taken", definition)
		}
	}
}
