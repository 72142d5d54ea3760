package linux

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/transport/sshdial"
)

// untimed is the wait for work that takes as long as it takes. TCP keepalive still notices a dead host.
const untimed = time.Duration(math.MaxInt64)

// reply is how one of the shell's functions ended.
type reply struct {
	out, errors string
	status      int
}

// quote makes text one word. It always quotes, so that no word is a keyword or an assignment.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// asFormat returns the format from which printf makes data, since a shell's word cannot hold every byte.
var asFormat = strings.NewReplacer(`\`, `\\`, "%", "%%", "\x00", `\000`, "'", `\047`, "-", `\055`).Replace

// exchange sends preamble and a call, and waits at most patience for each sign of life.
func (d *Driver) exchange(ctx context.Context, patience time.Duration, preamble string, words ...string) (reply, error) {
	mark := rand.Text()
	// A shell runs nothing in braces before it has read them whole, so a call that is cut off does nothing.
	request := bytes.NewBufferString(preamble + "{ call " + mark)
	for _, word := range words {
		if strings.ContainsRune(word, 0) {
			return reply{}, errors.New("a name or an argument cannot hold a NUL character")
		}
		request.WriteString(" " + quote(word))
	}
	request.WriteString("; }\n")

	watch := sshdial.Watch(ctx, patience, d)
	r, err := d.converse(request.Bytes(), mark, watch.Reset)
	if err = cmp.Or(watch.Stop(), err); err != nil {
		_ = d.Close()
		return r, drivers.Errorf(cmp.Or(drivers.KindOf(err), drivers.ErrUnreachable), "%s: %w", d.settings.Address(sshdial.Port), err)
	}
	return r, nil
}

func (d *Driver) converse(request []byte, mark string, progress func()) (r reply, err error) {
	for chunk := range slices.Chunk(request, 256<<10) {
		if _, err := d.in.Write(chunk); err != nil {
			break // The read says why.
		}
		progress()
	}
	if r.out, _, err = readTo(d.out, progress, mark); errors.Is(err, io.EOF) && d.self.User == "" && r.out != "" {
		return r, drivers.Errorf(drivers.ErrRejected, "the login ended with %.300q", strings.TrimSpace(r.out))
	}
	var tail string
	if err == nil {
		tail, _, err = readTo(d.out, progress, mark)
	}
	if errors.Is(err, io.EOF) {
		return r, errors.New("the connection was lost")
	} else if err != nil {
		return r, err
	}
	status, said, _ := strings.Cut(tail, " ")
	r.errors = said
	r.status, err = strconv.Atoi(status)
	return r, err
}

// readTo returns what comes before the first of some marks of one length, and that mark.
func readTo(r *bufio.Reader, progress func(), marks ...string) (text, mark string, _ error) {
	var read []byte
	for len(read) <= sshdial.MaxReply {
		if _, err := r.Peek(1); err != nil {
			return string(read), "", err
		}
		progress()
		chunk, _ := r.Peek(r.Buffered())
		before := len(read)
		from := max(before-len(marks[0]), 0)
		read = append(read, chunk...)
		for _, mark := range marks {
			if at := bytes.Index(read[from:], []byte(mark)); at >= 0 {
				_, err := r.Discard(from + at + len(mark) - before)
				return string(read[:from+at]), mark, err
			}
		}
		_, _ = r.Discard(len(chunk))
	}
	return "", "", drivers.Errorf(drivers.ErrRejected, "the output is over the limit of %d MB", sshdial.MaxReply>>20)
}

// failure is what a function said when it failed.
type failure string

func (f failure) Error() string { return string(f) }

// Is knows the C library's words, with which a utility ends its complaint.
func (f failure) Is(target error) bool {
	ends := func(words string) bool { return strings.HasSuffix(string(f), ": "+words) }
	return target == fs.ErrNotExist && (ends("No such file or directory") || ends("Not a directory")) || target == fs.ErrExist && ends("File exists")
}

func (d *Driver) call(ctx context.Context, patience time.Duration, words []string) (string, error) {
	r, err := d.exchange(ctx, patience, "", words...)
	if err == nil && r.status != 0 {
		err = failure(cmp.Or(strings.TrimSpace(r.errors), fmt.Sprintf("%s exited with status %d", words[0], r.status)))
	}
	return r.out, err
}

// ask returns the output of a function or a utility that answers promptly.
func (d *Driver) ask(ctx context.Context, words ...string) (string, error) {
	return d.call(ctx, d.settings.Timeout, words)
}

// await is ask for one that may take long.
func (d *Driver) await(ctx context.Context, words ...string) (string, error) {
	return d.call(ctx, untimed, words)
}

// do is await for one that prints nothing of use.
func (d *Driver) do(ctx context.Context, words ...string) error {
	_, err := d.await(ctx, words...)
	return err
}

// sections splits a function's output into at least n parts.
func sections(out string, n int) []string { return padded(strings.Split(out, "\x00"), n) }

func padded(parts []string, n int) []string {
	return append(parts, make([]string, max(n-len(parts), 0))...)
}
