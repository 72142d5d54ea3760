package netmiko

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/scrapli/scrapligo/platform"

	"saltgate/drivers"
)

// CommitOptions are the keywords of netmiko's commit.
type CommitOptions struct {
	Comment, Label string
	// Check only has the candidate checked. Confirm undoes the commit unless another follows, within Minutes if that is set.
	Check, Confirm bool
	Minutes        int
}

func (k kind) commitCommand(o CommitOptions) (string, error) {
	words := []string{k.commit}
	// What the command line would obey, even in quotes.
	syntax, comment := `"?\`, `"`+o.Comment+`"`
	rest := o
	switch k.definition {
	case platform.JuniperJunos:
		switch {
		case o.Check && o != CommitOptions{Check: true}:
			return "", errors.New("check takes no other keyword")
		case o.Minutes < 0 || o.Minutes > 0 && !o.Confirm:
			return "", errors.New("confirm_delay is a number of minutes, and needs confirm=True")
		case o.Check:
			words = append(words, "check")
		case o.Minutes > 0:
			words = append(words, "confirmed", strconv.Itoa(o.Minutes))
		case o.Confirm:
			words = append(words, "confirmed")
		}
		rest = CommitOptions{Label: o.Label}
	case platform.CiscoIosxr:
		if strings.ContainsAny(o.Label, syntax+"| \t") {
			return "", errors.New("label must be one word")
		} else if o.Label != "" {
			words = append(words, "label", o.Label)
		}
		syntax, comment, rest.Comment, rest.Label = syntax+"|", o.Comment, "", ""
	case platform.VyattaVyos:
		syntax, rest.Comment = syntax+"$`!", ""
	case platform.HuaweiVrp:
		rest.Comment = ""
	}
	switch {
	case rest != CommitOptions{}:
		return "", drivers.Errorf(drivers.ErrUnsupported, "nothing was committed: comment is for Junos, IOS XR, VyOS and VRP 8, label for IOS XR, and check and confirm for Junos")
	case strings.ContainsAny(o.Comment, syntax) || strings.ContainsAny(o.Comment+o.Label, "\r\n"):
		return "", fmt.Errorf("comment and label may hold no line break and none of %s", syntax)
	case o.Comment != "":
		words = append(words, "comment", comment)
	}
	return strings.Join(words, " "), nil
}

func unanswered(err error) bool {
	kind := drivers.KindOf(err)
	return kind == drivers.ErrTimedOut || kind == drivers.ErrUnreachable
}

func unknownOutcome(err error) error {
	return drivers.Errorf(drivers.ErrOutcomeUnknown, "it is not known whether the commit took effect: %w", err)
}

// ifCommitting makes an unknown outcome of a lost answer, if one of a user's own lines is a commit, perhaps abbreviated.
func (k kind) ifCommitting(err error, lines ...string) error {
	if k.commit == "" || !unanswered(err) {
		return err
	}
	for _, line := range lines {
		if word, _, _ := strings.Cut(strings.TrimSpace(line), " "); len(word) >= len("com") && strings.HasPrefix(k.commit, word) {
			return unknownOutcome(err)
		}
	}
	return err
}
