package sim

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"saltgate/devices/sim"
)

// ServeHTTP answers NX-API's JSON-RPC. It stops at the first refused command.
func (m *machine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var calls []struct {
		Method string
		ID     any
		Params struct{ Cmd string }
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 64<<20))
	if r.URL.Path != "/ins" || err != nil || json.Unmarshal(body, &calls) != nil || len(calls) == 0 {
		http.Error(w, "NX-API takes a list of JSON-RPC calls at /ins", http.StatusBadRequest)
		return
	}
	s, status := &shell{machine: m}, http.StatusOK
	var responses []object
	for _, call := range calls {
		var got reply
		err := sim.SessionOf(r).Do(call.Params.Cmd, func() { got = s.run(call.Params.Cmd) })
		if errors.Is(err, sim.ErrRefused) {
			got = reply{text: s.Refusal(""), refused: true}
		} else if err != nil {
			return
		}
		response := object{"jsonrpc": "2.0", "id": call.ID}
		responses = append(responses, response)
		if got.refused {
			response["error"] = object{"code": -32602, "message": "Invalid params", "data": object{"msg": got.text}}
			status = http.StatusInternalServerError
			break
		}
		switch {
		case call.Method == "cli" && len(got.data) > 0:
			response["result"] = object{"body": got.data}
		case got.text != "" && (call.Method != "cli" || got.data == nil):
			response["result"] = object{"msg": got.text}
		default:
			response["result"] = nil
		}
	}
	var answer any = responses
	if len(calls) == 1 {
		answer = responses[0]
	}
	w.Header().Set("Content-Type", "application/json-rpc")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // It fails only if the client is gone.
}
