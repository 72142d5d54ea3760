package master

import (
	"context"

	"saltgate/internal/value"
)

// PillarRequest asks the master to compile a minion's pillar.
type PillarRequest struct {
	Grains *value.Dict
	// SaltEnv and PillarEnv are empty for none.
	SaltEnv, PillarEnv string
	// Override is laid over the result, as pillar= does. It may be nil.
	Override *value.Dict
	// Extra is extra_minion_data, for external pillars. It may be nil.
	Extra *value.Dict
	// Transient keeps the result out of the master's cache, where the master can.
	Transient bool
}

// File is one of the master's files.
type File struct {
	// Data is the raw bytes, which all minions share.
	Data string
	// Hash is the master's hex digest of Data, by the algorithm HashType.
	Hash, HashType string
}

// Files is the master's file server as one job sees it. Answers are shared
// between minions, so callers must not change them.
type Files interface {
	// Get returns a file, or an error that is fs.ErrNotExist.
	Get(ctx context.Context, env, path string) (File, error)
	// List returns the paths of an environment's files, sorted.
	List(ctx context.Context, env string) ([]string, error)
	// Envs returns the names of the environments.
	Envs(ctx context.Context) ([]string, error)
	// MasterOpts returns the master's renderer, Jinja, top-file and nodegroup settings.
	MasterOpts(ctx context.Context) (*value.Dict, error)
}
