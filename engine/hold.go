package engine

import (
	"context"
	"errors"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/commit"
	"terraform-provider-dataload/engine/internal/feed/changes"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/ownership"
	"terraform-provider-dataload/engine/internal/run"
	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/engine/plan/text"
)

// Outage says which of a table's databases are known to be down, so that nothing need wait for them again.
type Outage struct{ Source, Target bool }

// Hold makes a plan of an error from planning a table whose settings are known to be right, so that the caller can go
// on with its other tables.
func (e *Engine) Hold(ctx context.Context, table plan.Table, failure *driver.Error, down Outage) *plan.Plan {
	held := &plan.Held{Trouble: plan.TroubleOf(failure)}
	if failure.NoTable && failure.Attribute == "table" {
		held.Why = "It was dropped or renamed, or this user may no longer see it."
		held.Fix = "If it is gone for good, remove this resource, or under for_each add the name to the source's " +
			"exclude. Its on_destroy then says whether " + table.Target().String() + " stays."
	}
	if changes.HasStream(table) {
		held.Slot = e.slotCost(ctx, table, down)
	}
	proposal := &plan.Plan{Table: table, Action: plan.Hold, Held: held, Effects: []plan.Effect{{Kind: plan.HoldTable}}}
	proposal.Lines = text.Lines(proposal)
	return proposal
}

// slotCost says as much as the databases that answer can tell.
func (e *Engine) slotCost(ctx context.Context, table plan.Table, down Outage) *plan.SlotCost {
	var entry *ledger.Entry
	if !down.Target {
		err := e.inspect(ctx, table.Source.To, func(target commit.Reader) error {
			existing, err := target.Table(ctx, table.Target())
			entry = existing.Entry
			return err
		})
		if err == nil && entry == nil {
			return nil
		}
	}
	var source driver.Abilities
	if !down.Source {
		source, _ = e.source(table.Source.From)
	}
	return changes.SlotCost(ctx, source.Log, table, entry)
}

// refuse applies a plan that holds its table.
func (e *Engine) refuse(ctx context.Context, proposal *plan.Plan, report commit.Report) (plan.Result, error) {
	failure := proposal.Held.Err()
	e.recordRefusal(ctx, proposal.Settings(), failure, report)
	return plan.Result{}, failure
}

// recordRefusal adds a load that could not begin to the history, unless the table is another state's by now.
func (e *Engine) recordRefusal(ctx context.Context, table plan.Table, failure error, report commit.Report) {
	err := func() error {
		target, err := e.target(ctx, table.Source.To)
		if err != nil {
			return err
		}
		session, err := target.Connect(ctx, report)
		if err != nil {
			return err
		}
		defer func() { _ = session.Close() }()
		existing, err := session.Table(ctx, table.Target())
		if err != nil {
			return err
		}
		finder := ownership.Finder{Reader: session, Dialect: target.Traits().Dialect}
		if existing.Entry != nil && finder.CheckOrigin(ctx, table, nil, existing, e.likelyOrigin(ctx, table)) != nil {
			return nil
		}
		journal := run.NewJournal(table, e.options.Version)
		defer journal.Close()
		return journal.Refuse(ctx, session, e.scrub(failure))
	}()
	if err != nil && ctx.Err() == nil {
		report.Warn("the failure could not be recorded in the history: " + summaryOf(e.scrub(err).Error()))
	}
}

// likelyOrigin goes by the address alone if the source cannot be asked.
func (e *Engine) likelyOrigin(ctx context.Context, table plan.Table) func() (ledger.Origin, error) {
	return func() (ledger.Origin, error) {
		source, _ := e.source(table.Source.From)
		origin, _ := ownership.OriginOf(ctx, table.Source.From, source)
		return origin, nil
	}
}

// lastFailure is the warning for a table whose last load failed, if it did.
func lastFailure(ctx context.Context, target commit.Reader, table plan.Table) ([]plan.Warning, error) {
	filter := ledger.LoadFilter{Owner: ledger.OwnerOf(table), Target: table.Target(), Newest: 1}
	loads, err := target.Ledger(table.Target().Schema).Loads(ctx, filter)
	if err != nil || len(loads) == 0 || loads[0].Status != plan.Failed {
		return nil, err
	}
	return []plan.Warning{{Kind: plan.LastLoadFailed, Detail: summaryOf(loads[0].Error), Reviewed: true}}, nil
}

// summaryOf is an error's first sentence. The others may repeat values of rows, which a review must not.
func summaryOf(message string) string {
	summary, _, _ := strings.Cut(message, ". ")
	return strings.TrimSuffix(summary, ".")
}

// IsUnreadable reports whether a source has refused to open a table, and would whatever its other settings were.
func IsUnreadable(err error) bool {
	failure, explained := errors.AsType[*driver.Error](err)
	return explained && !failure.Transient && (failure.Attribute == "table" || failure.Attribute == "row_security")
}
