package main

import (
	"runtime"
	"runtime/metrics"
	"testing"

	"saltgate/internal/wait"
)

func TestTheCollectorsPaceFollowsTheHeap(t *testing.T) {
	settlesAt := func(percent uint64) func() bool {
		return func() bool {
			runtime.GC()
			pace := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(pace)
			return pace[0].Value.Uint64() == percent
		}
	}
	t.Setenv("GOGC", "")
	paceCollector()
	held := make([]byte, largeHeap)
	wait.Until(t, "a large heap grows less", settlesAt(largeGrowth))
	runtime.KeepAlive(held)
	wait.Until(t, "a small heap has Go's own pace", settlesAt(usualGrowth))
}
