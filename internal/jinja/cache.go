package jinja

import (
	"container/list"
	"sync"

	"saltgate/internal/jinja/syntax"
)

const (
	// cacheBytes bounds the sources that a Cache keeps. The newest stays, whatever its size.
	cacheBytes = 4 << 20
	// entryBytes is what each template counts for besides its source.
	entryBytes = 512
)

// Cache compiles each source once, for any number of goroutines. It forgets
// those that were used least recently.
type Cache struct {
	library *Library

	mu      sync.Mutex
	entries map[cacheKey]*list.Element
	recent  list.List
	bytes   int
}

type cacheKey struct {
	source  string
	options syntax.Options
}

type cacheEntry struct {
	cacheKey
	compiled func() (*Template, error)
}

// NewCache returns a cache of templates that use library.
func NewCache(library *Library) *Cache {
	return &Cache{library: library, entries: map[cacheKey]*list.Element{}}
}

// Compile returns the template for a source.
func (c *Cache) Compile(source string, options syntax.Options) (*Template, error) {
	return c.entry(cacheKey{source, options}).compiled()
}

func (c *Cache) entry(key cacheKey) *cacheEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element := c.entries[key]; element != nil {
		c.recent.MoveToFront(element)
		return element.Value.(*cacheEntry)
	}
	entry := &cacheEntry{key, sync.OnceValues(func() (*Template, error) { return compile(key.source, key.options, c.library) })}
	c.entries[key] = c.recent.PushFront(entry)
	c.bytes += len(key.source) + entryBytes
	for c.bytes > cacheBytes && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(*cacheEntry)
		delete(c.entries, oldest.cacheKey)
		c.bytes -= len(oldest.source) + entryBytes
	}
	return entry
}
