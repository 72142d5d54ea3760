package eos

import (
	"cmp"

	"saltgate/drivers"
	"saltgate/drivers/transport/cli"
)

type options struct {
	// transport is one of pyeapi's names, or ssh. Empty means https.
	transport    string
	noEnable     bool
	noLock       bool
	autoComplete bool
	sshPort      int
}

func readArgs(s *drivers.Settings, args *drivers.Args) {
	var o options
	args.Choice(&o.transport, []string{"https", "http", "https_certs", "https_session", "http_session", "ssh"}, "transport", "eos_transport")
	args.Bool(&o.noEnable, "force_no_enable")
	args.Bool(&o.noLock, "lock_disable")
	args.Bool(&o.autoComplete, "eos_autoComplete")
	args.Port(&o.sshPort, "ssh_port")
	// A failed session is never used again, whatever this says.
	args.Accept("force_cfg_session_invalid")
	s.Options = o

	if o.transport != "ssh" {
		args.String(&s.TLS.KeyFile, "key_file")
	}
	// Sites share one set of arguments between transports, and NAPALM lets each pick its own.
	cli.ReadArgs(s, args)
	args.Bool(&s.TLS.Verify, "enforce_verification")
	args.String(&s.TLS.CAFile, "ca_file")
	args.String(&s.TLS.CertFile, "cert_file")
	// pyeapi takes a path, and posts to /command-api all the same.
	args.Accept("path")
	if o.transport != "https_certs" && s.TLS.CertFile == "" {
		s.SSH.KeyFile, s.TLS.KeyFile = cmp.Or(s.SSH.KeyFile, s.TLS.KeyFile), "" // Without a certificate, it is a key for SSH.
	} else if o.transport != "ssh" && (s.TLS.CertFile == "" || s.TLS.KeyFile == "") {
		args.Refuse("cert_file", "and key_file are both needed for a client certificate")
	}
}
