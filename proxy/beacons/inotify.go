package beacons

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/beacon"
	"saltgate/proxy/state"
)

var inotify = beacon.Kind{
	Name: "inotify",
	Doc: "Reports changes to the `files` of a Linux host, and to what a listed directory holds, by comparing one poll with the last. " +
		"Each takes `recurse`, `exclude`, and a `mask` of create, delete, modify, close_write and attrib.",
	New: func(options []beacon.Option) (beacon.Poll, error) {
		all, err := settings("inotify", options, "files", "coalesce")
		if err != nil || all.Sub("files").Len() == 0 {
			return nil, cmp.Or(err, errors.New("Configuration for inotify beacon must include files."))
		}
		var watches []*fileWatch
		for name, given := range all.Sub("files").All() {
			own, _ := given.(*value.Dict)
			w, err := newFileWatch(value.Str(name), own)
			if err != nil {
				return nil, err
			}
			watches = append(watches, w)
		}
		return func(ctx context.Context, minion beacon.Caller) (events []*value.Dict, err error) {
			for _, w := range watches {
				now, failure := mappingFrom(ctx, minion, "file.stats_below", w.path, w.recurse)
				if err = cmp.Or(err, failure); failure == nil {
					events = append(events, w.changes(now)...)
				}
			}
			// An error would take the place of what was found, and comes again at the next poll.
			if events != nil {
				return events, nil
			}
			return nil, err
		}, nil
	},
}

type fileWatch struct {
	path     string
	recurse  bool
	mask     []string
	excludes []func(path string) bool
	// last is nil before the first poll.
	last *value.Dict
}

func newFileWatch(name string, options *value.Dict) (*fileWatch, error) {
	w := &fileWatch{path: path.Clean(name), recurse: value.Truthy(options.At("recurse")), mask: []string{"create", "delete", "modify"}}
	if options.Has("mask") {
		w.mask = state.Texts(state.ListOf(options.At("mask")))
	}
	for _, kind := range w.mask {
		// What is moved, and a watched path that is removed, are seen as made and deleted.
		if !slices.Contains([]string{"create", "delete", "modify", "close_write", "attrib", "moved_to", "moved_from", "delete_self"}, kind) {
			return nil, fmt.Errorf("the inotify beacon polls, so it cannot see %s", kind)
		}
	}
	for _, exclude := range state.ListOf(options.At("exclude")) {
		pattern, isExpression := value.Str(exclude), false
		if long, ok := exclude.(*value.Dict); ok && long.Len() == 1 {
			pattern = value.Str(long.Keys()[0])
			isExpression = value.Truthy(long.Sub(pattern).At("regex"))
		}
		if !isExpression {
			w.excludes = append(w.excludes, func(name string) bool { return strings.HasPrefix(name, pattern) || pyre.Fnmatch(name, pattern) })
			continue
		}
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return nil, err
		}
		w.excludes = append(w.excludes, func(name string) bool {
			match, _ := re.Search(name)
			return match != nil
		})
	}
	return w, checkKeys("inotify", options, "mask", "recurse", "auto_add", "exclude")
}

func (w *fileWatch) changes(now *value.Dict) (events []*value.Dict) {
	before := cmp.Or(w.last, now)
	w.last = now
	gone := slices.DeleteFunc(before.Keys(), now.Has)
	for _, key := range slices.Concat(now.Keys(), gone) {
		name := value.Str(key)
		kinds := kindsOfChange(before.Sub(name), now.Sub(name))
		at := slices.IndexFunc(kinds, func(kind string) bool { return slices.Contains(w.mask, kind) })
		if at < 0 || slices.ContainsFunc(w.excludes, func(excludes func(string) bool) bool { return excludes(name) }) {
			continue
		}
		tag, change := path.Dir(name), "IN_"+strings.ToUpper(kinds[at])
		if name == w.path {
			tag = name
		}
		if cmp.Or(now.Sub(name), before.Sub(name)).At("type") == "dir" {
			change += "|IN_ISDIR"
		}
		events = append(events, value.DictOf("tag", tag, "path", name, "change", change))
	}
	return events
}

// kindsOfChange returns the kinds that a change can pass for, the best first.
func kindsOfChange(before, now *value.Dict) []string {
	differ := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return before.At(key) != now.At(key) })
	}
	switch {
	case before == nil:
		return []string{"create", "moved_to", "modify", "close_write"}
	case now == nil:
		return []string{"delete", "delete_self", "moved_from"}
	// A second write within a second shows only in ctime, which a new owner or mode changes too.
	case now.At("type") != "dir" && (differ("inode", "size", "mtime") || differ("ctime") && !differ("mode", "uid", "gid")):
		return []string{"modify", "close_write", "attrib"}
	case differ("mode", "uid", "gid"):
		return []string{"attrib"}
	}
	return nil
}
