package master

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"saltgate/internal/value"
)

// Options are a link's settings. Most are Salt's options of the same name, and
// a zero value stands for the default.
type Options struct {
	// Masters are request ports, as host:port.
	Masters []string
	// Failover uses one master at a time. Otherwise all are active.
	Failover bool
	// Random shuffles Masters.
	Random bool
	// PublishPort replaces the port that the master names.
	PublishPort int
	// SourceIP is the address to connect from.
	SourceIP string

	// PKIDir holds the master's key, and the key pair of every id that has none of its own.
	PKIDir  string
	KeySize int
	// MasterFinger is the fingerprint, by HashType, that a master's key must have.
	MasterFinger, HashType                        string
	VerifyMasterPubkeySign, AlwaysVerifySignature bool
	MasterSignKeyName                             string
	SignPubMessages, MinionSignMessages           bool
	EncryptionAlgorithm, SigningAlgorithm         string
	// Filtering is zmq_filtering.
	Filtering bool

	// Connections is how many returns and events a master is given at once,
	// and MaxPillars how many pillars. Both grow with the master's distance.
	Connections, MaxPillars int
	// RequestTimeout and AuthTimeout bound one of RequestTries attempts.
	RequestTimeout, AuthTimeout time.Duration
	RequestTries                int
	// RetryWait is acceptance_wait_time.
	RetryWait time.Duration
	// MaxEventSize is the size of return from which a warning is logged.
	MaxEventSize int
	// FileCacheBytes bounds the files kept from each master.
	FileCacheBytes int

	Log *slog.Logger
	// OnConnect is called, on a goroutine of its own, whenever a subscription
	// opens; again is false for the link's first. Requests made with ctx go to that master.
	OnConnect func(ctx context.Context, again bool)
	// OnRequest is told of each attempt at a request. It must not block.
	OnRequest func(cmd string, took time.Duration, err error)
}

func (o Options) withDefaults() Options {
	o.KeySize = cmp.Or(o.KeySize, 2048)
	o.HashType = cmp.Or(o.HashType, "sha256")
	o.MasterSignKeyName = cmp.Or(o.MasterSignKeyName, "master_sign")
	o.EncryptionAlgorithm = cmp.Or(o.EncryptionAlgorithm, "OAEP-SHA1")
	o.SigningAlgorithm = cmp.Or(o.SigningAlgorithm, "PKCS1v15-SHA1")
	o.Connections = positiveOr(o.Connections, 8)
	o.MaxPillars = positiveOr(o.MaxPillars, 5)
	o.RequestTimeout = positiveOr(o.RequestTimeout, time.Minute)
	o.AuthTimeout = positiveOr(o.AuthTimeout, 5*time.Second)
	o.RequestTries = positiveOr(o.RequestTries, 3)
	o.RetryWait = positiveOr(o.RetryWait, 10*time.Second)
	o.MaxEventSize = positiveOr(o.MaxEventSize, 1<<20)
	o.FileCacheBytes = positiveOr(o.FileCacheBytes, 64<<20)
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	return o
}

func positiveOr[T int | time.Duration](v, otherwise T) T {
	if v > 0 {
		return v
	}
	return otherwise
}

// SessionOptions are what may differ between the ids of one link.
type SessionOptions struct {
	// PKIDir is where the id's key pair is, or is made. Empty means the link's.
	PKIDir string
	// AutosignGrains are the grains to offer with the key. It may be nil.
	AutosignGrains *value.Dict
}
