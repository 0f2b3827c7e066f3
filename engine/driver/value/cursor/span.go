package cursor

import (
	"errors"
	"math/big"
	"regexp"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/literal"
)

// Span is a positive distance between cursor values.
type Span struct {
	length *big.Rat
	isTime bool
}

const longestSpan = 1000 * 366 * literal.Day

var (
	durationPattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(us|ms|s|m|h|d|w) ?`)
	unitMicros      = map[string]int64{
		"us": 1, "ms": 1e3, "s": 1e6, "m": 60e6, "h": 3600e6, "d": literal.Day, "w": 7 * literal.Day,
	}

	errNotSpan     = errors.New(`it is neither a number ("5000") nor a time in us, ms, s, m, h, d or w ("2h", "1d12h")`)
	errNotPositive = errors.New("it is not greater than zero")
	errSpanRange   = errors.New("it is not whole microseconds, or is over 1,000 years")
	errNeedsUnit   = errors.New("it has no unit of time")
	errHasUnit     = errors.New("it is a length of time")
	errPartOfDay   = errors.New("it is not a whole number of days")
)

// ParseSpan reads a number or a length of time.
func ParseSpan(text string) (Span, error) {
	text = strings.TrimSpace(text)
	span := Span{length: new(big.Rat), isTime: !numberPattern.MatchString(text)}
	if !span.isTime {
		span.length.SetString(text)
	}
	for span.isTime && text != "" {
		match := durationPattern.FindStringSubmatch(text)
		if match == nil {
			return Span{}, errNotSpan
		}
		count, ok := new(big.Rat).SetString(match[1])
		if !ok {
			return Span{}, errNotSpan
		}
		span.length.Add(span.length, count.Mul(count, big.NewRat(unitMicros[match[2]], 1)))
		text = text[len(match[0]):]
	}
	switch {
	case span.length.Sign() <= 0:
		return Span{}, errNotPositive
	case span.isTime && (!span.length.IsInt() || span.length.Cmp(big.NewRat(longestSpan, 1)) > 0):
		return Span{}, errSpanRange
	}
	return span, nil
}

// SpanOf reads a span and checks that it is in the unit of a cursor of type t.
func SpanOf(t driver.Type, text string) (Span, error) {
	span, err := ParseSpan(text)
	switch {
	case err != nil:
	case t.Kind == driver.Text:
		err = errTextHasSpan
	case t.Kind == driver.UUID:
		err = errUUIDHasSpan
	case t.IsMoment() && !span.isTime:
		err = errNeedsUnit
	case !t.IsMoment() && span.isTime:
		err = errHasUnit
	case t.Kind == driver.Date && span.length.Num().Int64()%literal.Day != 0:
		err = errPartOfDay
	case t.Kind != driver.Decimal && !span.length.IsInt():
		err = errNotWhole
	}
	return span, err
}

// IsZero reports whether no span was set.
func (s Span) IsZero() bool { return s.length == nil }

// Before returns the value one span lower.
func (s Span) Before(t driver.Type, value string) string {
	point := mustParse(t, value)
	return format(t, point.Sub(point, s.length))
}

// WindowEnd returns the end of the window that holds value, where windows of this span are
// laid end to end from origin. It reports false when that end lies beyond highest.
func (s Span) WindowEnd(t driver.Type, origin, value, highest string) (string, bool) {
	start := mustParse(t, origin)
	windows := new(big.Rat).Sub(mustParse(t, value), start)
	windows.Quo(windows, s.length)
	whole := new(big.Int).Div(windows.Num(), windows.Denom())
	end := new(big.Rat).SetInt(whole.Add(whole, big.NewInt(1)))
	end.Add(start, end.Mul(end, s.length))
	if end.Cmp(mustParse(t, highest)) > 0 {
		return "", false
	}
	return format(t, end), true
}
