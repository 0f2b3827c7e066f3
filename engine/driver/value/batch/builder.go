package batch

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"terraform-provider-dataload/engine/driver"
)

const (
	maxRows  = 4096
	maxBytes = 2 << 20
)

// Builder gathers rows and emits a batch whenever it has enough.
type Builder struct {
	Columns []*Column

	schema      *arrow.Schema
	mem         memory.Allocator
	emit        func(arrow.RecordBatch) error
	rows, bytes int
}

// NewBuilder returns a Builder whose batches are taken over by emit.
func NewBuilder(fields []driver.Field, mem memory.Allocator, emit func(arrow.RecordBatch) error) *Builder {
	b := &Builder{schema: driver.Schema(fields), mem: mem, emit: emit}
	for _, field := range fields {
		b.Columns = append(b.Columns, newColumn(field.Carried(), field.Inexact))
	}
	return b
}

// EndRow ends a row, once one value has been appended to every column. size is roughly their bytes together.
func (b *Builder) EndRow(size int) error { return b.EndRows(1, size) }

// EndRows is EndRow for as many values in every column.
func (b *Builder) EndRows(rows, size int) error {
	b.rows += rows
	b.bytes += size
	if b.rows < maxRows && b.bytes < maxBytes {
		return nil
	}
	return b.Flush()
}

// Flush emits the rows gathered so far, if any.
func (b *Builder) Flush() error {
	if b.rows == 0 {
		return nil
	}
	columns := make([]arrow.Array, len(b.Columns))
	for i, column := range b.Columns {
		data := column.flush(b.mem)
		columns[i] = array.MakeFromData(data)
		data.Release()
	}
	record := array.NewRecordBatch(b.schema, columns, int64(b.rows))
	for _, column := range columns {
		column.Release()
	}
	b.rows, b.bytes = 0, 0
	return b.emit(record)
}
