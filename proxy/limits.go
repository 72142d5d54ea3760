package proxy

import "syscall"

// spareFiles are for the masters, the metrics, stored files and second logins.
const spareFiles = 256

// checkOpenFiles reports a limit that is too low for a session with each device.
func (g *Gateway) checkOpenFiles(devices int) {
	// Go has already raised the soft limit as far as it may.
	var limit syscall.Rlimit
	if need := uint64(devices + spareFiles); syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil && limit.Cur < need {
		g.log.Error("the limit on open files is too low for this pool; raise it with LimitNOFILE in the unit, or ulimit -n",
			"limit", limit.Cur, "needed", need)
	}
}
