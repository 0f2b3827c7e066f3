package sqlcommit

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/commit"
	"terraform-provider-dataload/engine/internal/commit/sqlgen"
	"terraform-provider-dataload/engine/internal/strategy"
)

// hashList is the commit.Rows of a scope's hashes.
type hashList []int64

func (l hashList) Send(ctx context.Context, write driver.Write, loader commit.Loader) (int64, error) {
	const batchRows = 4096
	var taken atomic.Int64
	write.Next = func() (arrow.RecordBatch, error) {
		end := int(taken.Add(batchRows))
		if end-batchRows >= len(l) {
			return nil, io.EOF
		}
		builder := array.NewRecordBuilder(memory.DefaultAllocator, driver.Schema(write.Fields))
		defer builder.Release()
		builder.Field(0).(*array.Int64Builder).AppendValues(l[end-batchRows:min(end, len(l))], nil)
		return builder.NewRecordBatch(), nil
	}
	return loader(ctx, write)
}

func (hashList) Pull(context.Context, driver.Write, commit.Loader) (int64, error) {
	return 0, errors.New("a table whose rows are pulled holds no hashes")
}

func (w *writing) listHashes(ctx context.Context, hashes []int64) (err error) {
	if hashes == nil {
		return nil
	}
	fields := []driver.Field{driver.HashField}
	if w.hashes, err = w.in.Stage(ctx, fields); err != nil {
		return err
	}
	write := driver.Write{Table: w.hashes, Fields: fields}
	if w.table.Dialect.NeedsIndex {
		write.Index = fields
	}
	_, err = w.in.Load(ctx, write, hashList(hashes))
	return err
}

// scopeOf relies on the Stage having listed the same hashes.
func (w *writing) scopeOf(scope strategy.Scope) sqlgen.Scope {
	return sqlgen.Scope{Span: scope.Span, Hashes: w.hashes}
}

// count runs the pending statements, and then a query of one row of integers.
func (w *writing) count(ctx context.Context, query string) ([]int64, error) {
	if err := w.flush(ctx); err != nil {
		return nil, err
	}
	return Counts(ctx, w.in, query)
}

func (w *writing) refuseOutsiders(ctx context.Context) error {
	outsiders, err := w.count(ctx, w.table.CountOutsiders(w.stage, sqlgen.Scope{Hashes: w.hashes}))
	if err == nil && outsiders[0] > 0 {
		return strategy.ErrCompareWhole
	}
	return err
}

// findAbsent leaves absent empty if there are no such keys.
func (w *writing) findAbsent(ctx context.Context, o strategy.FindAbsent) error {
	absent, err := w.in.Stage(ctx, w.table.Key)
	if err != nil {
		return err
	}
	w.add(w.table.CollectAbsent(w.stage, absent, w.scopeOf(o.Scope)))
	keys, err := w.count(ctx, w.table.CountRows(absent))
	switch {
	case err != nil || keys[0] == 0:
		return err
	case o.Refusal != nil:
		return o.Refusal(keys[0])
	}
	w.absent = absent
	return nil
}

// track sums the rows that may be touched, for finish to sum them again. An edit to any other row is then not taken for
// the load's own work, even if it comes meanwhile, and an edit to one of these is noticed.
func (w *writing) track(ctx context.Context, o strategy.Track) error {
	part, allWritten, err := w.tracked(ctx, o)
	if err != nil {
		return err
	}
	if err := w.flush(ctx); err != nil {
		return err
	}
	var watch Watch
	if !allWritten {
		if watch, err = w.in.Watch(ctx, part); err != nil {
			return err
		}
	}
	rows := Counter{Querier: w.in, Table: w.table}
	before, err := rows.sumOf(ctx, part)
	w.finish = func() error {
		after, err := rows.sumOf(ctx, part)
		w.counts.Change = after.Minus(before)
		if err == nil && watch != nil {
			w.counts.Disturbed, err = watch(ctx)
		}
		return err
	}
	return err
}

// tracked chooses those rows. allWritten is set if the commit writes each of them, which undoes any edit.
func (w *writing) tracked(ctx context.Context, o strategy.Track) (_ sqlgen.Part, allWritten bool, err error) {
	scope := w.scopeOf(o.Scope)
	if added, stamped := w.table.Added(scope); o.OnlyAdds && stamped {
		return added, true, nil
	}
	if w.stage == "" || len(w.table.Key) == 0 {
		return w.table.Within(scope), false, nil
	}
	keys, err := w.in.Stage(ctx, w.table.Key)
	w.add(w.table.CollectKeys(w.stage, keys))
	if w.absent != "" {
		w.add(w.table.CollectKeys(w.absent, keys))
	}
	return w.table.WithKeys(keys), o.WritesAll, err
}

func (w *writing) refresh(o strategy.Refresh) {
	if len(o.Unfilled) > 0 || w.table.Draft != nil {
		w.add(w.table.Refresh(w.stage, o.Unfilled, o.Fresh)...)
		return
	}
	w.add(w.table.Rehash(w.stage))
	w.table.Rehashed = true
}

func (w *writing) reconcile(ctx context.Context, o strategy.Reconcile) error {
	paired, err := w.in.Stage(ctx, w.table.PairedFields())
	if err != nil {
		return err
	}
	scope := w.scopeOf(o.Scope)
	w.add(w.table.Pair(w.stage, paired, scope, o.Unfilled))
	counts, err := w.count(ctx, w.table.CountFates(paired))
	if err != nil {
		return err
	}
	fates := sqlgen.Fates(counts)
	if lost := fates[sqlgen.Lost]; lost > 0 && o.Refusal != nil {
		return o.Refusal(lost)
	}
	if o.Removes {
		w.counts.Deleted += fates[sqlgen.Lost]
	}
	w.add(w.table.Reconcile(paired, scope, fates, o.Removes, w.moment)...)
	return nil
}

func (w *writing) dropRepeats(ctx context.Context) error {
	spare, err := w.in.Spare(ctx, w.table.Name)
	w.add(w.table.DropRepeats(spare)...)
	return err
}
