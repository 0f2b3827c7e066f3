package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/literal"
)

var (
	errNotBoolean = errors.New("it is not true, false, 1 or 0")
	errNotUUID    = errors.New("it is not a UUID")
	errNotJSON    = errors.New("it is not JSON")
	errDeepJSON   = errors.New("its JSON is nested deeper than the limit of 10,000 levels")
	errNotUTF8    = errors.New("it is not UTF-8")
	errNotList    = errors.New("it is not a list")
)

// AppendText converts a printed value to the column's type, or says why it does not fit. It follows the field's
// Inexact. After an error the batch must be abandoned.
func (c *Column) AppendText(text []byte) error {
	if c.inexact == nil {
		return c.appendExactly(text)
	}
	return c.Convert(text, c.appendExactly)
}

func (c *Column) appendExactly(text []byte) error {
	if c.Type.List {
		return errNotList
	}
	if c.width == 0 {
		return c.appendVariable(text)
	}
	text = bytes.TrimSpace(text)
	switch c.Type.Kind {
	case driver.Boolean:
		value, err := strconv.ParseBool(string(text))
		if err != nil {
			return errNotBoolean
		}
		c.AppendBool(value)
		return nil
	case driver.UUID:
		value, err := uuid.ParseBytes(text)
		if err != nil {
			return errNotUUID
		}
		c.AppendUUID(value)
		return nil
	case driver.Decimal:
		value, err := literal.ParseDecimal(text, c.Type.Precision, c.Type.Scale)
		c.AppendDecimal(value)
		return err
	case driver.Interval:
		value, err := literal.ParseInterval(text)
		if err != nil {
			return err
		}
		return c.AppendInterval(value)
	default:
		bits, err := c.parseBits(text)
		c.Append64(bits)
		c.data = c.data[:len(c.data)-8+c.width] // little-endian, so the low bytes stay
		return err
	}
}

func (c *Column) appendVariable(text []byte) error {
	switch {
	case c.Type.Kind != driver.Binary && !utf8.Valid(text):
		return errNotUTF8
	case c.Type.Kind == driver.JSON && !json.Valid(text):
		return jsonFault(text)
	}
	c.AppendBytes(text)
	return nil
}

// jsonFault says why json.Valid has refused a text. The library has no type for its limit on nesting.
func jsonFault(text []byte) error {
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil &&
		strings.Contains(err.Error(), "exceeded max depth") {
		return errDeepJSON
	}
	return errNotJSON
}

// parseBits reads the types that are at most 64 bits wide.
func (c *Column) parseBits(text []byte) (uint64, error) {
	var value int64
	var err error
	switch c.Type.Kind {
	case driver.Real:
		float, err := literal.ParseFloat(text, 32)
		return uint64(math.Float32bits(float32(float))), err
	case driver.Double:
		float, err := literal.ParseFloat(text, 64)
		return math.Float64bits(float), err
	case driver.Time:
		value, err = literal.ParseTime(text)
	case driver.Timestamp, driver.Timestamptz:
		value, err = literal.ParseMoment(c.Type.Kind, text)
	case driver.Date:
		value, err = literal.ParseMoment(driver.Date, text)
		value = DaysOf(value)
	default:
		value, err = literal.ParseInteger(text, 8*c.width)
	}
	return uint64(value), err
}

// DaysOf turns the microseconds of a midnight into days, keeping the infinities.
func DaysOf(micros int64) int64 {
	switch micros {
	case driver.InfiniteTimestamp:
		return driver.InfiniteDate
	case -driver.InfiniteTimestamp:
		return -driver.InfiniteDate
	}
	return micros / literal.Day
}
