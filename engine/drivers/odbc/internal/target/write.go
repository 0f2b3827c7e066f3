package target

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// methodOption chooses between the two ways of sending rows.
const (
	methodOption = "method"
	byArrays     = "arrays"
	byStatements = "statements"
)

var (
	batchSize  = driver.BulkOption{Name: "batch_size", Kind: driver.CountOption, Default: "20000"}
	bufferSize = driver.BulkOption{Name: "buffer_size", Kind: driver.SizeOption, Default: "16mib"}
)

// method is a way of sending rows.
type method interface {
	encoderOf(t driver.Type, column arrow.Array) batch.Printer
	// overflows reports whether that many of a block's rows are too much for one call.
	overflows(b *block, rows int) bool
	// send inserts the first rows of the columns.
	send(ctx context.Context, columns []*cells, rows int) error
}

// Write counts the table's rows before and after, since a driver may drop rows and report nothing.
func (l *link) Write(ctx context.Context, write driver.Write, purpose driver.Purpose) (int64, error) {
	before, err := l.count(ctx, write.Table)
	if err != nil {
		return 0, err
	}
	writers, name := purpose.Writers, purpose.Options[methodOption]
	if l.oneAtATime {
		writers = 1
	}
	if name == byArrays && slices.Contains(l.methods, byStatements) && !l.conn.takesArrays(ctx) {
		l.pool.Logger.InfoContext(ctx, "the driver takes no arrays of parameters, so the rows go in statements")
		name = byStatements
	}
	var started atomic.Int32
	if _, err = sqltarget.Share(ctx, write, writers, purpose.Options,
		func(ctx context.Context, write driver.Write) (int64, error) {
			own := l
			if started.Add(1) > 1 {
				var err error
				if own, err = l.link(ctx, true, l.label); err != nil {
					l.pool.Logger.InfoContext(ctx,
						"a further writer could not connect, so the others take its share: "+err.Error())
					return 0, nil
				}
				defer func() { _ = own.Close() }()
			}
			if name == byArrays && l.beforeArrays != "" {
				schema := l.rules.Quote(purpose.Table.Schema)
				if err := own.run(ctx, strings.ReplaceAll(l.beforeArrays, "{namespace}", schema)); err != nil {
					return 0, err
				}
			}
			return 0, newWriter(own, write, name, purpose.Options).run(ctx)
		}); err != nil {
		return 0, err
	}
	after, err := l.count(ctx, write.Table)
	return after - before, err
}

func (l *link) count(ctx context.Context, table string) (int64, error) {
	rows, err := l.Query(ctx, "SELECT COUNT(*) FROM "+table)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(rows[0][0].String, 10, 64)
}

// writer sends rows on one connection.
type writer struct {
	link    *link
	write   driver.Write
	options driver.BulkOptions
	method  method
	block   block
}

func newWriter(l *link, write driver.Write, name string, options driver.BulkOptions) *writer {
	w := &writer{
		link: l, write: write, options: options,
		method: &arrays{link: l, table: write.Table, options: options, limit: options.Size(bufferSize.Name)},
	}
	if name == byStatements {
		w.method = &statements{
			link: l, table: write.Table, options: options, limit: min(options.Size(bufferSize.Name), l.statementBytes),
		}
	}
	for _, field := range write.Fields {
		w.block.columns = append(w.block.columns, &cells{field: field})
	}
	for _, constant := range write.Constants {
		w.block.columns = append(w.block.columns, &cells{field: constant.Field})
	}
	return w
}

func (w *writer) run(ctx context.Context) error {
	if err := w.encodeConstants(); err != nil {
		return err
	}
	if err := sqltarget.Each(w.write, func(record arrow.RecordBatch) error { return w.add(ctx, record) }); err != nil {
		return err
	}
	return w.send(ctx, w.block.rows)
}

func (w *writer) encodeConstants() error {
	for i, constant := range w.write.Constants {
		if err := sqltarget.WithConstant(constant, func(column arrow.Array) error {
			w.block.columns[len(w.write.Fields)+i].constant = w.method.encoderOf(constant.Type, column)(nil, 0)
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) add(ctx context.Context, record arrow.RecordBatch) error {
	for i, field := range w.write.Fields {
		if err := w.link.check(field, record.Column(i), w.options); err != nil {
			return err
		}
		w.block.columns[i].source, w.block.columns[i].encode = record.Column(i),
			w.method.encoderOf(field.Type, record.Column(i))
	}
	mostRows := w.options.Count(batchSize.Name)
	for row := range int(record.NumRows()) {
		w.block.add(row)
		if rows := w.block.rows; rows > 1 && (rows > mostRows || w.method.overflows(&w.block, rows)) {
			if err := w.send(ctx, rows-1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) send(ctx context.Context, rows int) error {
	if rows == 0 {
		return nil
	}
	err := w.method.send(ctx, w.block.columns, rows)
	if said, ok := errors.AsType[*api.Error](err); ok && sqltarget.IsRefusal(err) && w.link.trouble(said) == nil {
		return w.rejection(said, w.culprit(ctx, rows))
	}
	w.block.shift(rows)
	return err
}

// culprit sends the rows again with fewer and fewer columns. The table is a scratch one, and about to be dropped.
func (w *writer) culprit(ctx context.Context, rows int) *cells {
	passes := func(columns []*cells) bool { return len(columns) == 0 || w.method.send(ctx, columns, rows) == nil }
	suspects, cleared := w.block.columns, len(w.block.columns) == 1
	for len(suspects) > 1 {
		first, second := suspects[:len(suspects)/2], suspects[len(suspects)/2:]
		if passes(first) {
			suspects, cleared = second, true
		} else {
			suspects, cleared = first, cleared || passes(second)
		}
	}
	// When nothing passes, the fault is not in the values.
	if !cleared || passes(suspects) {
		return nil
	}
	return suspects[0]
}

func (w *writer) rejection(said *api.Error, culprit *cells) error {
	failure := &driver.Error{
		Attribute: "target_table", What: w.link.rules.Product + " rejected a row", Cause: said,
		Fix: "Correct what the message names, or leave the row out with filter. Nothing of this commit was kept.",
	}
	if culprit != nil {
		failure.Attribute, failure.What = "column_types",
			fmt.Sprintf("%s rejected a value of column %q, of type %s", w.link.rules.Product, culprit.field.Name,
				w.link.rules.ColumnType(culprit.field))
		failure.Fix = "Give the column another type in column_types, correct the value in the source, " +
			"or leave its row out with filter. Nothing of this commit was kept."
	}
	return failure
}
