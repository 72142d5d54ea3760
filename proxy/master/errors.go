package master

import "errors"

// Why an id is not signed in. Each is wrapped with the master's address.
var (
	ErrPending     = errors.New("the key is waiting to be accepted (salt-key -a)")
	ErrRejected    = errors.New("the key is rejected, or the id is known with another key (see salt-key -L, and delete it with salt-key -d)")
	ErrFull        = errors.New("the master has reached its max_minions")
	ErrUntrusted   = errors.New("the master is not trusted")
	ErrUnreachable = errors.New("the master is unreachable")
)

// ErrRepeated refuses a job that the id has already been given.
var ErrRepeated = errors.New("this job has already run here")

// refused reports whether err is a master's answer about one id's key.
func refused(err error) bool {
	return errors.Is(err, ErrPending) || errors.Is(err, ErrRejected) || errors.Is(err, ErrFull)
}
