package engine

import (
	"context"

	"terraform-provider-dataload/engine/internal/commit"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/queue"
	"terraform-provider-dataload/engine/plan"
)

// Loads returns up to limit of a source's loads, newest first. With table set, only that table's.
func (e *Engine) Loads(ctx context.Context, source plan.Source, table string, limit int) (loads []plan.Load, _ error) {
	filter := ledger.LoadFilter{Owner: ledger.Owner{Source: source.Name, Table: table}, Newest: limit}
	err := e.inspect(ctx, source.To, func(target commit.Reader) (err error) {
		loads, err = target.Ledger(source.TargetSchema()).Loads(ctx, filter)
		return err
	})
	return loads, e.scrub(err)
}

// LoadedTables returns the names, as in plan.Table, of those that the target has from a source.
func (e *Engine) LoadedTables(ctx context.Context, source plan.Source) (map[string]bool, error) {
	loaded := map[string]bool{}
	err := e.inspect(ctx, source.To, func(target commit.Reader) error {
		entries, err := target.Ledger(source.TargetSchema()).Entries(ctx, ledger.EntryFilter{Source: source.Name})
		for _, entry := range entries {
			loaded[entry.Owner.Table] = true
		}
		return err
	})
	return loaded, e.scrub(err)
}

// inspect lends a target for as long as some work takes.
func (e *Engine) inspect(ctx context.Context, to plan.Connection, work func(commit.Reader) error) error {
	target, err := e.target(ctx, to)
	if err != nil {
		return err
	}
	return e.queue.Do(ctx, queue.Others, func() error {
		reader, err := target.Inspect(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = reader.Close() }()
		return work(reader)
	})
}
