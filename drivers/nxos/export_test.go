package nxos

import "time"

// SetClock stops the driver's clock at now.
func (d *Driver) SetClock(now time.Time) { d.now = func() time.Time { return now } }
