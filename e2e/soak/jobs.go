package soak

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"saltgate/e2e/lab"
	"saltgate/internal/value"
	"saltgate/internal/wait"
)

const (
	markPrefix = "snmp-server location soak "
	// template marks a device with whom it was rendered for, the job's number, and
	// a random one, so that a job that ran twice leaves two marks.
	template = markPrefix + "{{ grains.serial }} {{ pillar.owner }} {{ number }} {{ salt['random.rand_int'](1, 1000000000) }}\n"
	state    = "mark: {netconfig.managed: [template_name: 'salt://soak.jinja', number: {{ pillar.number }}]}"
	// pace is the least time between jobs, and quiet how long answers may pause before the next is sent.
	pace, quiet = 250 * time.Millisecond, time.Second / 2
)

// kind is one sort of job.
type kind struct {
	fun  string
	args func(number int) []any
	// identifies says that an answer holds the device's serial number, and changes that the job commits.
	identifies, changes bool
}

func fixed(args ...any) func(int) []any { return func(int) []any { return args } }

func numbered(format string, args ...any) func(int) []any {
	return func(number int) []any { return append(slices.Clip(args), fmt.Sprintf(format, number)) }
}

var (
	facts = &kind{fun: "net.facts", args: fixed(), identifies: true}
	load  = &kind{fun: "net.load_template", args: numbered("number=%d", "salt://soak.jinja"), identifies: true, changes: true}
	kinds = []*kind{
		facts, load, load, load,
		{fun: "test.ping", args: fixed()},
		{fun: "net.cli", args: fixed("show version"), identifies: true},
		{fun: "net.load_template", args: numbered("number=%d", "salt://soak.jinja", "test=True"), identifies: true},
		{fun: "state.apply", args: numbered("pillar={number: %d}", "soak"), identifies: true, changes: true},
		{fun: "grains.append", args: func(number int) []any { return []any{"runs", number} }},
	}
	serialNumber = regexp.MustCompile(`SIM[0-9A-F]{12}`)
)

// job is one that was sent.
type job struct {
	*kind
	number int
	// targets are sorted.
	targets []string
}

func (r *run) send(k *kind, ids []string) *lab.Published {
	j := job{k, len(r.sent), slices.Sorted(slices.Values(ids))}
	published := r.master.Publish(r.t, lab.Job{Target: ids, Fun: k.fun, Args: k.args(j.number)})
	r.sent[published.JID] = j
	return published
}

// work sends a job, waits for those that answer promptly, and checks all that has happened since the last.
func (r *run) work(k *kind, ids []string) {
	next := time.After(pace)
	wait.Until(r.t, "saltgate catches up with its jobs", r.hasRoom)
	published := r.send(k, ids)
	published.Missing(quiet, ids)
	published.Close()
	r.check()
	<-next
}

// insist sends a job until it has worked on every device.
func (r *run) insist(k *kind) {
	for ids := slices.Clone(r.ids); len(ids) > 0; {
		wait.Until(r.t, fmt.Sprintf("%s works on %s", k.fun, ids[0]), func() bool {
			published := r.send(k, ids)
			defer published.Close()
			published.Missing(30*time.Second, ids)
			before := len(ids)
			for _, event := range published.Events() {
				if event.Data.At("retcode") == 0 {
					ids = slices.DeleteFunc(ids, func(id string) bool { return id == event.Data.At("id") })
				}
			}
			r.check()
			return len(ids) < before
		})
	}
}

// check goes over the answers and changes that are new.
func (r *run) check() {
	old := r.returns
	r.returns = r.master.Watch(r.t, "salt/job/")
	events := old.Events()
	old.Close()
	// A change is on the device before its answer is sent.
	r.checkChanges()
	for _, event := range events {
		if j, ours := r.sent[value.Str(event.Data.At("jid"))]; ours && strings.Contains(event.Tag, "/ret/") {
			r.checkAnswer(j, event.Data)
		}
	}
}

func (r *run) checkAnswer(j job, answer *value.Dict) {
	id, text := value.Str(answer.At("id")), value.Repr(answer.At("return"))
	if _, targeted := slices.BinarySearch(j.targets, id); !targeted {
		r.t.Fatalf("%s answered job %d, which was not for it", id, j.number)
	}
	d, serials := r.devices[id], serialNumber.FindAllString(text, -1)
	worked := answer.At("retcode") == 0
	switch {
	case slices.ContainsFunc(serials, func(serial string) bool { return serial != d.Serial }), worked && j.identifies && len(serials) == 0:
		r.t.Fatalf("%s has the serial number %s, and answered %s with %s", id, d.Serial, j.fun, text)
	case strings.Contains(text, d.Password):
		r.t.Fatalf("%s answered %s with its password: %s", id, j.fun, text)
	case worked && j.changes && d.applied[j.number] == "":
		r.t.Fatalf("%s never held the change of job %d, which returned %s", id, j.number, text)
	case worked:
		r.worked++
	default:
		r.failed++
	}
}

func (r *run) checkChanges() {
	byNumber := make([]job, len(r.sent))
	for _, j := range r.sent {
		byNumber[j.number] = j
	}
	for id, d := range r.devices {
		for _, mark := range d.takeMarks() {
			var serial, owner string
			var number int
			if _, err := fmt.Sscan(mark, &serial, &owner, &number); err != nil || serial != d.Serial || owner != id {
				r.t.Fatalf("%s has the serial number %s, and was given the change %q", id, d.Serial, mark)
			}
			if _, targeted := slices.BinarySearch(byNumber[number].targets, id); !targeted || !byNumber[number].changes {
				r.t.Fatalf("%s was changed by job %d, which was a dry run or not for it", id, number)
			}
			// A reboot or a restored checkpoint may bring a mark back.
			if earlier := d.applied[number]; earlier != "" && earlier != mark {
				r.t.Fatalf("job %d changed %s twice: %q, then %q", number, id, earlier, mark)
			}
			d.applied[number] = mark
		}
	}
}

// checkRuns reads the list to which jobs have added their numbers, across all the kills.
func (r *run) checkRuns() {
	for id, answer := range r.master.Run(r.t, lab.Job{Target: r.ids, Fun: "grains.get", Args: []any{"runs"}}) {
		runs, _ := value.Items(answer.Value)
		seen := map[value.Value]bool{}
		for _, number := range runs {
			seen[number] = true
		}
		if len(runs) < 2 || len(seen) != len(runs) {
			r.t.Fatalf("%s has lost a job's work, or done it twice: %s", id, answer)
		}
	}
}
