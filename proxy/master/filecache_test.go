package master

import (
	"context"
	"crypto"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"saltgate/internal/value"
)

func TestTheCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	cache, since, fetched := newFileCache(2*(1000+1+entryOverhead)), time.Now(), ""
	for _, path := range []string{"a", "b", "a", "c", "a", "b"} {
		must(cache.get(t.Context(), question{path: path}, since, func(answer) (answer, error) {
			fetched += path
			return answer{size: 1000}, nil
		}))
	}
	if fetched != "abcb" || cache.size() != cache.limit {
		t.Errorf("fetched %s, and holds %d bytes", fetched, cache.size())
	}
}

func TestWaitersShareOnlyTheMastersFailures(t *testing.T) {
	for cause, want := range map[error]error{ErrPending: nil, context.Canceled: nil, ErrUnreachable: ErrUnreachable} {
		synctest.Test(t, func(t *testing.T) {
			cache, since := newFileCache(1<<20), time.Now()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go func() {
				_, _ = cache.get(ctx, question{}, since, func(answer) (answer, error) {
					time.Sleep(time.Second)
					if errors.Is(cause, context.Canceled) {
						cancel()
					}
					return answer{}, cause
				})
			}()
			synctest.Wait()
			if _, err := cache.get(t.Context(), question{}, since, func(answer) (answer, error) { return answer{}, nil }); !errors.Is(err, want) {
				t.Errorf("after another's %v: %v", cause, err)
			}
		})
	}
}

func TestAFileThatDiffersFromItsHashIsRefused(t *testing.T) {
	_, err := fetchFile(func(cmd string, fields *value.Dict) (value.Value, error) {
		if cmd == "_file_hash" {
			return value.DictOf("hsum", hexDigest(crypto.SHA256, []byte("old")), "hash_type", "sha256"), nil
		}
		return value.DictOf("data", "new"[fields.At("loc").(int):]), nil
	}, "base", "a", File{})
	if !errors.Is(err, errFileChanged) {
		t.Errorf("got %v", err)
	}
}
