package sqlserver

import (
	"encoding/binary"
	"strings"
	"time"
)

// A time with seven digits after the second fits no portable type, so it travels raw to another SQL Server: as its
// distance from 1970 in steps of 100 ns, in eight bytes.

const (
	stepNanos      = 100
	stepsPerSecond = int64(time.Second) / stepNanos
	finestLayout   = time.DateTime + ".0000000"
)

func appendRaw(raw []byte, moment time.Time) []byte {
	return binary.BigEndian.AppendUint64(raw, uint64(moment.Unix()*stepsPerSecond+int64(moment.Nanosecond()/stepNanos)))
}

func rawMoment(raw []byte) time.Time {
	steps := int64(binary.BigEndian.Uint64(raw))
	return time.Unix(steps/stepsPerSecond, steps%stepsPerSecond*stepNanos).UTC()
}

// neutral is for datetimeoffset, whose source has an offset and whose target is at +00:00. The other raw types print
// alike at both ends.
func neutral(native string) func(text []byte, printed string) []byte {
	if !strings.HasPrefix(native, "datetimeoffset") {
		return nil
	}
	return appendInUTC
}

// appendInUTC takes the decoder's text, or the server's, which has a space before the offset.
func appendInUTC(text []byte, printed string) []byte {
	for _, offset := range []string{"-07:00", " -07:00"} {
		if moment, err := time.Parse(finestLayout+offset, printed); err == nil {
			return moment.UTC().AppendFormat(text, finestLayout)
		}
	}
	return append(text, printed...)
}
