package main

import (
	"os"
	"runtime"
	"time"

	"saltgate/e2e/lab"
)

// memory is the contender's.
func (s *site) memory() (total, data int) {
	for _, p := range s.proxies {
		usage := p.Usage(s.t)
		total, data = total+usage.Memory, data+usage.Data
	}
	return total, data
}

func (s *site) ownCPU() time.Duration {
	var processes []*lab.Process
	for _, p := range s.proxies {
		processes = append(processes, p.Process)
	}
	return lab.CPU(s.t, processes...)
}

func (s *site) othersCPU() time.Duration {
	return lab.CPU(s.t, append([]*lab.Process{s.master.Process, s.master.Client()}, s.simulators...)...)
}

// stopwatch measures until stop is called. own is the CPU time that the contender has had so far.
func (s *site) stopwatch(own time.Duration) (stop func(devices int) cost) {
	// This program relays and takes the returns, so it is one of the others, except while it reads their clocks.
	others := s.othersCPU()
	others += lab.CPUTime(os.Getpid())
	began := time.Now()
	return func(devices int) cost {
		wall, self := time.Since(began), lab.CPUTime(os.Getpid())
		floor := (self + s.othersCPU() - others) / time.Duration(min(runtime.NumCPU(), workers))
		return cost{wall, (s.ownCPU() - own) / time.Duration(devices), floor}
	}
}

// settle lets the master finish what proxies ask of it after their start events.
func (s *site) settle() {
	const step = time.Second
	for range 30 {
		before := s.othersCPU()
		if time.Sleep(step); s.othersCPU()-before < step/5 {
			return
		}
	}
}
