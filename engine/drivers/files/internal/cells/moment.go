package cells

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unsafe"

	"github.com/itchyny/timefmt-go"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/literal"
)

var (
	errZoned    = errors.New("it has a time zone")
	errZoneless = errors.New("it has no time zone")

	clockDirective = regexp.MustCompile(`%[HIklTRrXcs]`)
	zoneDirective  = regexp.MustCompile(`%(:*z|s)`)
	// A flag such as the dash of %-d only bears on printing.
	printingFlag = regexp.MustCompile(`%%|%[-_0^#]`)
)

func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }

// momentFormat is a strftime format. The zero one is ISO 8601.
type momentFormat struct {
	format string
	// A format that is not clocked may be followed by a time of day.
	clocked, zoned bool
}

func newMomentFormat(format string) momentFormat {
	format = printingFlag.ReplaceAllStringFunc(format, func(found string) string {
		return map[bool]string{true: "%%", false: "%"}[found == "%%"]
	})
	bare := strings.ReplaceAll(format, "%%", "")
	return momentFormat{
		format: format, clocked: clockDirective.MatchString(bare), zoned: zoneDirective.MatchString(bare),
	}
}

// checkFormat refuses a format that cannot give back what it prints.
func checkFormat(attribute, format string) error {
	if format == "" {
		return nil
	}
	example, f := time.Date(2026, time.November, 23, 15, 0, 0, 0, time.UTC), newMomentFormat(format)
	if !f.clocked {
		example = example.Truncate(24 * time.Hour)
	}
	failure := &driver.Error{
		Attribute: attribute, What: fmt.Sprintf("%q cannot be a %s", format, attribute),
		Fix: `Write it as for strftime, such as "%d/%m/%Y" or "%m/%d/%Y %I:%M:%S %p". %f is a fraction of a second, ` +
			`and %z an offset from UTC.`,
	}
	switch read, err := timefmt.Parse(timefmt.Format(example, f.format), f.format); {
	case strings.Contains(format, "%Z") || strings.Contains(format, "%+"):
		failure.Why = "A zone's abbreviation can stand for several zones."
	case err != nil:
		failure.Cause = err
	case read.Year() != example.Year() || read.Month() != example.Month() || read.Hour() != example.Hour():
		failure.Why = "It must have the year and the month, and an hour from 1 to 12 needs %p."
	default:
		return nil
	}
	return failure
}

// read returns microseconds since 1970, and whether the text has a zone.
func (f momentFormat) read(text string) (micros int64, zoned bool, err error) {
	if f.format == "" {
		return readISO(text)
	}
	var clock int64
	if colon := strings.IndexByte(text, ':'); colon > 0 && !f.clocked {
		space := max(0, strings.LastIndexByte(text[:colon], ' '))
		if clock, err = readClock(strings.TrimSpace(text[space:])); err != nil {
			return 0, false, err
		}
		text = strings.TrimRight(text[:space], ", ")
	}
	moment, err := timefmt.Parse(text, f.format)
	// The library takes "26" for a year of four digits, and 30 February for a day in March.
	if err != nil || moment.Year() < 1 || moment.Year() > 9999 ||
		moment.Year() < 1000 && !strings.Contains(text, fmt.Sprintf("%04d", moment.Year())) ||
		!sameDigits(text, timefmt.Format(moment, f.format)) {
		return 0, false, fmt.Errorf("it is not a valid date of the form %s", f.format)
	}
	return moment.UnixMicro() + clock, f.zoned, nil
}

// sameDigits passes over zeros, which may pad a number or not.
func sameDigits(a, b string) bool {
	significant := func(char rune) rune {
		if char < '1' || char > '9' {
			return -1
		}
		return char
	}
	return strings.Map(significant, a) == strings.Map(significant, b)
}

func readISO(text string) (micros int64, zoned bool, err error) {
	for at := len(text) - 1; at > dateLength && !zoned; at-- {
		switch text[at] {
		case 'Z', '+', '-', 'U':
			if zoned = true; text[at-1] == ' ' {
				text = text[:at-1] + strings.Replace(text[at:], "UTC", "Z", 1)
			}
		}
	}
	micros, err = literal.ParseMoment(driver.Timestamptz, bytesOf(text))
	return micros, zoned, err
}

func readClock(text string) (int64, error) {
	const hour = literal.Day / 24
	lower := strings.ToLower(text)
	plain, morning := strings.CutSuffix(lower, "am")
	plain, evening := strings.CutSuffix(plain, "pm")
	clock, err := literal.ParseTime(bytesOf(strings.TrimSpace(plain)))
	switch {
	case err != nil || !morning && !evening:
		return clock, err
	case clock < hour || clock >= 13*hour || morning == evening:
		return 0, errors.New("its hour is not from 1 to 12")
	case evening:
		return clock%(12*hour) + 12*hour, nil
	}
	return clock % (12 * hour), nil
}

// readAs parses a moment of a kind. It refuses what the kind would lose or make up. With chosen set, no zone means UTC.
func (f momentFormat) readAs(kind driver.Kind, text string, chosen bool) (int64, error) {
	if f.format == "" && kind != driver.Timestamptz {
		if micros, ok := readUsual(text); ok && (kind == driver.Timestamp || len(text) == dateLength) {
			return micros, nil
		}
	}
	micros, zoned, err := f.read(text)
	infinite := micros == driver.InfiniteTimestamp || micros == -driver.InfiniteTimestamp
	switch {
	case err != nil || infinite:
	case zoned && kind != driver.Timestamptz:
		err = errZoned
	case !zoned && kind == driver.Timestamptz && !chosen:
		err = errZoneless
	case kind == driver.Date && micros%literal.Day != 0:
		err = literal.ErrHasTime
	}
	return micros, err
}
