package postgres

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/driver/value/literal"
)

const (
	numericHeader   = 8
	numericNegative = 0x4000
)

var powersOfTen = [...]uint64{1, 10, 100, 1000, 10000}

// decodeNumeric reads a count, a weight, a sign and a display scale, then groups of four
// digits. The first group stands for 10000^weight, and neither end is a group of zeros.
func decodeNumeric(column *batch.Column, value []byte) error {
	if len(value) < numericHeader || len(value) != numericHeader+2*int(wire.Uint16(value)) {
		return errMalformed
	}
	weight, sign, groups := int(int16(wire.Uint16(value[2:]))), wire.Uint16(value[4:]), value[numericHeader:]
	if sign != 0 && sign != numericNegative {
		return literal.ErrNotNumber
	}
	var number literal.Int128
	if len(groups) == 0 {
		column.AppendDecimal(number)
		return nil
	}
	wholeDigits := 4*weight + 1
	for first := wire.Uint16(groups); first >= 10; first /= 10 {
		wholeDigits++
	}
	if wholeDigits > column.Type.Precision-column.Type.Scale {
		return literal.ErrOutOfRange
	}
	// zeros is how many digits follow the last group at the column's scale. When it is
	// negative, that many of the group's own must be zeros.
	zeros := column.Type.Scale + 4*(weight+1-len(groups)/2)
	last, dropped := uint64(wire.Uint16(groups[len(groups)-2:])), max(0, -zeros)
	if dropped > 3 || last%powersOfTen[dropped] != 0 {
		return literal.ErrTooPrecise
	}
	for ; len(groups) > 2; groups = groups[2:] {
		number = number.MulAdd(10000, uint64(wire.Uint16(groups)))
	}
	number = number.MulAdd(powersOfTen[4-dropped], last/powersOfTen[dropped])
	for ; zeros > 0; zeros -= 4 {
		number = number.MulAdd(powersOfTen[min(zeros, 4)], 0)
	}
	if sign == numericNegative {
		number = number.Negate()
	}
	column.AppendDecimal(number)
	return nil
}

// scientific prints a well-formed value as its digits and an exponent.
func scientific(value []byte) (text []byte) {
	switch wire.Uint16(value[4:]) {
	case 0:
	case numericNegative:
		text = append(text, '-')
	default:
		return []byte("NaN")
	}
	for group := range slices.Chunk(value[numericHeader:], 2) {
		text = fmt.Appendf(text, "%04d", wire.Uint16(group))
	}
	return fmt.Appendf(text, "e%d", 4*(int(int16(wire.Uint16(value[2:])))+1-int(wire.Uint16(value))))
}

// printNumeric is for messages, and returns nothing for what it cannot print.
func printNumeric(value []byte) string {
	printed, _ := pgtype.NumericCodec{}.DecodeDatabaseSQLValue(pgtype.NewMap(), pgtype.NumericOID,
		pgtype.BinaryFormatCode, value)
	text, _ := printed.(string)
	return text
}

// appendNumeric writes what decodeNumeric reads. The server drops groups of zeros at either end.
func appendNumeric(data []byte, number literal.Int128, scale int) []byte {
	var sign uint16
	if number.Negative() {
		sign, number = numericNegative, number.Negate()
	}
	var groups [12]uint16
	count := 0
	for digits := cmp.Or(scale%4, 4); number != (literal.Int128{}); digits, count = 4, count+1 {
		var group uint64
		number, group = number.DivMod(powersOfTen[digits])
		groups[count] = uint16(group * powersOfTen[4-digits])
	}
	for _, word := range [...]uint16{uint16(count), uint16(count - (scale+3)/4 - 1), sign, uint16(scale)} {
		data = wire.AppendUint16(data, word)
	}
	for _, group := range slices.Backward(groups[:count]) {
		data = wire.AppendUint16(data, group)
	}
	return data
}
