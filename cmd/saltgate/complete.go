package main

import (
	"github.com/spf13/cobra"

	"saltgate/proxy/modules"
)

// completeMinion offers a shell the running minions, for a command's first argument.
func (p *place) completeMinion(cmd *cobra.Command, args []string, typed string) (ids []string, _ cobra.ShellCompDirective) {
	if len(args) == 0 {
		gateways, _ := p.hosting(cmd.Context(), typed+"*")
		for _, g := range gateways {
			for _, m := range g.Minions {
				ids = append(ids, m.ID)
			}
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

// completeCall offers the minions, and then the functions.
func (p *place) completeCall(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) != 1 {
		return p.completeMinion(cmd, args, typed)
	}
	for name := range modules.Registry().All() {
		names = append(names, name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
