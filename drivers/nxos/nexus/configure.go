package nexus

import (
	"context"
	"crypto/md5"
	"fmt"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/conftree"
	"saltgate/drivers/netparse"
)

// The files on the switch have NAPALM's names.
const (
	candidateFile = "candidate_config.txt"
	rollbackFile  = "rollback_config.txt"
	presentFile   = "sot_file"
)

// Lock implements drivers.Configurer. NX-OS has no lock that NAPALM takes.
func (s *Switch) Lock(ctx context.Context, _ string) error { return s.Unlock(ctx) }

// Unlock implements drivers.Configurer.
func (s *Switch) Unlock(context.Context) error {
	s.merging, s.replacing = "", false
	return nil
}

// Load implements drivers.Configurer. Text to merge stays here until the commit.
func (s *Switch) Load(ctx context.Context, c drivers.Candidate) error {
	if _, err := conftree.Parse(c.Text); err != nil {
		return drivers.Errorf(drivers.ErrRejected, "%w", err)
	}
	switch {
	case c.Replace:
		s.merging, s.replacing = "", true
		return s.upload(ctx, c.Text)
	case s.replacing:
		return drivers.Errorf(drivers.ErrUnsupported, "NX-OS cannot merge into a candidate that replaces; put both in one text")
	}
	s.merging += c.Text + "\n"
	return nil
}

func (s *Switch) upload(ctx context.Context, text string) error {
	path := s.fileSystem + candidateFile
	if err := s.files.PutFile(ctx, path, candidateFile, int64(len(text)), strings.NewReader(text)); err != nil {
		return fmt.Errorf("Could not transfer file, which needs 'feature scp-server': %w", err)
	}
	sum, err := s.link.Text(ctx, 0, "show file "+path+" md5sum")
	if err == nil && !strings.Contains(sum, fmt.Sprintf("%x", md5.Sum([]byte(text)))) {
		return fmt.Errorf("MD5 failure between source and destination files: %s gives %.80q", path, sum)
	}
	return err
}

// candidate names the uploaded file as NAPALM does, which is right only on the usual file system.
func (s *Switch) candidate() string {
	return strings.TrimPrefix(s.fileSystem, usualFileSystem) + candidateFile
}

// unasked runs a slow command that would otherwise ask for confirmation.
func (s *Switch) unasked(ctx context.Context, command string) (string, error) {
	return s.link.Text(ctx, s.patience, "terminal dont-ask", command, "no terminal dont-ask")
}

// Diff implements drivers.Configurer.
func (s *Switch) Diff(ctx context.Context) (string, error) {
	if s.replacing {
		return s.replaceDiff(ctx)
	}
	if s.merging == "" {
		return "", nil
	}
	running, err := s.Config(ctx, drivers.ConfigQuery{Retrieve: "running", Full: true})
	if err != nil {
		return "", err
	}
	return mergeDiff(running.Running, s.merging)
}

func (s *Switch) replaceDiff(ctx context.Context) (string, error) {
	if err := s.remove(ctx, presentFile); err != nil {
		return "", err
	}
	if err := s.checkpoint(ctx, presentFile); err != nil {
		return "", err
	}
	output, err := s.link.Text(ctx, s.patience, "show diff rollback-patch file "+presentFile+" file "+s.candidate())
	if err != nil {
		return "", err
	}
	const empty = "Rollback Patch is Empty"
	_, patch, ok := strings.Cut(output, "Generating Rollback Patch")
	if !ok && !strings.Contains(output, empty) {
		return "", drivers.Errorf(drivers.ErrRejected, "Could not calculate diff: %.300s", strings.TrimSpace(output))
	}
	var lines []string
	for line := range netparse.Lines(strings.TrimSpace(strings.ReplaceAll(patch, empty, ""))) {
		if line != "" && line[0] != '!' && line[0] != '.' {
			lines = append(lines, strings.TrimRight(line, " "))
		}
	}
	return strings.Join(lines, "\n"), nil
}

// remove deletes a file. A refusal is no failure: the file may not be there, and is overwritten in any case.
func (s *Switch) remove(ctx context.Context, file string) error {
	if _, err := s.unasked(ctx, "delete "+file); drivers.KindOf(err) != drivers.ErrRejected {
		return err
	}
	return nil
}

func (s *Switch) checkpoint(ctx context.Context, file string) error {
	return s.mustWork(ctx, "checkpoint file "+file)
}

// mustWork runs a command that reports a failure somewhere in its output, and not as a refusal.
func (s *Switch) mustWork(ctx context.Context, command string) error {
	output, err := s.unasked(ctx, command)
	if lower := strings.ToLower(output); err == nil && (strings.Contains(lower, "failed") || strings.Contains(lower, "error:")) {
		return drivers.Errorf(drivers.ErrRejected, "%q failed: %.2000s", command, strings.TrimSpace(output))
	}
	return err
}

// Checkpoint implements drivers.Checkpointer.
func (s *Switch) Checkpoint(ctx context.Context) (string, error) {
	return rollbackFile, s.checkpoint(ctx, rollbackFile)
}

// Restore implements drivers.Checkpointer.
func (s *Switch) Restore(ctx context.Context, file string) error {
	return s.mustWork(ctx, "rollback running-config file "+file)
}

// Commit implements drivers.Configurer.
func (s *Switch) Commit(ctx context.Context, c drivers.Commit) error {
	if c.Message != "" {
		return drivers.Errorf(drivers.ErrUnsupported, "Commit message not implemented for this platform")
	}
	if s.replacing {
		return s.Restore(ctx, s.candidate())
	}
	statements, err := conftree.Statements(s.merging)
	if err != nil {
		return err
	}
	var commands []string
	for _, statement := range statements {
		if !statement.IsComment() && statement.Text != "end" {
			commands = append(commands, statement.Text)
		}
	}
	return s.link.Configure(ctx, commands)
}

// Discard implements drivers.Configurer.
func (s *Switch) Discard(ctx context.Context) error {
	uploaded := s.replacing
	if s.merging, s.replacing = "", false; uploaded {
		return s.remove(ctx, s.candidate())
	}
	return nil
}

// Rollback implements drivers.Rollbacker.
func (s *Switch) Rollback(ctx context.Context) error {
	listing, err := s.link.Text(ctx, 0, "dir "+rollbackFile)
	if strings.Contains(fmt.Sprint(listing, err), "No such file or directory") {
		return drivers.Errorf(drivers.ErrRejected, "Rollback file '%s' does not exist on device.", rollbackFile)
	}
	if err != nil {
		return err
	}
	return s.Restore(ctx, rollbackFile)
}
