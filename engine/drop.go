package engine

import (
	"context"
	"fmt"

	"terraform-provider-dataload/engine/internal/commit"
	"terraform-provider-dataload/engine/internal/feed/changes"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/ownership"
	"terraform-provider-dataload/engine/internal/queue"
	"terraform-provider-dataload/engine/internal/schema"
	"terraform-provider-dataload/engine/plan"
)

// Drop removes a table's target with its rows, and keeps its history. It needs no source, and does what Leave does. It
// reports false, and changes nothing, when what exists there is not this table's own.
func (e *Engine) Drop(ctx context.Context, table plan.Table) (dropped bool, warnings []string, err error) {
	report, collected := e.newReport()
	dropped, err = e.drop(ctx, table, report)
	return dropped, collected(), e.scrub(err)
}

func (e *Engine) drop(ctx context.Context, table plan.Table, report commit.Report) (bool, error) {
	target, err := e.target(ctx, table.Source.To)
	if err != nil {
		return false, err
	}
	e.leave(ctx, table, report)
	var dropped bool
	err = e.queue.Do(ctx, queue.Others, func() (err error) {
		dropped, err = dropOwned(ctx, target, table, report)
		return err
	})
	return dropped, err
}

func dropOwned(ctx context.Context, target commit.Target, table plan.Table, report commit.Report) (bool, error) {
	if owned, err := owns(ctx, target, table); !owned {
		return false, err
	}
	locked, err := lock(ctx, target, ownership.Request{Claim: commit.Claim{Table: table, Drops: true}, Report: report})
	if err != nil {
		return false, err
	}
	defer locked.Release()
	if err := locked.Drop(ctx); err != nil {
		return false, err
	}
	return true, locked.ClearLeftovers(ctx)
}

// owns looks without writing, so that dropping from a missing database does not create it.
func owns(ctx context.Context, target commit.Target, table plan.Table) (bool, error) {
	reader, err := target.Inspect(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = reader.Close() }()
	return ownership.Finder{Reader: reader, Dialect: target.Traits().Dialect}.Owns(ctx, table)
}

// Leave gives up what the source keeps for a table: it takes the table out of its replication stream, and drops the
// stream after its last table. The target's rows stay. What it cannot do is a warning with the statements to run by
// hand.
func (e *Engine) Leave(ctx context.Context, table plan.Table) (warnings []string) {
	report, collected := e.newReport()
	e.leave(ctx, table, report)
	return collected()
}

func (e *Engine) leave(ctx context.Context, table plan.Table, report commit.Report) {
	if !changes.HasStream(table) {
		return
	}
	if err := e.queue.Do(ctx, queue.Others, func() error { return e.leaveStream(ctx, table, report) }); err != nil {
		e.streams(report).WarnOfUnknown(table, err)
	}
}

func (e *Engine) leaveStream(ctx context.Context, table plan.Table, report commit.Report) error {
	target, err := e.target(ctx, table.Source.To)
	if err != nil {
		return err
	}
	// Looking first keeps a missing database from being created.
	view := &targetView{target: target}
	existing, err := view.locate(ctx, table, nil)
	view.release()
	switch entry := existing.Entry; {
	case err != nil:
		return err
	case entry == nil:
		return fmt.Errorf("it has no record of %s", table.Target())
	case entry.Stream().Name == "", ownership.TakenOver(table, existing):
		return nil
	case !existing.Exists() && entry.Owner != ledger.OwnerOf(table):
		return nil
	}
	locked, err := lock(ctx, target, ownership.Request{Claim: commit.Claim{Table: table}, Report: report})
	if err != nil {
		return err
	}
	defer locked.Release()
	if err := locked.Unfollow(ctx); err != nil {
		return err
	}
	err = locked.ClearLeftovers(ctx)
	e.streams(report).Advance(ctx, table.Source.From, locked, *existing.Entry.Progress.Following)
	return err
}

// leaveFormerTarget takes a table out of its former target's stream, after a load into another database than before.
// existing is what that one had.
func (e *Engine) leaveFormerTarget(
	ctx context.Context, proposal *plan.Plan, existing schema.ExistingTable, report commit.Report,
) {
	before := proposal.Before
	if before != nil && before.Source.To != proposal.Table.Source.To && existing.Entry.Stream().Name == "" {
		e.leave(ctx, *before, report)
	}
}
