package junos

import (
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// holds has the functions that add to the held candidate.
var holds = map[string]call.Holds{"load": netjob.AlwaysHolds}
