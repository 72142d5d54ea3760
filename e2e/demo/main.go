// Command demo starts a real Salt master, fifty simulated switches and one
// saltgate, and shows salt commands at work on them. Run it with `make demo`,
// or with `make lab` to keep it all up.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"saltgate/e2e/lab"
)

func main() {
	stay := flag.Bool("stay", false, "stay up after the tour, until interrupted")
	bin := flag.String("bin", "bin", "the `folder` that holds saltgate and saltgate-sim")
	flag.Parse()
	if err := run(*bin, *stay); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(bin string, stay bool) error {
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	scope := &lab.Scope{Log: os.Stderr}
	toured := make(chan error, 1)
	go func() {
		toured <- scope.Try(func() {
			s := startSite(scope, bin)
			s.tour()
			if stay {
				s.invite()
			}
		})
	}()
	var err error
	select {
	case err = <-toured:
		if err == nil && stay {
			<-interrupted.Done()
		}
	case <-interrupted.Done():
		err = context.Cause(interrupted)
	}
	if closing := scope.Close(); err == nil {
		err = closing
	}
	fmt.Println("\nStopped everything.")
	return err
}
