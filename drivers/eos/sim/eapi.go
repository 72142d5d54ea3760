package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"saltgate/devices/sim"
)

// eapiCommand is a string, or an object that also has input.
type eapiCommand struct{ Cmd, Input string }

func (c *eapiCommand) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &c.Cmd)
	}
	return json.Unmarshal(data, (*struct{ Cmd, Input string })(c))
}

// ServeHTTP answers eAPI.
func (m *machine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Method string
		ID     any
		Params struct {
			Cmds   []eapiCommand
			Format string
		}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 64<<20))
	if r.URL.Path != "/command-api" || err != nil || json.Unmarshal(body, &request) != nil || request.Method != "runCmds" {
		http.Error(w, "eAPI takes runCmds at /command-api", http.StatusBadRequest)
		return
	}
	s := m.newShell()
	response := object{"jsonrpc": "2.0", "id": request.ID}
	results := []object{}
	for i, c := range request.Params.Cmds {
		var got reply
		err := sim.SessionOf(r).Do(c.Cmd, func() { got = s.run(c.Cmd, c.Input) })
		if errors.Is(err, sim.ErrRefused) {
			got = invalid(c.Cmd)
		} else if err != nil {
			return
		}
		code, cause := 1000, "could not run command"
		switch {
		case strings.HasPrefix(got.refusal, "Invalid input"):
			code, cause = 1002, "invalid command"
		case got.refusal != "":
		case request.Params.Format == "text":
			got.data = object{"output": got.text}
		case got.data == nil:
			code, cause, got.refusal = 1003, "unconverted command", "This is an unconverted command"
		}
		if got.refusal != "" {
			response["error"] = object{
				"code":    code,
				"message": fmt.Sprintf("CLI command %d of %d '%s' failed: %s", i+1, len(request.Params.Cmds), c.Cmd, cause),
				"data":    append(results, object{"errors": []string{got.refusal}}),
			}
			break
		}
		results = append(results, got.data)
	}
	m.Device.Locked(s.leave)
	if response["error"] == nil {
		response["result"] = results
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(response) // It fails only if the client is gone.
}
