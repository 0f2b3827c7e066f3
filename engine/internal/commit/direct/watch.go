package direct

import (
	"context"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/commit/sqlcommit"
	"terraform-provider-dataload/engine/internal/commit/sqlgen"
	"terraform-provider-dataload/engine/internal/strategy"
)

// writes counts the versions of rows that a transaction has added to its table, and removed from it.
type writes struct{ added, removed int64 }

func (w *writes) add(verb driver.Verb, rows int64) {
	if verb != driver.Delete {
		w.added += rows
	}
	if verb != driver.Insert {
		w.removed += rows
	}
}

// explain reports whether the writes can account for the hashes that some rows have gained and lost. A row that is
// written as it was shows in neither.
func (w writes) explain(gained, lost int64) bool {
	return gained+lost <= w.added+w.removed && gained-lost <= w.added-w.removed
}

// Watch notes the rows' hashes, to see later whether more of them have changed than the transaction has written. A
// target that cannot hash the table locks it instead.
func (t *transaction) Watch(ctx context.Context, part sqlgen.Part) (sqlcommit.Watch, error) {
	if t.table.Dialect.Isolated {
		return nil, nil
	}
	if t.table.LiveHash() == "" {
		return nil, t.lockWriters(ctx)
	}
	noted, err := t.Stage(ctx, []driver.Field{sqlgen.NotedHash})
	if err != nil {
		return nil, err
	}
	before := t.own
	_, err = t.Exec(ctx, t.table.NoteHashes(part, noted).Write)
	return func(ctx context.Context) (bool, error) {
		counts, err := sqlcommit.Counts(ctx, t, t.table.CountHashChanges(part, noted))
		own := writes{added: t.own.added - before.added, removed: t.own.removed - before.removed}
		return err == nil && !own.explain(counts[0], counts[1]), err
	}, err
}

// Guard prefers a lock, which costs nothing and lets the load end with the table right.
func (t *transaction) Guard(ctx context.Context, guard strategy.Guard) (err error) {
	if dialect := t.table.Dialect; guard.MayLock && dialect.LockWriters != nil {
		if err := t.lockWriters(ctx); err != nil || !dialect.LocksOnlyRows {
			return err
		}
	}
	if t.guard == nil {
		t.guard, err = t.Watch(ctx, "")
	}
	return err
}

func (t *transaction) lockWriters(ctx context.Context) (err error) {
	if lock := t.table.Dialect.LockWriters; lock != nil {
		_, err = t.Query(ctx, lock(t.table.SQL()))
	}
	return err
}
