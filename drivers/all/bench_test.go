package all_test

import (
	"slices"
	"testing"

	"saltgate/drivers"
	"saltgate/drivers/all"
	"saltgate/drivers/all/simulated"
	"saltgate/drivers/drivertest"
)

// BenchmarkGetters compares our CPU time with NAPALM's on every simulated platform that has getters.
func BenchmarkGetters(b *testing.B) {
	for _, personality := range simulated.Personalities() {
		platform, err := all.Platforms().Find(personality.Name)
		if err != nil {
			b.Fatal(err)
		}
		if slices.ContainsFunc(drivers.Getters(), func(g drivers.Getter) bool { return g.SupportedBy(platform) }) {
			b.Run(personality.Name, func(b *testing.B) {
				drivertest.BenchmarkGetters(b, drivertest.Suite{Platform: platform, Personality: personality}, drivertest.Comparison{})
			})
		}
	}
}
