package main

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"saltgate/e2e/lab"
)

const (
	controlID = "pool"
	// perPlatform switches run each of IOS and EOS.
	perPlatform = 25
)

//go:embed states
var states embed.FS

// site is the master, the switches and the gateway between them.
type site struct {
	t        lab.T
	master   *lab.Master
	gateway  *lab.Proxy
	switches []string
	metrics  string
}

func startSite(t lab.T, bin string) *site {
	bin, err := filepath.Abs(bin)
	lab.Check(t, err)
	s := &site{t: t, metrics: fmt.Sprint("127.0.0.1:", lab.FreePort(t))}
	pillar := lab.TempDir(t)

	step(fmt.Sprintf("%d simulated switches, IOS over SSH and EOS over eAPI", 2*perPlatform), func() {
		lab.Start(t, exec.Command(filepath.Join(bin, "saltgate-sim"), fmt.Sprint("ios=", perPlatform), fmt.Sprint("eos=", perPlatform),
			"--pillar", pillar, "--control", controlID)).WaitLog(t, "127.0.0.1")
		files, err := os.ReadDir(filepath.Join(pillar, "simulated"))
		lab.Check(t, err)
		for _, file := range files {
			s.switches = append(s.switches, strings.TrimSuffix(file.Name(), ".sls"))
		}
	})
	step("an unmodified Salt master", func() {
		s.master = lab.StartMaster(t, lab.MasterOptions{Config: lab.Map{"pillar_roots": lab.Map{"base": []string{pillar}}, "worker_threads": 3, "timeout": 30}})
		tree, err := fs.Sub(states, "states")
		lab.Check(t, err)
		lab.Check(t, os.CopyFS(s.master.FilePath(""), tree))
	})
	step("one saltgate for all of them", func() {
		s.gateway = s.master.StartProxy(t, filepath.Join(bin, "saltgate"), lab.ProxyOptions{
			ID: controlID, Members: s.switches, Args: []string{"--metrics-listen", s.metrics},
		})
		s.master.WaitMatched(t, "G@os:ios or G@os:eos", len(s.switches))
	})
	return s
}

func step(what string, start func()) {
	fmt.Printf("Starting %s... ", what)
	began := time.Now()
	start()
	fmt.Printf("%.1f s\n", time.Since(began).Seconds())
}

func (s *site) invite() {
	salt := s.master.Command(s.t, "salt")
	fmt.Printf(`
The lab is up until you press Ctrl-C. In another terminal:

  alias salt='%s'
  salt -G os:eos net.facts
  salt %s net.cli 'show running-config'
  %s status -c %s --proxyid %s
  curl -s http://%s/metrics | grep ^saltgate_

States are in %s.
`, salt, s.switches[0], s.gateway.Program, s.gateway.ConfigDir, controlID, s.metrics, s.master.FilePath(""))
}
