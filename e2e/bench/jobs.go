package main

import (
	"fmt"
	"strings"

	"saltgate/e2e/lab"
)

// ports is how many the state sets.
const ports = 48

// job is one of the jobs that are timed.
type job struct {
	fun  string
	args []any
	// platform, if set, is the only one that it targets.
	platform string
	// check says what is wrong with an answer, or with the device after it.
	check func(d *device, turn int, answer lab.Return) error
}

var jobs = []job{
	{fun: "test.ping", check: func(_ *device, _ int, answer lab.Return) error {
		return expect(answer.Value == true, answer)
	}},
	{fun: "net.cli", args: []any{"show version"}, check: func(d *device, _ int, answer lab.Return) error {
		return expect(answer.Retcode == 0 && strings.Contains(answer.String(), d.Serial), answer)
	}},
	{fun: "state.apply", args: []any{"ports"}, platform: "eos", check: func(d *device, turn int, answer lab.Return) error {
		running, err := d.running()
		if err != nil {
			return err
		}
		if set := d.portsSet(running, turn); set != ports {
			return fmt.Errorf("the switch has %d of its %d descriptions after %.300s", set, ports, answer)
		}
		return expect(answer.Retcode == 0 && d.portsSet(answer.String(), turn) == ports, answer)
	}},
}

func expect(right bool, answer lab.Return) error {
	if right {
		return nil
	}
	return fmt.Errorf("it answers %.300s", answer)
}

// portsSet counts the descriptions in text that come from this device's pillar and grains, and from this turn.
func (d *device) portsSet(text string, turn int) int {
	return strings.Count(text, fmt.Sprintf("description %s %s turn %d port ", d.minion, d.Serial, turn))
}

// order is the job as it is published. Each turn of the state changes every port.
func (j job) order(turn int) lab.Job {
	if j.platform == "" {
		return lab.Job{Target: "?os*", Fun: j.fun, Args: j.args}
	}
	return lab.Job{Target: j.platform + "*", Fun: j.fun, Args: j.args, Kwargs: lab.Map{"pillar": lab.Map{"turn": turn}}}
}
