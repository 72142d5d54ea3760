package msgpack

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"saltgate/internal/value"
)

const (
	datetimeCode = 78
	constantCode = 79
)

// Extension is a value of one of Salt's own types: a datetime, or a constant
// such as NOT_SET. It prints as Python does and packs to the bytes it came from.
type Extension struct {
	code           int8
	data           string
	typeName, repr string
	text           string
}

// TypeName implements value.Object.
func (e Extension) TypeName() string { return e.typeName }

// Repr implements value.Object.
func (e Extension) Repr() string { return e.repr }

func (e Extension) String() string { return e.text }

func readDatetime(data string) (value.Value, error) {
	t, err := time.Parse("20060102T15:04:05.999999", data)
	if err != nil {
		return nil, errors.New("msgpack: malformed datetime")
	}
	text := t.Format(time.DateTime)
	fields := fmt.Sprintf("%d, %d, %d, %d, %d, %d", t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second())
	if micro := t.Nanosecond() / 1000; micro != 0 {
		text += fmt.Sprintf(".%06d", micro)
		fields += fmt.Sprintf(", %d", micro)
	} else {
		fields = strings.TrimSuffix(fields, ", 0")
	}
	return Extension{datetimeCode, data, "datetime", "datetime.datetime(" + fields + ")", text}, nil
}

func readConstant(data []byte, depth int) (value.Value, error) {
	// Each level of a nested constant is kept and printed whole.
	const maxConstant = 256
	if len(data) > maxConstant {
		return nil, fmt.Errorf("msgpack: a constant is longer than the limit of %d bytes", maxConstant)
	}
	v, err := unmarshal(data, depth+1)
	if err != nil {
		return nil, err
	}
	pair, _ := value.Items(v)
	if len(pair) != 2 {
		return nil, errors.New("msgpack: malformed constant")
	}
	repr := "<Constant." + value.Str(pair[0])
	if value.Truthy(pair[1]) {
		repr += " value=" + value.Str(pair[1])
	}
	return Extension{constantCode, string(data), "_Constant", repr + ">", repr + ">"}, nil
}
