package value_test

import (
	"strings"
	"testing"

	"saltgate/internal/value"
)

func TestAMergeOfSharedMappingsStopsAtItsLimit(t *testing.T) {
	d := value.NewDict(0)
	for range 60 {
		d = value.DictOf("a", d, "b", d)
	}
	err := func() (err error) {
		defer value.Recover(&err)
		d.Merged(d, false)
		return nil
	}()
	if err == nil || !strings.Contains(err.Error(), "a merge went past the limit") {
		t.Errorf("got %v", err)
	}
}
