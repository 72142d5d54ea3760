package main

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"saltgate/e2e/lab"
	"saltgate/internal/value"
)

const (
	controlID = "pool"
	// workers is Salt's default number of them.
	workers = 5
	// silence is how long nothing may happen before a start or a job is given up.
	silence = 4 * time.Minute
)

//go:embed states
var states embed.FS

// contender is a way to run the proxies.
type contender string

const (
	stock      contender = "salt-proxy"
	deltaproxy contender = "deltaproxy"
	saltgate   contender = "saltgate"
)

// site is a fresh master, the switches, and one contender's processes between them.
type site struct {
	trial
	fleet
	t       lab.T
	master  *lab.Master
	proxies []*lab.Proxy
}

func startSite(t lab.T, bin string, tr trial) *site {
	s := &site{t: t, trial: tr, fleet: startFleet(t, bin, tr.size, tr.roundTrip)}
	s.master = lab.StartMaster(t, lab.MasterOptions{Config: lab.Map{"worker_threads": workers, "fileserver_list_cache_time": 20}})
	tree, err := fs.Sub(states, "states")
	lab.Check(t, err)
	lab.Check(t, os.CopyFS(s.master.FilePath(""), tree))

	// The master lists its whole pillar tree for every pillar, so a platform's switches share one file.
	s.master.WritePillarFile(t, "top.sls", "base: {"+controlID+": [ids."+controlID+"], 'eos*': [eos], 'ios*': [ios]}")
	for _, d := range []*device{s.devices[0], s.devices[s.size-1]} {
		d.Proxy["optional_args"].(lab.Map)["port"] = "PORT"
		text, err := json.Marshal(lab.Map{"proxy": d.Proxy, "owner": "{{ opts.id }}"})
		lab.Check(t, err)
		s.master.WritePillarFile(t, d.Platform+".sls", strings.Replace(string(text), `"PORT"`, "{{ opts.id.split('-')[1] }}", 1))
	}
	return s
}

// minions returns the ids of a platform's switches, or of all.
func (s *site) minions(platform string) (ids []string) {
	for _, d := range s.devices {
		if platform == "" || d.Platform == platform {
			ids = append(ids, d.minion)
		}
	}
	return ids
}

// launch starts the contender's processes, and does not wait for them.
func (s *site) launch(bin string) {
	opts := lab.ProxyOptions{NoWait: true, Config: lab.Map{
		"master_port": portAt(s.t, s.roundTrip, s.master.Port), "publish_port": portAt(s.t, s.roundTrip, s.master.PublishPort),
		"enable_legacy_startup_events": false,
	}}
	program := s.master.StockProxy(s.t)
	if s.who == saltgate {
		program, opts.Config["saltgate"] = filepath.Join(bin, "saltgate"), lab.Map{"start_events": true}
	}
	ids := s.minions("")
	if s.who != stock && s.size > 1 {
		ids, opts.Members = []string{controlID}, ids
	}
	for _, opts.ID = range ids {
		s.proxies = append(s.proxies, s.master.StartProxy(s.t, program, opts))
	}
}

func (s *site) relaunch() {
	for _, p := range s.proxies {
		p.Restart(s.t)
	}
}

// start measures from launch to the last start event. No job is sent before, since one can hang deltaproxy.
func (s *site) start(launch func()) (result startResult) {
	starts, pillars := s.master.Watch(s.t, "salt/minion/"), s.master.Watch(s.t, "minion/refresh/")
	waiting := s.minions("")
	if s.who == deltaproxy && s.size > 1 {
		waiting = []string{controlID} // Its members fire none, and it fires after they have started.
	}
	defer starts.Close()
	defer pillars.Close()
	missing := map[string]bool{}
	for _, id := range waiting {
		missing[id] = true
	}
	stop := s.stopwatch(0)
	launch()
	for seen, lastSign := 0, time.Now(); len(missing) > 0; {
		event, ok := starts.NextWithin(time.Second)
		if ok {
			delete(missing, value.Str(event.Data.At("id")))
		}
		if slices.ContainsFunc(s.proxies, func(p *lab.Proxy) bool { return !p.Running() }) {
			s.t.Fatalf("%s exited while starting", s.who)
		}
		if time.Since(lastSign) < 30*time.Second {
			continue
		}
		if now := len(pillars.Events()) + len(waiting) - len(missing); now > seen {
			s.t.Logf("  %d of %d started, %d pillars so far", len(waiting)-len(missing), len(waiting), len(pillars.Events()))
			seen, lastSign = now, time.Now()
		} else if time.Since(lastSign) > silence {
			s.t.Fatalf("%d of %d never started", len(missing), len(waiting))
		}
	}
	result.cost = stop(s.size)
	s.settle()
	for _, event := range pillars.Events() {
		if event.Tag != "minion/refresh/"+controlID {
			result.pillars++
		}
	}
	s.t.Logf("  ready in %s", result)
	return result
}

// run times one turn of a job, from its publication to the last return, and then checks every answer.
func (s *site) run(j job, turn int) (spent cost, asked, wrong int) {
	ids := s.minions(j.platform)
	stop := s.stopwatch(s.ownCPU())
	published := s.master.Publish(s.t, j.order(turn))
	defer published.Close()
	quiet := silence
	if s.who != saltgate {
		quiet = 30 * time.Second // A peer that loses answers must not hold up the whole run.
	}
	missing := published.Missing(quiet, ids)
	spent = stop(len(ids))
	if len(missing) == len(ids) {
		s.t.Fatalf("no answer to %s", j.fun)
	} else if len(missing) > 0 {
		spent.wall -= quiet
	}

	silent := map[string]bool{}
	for _, id := range missing {
		silent[id] = true
	}
	answers := published.Wait(s.t, slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return silent[id] })...)
	for _, d := range s.devices {
		var err error
		if answer, ok := answers[d.minion]; ok {
			err = j.check(d, turn, answer)
		} else if silent[d.minion] {
			err = fmt.Errorf("no answer in %v", quiet)
		}
		if err != nil {
			if wrong++; wrong == 1 {
				s.t.Logf("  WRONG: %s: %v", d.minion, err)
			}
		}
	}
	s.t.Logf("  %s in %s, %d of %d wrong", j.fun, spent, wrong, len(ids))
	return spent, len(ids), wrong
}
