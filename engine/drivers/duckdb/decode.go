//go:build cgo

package duckdb

import (
	"encoding/binary"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/driver/value/literal"
)

// form is how a field's values come out of DuckDB.
type form int

const (
	// typed values are of the field's type already.
	typed form = iota
	// printed values are parsed here, because DuckDB's casts round.
	printed
	undecoded
)

// decoder moves one field's values from vectors to a batch.
type decoder struct {
	field   driver.Field
	form    form
	limit   batch.Limit
	scratch []byte
}

// decode appends one value, and returns roughly its size.
func (d *decoder) decode(to *batch.Column, from *cells, row int) (size int, err error) {
	switch {
	case from.isNull(row):
		to.AppendNull()
		return max(from.width, 4), nil
	case d.form == undecoded:
		if from.storage != fixedWidth && from.contentBytes(row) > d.limit.Bytes {
			return 0, d.limit.Passed()
		}
		if d.scratch = from.appendRaw(d.scratch[:0], row); len(d.scratch) > batch.MaxValueBytes {
			highest := driver.Tuning{MaxTextBytes: batch.MaxValueBytes, MaxBinaryBytes: batch.MaxValueBytes}
			return 0, batch.LimitOf(d.field, highest).Passed()
		}
		to.AppendBytes(d.scratch)
		return len(d.scratch), nil
	case from.storage == fixedWidth:
		return from.width, d.decodeFixed(to, from, row)
	case from.storage == byteString:
		return d.decodeBytes(to, at[duckString](from.data, row).bytes())
	}
	first, count := from.span(row)
	for i := range count {
		more, err := d.decode(to.Items, from.children[0], first+i)
		if size += more; err != nil {
			return 0, err
		}
		if int64(size) > d.limit.Bytes {
			return 0, d.limit.Passed()
		}
	}
	to.EndList()
	return size, nil
}

func (d *decoder) decodeBytes(to *batch.Column, value []byte) (int, error) {
	if int64(len(value)) > d.limit.Bytes {
		return 0, d.limit.Passed()
	}
	if d.form == typed {
		to.AppendBytes(value)
	} else if err := to.AppendText(value); err != nil {
		return 0, batch.Misfit(d.field, string(value), err)
	}
	return len(value), nil
}

func (d *decoder) decodeFixed(to *batch.Column, from *cells, row int) error {
	switch from.width {
	case 1:
		to.AppendBool(*at[bool](from.data, row))
	case 2:
		to.Append16(*at[uint16](from.data, row))
	case 4:
		to.Append32(*at[uint32](from.data, row))
	case 8:
		if value := *at[int64](from.data, row); to.Type.Kind == driver.Decimal {
			to.AppendDecimal(literal.Int128{Low: uint64(value), High: uint64(value >> 63)})
		} else {
			to.Append64(uint64(value))
		}
	default:
		return d.decodeWide(to, from, row)
	}
	return nil
}

func (d *decoder) decodeWide(to *batch.Column, from *cells, row int) error {
	switch number := at[duckHugeint](from.data, row); to.Type.Kind {
	case driver.Decimal:
		to.AppendDecimal(literal.Int128{Low: number.low, High: number.high})
	case driver.UUID:
		var value [16]byte
		binary.BigEndian.PutUint64(value[:], number.high^1<<63)
		binary.BigEndian.PutUint64(value[8:], number.low)
		to.AppendUUID(value)
	default:
		value := at[duckInterval](from.data, row)
		interval := literal.Interval{Months: value.months, Days: value.days, Micros: value.micros}
		if err := to.AppendInterval(interval); err != nil && to.Refuse(err) != nil {
			return batch.Misfit(d.field, string(interval.Append(nil)), err)
		}
	}
	return nil
}
