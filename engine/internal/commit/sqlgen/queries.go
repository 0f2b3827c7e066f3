package sqlgen

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

func (t Table) count(expression string) string {
	return cmp.Or(t.Dialect.Count, "COUNT") + "(" + expression + ")"
}

// Measure selects the row count and, where the target orders the cursor, its highest finite value.
func (t Table) Measure() string {
	if !t.CursorOrdered {
		return "SELECT " + t.count("*") + " FROM " + t.tested()
	}
	cursor := t.ordered("")
	if t.Dialect.Finite != nil && !t.orderedType().Is(driver.Text) {
		if finite := t.Dialect.Finite(cursor, t.Cursor.Type); finite != "" {
			cursor = "CASE WHEN " + finite + " THEN " + cursor + " END"
		}
	}
	return "SELECT " + t.count("*") + ", " + t.Dialect.Text(t.orderedType(), "MAX("+cursor+")") +
		" FROM " + t.tested()
}

// CountCurrent selects how many rows there are, closed versions and marked rows aside.
func (t Table) CountCurrent() string {
	return "SELECT " + t.count("*") + " FROM " + t.tested() + where(t.live(""))
}

// CountNulls selects, for each field, how many current rows of the table are NULL in it.
func (t Table) CountNulls(fields []driver.Field) string {
	return t.countNulls(t.tested(), fields) + where(t.live(""))
}

// CountNullKeys selects, for each column of the key, how many staged rows are NULL in it.
func (t Table) CountNullKeys(stage string) string { return t.countNulls(stage, t.Key) }

func (t Table) countNulls(from string, fields []driver.Field) string {
	return "SELECT " + list(each(fields, func(field driver.Field) string {
		return t.count("*") + " - " + t.count(t.column("", field))
	})) + " FROM " + from
}

func (t Table) texts(fields []driver.Field) []string {
	return each(fields, func(field driver.Field) string { return t.Dialect.Text(field.Type, t.column("t", field)) })
}

// SampleNulls selects the shown fields of a few current rows that are NULL in field.
func (t Table) SampleNulls(field driver.Field, shown []driver.Field, limit int) string {
	return Limited(t.Dialect, "SELECT "+list(t.texts(shown))+" FROM "+t.outcome()+" t"+
		where(t.live("t"), t.column("t", field)+" IS NULL")+" ORDER BY "+list(t.columns("t", shown)), limit)

}

// SampleDuplicates selects a few values of the fields that more than one current row has. As
// in a unique index, a row with a NULL among them repeats no other.
func (t Table) SampleDuplicates(fields []driver.Field, limit int) string {
	present := each(fields, func(field driver.Field) string { return t.column("t", field) + " IS NOT NULL" })
	shown := each(fields, func(field driver.Field) string {
		return "MIN(" + t.Dialect.Text(field.Type, t.column("t", field)) + ")"
	})
	return Limited(t.Dialect, fmt.Sprintf("SELECT %s FROM %s t%s GROUP BY %[4]s HAVING COUNT(*) > 1 ORDER BY %[4]s",
		list(shown), t.outcome(), where(append(present, t.live("t"))...), t.grouping("t", fields)), limit)

}

// CountAltered selects how many values of an exact number would not survive a conversion to another.
func (t Table) CountAltered(field driver.Field, to driver.Type) string {
	highest := cmp.Or(strings.Repeat("9", to.Precision-to.Scale), "0") + "." + strings.Repeat("9", to.Scale)
	lowest := "-" + highest
	if bits := map[driver.Kind]int{driver.Smallint: 16, driver.Integer: 32, driver.Bigint: 64}[to.Kind]; bits > 0 {
		limit := int64(math.MaxInt64) >> (64 - bits)
		highest, lowest = fmt.Sprint(limit), fmt.Sprint(-limit-1)
	}
	return fmt.Sprintf("SELECT %s FROM %s WHERE ROUND(%[3]s, %d) <> %[3]s OR %[3]s NOT BETWEEN %[5]s AND %[6]s",
		t.count("*"), t.SQL(), t.column("", field), to.Scale, lowest, highest)
}

// Limited ends a query that has an ORDER BY.
func Limited(d *driver.Dialect, query string, rows int) string {
	return query + " " + fmt.Sprintf(cmp.Or(d.Limit, "LIMIT %d"), rows)
}
