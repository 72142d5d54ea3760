package ios

import (
	"cmp"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/cli"
)

// options are the driver's own optional_args. The zero value holds NAPALM's defaults.
type options struct {
	replaceFile, mergeFile, rollbackFile string
	// fileSystem is "" until it has been found out.
	fileSystem                           string
	inline, canonical, noEnable          bool
	noRevertTrigger, ownFilePromptConfig bool
}

func (o options) orUsual() options {
	o.replaceFile = cmp.Or(o.replaceFile, "candidate_config.txt")
	o.mergeFile = cmp.Or(o.mergeFile, "merge_config.txt")
	o.rollbackFile = cmp.Or(o.rollbackFile, "rollback_config.txt")
	return o
}

func readArgs(s *drivers.Settings, args *drivers.Args) {
	cli.ReadArgs(s, args)
	var o options
	var transport string
	args.Choice(&transport, []string{"ssh", "telnet"}, "transport")
	args.Bool(&o.inline, "inline_transfer")
	s.SSH.Telnet = transport == "telnet"
	o.inline = o.inline || s.SSH.Telnet

	for _, file := range []struct {
		name string
		into *string
	}{{"candidate_cfg", &o.replaceFile}, {"merge_cfg", &o.mergeFile}, {"rollback_cfg", &o.rollbackFile}, {"dest_file_system", &o.fileSystem}} {
		args.String(file.into, file.name)
		if netparse.Word(file.name, *file.into) != nil || strings.ContainsAny(*file.into, `$[]{}\`) {
			args.Refuse(file.name, "must be a plain name, without spaces")
		}
	}
	if o.fileSystem != "" && !strings.Contains(o.fileSystem, ":") {
		args.Refuse("dest_file_system", "must have a colon, as in flash:")
	}
	if usual := o.orUsual(); usual.rollbackFile == usual.mergeFile || usual.rollbackFile == usual.replaceFile {
		args.Refuse("rollback_cfg", "must differ from candidate_cfg and merge_cfg")
	}

	revertTrigger, autoFilePrompt := true, true
	args.Bool(&revertTrigger, "auto_rollback_on_error")
	args.Bool(&autoFilePrompt, "auto_file_prompt")
	o.noRevertTrigger, o.ownFilePromptConfig = !revertTrigger, !autoFilePrompt
	args.Bool(&o.canonical, "canonical_int")
	args.Bool(&o.noEnable, "force_no_enable")
	args.Accept("config_lock") // Salt sets it for every driver, and NAPALM's ios has no lock.
	s.Options = o
}
