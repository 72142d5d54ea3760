package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// From largeHeap on, the heap grows by half between collections, and not to twice its size.
	// A small one is left alone: there the saving is slight, and collections are frequent already.
	largeHeap, largeGrowth, usualGrowth = 16 << 20, 50, 100
	// quietTime without a request to the master ends a burst of work. By then its HTTP connections have closed.
	quietTime = 35 * time.Second
)

// paceCollector keeps the collector's pace fit for the size of the heap, unless GOGC sets it.
func paceCollector() {
	if os.Getenv("GOGC") == "" {
		repace(usualGrowth)
	}
}

// repace runs again after each collection.
func repace(growth int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	wanted := usualGrowth
	if live[0].Value.Uint64() >= largeHeap {
		wanted = largeGrowth
	}
	if wanted != growth {
		debug.SetGCPercent(wanted)
	}
	runtime.AddCleanup(new(*byte), repace, wanted)
}

// releaseWhenQuiet gives the system back what a burst of work took, which Go
// would keep for the next one. Call busy for each piece of work.
func releaseWhenQuiet() (busy func()) {
	timer := time.AfterFunc(quietTime, debug.FreeOSMemory)
	return func() { timer.Reset(quietTime) }
}
