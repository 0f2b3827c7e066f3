package changes

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/memory"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqlsource"
	"terraform-provider-dataload/engine/internal/feed"
	"terraform-provider-dataload/engine/internal/pipeline"
	"terraform-provider-dataload/engine/internal/strategy"
)

// parts returns the reads of the waiting changes. It takes no values from the changes that the last copy came after,
// since that may have newer ones.
func (t *Table) parts() (parts []pipeline.Part, err error) {
	span, copiedAt := t.since(t.position), t.following.CopiedAt
	span.Nulls = driver.WithoutNulls
	if t.columns.lookup != nil {
		return t.lookups(span)
	}
	matches := t.log.Relation.Abilities().MatchKeys != nil
	if matches && copiedAt != "" && !t.columns.order.Before(copiedAt, t.columns.from(t.position)) {
		parts, err = t.lookups(feed.Narrow(span, driver.AtMost, copiedAt))
		span = feed.Narrow(span, driver.Above, copiedAt)
	}
	ordered := t.log.Query(span)
	ordered.Ordered = true
	return append(parts, recorded(t.schema, t.log.Relation, ordered, driver.Upserted)), err
}

// lookups reads the rows after it has read the changes, so that they are at least as new.
func (t *Table) lookups(span driver.Range) ([]pipeline.Part, error) {
	changes := t.log.Query(span)
	changes.Fields = t.keyFields()
	ordered := changes
	ordered.Ordered = true
	parts := []pipeline.Part{recorded(t.schema, t.log.Relation, ordered, strategy.Touched)}
	changed, err := t.log.Relation.Abilities().MatchKeys(changes)
	if err != nil {
		return nil, err
	}
	if filter := t.request.Selection.Filter; filter != "" {
		outside := changed + " AND CASE WHEN " + sqlsource.Enclose(filter) + " THEN 1 ELSE 0 END = 0"
		parts = append(parts, t.lookup(outside, driver.Query{Fields: t.keyFields()}, always(driver.Deleted)))
		changed += " AND " + sqlsource.Enclose(filter)
	}
	return append(parts, t.lookup(changed, t.schema.Query(driver.Range{}), always(driver.Upserted))), nil
}

// lookup reads the table's rows that pass a filter. It holds a connection only while it does.
func (t *Table) lookup(filter string, query driver.Query, operation operationOf) pipeline.Part {
	return pipeline.Part{Read: func(ctx context.Context, mem memory.Allocator, emit pipeline.Emit) error {
		relation, err := t.reopen(ctx, filter)
		if err != nil {
			return err
		}
		defer relation.Close()
		return asChanges(t.schema, relation, query, operation).Read(ctx, mem, emit)
	}}
}

// reopen sees the table as it is now, which is later than the change table was seen. The caller closes it.
func (t *Table) reopen(ctx context.Context, filter string) (driver.Relation, error) {
	selection := t.request.Selection
	selection.Filter = filter
	relation, err := t.request.Source.Source.Select(ctx, selection)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(relation.Describe().Columns, t.schema.Source.Columns, func(a, b driver.Column) bool {
		return a.Name == b.Name && a.Native == b.Native
	}) {
		relation.Close()
		return nil, &driver.Error{
			What: "The columns of " + t.table.Table + " changed as the load began", Fix: "Make a new plan.",
			Transient: true,
		}
	}
	return relation, nil
}
