package snmp

import "time"

// Limit lowers the bounds of the client's walks.
func (c *Client) Limit(values, bytes int, length time.Duration) {
	c.limits = limits{values, bytes, length}
}
