package sim

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

const maxFile = 64 << 20

// Files is a device's storage, under names that FileName has cleaned.
type Files map[string]string

// FileName gives "flash:/a", "flash:a" and "'flash:///a'" the one name "flash:a".
func FileName(name string) string {
	name = strings.Trim(name, `'"`)
	if volume, rest, ok := strings.Cut(name, ":"); ok {
		return volume + ":" + strings.TrimLeft(rest, "/")
	}
	return name
}

// SCP serves an exec request "scp -t NAME" or "scp -f NAME" for one file, and
// returns the exit status. The transfer counts as one command.
func (s *Stream) SCP(command string, files Files) int {
	words := strings.Fields(command)
	err := errors.New("only scp -t and scp -f are served")
	if len(words) >= 3 && words[0] == "scp" {
		name, flags := FileName(words[len(words)-1]), strings.Join(words[1:len(words)-1], "")
		if strings.Contains(flags, "t") {
			err = s.receiveFile(command, name, files)
		} else if strings.Contains(flags, "f") {
			err = s.sendFile(command, name, files)
		}
	}
	if err != nil {
		fmt.Fprintf(s, "\x01scp: %v\n", err)
		return 1
	}
	return 0
}

func (s *Stream) acknowledge() { _, _ = s.Write([]byte{0}) }

func (s *Stream) receiveFile(command, name string, files Files) error {
	in := bufio.NewReader(s)
	header := "T"
	for strings.HasPrefix(header, "T") { // A line of times may come first.
		s.acknowledge()
		line, err := in.ReadSlice('\n')
		if err != nil {
			return err
		}
		header = string(line)
	}
	var mode, size uint
	var base string
	if _, err := fmt.Sscanf(header, "C%o %d %s", &mode, &size, &base); err != nil || size > maxFile {
		return fmt.Errorf("cannot take %q", header)
	}
	if strings.HasSuffix(name, ":") || strings.HasSuffix(name, "/") {
		name += base
	}
	s.acknowledge()
	data := make([]byte, size+1)
	if _, err := io.ReadFull(in, data); err != nil {
		return err
	}
	if err := s.Do(command, func() { files[name] = string(data[:size]) }); err != nil {
		return err
	}
	s.acknowledge()
	_, err := io.Copy(io.Discard, in)
	return err
}

func (s *Stream) sendFile(command, name string, files Files) error {
	var data string
	var found bool
	if err := s.Do(command, func() { data, found = files[name] }); err != nil {
		return err
	}
	if !found {
		return fmt.Errorf("%s: No such file or directory", name)
	}
	base := path.Base(strings.ReplaceAll(name, ":", "/"))
	for _, message := range []string{"", fmt.Sprintf("C0644 %d %s\n", len(data), base), data + "\x00"} {
		if _, err := io.WriteString(s, message); err != nil {
			return err
		}
		if _, err := io.ReadFull(s, make([]byte, 1)); err != nil {
			return err
		}
	}
	return nil
}
