//go:build cgo

package duckdb

import (
	"fmt"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltext"
)

var dialect = driver.Dialect{
	Product:     "DuckDB",
	FoldName:    sqltext.LowerASCII,
	Quote:       quote,
	Table:       quoteTable,
	TypeName:    typeName,
	Literal:     quoteValue,
	Text:        asText,
	Printed:     printedText,
	RowHash:     rowHash,
	Among:       among,
	MaxListed:   mostListed,
	Exact:       exact,
	NotDistinct: sqltext.NotDistinct,
	Bytewise:    func(expression string) string { return cast(expression, "VARCHAR") + ` COLLATE "binary"` },
	Finite:      finite,
	Isolated:    true,
}

func finite(expression string, t driver.Type) string {
	if !t.IsMoment() {
		return ""
	}
	return "isfinite(" + expression + ")"
}

func quote(name string) string { return sqltext.Name(name) }

func quoteSchema(schema string) string { return catalog + "." + quote(schema) }

func quoteTable(table driver.Name) string {
	return quoteSchema(table.Schema) + "." + quote(table.Table)
}

func quoteValue(t driver.Type, value string) string {
	switch {
	case t.Kind == driver.Text:
		return sqltext.Text(value)
	case t.IsExactNumber() && len(value) <= driver.MaxPrecision:
		// Bare, a number may lie outside the column's range. A longer one would become a double.
		return value
	}
	if common, beforeChrist := strings.CutSuffix(value, " BC"); beforeChrist {
		date, clock, _ := strings.Cut(common, " ")
		value = strings.TrimSpace(date + " (BC) " + clock)
	}
	return "CAST(" + sqltext.Text(value) + " AS " + typeName(t) + ")"
}

// asText prints a timestamp no finer than a cursor value, and a zoned one in UTC.
func asText(t driver.Type, expression string) string {
	switch {
	case t.Is(driver.Timestamp):
		expression = cast(expression, "TIMESTAMP")
	case t.Is(driver.Timestamptz):
		return "CASE WHEN isfinite(" + expression + ") THEN CAST(make_timestamp(epoch_us(" + expression +
			")) AS VARCHAR) || '+00' " +
			"ELSE CAST(" + expression + " AS VARCHAR) END"
	}
	return cast(expression, "VARCHAR")
}

// printedText makes strings of a list's items, since to_json would round decimals and leave NaN bare.
func printedText(t driver.Type, expression string) string {
	items := func(item string) string { return "list_transform(" + expression + ", lambda item: " + item + ")" }
	switch {
	case t.List && t.Kind == driver.JSON:
		return "'[' || array_to_string(" + items("coalesce(CAST(item AS VARCHAR), 'null')") + ", ',') || ']'"
	case t.List:
		return cast("to_json("+items(printedText(t.Element(), "item"))+")", "VARCHAR")
	case t.Is(driver.Binary):
		return "hex(" + expression + ")"
	}
	return asText(t, expression)
}

func cast(expression, native string) string { return "CAST(" + expression + " AS " + native + ")" }

// exact tells 1 day from 24 hours, and 0 from -0.
func exact(t driver.Type, expression string) string {
	switch {
	case t.Is(driver.Text):
		return exactBytes(expression)
	case t.Element().Is(driver.Interval, driver.Real, driver.Double, driver.JSON), t.List && t.Kind == driver.Text:
		return cast(expression, "VARCHAR")
	case t.List:
		// DuckDB 1.5 fails to plan an EXISTS that compares a bare list column, and nothing but other bare columns.
		return "[" + expression + "]"
	}
	return expression
}

// exactBytes is for text, whatever its collation, and for every type with no portable one. Only the
// JSON of a UNION names its member. DuckDB resolves typeof before it runs the statement.
func exactBytes(expression string) string {
	return fmt.Sprintf("encode(CASE WHEN contains(typeof(%[1]s), "+
		"'UNION(') THEN %[2]s || CAST(to_json(%[1]s) AS VARCHAR) ELSE %[2]s END)",
		expression, cast(expression, "VARCHAR"))
}
