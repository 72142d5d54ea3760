package master

import (
	"container/list"
	"context"
	"errors"
	"sync"
	"time"

	"saltgate/internal/value"
)

// entryOverhead is what a cache entry costs besides its answer and its path.
const entryOverhead = 400

var errFetchAbandoned = errors.New("the request was abandoned")

// question is a request to the file server, which answers all minions alike.
type question struct{ cmd, env, path string }

// answer holds whichever of its fields the question asks for.
type answer struct {
	file  File
	names []string
	opts  *value.Dict
	size  int
}

type cacheEntry struct {
	question question
	// asked is when the request began, so the answer is no older.
	asked time.Time
	// done is closed once answer and err are set.
	done   chan struct{}
	answer answer
	err    error
	// shared says that err would have been any minion's.
	shared bool
	// place is in the order of use, and cost counted, once it is answered.
	place *list.Element
	cost  int
}

// fileCache shares one master's answers between minions, and drops the least recently used.
type fileCache struct {
	limit int

	mu      sync.Mutex
	entries map[question]*cacheEntry
	byUse   list.List
	bytes   int
}

func newFileCache(limit int) *fileCache {
	return &fileCache{limit: limit, entries: map[question]*cacheEntry{}}
}

// get returns an answer from no earlier than since. Of the callers that need a
// new one, one runs fetch and the others wait for it.
func (c *fileCache) get(ctx context.Context, q question, since time.Time, fetch func(old answer) (answer, error)) (answer, error) {
	for {
		e, old, mine := c.claim(q, since)
		if mine {
			c.fill(ctx, e, old, fetch)
			return e.answer, e.err
		}
		select {
		case <-e.done:
		case <-ctx.Done():
			return answer{}, context.Cause(ctx)
		}
		// One minion's cancelled job or deleted key is not the others' failure.
		if e.err == nil || e.shared {
			return e.answer, e.err
		}
	}
}

// claim returns the entry to wait for, or a new one that the caller must fill.
func (c *fileCache) claim(q question, since time.Time) (e *cacheEntry, old answer, mine bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e = c.entries[q]; e != nil {
		if !e.asked.Before(since) {
			if e.place != nil {
				c.byUse.MoveToFront(e.place)
			}
			return e, old, false
		}
		old = e.answer
		c.remove(e)
	}
	e = &cacheEntry{question: q, asked: time.Now(), done: make(chan struct{}), answer: old}
	c.entries[q] = e
	return e, old, true
}

func (c *fileCache) fill(ctx context.Context, e *cacheEntry, old answer, fetch func(old answer) (answer, error)) {
	fetched, err := answer{}, errFetchAbandoned
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		e.answer, e.err, e.shared = fetched, err, ctx.Err() == nil && !refused(err)
		close(e.done)
		if c.entries[e.question] != e {
			return
		}
		if err != nil {
			c.remove(e)
			return
		}
		e.place, e.cost = c.byUse.PushFront(e), fetched.size+len(e.question.path)+entryOverhead
		// The newest stays even if it is over the limit alone: a whole pool may be about to ask for it.
		for c.bytes += e.cost; c.bytes > c.limit && c.byUse.Len() > 1; {
			c.remove(c.byUse.Back().Value.(*cacheEntry))
		}
	}()
	fetched, err = fetch(old)
}

func (c *fileCache) remove(e *cacheEntry) {
	delete(c.entries, e.question)
	if e.place != nil {
		c.byUse.Remove(e.place)
		c.bytes -= e.cost
	}
}

func (c *fileCache) size() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}
