package soak

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"saltgate/e2e/lab"
	"saltgate/internal/msgpack"
	"saltgate/internal/store"
	"saltgate/internal/wait"
	"saltgate/internal/yaml"
)

// usage is what saltgate holds.
type usage struct {
	// heap is the bytes that are live after a collection.
	heap, goroutines, files float64
}

func (u usage) String() string {
	return fmt.Sprintf("%.1f MB of live heap, %.0f goroutines, %.0f open files", u.heap/1e6, u.goroutines, u.files)
}

// within allows for the request connections, which open as they are needed, and for caches that fill once.
func (u usage) within(before usage) bool {
	return u.heap <= before.heap*1.1+1e6 && u.goroutines <= before.goroutines+16 && u.files <= before.files+8
}

// rest runs every kind of job on every device, and measures saltgate once it is idle again.
func (r *run) rest() usage {
	done := map[*kind]bool{}
	for _, k := range kinds {
		if !done[k] {
			r.insist(k)
		}
		done[k] = true
	}
	wait.Until(r.t, "no job runs, and no lock or spare session is left", func() bool {
		for _, d := range r.devices {
			if d.ConfigLocked() || d.Connections() > 1 {
				return false
			}
		}
		return r.gauge(r.get("/metrics"), "saltgate_jobs_running") == 0
	})
	r.insist(facts)
	return r.measure()
}

func (r *run) endsWhereItBegan(before usage) {
	// Spare connections to the master close after two minutes.
	after, deadline := r.rest(), time.Now().Add(3*time.Minute)
	for ; !after.within(before); after = r.measure() {
		if time.Now().After(deadline) {
			r.t.Fatalf("saltgate began with %s, and ends with %s\n%.8000s", before, after, r.get("/debug/pprof/goroutine?debug=1"))
		}
	}
	r.t.Logf("at the end: %s", after)
	r.checkProcess()
}

func (r *run) measure() usage {
	// These would close by themselves, sooner or later.
	for _, d := range r.devices {
		if !d.keepsASession() {
			d.DropConnections()
		}
	}
	time.Sleep(time.Second)
	for range 2 { // A sync.Pool takes two collections to empty.
		r.get("/debug/pprof/heap?gc=1")
	}
	page := r.get("/metrics")
	return usage{r.gauge(page, "go_memstats_heap_alloc_bytes"), r.gauge(page, "go_goroutines"), r.gauge(page, "process_open_fds")}
}

// hasRoom keeps the jobs from piling up faster than the master takes their returns.
func (r *run) hasRoom() bool {
	page, err := r.fetch("/metrics") // It fails while saltgate starts.
	return err == nil && r.gauge(page, "saltgate_jobs_running") <= float64(r.Devices+100)
}

func (r *run) get(path string) string {
	text, err := r.fetch(path)
	lab.Check(r.t, err)
	return text
}

func (r *run) fetch(path string) (string, error) {
	response, err := http.Get("http://" + r.metrics + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

func (r *run) gauge(page, name string) float64 {
	_, rest, _ := strings.Cut(page, "\n"+name+" ")
	text, _, _ := strings.Cut(rest, "\n")
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		r.t.Fatalf("saltgate has no metric %s", name)
	}
	return v
}

// checkProcess reads the log of the process that is running now.
func (r *run) checkProcess() {
	log := r.proxy.Log()
	if !r.proxy.Running() {
		r.t.Fatalf("saltgate has exited")
	}
	for _, bad := range []string{"panic", "cannot be read", "cannot read the planned", "the minion cannot start", r.devices[r.ids[0]].Password} {
		if at := strings.Index(log, bad); at >= 0 {
			r.t.Fatalf("saltgate logged: %.2000s", log[strings.LastIndexByte(log[:at], '\n')+1:])
		}
	}
}

// checkFiles opens what saltgate has stored, which it may be replacing meanwhile.
func (r *run) checkFiles() {
	asJSON := func(payload []byte) error { return json.Unmarshal(payload, new(any)) }
	parsers := map[string]func([]byte) error{
		"changes": asJSON, "last-commit": asJSON,
		"facts":  func(payload []byte) error { _, err := msgpack.Unmarshal(payload); return err },
		"grains": func(payload []byte) error { _, err := yaml.Load(string(payload)); return err },
	}
	opened := 0
	lab.Check(r.t, filepath.WalkDir(r.proxy.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && parsers[entry.Name()] != nil {
			var payload []byte
			if payload, err = (store.Format{Name: entry.Name(), Version: 1, Salts: entry.Name() == "grains"}).Load(path); err == nil {
				err = parsers[entry.Name()](payload)
				opened++
			}
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("%s does not open: %w", path, err)
		}
		return nil
	}))
	// Each device has had its facts and its grains stored since the start.
	if opened < 2*r.Devices {
		r.t.Fatalf("only %d stored files are left", opened)
	}
}
