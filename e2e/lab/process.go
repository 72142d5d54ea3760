package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"saltgate/internal/wait"
)

// shownLog is how many bytes of a process's output a failure shows.
const shownLog = 4000

// Process is a program with all its descendants.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// Start runs cmd until t ends. Output that cmd does not direct elsewhere goes to its Log.
func Start(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{cmd: cmd, logPath: filepath.Join(TempDir(t), "log"), exited: make(chan struct{})}
	log, err := os.Create(p.logPath)
	Check(t, err)
	defer log.Close()
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	cmd.Stderr = log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	Check(t, cmd.Start())

	// The watchdog ends the whole group when its input closes, as that does even if we are killed.
	watchdog := exec.Command("sh", "-c", `read _; kill -s KILL -- "-$0"`, strconv.Itoa(p.PID()))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		p.Signal(syscall.SIGKILL)
		t.Fatalf("%v", err)
	}
	go func() {
		defer close(p.exited)
		_ = cmd.Wait() // Wait reports the exit code.
		lifeline.Close()
		_ = watchdog.Wait() // It fails when the group is already empty.
	}()
	t.Cleanup(func() {
		p.Kill()
		log := p.Log()
		if _, report, raced := strings.Cut(log, "WARNING: DATA RACE"); raced {
			t.Fatalf("%s has a data race:%.6000s", p, report)
		}
		if t.Failed() && log != "" {
			t.Logf("the output of %s ends:\n%s", p, log[max(0, len(log)-shownLog):])
		}
	})
	return p
}

func (p *Process) String() string { return filepath.Base(p.cmd.Path) }

// PID is the id of the process, and of its group.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log returns the output so far.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath) // It is gone only after the cleanup.
	return string(text)
}

// WaitLog waits until the output holds text.
func (p *Process) WaitLog(t T, text string) {
	t.Helper()
	p.waitUntil(t, "it logs "+strconv.Quote(text), func() bool { return strings.Contains(p.Log(), text) })
}

// waitUntil is wait.Until, but fails at once if the process has exited.
func (p *Process) waitUntil(t T, what string, done func() bool) {
	t.Helper()
	wait.Until(t, what, func() bool {
		exited := !p.Running()
		if done() {
			return true
		}
		if exited {
			t.Fatalf("%s exited while waiting until %s", p, what)
		}
		return false
	})
}

// Running reports whether the process has not exited.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Signal sends a signal to the process and its descendants.
func (p *Process) Signal(signal syscall.Signal) {
	if p.Running() {
		_ = syscall.Kill(-p.PID(), signal) // It may be exiting.
	}
}

// Kill ends the process at once.
func (p *Process) Kill() {
	p.Signal(syscall.SIGKILL)
	<-p.exited
}

// Wait waits for the process to exit, and returns its exit code.
func (p *Process) Wait(t T) int {
	t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		t.Fatalf("%s did not exit", p)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Stop sends SIGTERM, and returns the exit code.
func (p *Process) Stop(t T) int {
	t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait(t)
}

// Usage is what a process and its descendants take.
type Usage struct {
	// Memory is the proportional set size, in bytes: a page that several processes share counts once.
	Memory int
	// Data is the part of that which is not pages of files, such as the program's own.
	Data int
	// CPU is user and system time, with that of descendants that have ended.
	CPU time.Duration
}

// Usage reads Linux's /proc.
func (p *Process) Usage(t T) Usage {
	t.Helper()
	usage := Usage{CPU: CPU(t, p)}
	for pid := range members(t, p) {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		for field, total := range map[string]*int{"\nPss:": &usage.Memory, "\nPss_Anon:": &usage.Data} {
			if _, rest, found := strings.Cut(string(rollup), field); found {
				kilobytes, _ := strconv.Atoi(strings.Fields(rest)[0])
				*total += kilobytes << 10
			}
		}
	}
	return usage
}

// CPU is the sum of the processes' Usage.CPU, and much cheaper to read.
func CPU(t T, processes ...*Process) (total time.Duration) {
	t.Helper()
	for pid, ended := range members(t, processes...) {
		total += CPUTime(pid) + ended
	}
	return total
}

// members maps each process in the groups to the CPU time of its children that have ended.
func members(t T, groups ...*Process) map[int]time.Duration {
	t.Helper()
	const (
		// These count from the field after the command's name.
		groupField, userField, systemField = 2, 13, 14
		tick                               = 10 * time.Millisecond
	)
	stats, err := filepath.Glob("/proc/[0-9]*/stat")
	Check(t, err)
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	found := map[int]time.Duration{}
	for _, path := range stats {
		stat, _ := os.ReadFile(path) // A process that has gone counts for nothing.
		fields := strings.Fields(string(stat)[strings.LastIndex(string(stat), ")")+1:])
		if len(fields) > systemField && slices.ContainsFunc(groups, func(p *Process) bool { return p.PID() == number(fields[groupField]) }) {
			found[number(filepath.Base(filepath.Dir(path)))] = time.Duration(number(fields[userField])+number(fields[systemField])) * tick
		}
	}
	return found
}

// CPUTime reads the CPU clock of one process, since a whole job can take less than one of /proc's ticks.
func CPUTime(pid int) time.Duration {
	var spent unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &spent) // The id is clock_getcpuclockid's. A process that has gone counts for nothing.
	return time.Duration(spent.Nano())
}
