package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"saltgate/proxy/admin"
	"saltgate/proxy/config"
)

// processFlags are salt-proxy's flags about the process itself.
type processFlags struct {
	user, pidFile string
	daemon        bool
}

func (f *processFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&f.user, "user", "u", "", "the `user` to run as, when started as root")
	flags.BoolVarP(&f.daemon, "daemon", "d", false, "run in the background")
	flags.StringVar(&f.pidFile, "pid-file", "", "a `file` to hold the process's id")
}

// detach starts this command again in the background, and returns once that serves.
func detach(ctx context.Context, cfg *config.Config, id string) error {
	// The background process has no terminal on which to say that the id is taken.
	release, err := lock(cfg, id)
	if err != nil {
		return err
	}
	release()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	background := &exec.Cmd{Path: self, Args: append(os.Args, "--daemon=false"), SysProcAttr: &syscall.SysProcAttr{Setsid: true}}
	if err := background.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- background.Wait() }()
	for ctx.Err() == nil {
		select {
		case err := <-exited:
			return errors.Join(errors.New("it stopped as it started; see its log, or run it without -d"), err)
		case <-time.After(20 * time.Millisecond):
			if _, err := admin.Find(ctx, cfg, id); err == nil {
				return nil
			}
		}
	}
	return ctx.Err()
}

// claim makes this the one process that serves the id.
func (f *processFlags) claim(cfg *config.Config, id string) (release func(), err error) {
	unlock, err := lock(cfg, id)
	if err != nil {
		return nil, err
	}
	pidFile := f.pidFile
	if pidFile == "" && cfg.Text("pidfile") != "" {
		// Salt gives each id a file of its own under this path.
		pidFile = filepath.Join(cfg.Path("pidfile"), id)
	}
	if pidFile == "" {
		return unlock, nil
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(pidFile), 0o755), os.WriteFile(pidFile, []byte(strconv.Itoa(os.Getpid())), 0o644)); err != nil {
		return nil, err
	}
	return func() {
		_ = os.Remove(pidFile)
		unlock()
	}, nil
}

func lock(cfg *config.Config, id string) (unlock func(), err error) {
	if err := os.MkdirAll(cfg.StateDir(id), 0o700); err != nil {
		return nil, fmt.Errorf("cachedir: %w", err)
	}
	file := flock.New(filepath.Join(cfg.StateDir(id), "lock"))
	if got, err := file.TryLock(); !got {
		return nil, cmp.Or(err, fmt.Errorf("another saltgate already serves %s; see `saltgate status`", id))
	}
	return func() { _ = file.Unlock() }, nil
}

// becomeUser gives up root for the configured user. Anybody else stays who they are.
func (f *processFlags) becomeUser(cfg *config.Config) error {
	name := cmp.Or(f.user, cfg.Text("user"), "root")
	if os.Geteuid() != 0 || name == "root" {
		return nil
	}
	account, err := user.Lookup(name)
	if err != nil {
		return err
	}
	ids, err := account.GroupIds()
	if err != nil {
		return err
	}
	numbers := make([]int, len(ids)+2)
	for i, id := range append([]string{account.Uid, account.Gid}, ids...) {
		if numbers[i], err = strconv.Atoi(id); err != nil {
			return err
		}
	}
	return errors.Join(syscall.Setgroups(numbers[1:]), syscall.Setgid(numbers[1]), syscall.Setuid(numbers[0]), os.Setenv("HOME", account.HomeDir))
}
