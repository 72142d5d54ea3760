// Package e2e tests the built programs against real Salt masters.
//
// Starting a master costs about ten CPU-seconds, so tests share one of each
// release. On those, use ids and file names of your own, target no others, and
// serve no custom modules. A test that changes a master starts its own.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"

	"saltgate/e2e/lab"
	"saltgate/internal/judge"
)

// shared holds what outlives one test. Each part is made when first asked for.
var shared = &lab.Scope{Log: os.Stderr}

func TestMain(m *testing.M) {
	code := m.Run()
	if err := shared.Close(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// once returns a function that gives every test the same thing.
func once[V any](create func() V) func(testing.TB) V {
	get := sync.OnceValues(func() (v V, err error) {
		err = shared.Try(func() { v = create() })
		return v, err
	})
	return func(t testing.TB) V {
		t.Helper()
		judge.Salt3008.Python(t)
		v, err := get()
		lab.Check(t, err)
		return v
	}
}

var (
	master3008 = once(func() *lab.Master { return lab.StartMaster(shared, casesMaster(shared)) })
	master3006 = once(func() *lab.Master { return lab.StartMaster(shared, lab.MasterOptions{Salt: judge.Salt3006}) })

	// saltgate and saltgateSim have the race detector if the tests do.
	saltgate    = once(func() string { return build("saltgate", raceFlag()) })
	saltgateSim = once(func() string { return build("saltgate-sim", raceFlag()) })
	// saltgateRelease never has, and is the one to measure.
	saltgateRelease = once(func() string { return build("saltgate", "-race=false") })
)

func raceFlag() string {
	info, ok := debug.ReadBuildInfo()
	return fmt.Sprint("-race=", ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
}

func build(name, race string) string {
	path := filepath.Join(lab.TempDir(shared), name)
	if output, err := exec.Command("go", "build", "-trimpath", race, "-o", path, "saltgate/cmd/"+name).CombinedOutput(); err != nil {
		shared.Fatalf("building %s: %v\n%s", name, err, output)
	}
	return path
}

// onBothMasters runs a test against the shared master of each release.
func onBothMasters(t *testing.T, test func(*testing.T, *lab.Master)) {
	t.Run("3008", func(t *testing.T) { test(t, master3008(t)) })
	t.Run("3006", func(t *testing.T) { test(t, master3006(t)) })
}
