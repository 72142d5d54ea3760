package devices

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"saltgate/drivers"
	"saltgate/internal/store"
)

var (
	journalFormat = store.Format{Name: "changes", Version: 1}
	keyFormat     = store.Format{Name: "changes-key", Version: 1}
)

// records are what has still to be done on a device.
type records struct {
	// Plans are in order of their time.
	Plans []*plan `json:"plans,omitempty"`
	// Leftovers name the candidates that may be on the device.
	Leftovers []string `json:"leftovers,omitempty"`
	// Committing holds the checkpoint of a commit that is under way, and is due from its start.
	Committing *plan `json:"committing,omitempty"`
}

func (r *records) remove(p *plan) {
	r.Plans = slices.DeleteFunc(r.Plans, func(other *plan) bool { return other == p })
}

// unconfirmed returns the commit that awaits confirmation, of which there is at most one.
func (r *records) unconfirmed() *plan {
	if i := slices.IndexFunc(r.Plans, func(p *plan) bool { return p.Timer != "" }); i >= 0 {
		return r.Plans[i]
	}
	return nil
}

// journal keeps records across restarts. It has no file while they are empty.
type journal struct {
	records
	path string
	// broken is why the file could not be read. It is then never overwritten.
	broken error
}

func (j *journal) load(dir string) {
	j.path = filepath.Join(dir, "changes")
	err := loadJSON(journalFormat, j.path, &j.records)
	if err == nil && slices.Contains(j.Plans, nil) {
		err = fmt.Errorf("%s holds an empty plan", j.path)
	}
	if err != nil {
		j.records = records{}
		j.broken = fmt.Errorf("cannot read the planned changes: %w; mend or remove the file, and restart", err)
	}
}

// edit changes the records on disk and in memory, or in neither.
func (j *journal) edit(f func(*records)) (err error) {
	next := records{slices.Clone(j.Plans), slices.Clone(j.Leftovers), j.Committing}
	f(&next)
	if len(next.Plans)+len(next.Leftovers) == 0 && next.Committing == nil {
		err = removeFile(j.path)
	} else {
		err = saveJSON(journalFormat, j.path, next)
	}
	if err == nil {
		j.records = next
	}
	return err
}

// forget takes out records of what is over, even if the disk cannot be told.
func (d *Device) forget(f func(*records)) {
	if err := d.journal.edit(f); err != nil {
		d.opts.Log.Error("cannot update the planned changes", "error", err)
		f(&d.journal.records)
	}
}

func saveJSON(format store.Format, path string, v any) error {
	payload, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return format.Save(path, payload)
}

// loadJSON leaves into alone if there is no file.
func loadJSON(format store.Format, path string, into any) error {
	payload, err := format.Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(payload, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// storedCandidate keeps its text as bytes, because JSON would alter any that is not UTF-8.
type storedCandidate struct {
	Text    []byte `json:"text"`
	Replace bool   `json:"replace"`
}

// seal encrypts configuration that has to be stored, since it may hold secrets.
func (d *Device) seal(candidates ...drivers.Candidate) ([]byte, error) {
	stored := make([]storedCandidate, len(candidates))
	for i, c := range candidates {
		stored[i] = storedCandidate{[]byte(c.Text), c.Replace}
	}
	plain, err := json.Marshal(stored)
	if err != nil {
		return nil, err
	}
	aead, err := d.cipher()
	if err != nil {
		return nil, err
	}
	return aead.Seal(nil, nil, plain, nil), nil
}

// sealCheckpoint stores a checkpoint as the one candidate that replaces everything.
func (d *Device) sealCheckpoint(checkpoint string) ([]byte, error) {
	return d.seal(drivers.Candidate{Text: checkpoint, Replace: true})
}

func (d *Device) unseal(sealed []byte) ([]drivers.Candidate, error) {
	aead, err := d.cipher()
	if err != nil {
		return nil, err
	}
	plain, err := aead.Open(nil, nil, sealed, nil)
	if err != nil {
		return nil, fmt.Errorf("the stored configuration does not open with the key in %s: %w", d.keyFile(), err)
	}
	var stored []storedCandidate
	err = json.Unmarshal(plain, &stored)
	candidates := make([]drivers.Candidate, len(stored))
	for i, c := range stored {
		candidates[i] = drivers.Candidate{Text: string(c.Text), Replace: c.Replace}
	}
	return candidates, err
}

func (d *Device) keyFile() string {
	return cmp.Or(d.opts.KeyFile, filepath.Join(d.opts.Dir, "changes.key"))
}

func (d *Device) cipher() (cipher.AEAD, error) {
	key, err := keyFormat.Load(d.keyFile())
	if errors.Is(err, fs.ErrNotExist) {
		key = make([]byte, 32)
		rand.Read(key)
		err = keyFormat.Save(d.keyFile(), key)
	}
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d.keyFile(), err)
	}
	return cipher.NewGCMWithRandomNonce(block)
}
