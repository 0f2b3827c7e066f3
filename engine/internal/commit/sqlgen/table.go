// Package sqlgen writes each strategy's statements once, for any dialect. It runs nothing.
package sqlgen

import (
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/schema"
)

// Table writes the statements for one target table.
type Table struct {
	Dialect *driver.Dialect
	schema.Layout
	// Constants are the values of the Stamps in the rows that a commit writes.
	Constants []driver.Constant
	// AllChanged is set when no staged row is one that was read before, which spares comparing them.
	AllChanged bool
	// Rehashed is set once a live row has its staged row's hash exactly if it has its values.
	Rehashed bool
	// Draft is set when the statements are to leave the table alone, and write their outcome there.
	Draft *Draft
}

// SQL is the table's quoted name.
func (t Table) SQL() string { return t.Dialect.Table(t.Name) }

func (t Table) column(table string, field driver.Field) string {
	if table == "" {
		return t.Dialect.Quote(field.Name)
	}
	return table + "." + t.Dialect.Quote(field.Name)
}

func each(fields []driver.Field, write func(driver.Field) string) []string {
	written := make([]string, len(fields))
	for i, field := range fields {
		written[i] = write(field)
	}
	return written
}

func (t Table) columns(table string, fields []driver.Field) []string {
	return each(fields, func(field driver.Field) string { return t.column(table, field) })
}

func list(items ...[]string) string { return strings.Join(slices.Concat(items...), ", ") }

// and joins the conditions that are not empty.
// and puts a long list in groups, since each AND is a level of the expression and SQLite allows 1,000.
func and(conditions ...string) string {
	const longestChain = 200
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(c string) bool { return c == "" })
	if len(conditions) <= longestChain {
		return strings.Join(conditions, " AND ")
	}
	var groups []string
	for group := range slices.Chunk(conditions, longestChain) {
		groups = append(groups, "("+and(group...)+")")
	}
	return and(groups...)
}

func where(conditions ...string) string {
	if condition := and(conditions...); condition != "" {
		return " WHERE " + condition
	}
	return ""
}

func exists(from string, conditions ...string) string {
	return "EXISTS (SELECT 1 FROM " + from + where(conditions...) + ")"
}

func (t Table) isLoose(field driver.Field) bool {
	return t.Dialect.LooseKeys && field.Type.Is(driver.Text, driver.JSON, driver.Binary)
}

// sameKey always has the plain comparison, which an index can serve.
func (t Table) sameKey(left, right string) string {
	return and(each(t.Key, func(field driver.Field) string {
		same := t.column(left, field) + " = " + t.column(right, field)
		if t.isLoose(field) {
			same += " AND " + t.exact(left, field) + " = " + t.exact(right, field)
		}
		return same
	})...)
}

// grouping keeps apart the values that sameKey does.
func (t Table) grouping(table string, fields []driver.Field) string {
	return list(each(fields, func(field driver.Field) string {
		if t.isLoose(field) {
			return t.exact(table, field)
		}
		return t.column(table, field)
	}))
}

// ordered is the cursor as the source sorts it.
func (t Table) ordered(table string) string {
	cursor := t.column(table, t.Cursor)
	if t.Cursor.Type.Is(driver.UUID) {
		cursor = t.Dialect.Text(t.Cursor.Type, cursor)
	}
	if t.orderedType().Is(driver.Text) && t.Dialect.Bytewise != nil {
		return t.Dialect.Bytewise(cursor)
	}
	return cursor
}

// orderedType is the type of ordered. A UUID is sorted as its text, since targets store and sort UUIDs in different
// ways, and Postgres has no MAX of them.
func (t Table) orderedType() driver.Type {
	if t.Cursor.Type.Is(driver.UUID) {
		return driver.Type{Kind: driver.Text}
	}
	return t.Cursor.Type
}

func (t Table) exact(table string, field driver.Field) string {
	return t.Dialect.Exact(field.Type, t.column(table, field))
}

func (t Table) exacts(table string, fields []driver.Field) []string {
	return each(fields, func(field driver.Field) string { return t.exact(table, field) })
}

// alike is the exacts by which a window finds identical rows. Each counts as a column of the query, beside the table's.
func (t Table) alike(table string, fields []driver.Field) []string {
	exacts := t.exacts(table, fields)
	if t.Dialect.Row != nil && len(fields)+len(t.everyField()) > t.Dialect.MaxColumns {
		return []string{t.Dialect.Row(exacts)}
	}
	return exacts
}

func (t Table) identical(left, right string, fields []driver.Field) string {
	return and(each(fields, func(field driver.Field) string {
		return "(" + t.Dialect.NotDistinct(t.exact(left, field), t.exact(right, field)) + ")"
	})...)
}

// truthOf is 1 where a condition holds, and otherwise 0.
func truthOf(condition string) string { return "CASE WHEN " + condition + " THEN 1 ELSE 0 END" }

// onceMatched hides a condition on two rows from the join that matches them by key. A database would otherwise hash its
// every column too, for every row of the table. One that needs no index does that faster than the subquery it gets.
func (t Table) onceMatched(condition string) string {
	if condition == "" || t.Draft == nil && !t.Dialect.NeedsIndex {
		return condition
	}
	return truthOf(condition) + " = 1"
}

// current is the condition that leaves out closed versions.
func (t Table) current(table string) string {
	if !t.Versioned {
		return ""
	}
	return t.column(table, schema.ValidTo) + " IS NULL"
}

// within selects a range of the cursor. It selects every row where the target cannot order it.
func (t Table) within(table string, span driver.Range) string {
	if !t.CursorOrdered {
		return ""
	}
	cursor := t.column(table, t.Cursor)
	bounds := make([]string, len(span.Bounds))
	for i, bound := range span.Bounds {
		bounds[i] = t.ordered(table) + " " + string(bound.Is) + " " + t.Dialect.Literal(t.orderedType(), bound.Value)
	}
	switch {
	case span.Nulls == driver.WithoutNulls:
		return and(append(bounds, cursor+" IS NOT NULL")...)
	case len(bounds) == 0:
		return ""
	default:
		return "(" + and(bounds...) + " OR " + cursor + " IS NULL)"
	}
}
