package mysql

import (
	"encoding/hex"
	"io"
	"math"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/driver/value/literal"
)

const chunkBytes = 64 << 10

// escapes has the letter that follows a backslash in place of a byte, or zero.
var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n'}

// encoder is the file that LOAD DATA reads, in its default format. After a failure it just ends,
// since the library closes the connection of a reader that fails.
type encoder struct {
	next   func() (arrow.RecordBatch, error)
	fields []encodedField
	// maxWait is how long a statement waits for rows before it ends, so that the server is not left in silence.
	maxWait time.Duration
	// coming gives the outcome of the call to next that is under way. It is nil when there is none.
	coming chan arrival

	batch       arrow.RecordBatch
	row, length int
	// rows counts those of the present statement, up to limit.
	rows, limit int64
	drained     bool
	failure     error

	chunk, unread, unescaped []byte
}

// arrival is what next returned.
type arrival struct {
	record arrow.RecordBatch
	err    error
}

// upstream is a failure of the source's, which the target must not explain as its own.
type upstream struct{ error }

// encodedField is a field, and its values in the present batch.
type encodedField struct {
	driver.Field
	fit                       fit
	refusesNull, needsEscapes bool

	values   arrow.Array
	hasNulls bool
	print    batch.Printer
}

func newEncoder(write driver.Write, columns []column, c *conn) *encoder {
	e := &encoder{next: write.Next, maxWait: c.signInterval}
	for i, field := range write.Fields {
		e.fields = append(e.fields, encodedField{
			Field: field, fit: columns[i].fit(c.isMariaDB()),
			// In place of a NULL, these take the next number or the current time.
			refusesNull:  columns[i].notNull && (columns[i].numbered || columns[i].is("timestamp")),
			needsEscapes: field.Type.List || field.Carried().Is(driver.Text, driver.JSON, driver.Binary),
		})
	}
	return e
}

func (e *encoder) release() {
	if e.batch != nil {
		e.batch.Release()
		e.batch = nil
	}
}

// close releases the present batch, and one that is still to come.
func (e *encoder) close() {
	e.release()
	if e.coming == nil {
		return
	}
	go func() {
		if late := <-e.coming; late.err == nil {
			late.record.Release()
		}
	}()
}

// allow begins a statement of at most that many rows.
func (e *encoder) allow(rows int64) { e.rows, e.limit = 0, rows }

// hasRows waits for a batch if it must. At the deadline, which may be nil, it ends the statement instead.
func (e *encoder) hasRows(deadline <-chan time.Time) bool {
	for e.row == e.length && !e.drained && e.failure == nil {
		e.release()
		select {
		case arrived := <-e.request():
			e.coming = nil
			e.receive(arrived)
		case <-deadline:
			e.limit = e.rows
			return false
		}
	}
	return e.row < e.length && e.failure == nil
}

// request calls next, unless a call is under way.
func (e *encoder) request() <-chan arrival {
	if e.coming == nil {
		coming := make(chan arrival, 1)
		e.coming = coming
		go func() {
			record, err := e.next()
			coming <- arrival{record, err}
		}()
	}
	return e.coming
}

func (e *encoder) receive(arrived arrival) {
	switch {
	case arrived.err == nil:
		e.failure = e.take(arrived.record)
	case sqltarget.IsEnd(arrived.err):
		e.drained = true
	default:
		e.failure = upstream{arrived.err}
	}
}

func (e *encoder) take(record arrow.RecordBatch) error {
	e.batch, e.row, e.length = record, 0, int(record.NumRows())
	for i := range e.fields {
		f := &e.fields[i]
		f.values = record.Column(i)
		f.hasNulls, f.print = f.values.NullN() > 0, printerOf(f.Field, f.values)
		if f.hasNulls && f.refusesNull {
			return sqltarget.Unfit(&dialect, f.Field, "it is NULL, and the server would fill it in", "")
		}
		if reason := beyondRange(f.values); reason != "" {
			return sqltarget.Lacked(&dialect, f.Field, reason)
		}
	}
	return nil
}

func (e *encoder) Read(buffer []byte) (int, error) {
	if len(e.unread) == 0 {
		e.chunk = e.chunk[:0]
		deadline := time.After(e.maxWait)
		for len(e.chunk) < chunkBytes && e.rows < e.limit && e.hasRows(deadline) {
			e.failure = e.appendRow()
			e.row, e.rows = e.row+1, e.rows+1
		}
		if len(e.chunk) == 0 || e.failure != nil {
			return 0, io.EOF
		}
		e.unread = e.chunk
	}
	n := copy(buffer, e.unread)
	e.unread = e.unread[n:]
	return n, nil
}

func (e *encoder) appendRow() error {
	text := e.chunk
	for i := range e.fields {
		f := &e.fields[i]
		if f.hasNulls && f.values.IsNull(e.row) {
			text = append(text, "\\N\t"...)
			continue
		}
		start := len(text)
		if text = f.print(text, e.row); f.fit != nil {
			if reason := f.fit(text[start:]); reason != "" {
				return sqltarget.Unfit(&dialect, f.Field, reason, "")
			}
		}
		if f.needsEscapes {
			text = e.escape(text, start)
		}
		text = append(text, '\t')
	}
	text[len(text)-1] = '\n'
	e.chunk = text
	return nil
}

// escape rewrites the text from start on.
func (e *encoder) escape(text []byte, start int) []byte {
	for start < len(text) && escapes[text[start]] == 0 {
		start++
	}
	if start == len(text) {
		return text
	}
	e.unescaped, text = append(e.unescaped[:0], text[start:]...), text[:start]
	for _, char := range e.unescaped {
		if letter := escapes[char]; letter != 0 {
			text = append(text, '\\', letter)
		} else {
			text = append(text, char)
		}
	}
	return text
}

func printerOf(field driver.Field, column arrow.Array) batch.Printer {
	printer := batch.PrinterOf(field.Carried(), column)
	switch values := column.(type) {
	case *array.Boolean:
		return func(text []byte, row int) []byte {
			if values.Value(row) {
				return append(text, '1')
			}
			return append(text, '0')
		}
	case *array.Float32:
		// The server reads a double first, and a float's shortest digits could round twice.
		return func(text []byte, row int) []byte {
			return strconv.AppendFloat(text, float64(values.Value(row)), 'g', -1, 64)
		}
	case *array.FixedSizeBinary:
		return func(text []byte, row int) []byte { return appendUUID(text, values.Value(row)) }
	case *array.Int16:
		if !columnOf(field).is("year") {
			break
		}
		return func(text []byte, row int) []byte {
			if values.Value(row) == 0 {
				return append(text, zeroYear...)
			}
			return printer(text, row)
		}
	}
	return printer
}

func appendUUID(text, id []byte) []byte {
	for _, size := range [...]int{4, 2, 2, 2} {
		text, id = append(hex.AppendEncode(text, id[:size]), '-'), id[size:]
	}
	return hex.AppendEncode(text, id)
}

// beyondRange says why one of the values has no place in MySQL's type of the same kind, if one has none.
func beyondRange(column arrow.Array) string {
	const notFinite, outOfYears = "it is NaN or infinite", "it is not within the years 1 to 9999"
	switch values := column.(type) {
	case *array.Float32:
		return outside(column, values.Float32Values(), -math.MaxFloat32, math.MaxFloat32, notFinite)
	case *array.Float64:
		return outside(column, values.Float64Values(), -math.MaxFloat64, math.MaxFloat64, notFinite)
	case *array.Date32:
		return outside(column, values.Date32Values(), literal.FirstDay, literal.LastDay, outOfYears)
	case *array.Timestamp:
		return outside(column, values.TimestampValues(), arrow.Timestamp(literal.FirstDay*literal.Day),
			arrow.Timestamp((literal.LastDay+1)*literal.Day-1), outOfYears)
	}
	return ""
}

func outside[T ~int32 | ~int64 | ~float32 | ~float64](
	column arrow.Array, values []T, lowest, highest T, reason string,
) string {
	for row, value := range values {
		if within := lowest <= value && value <= highest; !within && column.IsValid(row) {
			return reason
		}
	}
	return ""
}
