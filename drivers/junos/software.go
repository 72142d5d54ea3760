package junos

import (
	"cmp"
	"slices"
	"strings"

	"saltgate/drivers/netparse"
	"saltgate/internal/value"
)

// unknownVersion is PyEZ's for a device that names none.
const unknownVersion = "0.0I0.0"

// engine is the software of one routing engine.
type engine struct{ name, hostname, model, version string }

func (s *survey) software() []engine {
	if engines := parseSoftware(s.ask(element("command", "show version invoke-on all-routing-engines"))); engines != nil {
		return engines
	}
	var questions []string
	if s.evolved() {
		questions = append(questions, "<get-software-information><node>all</node></get-software-information>")
	} else if s.ask(getVirtualChassis) != nil {
		questions = append(questions, element("command", "show version all-members"))
	}
	for _, rpc := range append(questions, "<get-software-information><all-servers/><format>xml</format></get-software-information>",
		"<get-software-information/>", "<get-software-information><local/><detail/></get-software-information>") {
		if engines := parseSoftware(s.ask(rpc)); engines != nil {
			return engines
		}
	}
	return nil
}

func parseSoftware(body *node) (engines []engine) {
	all := body.All("//software-information")
	if nameOf(body) == "software-information" {
		all = []*node{body}
	}
	for _, info := range all {
		engines = append(engines, engine{
			info.Parent.TextOr("re-name", "re0"), info.Text("host-name"), strings.ToUpper(info.Text("product-model")), versionOf(info),
		})
	}
	return engines
}

var (
	inBrackets  = netparse.Pattern(`\[(.*)\]`)
	lastWord    = netparse.Pattern(`\s(\S+)$`)
	toLastDigit = netparse.Pattern(`(.*\d)`)
)

// versionOf also finds the version of releases before 13.3, which name it only in their packages.
func versionOf(info *node) string {
	for _, match := range [][]string{
		{"", info.Text("junos-version")},
		inBrackets().FindStringSubmatch(having(info, "package-information", "name", "junos").Text("comment")),
		lastWord().FindStringSubmatch(having(info, "package-information", "name", "JUNOS version").Text("comment")),
		toLastDigit().FindStringSubmatch(having(info, "version-information", "component", "MGD").Text("release")),
	} {
		if match != nil && match[1] != "" {
			return match[1]
		}
	}
	return ""
}

// ownEngine picks the one that this session is on, or else the first. There must be one.
func (s *survey) ownEngine(engines []engine) engine {
	if len(engines) == 1 {
		return engines[0]
	}
	names := once(s, &s.driver.known.engineNames, (*survey).engineNames)
	return engines[max(0, slices.IndexFunc(engines, func(e engine) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return name == e.name || "bsys-"+name == e.name || strings.HasSuffix(name, "-"+e.name)
		})
	}))]
}

var (
	versionParts = netparse.Pattern(`^(\d+(?:\.\d+)*)([RBIXSF-])([^.]*)(?:\.([^.]*))?`)
	specialMinor = netparse.Pattern(`^(\d+)-(\w)(\d+)`)
)

// versionInfo takes a version apart as PyEZ does: 12.1X47-D20.7 is (12, 1), X, (47, D, 20) and 7.
func versionInfo(version string) value.Value {
	match := versionParts().FindStringSubmatch(version)
	if match == nil {
		return nil
	}
	var major value.Tuple
	for part := range strings.SplitSeq(match[1], ".") {
		major = append(major, intOr(part, 0))
	}
	kind := strings.Replace(match[2], "-", "I", 1)
	var minor, build value.Value = match[3], nil
	if special := specialMinor().FindStringSubmatch(match[3]); kind == "X" && special != nil {
		minor = value.Tuple{intOr(special[1], 0), special[2], intOr(special[3], 0)}
	}
	switch number := intOr(match[4], -1); {
	case kind == "I":
		build = orNone(match[4])
	case number >= 0:
		build = number
	case kind != "X":
		build = match[3]
	}
	return value.DictOf("major", major, "type", kind, "minor", minor, "build", build)
}

func softwareFacts(engines []engine, own engine) *value.Dict {
	versions, hostnames, models := value.NewDict(0), value.NewDict(0), value.NewDict(0)
	inSlot := map[byte]string{}
	for _, e := range engines {
		if e.version != "" {
			versions.Set(e.name, value.DictOf("text", e.version, "object", versionInfo(e.version)))
		}
		if e.hostname != "" {
			hostnames.Set(e.name, e.hostname)
		}
		if e.model != "" {
			models.Set(e.name, e.model)
		}
		if slot := e.name[len(e.name)-1]; slottedEngine().MatchString(e.name) && (inSlot[slot] == "" || len(engines) <= 4 && strings.HasPrefix(e.name, "gnf")) {
			inSlot[slot] = e.version
		}
	}
	version := cmp.Or(own.version, unknownVersion)
	return value.DictOf(
		"junos_info", dictOrNone(versions), "hostname", orNone(own.hostname), "hostname_info", dictOrNone(hostnames),
		"model", orNone(own.model), "model_info", dictOrNone(models), "version", version, "version_info", versionInfo(version),
		"version_RE0", orNone(inSlot['0']), "version_RE1", orNone(inSlot['1']),
	)
}

var slottedEngine = netparse.Pattern(`^(?:re|node|server|bsys-re|gnf\d+-re)[01]$`)

// personalities give a family of models by the start of the model's name, or the first that fits.
var personalities = []struct {
	prefix, name string
	virtual      bool
}{
	{"EX", "SWITCH", false}, {"QFX", "SWITCH", false}, {"MX", "MX", false}, {"VMX", "MX", true}, {"VJX", "SRX_BRANCH", true}, {"VRR", "MX", true},
	{"M", "M", false}, {"T", "T", false}, {"PTX", "PTX", false}, {"FIREFLY", "SRX_BRANCH", true}, {"OLIVE", "OLIVE", true},
	{"NFX", "NFX", false}, {"JUNOS_NODE_SLICING", "JDM", true}, {"ACX", "ACX", false},
}

var srxModel = netparse.Pattern(`^SRX\s?(\d{3,4})`)

func personalityOf(model, engineModel string) (name string, virtual value.Value) {
	if model == "VIRTUAL CHASSIS" {
		model = engineModel
	}
	if match := srxModel().FindStringSubmatch(model); match != nil {
		switch number := intOr(match[1], 0); {
		case number > 5000:
			return "SRX_HIGHEND", false
		case number >= 1000:
			return "SRX_MIDRANGE", false
		}
		return "SRX_BRANCH", false
	}
	if strings.HasPrefix(model, "MX") && strings.Contains(engineModel, "GNF") {
		return "MX-GNF", true
	}
	for _, p := range personalities {
		if strings.HasPrefix(model, p.prefix) {
			return p.name, p.virtual || engineModel == "RE-VMX" || engineModel == "RE-VIRTUAL"
		}
	}
	return "", nil
}
