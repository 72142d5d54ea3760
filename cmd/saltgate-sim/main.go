// Command saltgate-sim runs simulated network devices on loopback.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"saltgate/devices/sim"
	"saltgate/drivers/all/simulated"
)

type options struct {
	device             sim.Options
	large              bool
	latency            time.Duration
	pillarDir, control string
	json               bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newCommand(simulated.Personalities()).ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func newCommand(personalities []*sim.Personality) *cobra.Command {
	o := options{device: sim.Options{NoLog: true}}
	command := &cobra.Command{
		Use:   "saltgate-sim PLATFORM[=COUNT]...",
		Short: "Run simulated network devices on loopback",
		Long: "Run simulated network devices on loopback until interrupted. Their addresses are printed once all are listening.\n\n" +
			"Platforms: " + platformNames(personalities),
		Example:      "  saltgate-sim ios=25 eos=25 --pillar /srv/pillar-sim",
		Args:         cobra.MinimumNArgs(1),
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			fleet, err := startFleet(personalities, args, o)
			defer fleet.close()
			if err != nil {
				return err
			}
			if o.pillarDir != "" {
				if err := fleet.writePillar(o.pillarDir, o.control); err != nil {
					return err
				}
			}
			if err := fleet.print(cmd.OutOrStdout(), o.json); err != nil {
				return err
			}
			<-cmd.Context().Done()
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&o.device.User, "user", sim.DefaultUser, "the account on every device")
	flags.StringVar(&o.device.Password, "password", sim.DefaultPassword, "its password")
	flags.StringVar(&o.device.Enable, "enable", "", "an enable secret to ask for")
	flags.IntVar(&o.device.Port, "port", 0, "the first device's port, from which the others count up (default: any free ones)")
	flags.BoolVar(&o.large, "large", false, "give each device 500 interfaces, 100,000 MAC and ARP rows and 1,000 BGP peers")
	flags.DurationVar(&o.latency, "latency", 0, "the round trip to each device, such as 150ms")
	flags.StringVar(&o.pillarDir, "pillar", "", "write a pillar tree for the devices to this `folder`")
	flags.StringVar(&o.control, "control", "pool", "the `id` of the control proxy in that tree")
	flags.BoolVar(&o.json, "json", false, "print the devices as JSON")
	return command
}
