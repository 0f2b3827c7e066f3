package literal

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"time"

	"terraform-provider-dataload/engine/driver"
)

// Day is a day in microseconds, the unit of every time here.
const Day = 24 * 60 * 60 * second

// The years 1 to 9999, in days from 1970.
const (
	FirstDay = -719162
	LastDay  = 2932896
)

const second = int64(1_000_000)

// The ways in which a time is too fine for its type.
var (
	ErrSubMicro = errors.New("it has digits finer than a microsecond")
	ErrHasTime  = errors.New("it has a time of day")
)

var (
	errNotMoment = errors.New("it is not a date or time of the form 2026-03-01 10:00:00")
	errNotTime   = errors.New("it is not a time of day of the form 10:00:00")
	errHasZone   = errors.New("it has a time zone other than UTC")
	errTooFar    = errors.New("it is too far from the present")
)

// ParseMoment reads a date or timestamp as microseconds since 1970. Text without a zone is in
// UTC. Infinities come back as driver.InfiniteTimestamp and its negative.
func ParseMoment(kind driver.Kind, text []byte) (int64, error) {
	switch string(text) {
	case "infinity":
		return driver.InfiniteTimestamp, nil
	case "-infinity":
		return -driver.InfiniteTimestamp, nil
	}
	const farthest = math.MaxInt64/Day - 6
	days, micros, err := ParseDays(kind, text)
	if days > farthest || days < -farthest {
		return 0, errTooFar
	}
	return days*Day + micros, err
}

// ParseDays reads a finite date or timestamp, however far from the present, as the days from 1970 to its date and the
// microseconds from that midnight in UTC.
func ParseDays(kind driver.Kind, text []byte) (days, micros int64, err error) {
	s := scanner{rest: text}
	year := s.number(4, 7)
	s.expect("-")
	month := s.number(2, 2)
	s.expect("-")
	day := s.number(2, 2)
	beforeChrist := s.accept(" (BC)")
	var clock, offset int64
	if string(s.rest) != " BC" && (s.accept(" ") || s.accept("T")) {
		if clock, err = s.clock(2); err != nil {
			return 0, 0, err
		}
		offset = s.zone()
	}
	beforeChrist = s.accept(" BC") || beforeChrist
	if !s.done() || year == 0 || clock > Day {
		return 0, 0, errNotMoment
	}
	if beforeChrist {
		year = 1 - year
	}
	midnight := time.Date(int(year), time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	switch {
	case month < 1 || month > 12 || day < 1 || day > 28 && int64(midnight.Day()) != day:
		return 0, 0, errNotMoment
	case kind == driver.Date && clock != 0:
		return 0, 0, ErrHasTime
	case kind != driver.Timestamptz && offset != 0:
		return 0, 0, errHasZone
	}
	return midnight.Unix() / (Day / second), clock - offset, nil
}

// FormatMoment writes a finite date or timestamp in the form of a cursor value.
func FormatMoment(kind driver.Kind, micros int64) string {
	moment := time.UnixMicro(micros).UTC()
	year, era := moment.Year(), ""
	if year < 1 {
		year, era = 1-year, " BC"
	}
	layout := "-01-02 15:04:05.999999"
	switch kind {
	case driver.Date:
		layout = "-01-02"
	case driver.Timestamptz:
		layout += "-07"
	}
	return fmt.Sprintf("%04d%s%s", year, moment.Format(layout), era)
}

// ParseTime reads a time of day, up to 24:00, as microseconds.
func ParseTime(text []byte) (int64, error) {
	s := scanner{rest: text}
	clock, err := s.clock(2)
	if err == nil && (!s.done() || clock > Day) {
		err = errNotTime
	}
	return clock, err
}

// clock reads H:MM, with seconds and their fraction if present.
func (s *scanner) clock(hourDigits int) (int64, error) {
	hours := s.number(1, hourDigits)
	s.expect(":")
	minutes := s.number(2, 2)
	var seconds, micros int64
	if s.accept(":") {
		seconds = s.number(2, 2)
		if s.accept(".") {
			fraction := bytes.TrimRight(s.digits(), "0")
			if len(fraction) > 6 {
				return 0, ErrSubMicro
			}
			for i := range 6 {
				micros *= 10
				if i < len(fraction) {
					micros += int64(fraction[i] - '0')
				}
			}
		}
	}
	if minutes > 59 || seconds > 59 {
		s.failed = true
	}
	return ((hours*60+minutes)*60+seconds)*second + micros, nil
}

// zone reads Z or an offset from UTC, if present.
func (s *scanner) zone() int64 {
	if s.accept("Z") || len(s.rest) == 0 || s.rest[0] != '+' && s.rest[0] != '-' {
		return 0
	}
	sign := s.sign()
	seconds := s.number(2, 2) * 3600
	for _, unit := range [...]int64{60, 1} {
		least := 0
		if s.accept(":") {
			least = 2
		}
		seconds += s.number(least, 2) * unit
	}
	return sign * seconds * second
}
