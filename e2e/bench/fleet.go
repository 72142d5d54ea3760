package main

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"saltgate/devices/sim"
	"saltgate/e2e/lab"
)

// device is a simulated switch, as saltgate-sim prints it.
type device struct {
	Name     string `json:"id"`
	Platform string
	Port     int
	Serial   string
	Proxy    lab.Map
	// minion is its id, which ends in the port that its proxy dials.
	minion string
}

// fleet is switches, half of them EOS and half IOS.
type fleet struct {
	devices    []*device
	simulators []*lab.Process
}

// startFleet gives each platform a process, since one would need two open files for every switch.
func startFleet(t lab.T, bin string, size int, roundTrip time.Duration) (f fleet) {
	for _, part := range []string{fmt.Sprint("eos=", size-size/2), fmt.Sprint("ios=", size/2)} {
		output, input, err := os.Pipe()
		lab.Check(t, err)
		cmd := exec.Command(filepath.Join(bin, "saltgate-sim"), part, "--json")
		cmd.Stdout = input
		f.simulators = append(f.simulators, lab.Start(t, cmd))
		input.Close()
		var devices []*device
		err = json.NewDecoder(output).Decode(&devices)
		output.Close()
		if err != nil {
			t.Fatalf("saltgate-sim %s did not start: %v", part, err)
		}
		f.devices = append(f.devices, devices...)
	}
	for _, d := range f.devices {
		d.minion = fmt.Sprint(d.Name, "-", portAt(t, roundTrip, d.Port))
	}
	return f
}

// portAt returns a port that leads to the given one, and is that far from it.
func portAt(t lab.T, roundTrip time.Duration, port int) int {
	if roundTrip == 0 {
		return port
	}
	return lab.StartRelay(t, port, roundTrip).Port
}

// eapi trusts any certificate: it talks only to our own simulator.
var eapi = &http.Client{
	Timeout:   time.Minute,
	Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
}

// running reads an EOS switch's configuration, past the proxy and with none of its code.
func (d *device) running() (string, error) {
	const query = `{"jsonrpc": "2.0", "id": "bench", "method": "runCmds", "params": {"version": 1, "format": "text", "cmds": ["enable", "show running-config"]}}`
	request, err := http.NewRequest(http.MethodPost, fmt.Sprintf("https://%s:%d/command-api", sim.Host, d.Port), bytes.NewBufferString(query))
	if err != nil {
		return "", err
	}
	request.SetBasicAuth(sim.DefaultUser, sim.DefaultPassword)
	response, err := eapi.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var reply struct{ Result [2]struct{ Output string } }
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply.Result[1].Output, err
}
