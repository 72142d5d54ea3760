package drivers

import "context"

// Pinger is ping.
type Pinger interface {
	Ping(ctx context.Context, q PingQuery) (PingResult, error)
}

// PingQuery says what to ping, and how. Timeout is in seconds.
type PingQuery struct {
	Destination, Source, SourceInterface, VRF string
	TTL, Timeout, Size, Count                 int
}

// PingResult holds the statistics, or the device's reason for sending nothing.
type PingResult struct {
	Success *PingStats `json:"success,omitempty"`
	Error   *string    `json:"error,omitempty"`
}

// PingStats sums up a ping. PacketLoss is a count, and times are in milliseconds.
type PingStats struct {
	ProbesSent int         `json:"probes_sent"`
	PacketLoss int         `json:"packet_loss"`
	RTTMin     float64     `json:"rtt_min"`
	RTTMax     float64     `json:"rtt_max"`
	RTTAvg     float64     `json:"rtt_avg"`
	RTTStdDev  float64     `json:"rtt_stddev"`
	Results    []PingReply `json:"results"`
}

// PingReply is one answer.
type PingReply struct {
	IPAddress string  `json:"ip_address"`
	RTT       float64 `json:"rtt"`
}

// Tracer is traceroute.
type Tracer interface {
	Traceroute(ctx context.Context, q TracerouteQuery) (TracerouteResult, error)
}

// TracerouteQuery says what to trace, and how. Timeout is in seconds.
type TracerouteQuery struct {
	Destination, Source, VRF string
	TTL, Timeout             int
}

// TracerouteResult holds the hops by number, or the device's reason for sending nothing.
type TracerouteResult struct {
	Success *Table[int, TracerouteHop] `json:"success,omitempty"`
	Error   *string                    `json:"error,omitempty"`
}

// TracerouteHop holds a hop's probes, numbered from 1.
type TracerouteHop struct {
	Probes Table[int, TracerouteProbe] `json:"probes"`
}

// TracerouteProbe is one answer. Its names are "*" if none came.
type TracerouteProbe struct {
	HostName  string  `json:"host_name"`
	IPAddress string  `json:"ip_address"`
	RTT       float64 `json:"rtt"`
}

// ProbesConfigGetter is get_probes_config, by probe and then by test.
type ProbesConfigGetter interface {
	ProbesConfig(ctx context.Context) (Table[string, Table[string, ProbeTest]], error)
}

// ProbeTest is a configured SLA or RPM test.
type ProbeTest struct {
	ProbeType    string `json:"probe_type"`
	Target       string `json:"target"`
	Source       string `json:"source"`
	ProbeCount   int    `json:"probe_count"`
	TestInterval int    `json:"test_interval"`
}

// ProbesResultsGetter is get_probes_results, by probe and then by test.
type ProbesResultsGetter interface {
	ProbesResults(ctx context.Context) (Table[string, Table[string, ProbeResult]], error)
}

// ProbeResult is what a test has measured.
type ProbeResult struct {
	Target              string  `json:"target"`
	Source              string  `json:"source"`
	ProbeType           string  `json:"probe_type"`
	ProbeCount          int     `json:"probe_count"`
	RTT                 float64 `json:"rtt"`
	RoundTripJitter     float64 `json:"round_trip_jitter"`
	LastTestLoss        int     `json:"last_test_loss"`
	CurrentTestMinDelay float64 `json:"current_test_min_delay"`
	CurrentTestMaxDelay float64 `json:"current_test_max_delay"`
	CurrentTestAvgDelay float64 `json:"current_test_avg_delay"`
	LastTestMinDelay    float64 `json:"last_test_min_delay"`
	LastTestMaxDelay    float64 `json:"last_test_max_delay"`
	LastTestAvgDelay    float64 `json:"last_test_avg_delay"`
	GlobalTestMinDelay  float64 `json:"global_test_min_delay"`
	GlobalTestMaxDelay  float64 `json:"global_test_max_delay"`
	GlobalTestAvgDelay  float64 `json:"global_test_avg_delay"`
}
