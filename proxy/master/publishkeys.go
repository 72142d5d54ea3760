package master

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"saltgate/internal/value"
)

// retiredKeyLife is how long publications that were on their way when the key changed still count.
const retiredKeyLife = time.Minute

// publishKey seals a master's publications.
type publishKey struct {
	key  *symmetricKey
	text string
	// epoch counts the master's keys, from 1.
	epoch uint32
	// serial is that of the latest publication. Only the listener uses it.
	serial int
}

// publishKeys are the key in use, and the one before it.
type publishKeys struct {
	mu              sync.Mutex
	latest, retired *publishKey
	retiredUntil    time.Time
}

func (k *publishKeys) current() *publishKey {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.latest
}

// epoch is the current key's, or 0.
func (k *publishKeys) epoch() uint32 {
	if key := k.current(); key != nil {
		return key.epoch
	}
	return 0
}

// install takes the key that a sign-in gave, and returns its epoch.
func (k *publishKeys) install(text string) (uint32, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	// Replies overtake each other, so this may be the old key still.
	for _, known := range []*publishKey{k.latest, k.retired} {
		if known != nil && known.text == text {
			return known.epoch, nil
		}
	}
	key, err := parseSymmetricKey([]byte(text))
	if err != nil {
		return 0, err
	}
	next := &publishKey{key: key, text: text, epoch: 1}
	if k.latest != nil {
		next.epoch += k.latest.epoch
	}
	k.latest, k.retired, k.retiredUntil = next, k.latest, time.Now().Add(retiredKeyLife)
	return next.epoch, nil
}

// open unseals a publication, and returns the key that did.
func (k *publishKeys) open(sealed []byte) (*value.Dict, *publishKey, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	key := k.latest
	opened, err := key.key.open(sealed, "")
	if !errors.Is(err, errWrongKey) {
		k.retiredUntil = time.Time{} // Publications are in order, so no older one is to come.
	} else if k.retired != nil && time.Now().Before(k.retiredUntil) {
		key = k.retired
		opened, err = key.key.open(sealed, "")
	}
	if err != nil {
		return nil, nil, err
	}
	load, ok := opened.(*value.Dict)
	if !ok {
		return nil, nil, fmt.Errorf("it holds a %s", value.TypeName(opened))
	}
	return load, key, nil
}

// advance refuses a publication that is not newer than the last. A cluster's have no serial.
func (k *publishKey) advance(load *value.Dict) error {
	serial, numbered := load.At("serial").(int)
	if !numbered {
		return nil
	}
	if serial <= k.serial {
		return fmt.Errorf("it is a replay: its serial is %d, after %d", serial, k.serial)
	}
	k.serial = serial
	return nil
}
