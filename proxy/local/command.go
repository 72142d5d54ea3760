package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"strings"
	"syscall"
	"time"

	"saltgate/drivers"
)

// maxOutput is the most that a command may print on one stream, in bytes.
const maxOutput = 64 << 20

// ErrCommandsOff refuses a command on the gateway's own host.
var ErrCommandsOff = errors.New("cmd.* is off, since it would run on the host that holds every device's credentials; " +
	"to allow it, set saltgate:local_commands to True")

// Run runs a command, by default in the minion's folder. Its whole process group ends with the context.
func (h Host) Run(ctx context.Context, c drivers.Command) (drivers.Exit, error) {
	if !h.Commands {
		return drivers.Exit{}, ErrCommandsOff
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if c.Timeout > 0 {
		defer time.AfterFunc(c.Timeout, func() { stop(os.ErrDeadlineExceeded) }).Stop()
	}
	cmd := exec.CommandContext(running, c.Args[0], c.Args[1:]...)
	cmd.Env, cmd.Stdin, cmd.SysProcAttr = os.Environ(), strings.NewReader(c.Stdin), &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	// A daemon that the command leaves behind may hold its output open.
	cmd.WaitDelay = time.Second
	if err := errors.Join(os.MkdirAll(h.Disk.Home, 0o700), runAs(cmd, c.User)); err != nil {
		return drivers.Exit{}, err
	}
	cmd.Dir, cmd.Env = cmp.Or(c.Dir, cmd.Dir, h.Disk.Home), append(cmd.Env, c.Env...)
	stdout, stderr := &bounded{stop: stop}, &bounded{stop: stop}
	if cmd.Stdout, cmd.Stderr = stdout, stderr; c.Combined {
		cmd.Stderr = stdout
	}
	err := cmd.Run()
	cause := context.Cause(running)
	timedOut := errors.Is(cause, os.ErrDeadlineExceeded)
	if cause != nil && !timedOut {
		return drivers.Exit{}, cause
	}
	if cmd.ProcessState == nil {
		return drivers.Exit{}, fmt.Errorf("Unable to run command: %w", err)
	}
	exit := drivers.Exit{PID: cmd.Process.Pid, Status: cmd.ProcessState.ExitCode(), Stdout: stdout.text.String(), Stderr: stderr.text.String(), TimedOut: timedOut}
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		exit.Status = -int(status.Signal())
	}
	return exit, nil
}

// runAs makes a command another user's, which takes root.
func runAs(cmd *exec.Cmd, name string) error {
	if name == "" {
		return nil
	}
	account, err := user.Lookup(name)
	if err != nil {
		return fmt.Errorf("User '%s' is not available", name)
	}
	uid, gid, err := numbers(account.Uid, account.Gid)
	if uid != os.Geteuid() {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		cmd.Dir, cmd.Env = "/", append(cmd.Env, "HOME="+account.HomeDir, "USER="+name, "LOGNAME="+name)
	}
	return err
}

// bounded gathers output, and stops the command at the limit.
type bounded struct {
	text strings.Builder
	stop context.CancelCauseFunc
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxOutput {
		err := fmt.Errorf("the command printed more than the limit of %d MiB", maxOutput>>20)
		b.stop(err)
		return 0, err
	}
	return b.text.Write(p)
}
