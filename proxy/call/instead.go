package call

// instead says what to use in place of Salt's modules and functions that we lack on purpose.
var instead = map[string]string{
	"netacl":                  noACLs,
	"napalm_acl":              noACLs,
	"capirca":                 noACLs,
	"napalm_yang":             "saltgate does not support napalm-yang: use proxytype netconf, or a template with netconfig.managed.",
	"netyang":                 "saltgate does not support napalm-yang: use proxytype netconf, or a template with netconfig.managed.",
	"publish":                 "saltgate does not publish jobs: fire an event for the master's reactor, or use the mine.",
	"sdb":                     "saltgate has no SDB drivers: let the master's pillar look the value up.",
	"junos.file_copy":         noJunosFiles,
	"junos.get_table":         "saltgate has no PyEZ tables: use junos.rpc, or a NAPALM getter.",
	"junos.install_os":        noJunosImages,
	"junos.shutdown":          "Use junos.rpc with request-reboot or request-power-off.",
	"junos.zeroize":           "Use junos.cli with request system zeroize.",
	"napalm.junos_copy_file":  noJunosFiles,
	"napalm.junos_install_os": noJunosImages,
	"saltutil.sync_pillar":    "Salt has it only for minions with no master: use salt-run saltutil.sync_pillar.",
	"cp.stat_file":            "saltgate does not fetch the modes of the master's files: give the state a mode.",
	"schedule.move":           noCopies,
	"schedule.copy":           noCopies,
}

const (
	noACLs        = "saltgate does not support netacl (Capirca): render the ACL with a template and netconfig.managed."
	noJunosFiles  = "saltgate does not copy files to Junos: have the device fetch them, with junos.rpc file-copy."
	noJunosImages = "saltgate does not install Junos images: have the device fetch one, with junos.rpc request-package-add."
	noCopies      = "Use schedule.add on the other minions."
)

// Instead returns a sentence on what to use in place of a function or state that we lack, or "".
func Instead(name string) string {
	if advice, ok := instead[name]; ok {
		return advice
	}
	return instead[Module(name)]
}
