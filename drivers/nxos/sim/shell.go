package sim

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

// shell is one user's state: an SSH login, or one NX-API request.
type shell struct {
	*machine
	// terminal is nil over NX-API, where configuration needs no "configure".
	terminal *sim.Terminal
	editor   *sim.Editor
	// banner holds the lines of one that is being typed, until closer.
	banner []string
	closer conftree.Delimiter
}

type object = map[string]any

// reply is what a command gives, in each form that it has.
type reply struct {
	data    object
	text    string
	refused bool
}

func invalid() reply { return reply{text: "% Invalid command at '^' marker.\n", refused: true} }

// table wraps rows as NX-OS does, where a lone row is not in a list.
func table(name string, rows []object) object {
	switch len(rows) {
	case 0:
		return object{}
	case 1:
		return object{"TABLE_" + name: object{"ROW_" + name: rows[0]}}
	}
	return object{"TABLE_" + name: object{"ROW_" + name: rows}}
}

type handler func(s *shell, args []string) reply

func says(text string) handler { return func(*shell, []string) reply { return reply{text: text} } }

var commands = sync.OnceValue(func() sim.Commands[handler] {
	return sim.Commands[handler]{
		"terminal length *":                      (*shell).setLength,
		"terminal width *":                       says(""),
		"terminal dont-ask":                      says(""),
		"no terminal dont-ask":                   says(""),
		"configure ...":                          (*shell).configure,
		"copy running-config startup-config":     (*shell).save,
		"checkpoint file *":                      (*shell).checkpoint,
		"rollback running-config file *":         (*shell).rollback,
		"show diff rollback-patch file * file *": (*shell).showPatch,
		"delete *":                               (*shell).remove,
		"dir *":                                  (*shell).dir,
		"show file * ...":                        (*shell).showFile,
		"show running-config ...":                (*shell).showRunning,
		"show startup-config":                    (*shell).showStartup,
		"show version":                           (*shell).showVersion,
		"show hostname":                          (*shell).showHostname,
		"show hosts":                             (*shell).showHosts,
		"show inventory":                         (*shell).showInventory,
		"show environment ...":                   (*shell).showEnvironment,
		"show processes ...":                     (*shell).showResources,
		"show system resources":                  (*shell).showResources,
		"show ntp peers":                         (*shell).showNTP,
		"show ntp peer-status":                   (*shell).showNTP,
		"ping * ...":                             (*shell).ping,
		"traceroute * ...":                       (*shell).traceroute,
		"show interface":                         (*shell).showInterfaces,
		"show interface counters detailed":       (*shell).showInterfaces,
		"show interface status":                  (*shell).showStatus,
		"show interface transceiver details":     (*shell).showTransceivers,
		"show ip interface ...":                  (*shell).showIPInterfaces,
		"show ipv6 interface ...":                func(*shell, []string) reply { return reply{data: object{}} },
		"show lldp neighbors ...":                (*shell).showLLDP,
		"show mac address-table":                 (*shell).showMACs,
		"show ip arp ...":                        (*shell).showARP,
		"show vlan brief":                        (*shell).showVLANs,
		"show vrf detail":                        (*shell).showVRFs,
		"show vrf interface":                     (*shell).showVRFInterfaces,
		"show bgp all summary vrf all":           (*shell).showBGPSummary,
		"show bgp process":                       (*shell).showBGPProcess,
		"show ip bgp neighbors vrf *":            (*shell).showBGPPeers,
		"show ip bgp vrf * *":                    (*shell).showBGPRoute,
		"show ip route vrf all *":                (*shell).showRoute,
	}
})

func (s *shell) run(line string) reply {
	line = strings.TrimSpace(line)
	switch {
	case line == "" || line[0] == '!':
		return reply{}
	case line == "end" || line == "exit" && s.editor != nil:
		if line == "end" || !s.editor.Exit() {
			s.editor = nil
		}
		return reply{}
	case s.editor == nil && s.terminal == nil:
		s.configure(nil)
	}
	if s.editor != nil && s.editor.Type(line) {
		return reply{}
	}
	line, pipe, piped := strings.Cut(line, "|")
	handle, args, ok := commands().Find(line)
	if !ok {
		return invalid()
	}
	r := handle(s, args)
	if !piped || r.refused {
		return r
	}
	text, err := sim.Filter(r.text, strings.ReplaceAll(pipe, `"`, ""))
	if strings.TrimSpace(pipe) == "json" && r.data != nil {
		var encoded []byte
		encoded, err = json.Marshal(r.data)
		text = string(encoded)
	}
	if err != nil {
		return invalid()
	}
	return reply{text: text}
}

// Shell implements sim.Shell.
func (m *machine) Shell(t *sim.Terminal) sim.CommandLine { return &shell{machine: m, terminal: t} }

func (s *shell) Prompt() string {
	switch {
	case s.banner != nil:
		return "> "
	case s.editor != nil:
		return s.hostname() + "(config" + s.editor.Prompt() + ")# "
	}
	return s.hostname() + "# "
}

func (*shell) Refusal(string) string { return "% Permission denied for the role\n" }

func (s *shell) Run(line string) string {
	if s.banner != nil {
		if s.banner = append(s.banner, line); !s.closer.ClosedBy(line) {
			return ""
		}
		line, s.banner = strings.Join(s.banner, "\n"), nil
	} else if closer, open := conftree.OpensBanner(strings.TrimSpace(line)); open && s.editor != nil {
		s.banner, s.closer = []string{line}, closer
		return fmt.Sprintf("Enter TEXT message. End with the character '%s'.", closer)
	} else if line == "exit" && s.editor == nil {
		s.terminal.Logout()
		return ""
	}
	return s.run(line).text
}

func (s *shell) setLength(args []string) reply {
	if s.terminal != nil {
		s.terminal.Length, _ = strconv.Atoi(args[0])
	}
	return reply{}
}

func (s *shell) configure([]string) reply {
	s.editor = sim.NewEditor(grammar(), s.running)
	return reply{text: "Enter configuration commands, one per line. End with CNTL/Z.\n"}
}

func (s *shell) listing(command, config string) reply {
	return reply{text: fmt.Sprintf("\n!Command: %s\n!Time: %s\n\n%s\n", command, s.Now().Format("Mon Jan _2 15:04:05 2006"), config)}
}

func (s *shell) showRunning(args []string) reply {
	switch args[0] {
	case "":
		return s.listing("show running-config", s.Running())
	case "all":
		return s.listing("show running-config all", format(withDefaults(s.running)))
	}
	return invalid()
}

func (s *shell) showStartup([]string) reply { return s.listing("show startup-config", s.startup) }

func (s *shell) save([]string) reply {
	s.startup = s.Running()
	return reply{text: "[########################################] 100%\nCopy complete.\n"}
}

func fileName(name string) string {
	if !strings.Contains(name, ":") {
		name = "bootflash:" + name
	}
	return sim.FileName(name)
}

const noFile = "No such file or directory\n"

func (s *shell) checkpoint(args []string) reply {
	s.files[fileName(args[0])] = "!Command: Checkpoint cmd vdc 1\n" + s.Running()
	return reply{text: "Done\n"}
}

func (s *shell) rollback(args []string) reply {
	text, ok := s.files[fileName(args[0])]
	if !ok {
		return reply{text: "ERROR: " + noFile, refused: true}
	}
	config, refused := load(text)
	const steps = "Collecting Running-Config\nGenerating Rollback Patch\nExecuting Rollback Patch\n"
	if refused != "" {
		return reply{text: steps + "Syntax error while parsing '" + refused + "'\n\nRollback failed.\n"}
	}
	s.running, s.editor = config, nil
	return reply{text: steps + "\nRollback completed successfully.\n"}
}

func (s *shell) showPatch(args []string) reply {
	var configs [2]*conftree.Node
	for i, name := range args {
		text, ok := s.files[fileName(name)]
		if !ok {
			return reply{text: "ERROR: " + noFile, refused: true}
		}
		var refused string
		if configs[i], refused = load(text); refused != "" {
			configs[i].Add(refused) // Only the rollback itself finds it out.
		}
	}
	patch := "Rollback Patch is Empty\n"
	if changes := conftree.Patch(configs[0], configs[1]); changes.Len() > 0 {
		patch = "!!\n!\n" + changes.Format("  ")
	}
	return reply{text: "#Generating Rollback Patch\n\n" + patch}
}

func (s *shell) remove(args []string) reply {
	if _, ok := s.files[fileName(args[0])]; !ok {
		return reply{text: noFile}
	}
	delete(s.files, fileName(args[0]))
	return reply{}
}

func (s *shell) dir(args []string) reply {
	const usage = "\nUsage for bootflash://sup-local\n 2000000000 bytes used\n 50000000000 bytes free\n 52000000000 bytes total\n"
	_, base, _ := strings.Cut(fileName(args[0]), ":")
	if text, ok := s.files[fileName(args[0])]; ok {
		return reply{text: fmt.Sprintf("%11d    Jan 01 00:00:00 2024  %s\n%s", len(text), base, usage)}
	} else if base != "" {
		return reply{text: noFile}
	}
	return reply{text: usage}
}

func (s *shell) showFile(args []string) reply {
	text, ok := s.files[fileName(args[0])]
	if !ok {
		text = noFile
	} else if args[1] == "md5sum" {
		text = fmt.Sprintf("%x\n", md5.Sum([]byte(text)))
	}
	return reply{text: text}
}

// Close hides the embedded device's, which the terminal would otherwise call when the user leaves.
func (*shell) Close() {}
