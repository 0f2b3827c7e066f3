package sqlserver

import (
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	mssql "github.com/microsoft/go-mssqldb"
	"golang.org/x/text/encoding/charmap"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/driver/value/literal"
	"terraform-provider-dataload/engine/drivers/internal/tsql"
)

const (
	smallestReal   = 0x1p-126
	smallestDouble = 0x1p-1022
	utf8CodePage   = 65001
)

var (
	firstDatetime      = time.Date(1753, 1, 1, 0, 0, 0, 0, time.UTC)
	lastDatetime       = time.Date(9999, 12, 31, 23, 59, 59, 997_000_000, time.UTC)
	firstSmalldatetime = time.Date(1900, 1, 1, 0, 0, 0, 0, time.UTC)
	lastSmalldatetime  = time.Date(2079, 6, 6, 23, 59, 0, 0, time.UTC)
)

var codePages = map[int]*charmap.Charmap{
	437: charmap.CodePage437, 850: charmap.CodePage850, 874: charmap.Windows874,
	1250: charmap.Windows1250, 1251: charmap.Windows1251, 1252: charmap.Windows1252, 1253: charmap.Windows1253,
	1254: charmap.Windows1254,
	1255: charmap.Windows1255, 1256: charmap.Windows1256, 1257: charmap.Windows1257, 1258: charmap.Windows1258,
}

// encoder returns a row's value, which is not NULL, in the one form that the library sends unchanged.
// The library itself wraps, rounds, clamps and garbles without an error.
type encoder func(row int) (any, error)

func (f filling) unfit(pin driver.Kind, reason string, details ...any) (any, error) {
	return nil, sqltarget.Unfit(&dialect, f.field, fmt.Sprintf(reason, details...), pin)
}

func (f filling) encoder(column arrow.Array) encoder {
	if f.column.portable().Is(driver.Text) && !f.field.Type.Is(driver.Text, driver.JSON) {
		printer := batch.PrinterOf(f.field.Type, column)
		return func(row int) (any, error) { return f.text(string(printer(nil, row))) }
	}
	switch values := column.(type) {
	case *array.String:
		return func(row int) (any, error) { return f.text(values.Value(row)) }
	case *array.Binary:
		if f.field.Raw {
			return func(row int) (any, error) { return rawMoment(values.Value(row)), nil }
		}
		return func(row int) (any, error) { return f.binary(values.Value(row)) }
	case *array.Boolean:
		return func(row int) (any, error) { return values.Value(row), nil }
	case *array.Int16:
		return func(row int) (any, error) { return f.smallint(int64(values.Value(row))) }
	case *array.Int32:
		return func(row int) (any, error) { return int64(values.Value(row)), nil }
	case *array.Int64:
		return func(row int) (any, error) { return values.Value(row), nil }
	case *array.Float32:
		return func(row int) (any, error) { return f.float(float64(values.Value(row)), smallestReal) }
	case *array.Float64:
		return func(row int) (any, error) { return f.float(values.Value(row), smallestDouble) }
	case *array.Decimal128:
		return func(row int) (any, error) { return f.decimal(values, row) }
	case *array.Date32:
		return func(row int) (any, error) { return f.moment(time.Unix(int64(values.Value(row))*(literal.Day/1e6), 0)) }
	case *array.Time64:
		return func(row int) (any, error) { return f.clock(int64(values.Value(row))) }
	case *array.Timestamp:
		return func(row int) (any, error) { return f.moment(time.UnixMicro(int64(values.Value(row)))) }
	}
	ids := column.(*array.FixedSizeBinary)
	return func(row int) (any, error) { return mssql.UniqueIdentifier(ids.Value(row)).Value() }
}

func (f filling) smallint(value int64) (any, error) {
	if f.column.is("tinyint") && (value < 0 || value > math.MaxUint8) {
		return f.unfit("", "%d is not from 0 to 255", value)
	}
	return value, nil
}

func (f filling) float(value, smallest float64) (any, error) {
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return nil, sqltarget.Lacked(&dialect, f.field, fmt.Sprint("it is ", value))
	case value != 0 && math.Abs(value) < smallest:
		return f.unfit(driver.Text, "%v is too close to zero", value)
	}
	return value, nil
}

// decimal is sent as text, the only form that keeps its scale.
func (f filling) decimal(values *array.Decimal128, row int) (any, error) {
	value := values.Value(row)
	text, low := string(batch.DecimalAt(values, row).Append(nil, f.column.scale)), int64(value.LowBits())
	fits64 := value.HighBits() == low>>63
	if !value.FitsInPrecision(int32(f.column.precision)) || f.column.is("money", "smallmoney") && !fits64 ||
		f.column.is("smallmoney") && low != int64(int32(low)) {
		return f.unfit("", "%s is out of range", text)
	}
	return text, nil
}

func (f filling) clock(micros int64) (any, error) {
	if micros < 0 || micros >= literal.Day {
		return f.unfit(driver.Text, "it is not before 24:00:00")
	}
	return f.moment(time.UnixMicro(micros))
}

func (f filling) moment(moment time.Time) (any, error) {
	moment = moment.UTC()
	first, last := firstMoment, lastMoment
	if f.column.is("datetime") {
		first, last = firstDatetime, lastDatetime
	} else if f.column.is("smalldatetime") {
		first, last = firstSmalldatetime, lastSmalldatetime
	}
	switch tick := f.column.tick().Microseconds(); {
	case moment.Before(firstMoment) || moment.After(lastMoment):
		return nil, sqltarget.Lacked(&dialect, f.field, "it is not from 0001-01-01 to 9999-12-31")
	case moment.Before(first) || moment.After(last):
		return f.unfit(driver.Text, "it is not from %s to %s", first.Format(time.DateOnly), last.Format(time.DateOnly))
	case tick > 0 && moment.UnixMicro()%tick != 0 || f.column.is("datetime") && !tsql.IsLegacyTick(moment):
		return f.unfit("", "its time of day, %s, would be rounded", moment.Format("15:04:05.999999"))
	}
	return moment, nil
}

func (f filling) exceeds(length int) bool {
	return f.column.length != unlimited && length > f.column.length
}

func (f filling) binary(value []byte) (any, error) {
	switch {
	case f.exceeds(len(value)):
		return f.unfit("", "it has %d bytes", len(value))
	case f.column.is("binary") && len(value) < f.column.length:
		return f.unfit("", "it has %d bytes, and zeros would be added", len(value))
	case value == nil:
		// To the library, nil is NULL.
		return []byte{}, nil
	}
	return value, nil
}

func (f filling) text(value string) (any, error) {
	switch {
	case !utf8.ValidString(value):
		return f.unfit(driver.Binary, "it is not UTF-8")
	case f.column.is("char", "varchar"):
		return f.narrowText(value)
	case f.exceeds(len(value)) && f.exceeds(units(value)):
		return f.unfit("", "%.60q has %d characters, as UTF-16 counts them", value, units(value))
	}
	return value, nil
}

// narrowText is sent in the column's code page. INSERT BULK names no collation, so where that is not the
// database's, or is not known here, only ASCII is sure to arrive.
func (f filling) narrowText(value string) (any, error) {
	var encoded any = value
	length := len(value)
	if at := strings.IndexFunc(value, func(char rune) bool {
		return char >= utf8.RuneSelf
	}); at >= 0 && f.column.codePage != utf8CodePage {
		page := codePages[f.column.codePage]
		if page == nil {
			return f.unfit("",
				"%.60q is not ASCII, which is all that bulk copy carries in the collation %s; nvarchar would take it",
				value, f.column.collation)
		}
		bytes, err := page.NewEncoder().Bytes([]byte(value))
		if err != nil {
			return f.unfit("", "%.60q has a character that code page %d lacks; nvarchar would take it", value,
				f.column.codePage)
		}
		encoded, length = bytes, len(bytes)
	}
	if f.exceeds(length) {
		return f.unfit("", "%.60q has %d bytes", value, length)
	}
	return encoded, nil
}
