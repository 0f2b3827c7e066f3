package sqlgen

import (
	"slices"

	"terraform-provider-dataload/engine/driver"
)

const (
	// copyNumber tells identical rows apart, which makes a set of a multiset.
	copyNumber = "_dataload_copy"
	twin       = "_dataload_twin"
	isHeld     = "_dataload_held"
	heldCopies = "_dataload_held_copies"
)

func (t Table) partition(by []driver.Field) string {
	return "PARTITION BY " + list(t.alike("n", by))
}

func (t Table) numbered(selected []string, by []driver.Field, from string, conditions ...string) string {
	order := t.column("n", t.Cursor)
	if t.Draft != nil {
		order = t.exact("n", t.Cursor)
	}
	return "(SELECT " + list(selected) + ", ROW_NUMBER() OVER (" + t.partition(by) + " ORDER BY " + order + ") AS " +
		copyNumber + " FROM " + from + " n" + where(conditions...) + ")"
}

// occursIn holds for a row of table whose cursor value occurs among other's rows.
func (t Table) occursIn(table, other string, span driver.Range) string {
	return exists(other+" "+twin, t.within(twin, span), t.column(twin, t.Cursor)+" = "+t.column(table, t.Cursor))
}

// sharesCursor holds for the rows that may have a twin among other's. It only saves work, and is left out
// in a warehouse, which may refuse EXISTS beside OR.
func (t Table) sharesCursor(table, other string, span driver.Range) string {
	if t.Draft != nil {
		return ""
	}
	return "(" + t.column(table, t.Cursor) + " IS NULL OR " + t.occursIn(table, other, span) + ")"
}

// Append adds the staged rows, read from the given range, less one for each identical row that
// the table has already. It sorts the two sides together, since a join on every column is quadratic
// in some databases. Of identical rows the held ones come first, and as many read ones are their twins.
func (t Table) Append(stage string, span driver.Range) []Statement {
	columns, identical := list(t.columns("n", t.Columns)), t.partition(t.Columns)
	held := t.SQL()
	if t.Draft != nil && t.Draft.Way == ByRange {
		held = t.outcome()
	}
	both := "(SELECT " + columns + ", 0 AS " + isHeld + " FROM " + stage + " n" +
		where(t.sharesCursor("n", t.SQL(), span)) +
		" UNION ALL SELECT " + columns + ", 1 FROM " + held + " n" +
		where(t.within("n", span), t.sharesCursor("n", stage, span)) + ")"
	counted := "(SELECT " + columns + ", ROW_NUMBER() OVER (" + identical + " ORDER BY " + isHeld +
		" DESC) AS " + copyNumber +
		", SUM(" + isHeld + ") OVER (" + identical + ") AS " + heldCopies + " FROM " + both + " n)"
	statements := []Statement{t.insert(counted, "s."+copyNumber+" > 2 * s."+heldCopies)}
	if t.Draft != nil {
		return statements
	}
	return append(statements,
		t.insert(stage, t.column("s", t.Cursor)+" IS NOT NULL", "NOT "+t.occursIn("s", t.SQL(), span)))
}

// Refill gives the rows that were read again their values in fresh columns, which Append would
// otherwise take for a difference. Rows have no identity to update them by, so they pass
// through scratch, an empty table with all of the table's columns, unless there is a Draft.
func (t Table) Refill(stage, scratch string, span driver.Range, fresh []string) []Statement {
	older, _ := t.divided(fresh)
	all := t.everyField()
	values := each(all, func(field driver.Field) string {
		if !slices.Contains(fresh, field.Name) {
			return t.column("t", field)
		}
		return "CASE WHEN s." + copyNumber + " IS NULL THEN " + t.column("t", field) + " ELSE " +
			t.column("s", field) + " END"
	})
	names := namesOf(all)
	held := t.numbered(t.columns("n", all), older, t.SQL(), t.within("n", span), t.sharesCursor("n", stage, span))
	read := t.numbered(t.columns("n", t.Columns), older, stage, t.sharesCursor("n", t.SQL(), span))
	paired := held + " t LEFT JOIN " + read + " s ON " +
		and(t.identical("t", "s", older), "t."+copyNumber+" = s."+copyNumber)
	if t.Draft != nil {
		t.Draft.Way, t.Draft.Span = ByRange, span
		return []Statement{t.note(carried, names, values, paired, Nothing)}
	}
	return []Statement{
		{Write: t.insertInto(scratch, names, "SELECT "+list(values)+" FROM "+paired)},
		{Write: deleteFrom(t.SQL(), t.within("", span), t.sharesCursor(t.SQL(), stage, span))},
		{Write: t.insertInto(t.SQL(), names, "SELECT "+list(t.quoted("", names))+" FROM "+scratch)},
	}
}
