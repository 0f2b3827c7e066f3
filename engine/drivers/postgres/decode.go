package postgres

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/driver/value/literal"
)

// Postgres counts from 2000, Arrow from 1970.
const (
	epochDays   = 10957
	epochMicros = epochDays * literal.Day
)

var (
	copySignature = []byte("PGCOPY\n\xff\r\n\x00")
	// The header is the signature, the flags, and the length of an extension that is always empty.
	copyHeaderBytes = len(copySignature) + 8
	wire            = binary.BigEndian

	errMalformed  = errors.New("the server sent malformed binary COPY data")
	errDimensions = errors.New("it is an array with more than one dimension")
	errLowerBound = errors.New("it is an array that does not start at index 1")
)

// codec is a binary format. Types that need the same bytes moved share one.
type codec uint8

const (
	codecBytes codec = iota
	codecBool
	codec16
	codec32
	codec64
	codecNumeric
	codecDate
	codecTimestamp
	codecInterval
	codecUUID
	codecArray
	codecPrinted
)

var codecs = map[driver.Kind]codec{
	driver.Text: codecBytes, driver.JSON: codecBytes, driver.Binary: codecBytes,
	driver.Boolean: codecBool, driver.Smallint: codec16, driver.Integer: codec32, driver.Real: codec32,
	driver.Bigint: codec64, driver.Double: codec64, driver.Time: codec64, driver.Decimal: codecNumeric,
	driver.Date: codecDate, driver.Timestamp: codecTimestamp, driver.Timestamptz: codecTimestamp,
	driver.Interval: codecInterval, driver.UUID: codecUUID,
}

// copyDecoder takes binary COPY data and appends it to a batch. The protocol sends one row in
// each message, so each Write is one row.
type copyDecoder struct {
	fields  []driver.Field
	codecs  []codec
	builder *batch.Builder
	started bool
	// failure is this side's reason for ending the copy.
	failure error
}

func newCopyDecoder(fields []driver.Field, asText []bool, builder *batch.Builder) *copyDecoder {
	d := &copyDecoder{fields: fields, builder: builder, codecs: make([]codec, len(fields))}
	for i, field := range fields {
		switch {
		// Printed text needs no conversion, and the server has checked it if it must be UTF-8.
		case asText[i] && !field.Type.Is(driver.Text):
			d.codecs[i] = codecPrinted
		case field.Carried().List:
			d.codecs[i] = codecArray
		default:
			d.codecs[i] = codecs[field.Carried().Kind]
		}
	}
	return d
}

func (d *copyDecoder) Write(message []byte) (int, error) {
	row := message
	if !d.started {
		if len(row) < copyHeaderBytes || !bytes.HasPrefix(row, copySignature) {
			d.failure = errMalformed
			return 0, d.failure
		}
		row, d.started = row[copyHeaderBytes:], true
	}
	if err := d.decodeRow(row); err != nil {
		d.failure = err
		return 0, err
	}
	return len(message), nil
}

func (d *copyDecoder) decodeRow(row []byte) error {
	const trailer = math.MaxUint16
	if len(row) == 0 || len(row) == 2 && wire.Uint16(row) == trailer {
		return nil
	}
	if len(row) < 2 || int(wire.Uint16(row)) != len(d.codecs) {
		return errMalformed
	}
	rest := row[2:]
	for i, column := range d.builder.Columns {
		if len(rest) < 4 {
			return errMalformed
		}
		size := int(int32(wire.Uint32(rest)))
		rest = rest[4:]
		if size < 0 {
			column.AppendNull()
			continue
		}
		if size > len(rest) {
			return errMalformed
		}
		value := rest[:size]
		rest = rest[size:]
		// The commonest types are worth sparing a call.
		switch format := d.codecs[i]; {
		case format == codecBytes:
			column.AppendBytes(value)
		case format == codec64 && size == 8:
			column.Append64(wire.Uint64(value))
		case format == codec32 && size == 4:
			column.Append32(wire.Uint32(value))
		default:
			if err := decodeValue(column, format, value); err != nil {
				return d.misfit(i, value, err)
			}
		}
	}
	if len(rest) > 0 {
		return errMalformed
	}
	return d.builder.EndRow(len(row))
}

func (d *copyDecoder) misfit(i int, value []byte, reason error) error {
	switch {
	case errors.Is(reason, errMalformed):
		return reason
	case d.codecs[i] == codecPrinted:
		return batch.Misfit(d.fields[i], string(value), reason)
	case d.codecs[i] == codecNumeric:
		return batch.Misfit(d.fields[i], printNumeric(value), reason)
	default:
		return batch.Misfit(d.fields[i], "", reason)
	}
}

// fixedSizes holds the length of each codec's values, or zero where that varies.
var fixedSizes = [codecPrinted + 1]int{
	codecBool: 1, codec16: 2, codec32: 4, codec64: 8, codecDate: 4, codecTimestamp: 8, codecInterval: 16, codecUUID: 16,
}

func decodeValue(column *batch.Column, format codec, value []byte) error {
	if size := fixedSizes[format]; size != 0 && size != len(value) {
		return errMalformed
	}
	switch format {
	case codecBytes:
		column.AppendBytes(value)
	case codecBool:
		column.AppendBool(value[0] != 0)
	case codec16:
		column.Append16(wire.Uint16(value))
	case codec32:
		column.Append32(wire.Uint32(value))
	case codec64:
		column.Append64(wire.Uint64(value))
	case codecUUID:
		column.AppendUUID([16]byte(value))
	case codecDate:
		column.Append32(uint32(shiftDate(int32(wire.Uint32(value)))))
	case codecTimestamp:
		return decodeTimestamp(column, int64(wire.Uint64(value)))
	case codecNumeric:
		err := decodeNumeric(column, value)
		if err != nil && column.IsInexact() && !errors.Is(err, errMalformed) {
			return column.AppendText(scientific(value))
		}
		return err
	case codecInterval:
		err := column.AppendInterval(literal.Interval{
			Micros: int64(wire.Uint64(value)), Days: int32(wire.Uint32(value[8:])),
			Months: int32(wire.Uint32(value[12:])),
		})
		if err != nil {
			return column.Refuse(err)
		}
	case codecArray:
		return decodeArray(column, value)
	case codecPrinted:
		return column.AppendText(value)
	}
	return nil
}

func shiftDate(days int32) int32 {
	switch days {
	case math.MaxInt32:
		return driver.InfiniteDate
	case math.MinInt32:
		return -driver.InfiniteDate
	}
	return days + epochDays
}

func decodeTimestamp(column *batch.Column, micros int64) error {
	switch {
	case micros == math.MaxInt64:
		micros = driver.InfiniteTimestamp
	case micros == math.MinInt64:
		micros = -driver.InfiniteTimestamp
	case micros >= driver.InfiniteTimestamp-epochMicros:
		return column.Refuse(literal.ErrOutOfRange)
	default:
		micros += epochMicros
	}
	column.Append64(uint64(micros))
	return nil
}

// decodeArray reads the dimension count, flags and item type, then each dimension's length
// and lower bound, then the items.
func decodeArray(column *batch.Column, value []byte) error {
	const header, dimension = 12, 8
	switch {
	case len(value) == header:
		column.EndList()
		return nil
	case len(value) < header+dimension:
		return errMalformed
	case wire.Uint32(value) > 1:
		return column.Refuse(errDimensions)
	case wire.Uint32(value[header+4:]) != 1:
		return column.Refuse(errLowerBound)
	}
	format := codecs[column.Type.Kind]
	for rest := value[header+dimension:]; len(rest) > 0; {
		if len(rest) < 4 {
			return errMalformed
		}
		size := int(int32(wire.Uint32(rest)))
		rest = rest[4:]
		switch {
		case size < 0:
			column.Items.AppendNull()
		case size > len(rest):
			return errMalformed
		default:
			if err := decodeValue(column.Items, format, rest[:size]); err != nil {
				return err
			}
			rest = rest[size:]
		}
	}
	column.EndList()
	return nil
}
