package sqlsource

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltext"
)

// Unfit is a driver.RelationAbilities' Unfit, for a database whose ROUND and ABS are exact.
func (r *Relation[C]) Unfit(ctx context.Context, query driver.Query) ([]bool, error) {
	rows := r.Rows()
	tests, names := UnfitTests(query.Fields, rows.Reference)
	row, err := r.QueryRow(ctx, AnyUnfit(names, rows.Select(Aliased(tests, names), query)))
	return ParseUnfit(sqltext.Texts(row)), err
}

// UnfitTests writes for each field an expression that is 1 where its decimal type does not hold the value, and a name
// for it. Places do not count in a field that is rounded.
func UnfitTests(fields []driver.Field, reference func(column string) string) (tests, names []string) {
	for i, field := range fields {
		t, value := field.Type, reference(field.Name)
		greatest := strings.TrimSuffix(strings.Repeat("9", t.Precision-t.Scale)+"."+strings.Repeat("9", t.Scale), ".")
		condition := fmt.Sprintf("ABS(%s) > %s", value, greatest)
		if !field.Inexact.Rounds() {
			condition += fmt.Sprintf(" OR %[1]s <> ROUND(%[1]s, %d)", value, t.Scale)
		}
		tests = append(tests, "CASE WHEN "+condition+" THEN 1 ELSE 0 END")
		names = append(names, fmt.Sprintf("unfit_%d", i))
	}
	return tests, names
}

// Aliased is a select list that gives each expression its name.
func Aliased(expressions, names []string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = expressions[i] + " AS " + name
	}
	return strings.Join(list, ", ")
}

// AnyUnfit selects the greatest of each test that a SELECT has, or 0 where it has no rows.
func AnyUnfit(names []string, tested string) string {
	return "SELECT COALESCE(MAX(" + strings.Join(names, "), 0), COALESCE(MAX(") + "), 0) FROM (" + tested + ") tested"
}

// ParseUnfit reads the row of AnyUnfit.
func ParseUnfit(row []string) (unfit []bool) {
	for _, greatest := range row {
		unfit = append(unfit, greatest != "0")
	}
	return unfit
}
