//go:build full

package junos_test

import (
	"testing"

	"saltgate/drivers/drivertest"
)

func TestFullAgreesWithNAPALM(t *testing.T) {
	drivertest.CompareWithNAPALM(t, suite(nil), drivertest.Comparison{})
}
