package master

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"saltgate/internal/value"
)

const (
	// maxFileSize is the largest file that is fetched, since it is held in memory.
	maxFileSize = 256 << 20
	// downloadTries allows for a file that changes while it is fetched.
	downloadTries = 3
	// nameOverhead is what a listed name costs besides its bytes.
	nameOverhead = 16
)

var errFileChanged = errors.New("what it sends does not match the hash that it gives")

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

// Files gives answers that the master gave, to any minion, no earlier than since.
// So the minions of one job ask each question once between them.
func (s *Session) Files(since time.Time) Files { return fileView{s, since} }

type fileView struct {
	session *Session
	since   time.Time
}

// asker makes a request of the master whose cache is being filled.
type asker func(cmd string, fields *value.Dict) (value.Value, error)

// cached answers q from the cache, or by fetch, which is given the outdated answer if there is one.
func (v fileView) cached(ctx context.Context, q question, fetch func(ask asker, old answer) (answer, error)) (answer, error) {
	r, err := v.session.route(ctx, v.session.link.opts.RequestTimeout)
	if err != nil {
		return answer{}, err
	}
	return r.files.get(ctx, q, v.since, func(old answer) (answer, error) {
		return fetch(func(cmd string, fields *value.Dict) (value.Value, error) {
			return v.session.send(ctx, r, r.pool.files, cmd, fields)
		}, old)
	})
}

func (v fileView) Get(ctx context.Context, env, path string) (File, error) {
	found, err := v.cached(ctx, question{"_file_hash", env, path}, func(ask asker, old answer) (answer, error) {
		for tries := 1; ; tries++ {
			file, err := fetchFile(ask, env, path, old.file)
			if tries == downloadTries || !errors.Is(err, errFileChanged) {
				return answer{file: file, size: len(file.Data)}, err
			}
		}
	})
	if err == nil && found.file.Hash == "" {
		err = fs.ErrNotExist
	}
	if err != nil {
		return File{}, fmt.Errorf("salt://%s in saltenv %s: %w", path, env, err)
	}
	return found.file, nil
}

// fetchFile returns old if that is still the file, and the zero File if there is none.
func fetchFile(ask asker, env, path string, old File) (File, error) {
	reply, err := ask("_file_hash", value.DictOf("saltenv", env, "path", path))
	if err != nil {
		return File{}, err
	}
	fields, _ := reply.(*value.Dict)
	file := File{Hash: string(binary(fields.At("hsum"))), HashType: string(binary(fields.At("hash_type")))}
	if file.Hash == "" {
		return File{}, nil
	}
	if file.Hash == old.Hash && file.HashType == old.HashType {
		return old, nil
	}
	algorithm, known := hashNamed(file.HashType)
	if !known {
		return File{}, fmt.Errorf("the master's hash_type %q is not supported", file.HashType)
	}
	var data strings.Builder
	// The hash shows the end without a request for an empty chunk.
	for hash := algorithm.New(); hex.EncodeToString(hash.Sum(nil)) != file.Hash; {
		if reply, err = ask("_serve_file", value.DictOf("saltenv", env, "path", path, "loc", data.Len())); err != nil {
			return File{}, err
		}
		fields, _ = reply.(*value.Dict)
		chunk := binary(fields.At("data"))
		if len(chunk) == 0 {
			return File{}, errFileChanged
		}
		if data.Len()+len(chunk) > maxFileSize {
			return File{}, fmt.Errorf("it is over the limit of %d MiB", maxFileSize>>20)
		}
		data.Write(chunk)
		hash.Write(chunk)
	}
	file.Data = data.String()
	return file, nil
}

func (v fileView) List(ctx context.Context, env string) ([]string, error) {
	return v.names(ctx, question{cmd: "_file_list", env: env}, value.DictOf("saltenv", env, "prefix", ""))
}

func (v fileView) Envs(ctx context.Context) ([]string, error) {
	return v.names(ctx, question{cmd: "_file_envs"}, nil)
}

func (v fileView) names(ctx context.Context, q question, fields *value.Dict) ([]string, error) {
	found, err := v.cached(ctx, q, func(ask asker, _ answer) (listing answer, err error) {
		reply, err := ask(q.cmd, fields)
		if err != nil {
			return listing, err
		}
		items, ok := value.Items(reply)
		if !ok {
			return listing, fmt.Errorf("the master failed to answer %s; see its log", q.cmd)
		}
		for _, item := range items {
			name := value.Str(item)
			listing.names, listing.size = append(listing.names, name), listing.size+len(name)+nameOverhead
		}
		slices.Sort(listing.names)
		return listing, nil
	})
	return found.names, err
}

func (v fileView) MasterOpts(ctx context.Context) (*value.Dict, error) {
	found, err := v.cached(ctx, question{cmd: "_master_opts"}, func(ask asker, _ answer) (answer, error) {
		reply, err := ask("_master_opts", nil)
		opts, ok := reply.(*value.Dict)
		if err == nil && !ok {
			err = errors.New("the master failed to answer _master_opts; see its log")
		}
		return answer{opts: opts}, err
	})
	return found.opts, err
}
