package pgsql

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
)

// Dialect has the rules for names and comparisons in a target, however it is reached.
func Dialect() driver.Dialect {
	return driver.Dialect{
		MaxColumns:   1600,
		Row:          func(expressions []string) string { return "ROW(" + strings.Join(expressions, ", ") + ")" },
		MaxNameBytes: 63,
		NameFault:    nameFault,
		FoldName:     func(name string) string { return name },
		Text:         asText,
		Printed:      Printed,
		RowHash:      storedHash,
		Among:        joinedWith,
		MaxListed:    500_000,
		Exact:        exact,
		Bytewise:     func(expression string) string { return "(" + expression + `::text COLLATE "C")` },
		// Unlike IS NOT DISTINCT FROM, this can be hashed.
		NotDistinct: func(left, right string) string { return "ARRAY[" + left + "] = ARRAY[" + right + "]" },
		Finite:      Finite,
		// An adopted column may be citext, or have a collation that ignores case.
		LooseKeys: true,
	}
}

func nameFault(name string) string {
	if slices.Contains([]string{"ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"}, name) {
		return "is that of a system column in Postgres"
	}
	return ""
}

func asText(t driver.Type, expression string) string {
	if t.Is(driver.Timestamptz) {
		return fmt.Sprintf("((%s) AT TIME ZONE 'UTC')::text", expression)
	}
	return "(" + expression + ")::text"
}

// Printed is a target's Dialect.Printed. As text, it prints a column of any type as a source reads it for that: by the
// type's own output, which unlike a cast keeps the padding of a char(n) and adds no netmask to an inet.
func Printed(t driver.Type, expression string) string {
	switch {
	case t.List && t.Kind == driver.Decimal:
		return "to_json((" + expression + ")::numeric[])::text"
	case t.List:
		return "to_json(" + expression + ")::text"
	case t.Is(driver.Binary):
		return "encode(" + expression + ", 'hex')"
	case t.Is(driver.Decimal):
		return "(" + expression + ")::numeric::text" // it may be money
	case t.Is(driver.Text):
		return fmt.Sprintf("CASE WHEN pg_typeof(%[1]s) = 'boolean'::regtype THEN (%[1]s)::text "+
			"WHEN num_nonnulls(%[1]s) = 1 THEN format('%%s', %[1]s) END", expression)
	}
	return asText(t, expression)
}

// exact tells 1 day from 24 hours, 0 from -0 and 1.0 from 1.00, and serves the types that have no =.
func exact(t driver.Type, expression string) string {
	if t.IsMoment() ||
		t.Is(driver.Boolean, driver.Smallint, driver.Integer, driver.Bigint, driver.Time, driver.UUID, driver.Binary) {
		return expression
	}
	return "(" + expression + `::text COLLATE "C")`
}
