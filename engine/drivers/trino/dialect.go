package trino

import (
	"slices"
	"strings"
	"unicode"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
	"terraform-provider-dataload/engine/driver/sqltext"
)

// newDialect is that of an Iceberg catalog. Its writes commit one statement at a time.
func (d *database) newDialect() driver.Dialect {
	return driver.Dialect{
		Product: product, BulkOptions: []driver.BulkOption{sqltarget.Timeout},
		NameFault: nameFault, TableFault: tableFault, FoldName: strings.ToLower, Quote: quote, Table: d.qualified,
		TypeName: typeName, Literal: quoteValue, Text: asText, Exact: exact,
		Printed: printedText, RowHash: rowHash, MaxHashed: mostHashed, MaxListed: mostListed,
		Bytewise:    func(expression string) string { return expression },
		NotDistinct: sqltext.NotDistinct,
		Warehouse: &driver.WarehouseDialect{
			Pulls: true, Merge: true, Overwrites: true, CountsRows: true, Retypes: retypes, Cast: cast,
			MatchedTwice: func(err error) bool { return isNamed(err, "MERGE_TARGET_ROW_MULTIPLE_MATCHES") },
		},
	}
}

func nameFault(name string) string {
	if strings.HasPrefix(name, "$") || strings.ContainsFunc(name, unicode.IsControl) {
		return "begins with $ or holds a control character"
	}
	return ""
}

func tableFault(name string) string {
	if strings.ContainsAny(name, `$/\`) {
		return "holds $, which names an Iceberg table's metadata, or a slash"
	}
	return ""
}

// quote writes a name in lower case, which is all that Trino has.
func quote(name string) string { return sqltext.Name(strings.ToLower(name)) }

func (d *database) qualified(table driver.Name) string {
	return quote(d.catalog) + "." + quote(table.Schema) + "." + quote(table.Table)
}

func quoteValue(t driver.Type, value string) string {
	switch {
	case t.Is(driver.Decimal):
		return "DECIMAL " + sqltext.Text(value)
	case t.IsExactNumber():
		return value
	case t.Is(driver.UUID):
		return "UUID " + sqltext.Text(value)
	case !t.IsMoment():
		return sqltext.Text(value)
	case strings.HasSuffix(value, " BC"):
		return "DATE '0000-01-01'" // a bound below every value
	case !strings.Contains(value, " "):
		return "DATE " + sqltext.Text(value)
	case t.Is(driver.Timestamptz):
		return "TIMESTAMP " + sqltext.Text(strings.TrimSuffix(value, "+00")+" UTC")
	}
	return "TIMESTAMP " + sqltext.Text(value)
}

func asText(t driver.Type, expression string) string { return value{expression, typeName(t)}.printed() }

// printedText makes strings of a list's items, since not every type has a cast to JSON.
func printedText(t driver.Type, expression string) string {
	switch {
	case !t.List:
		return asText(t, expression)
	case t.Kind == driver.JSON:
		return "'[' || array_join(" + expression + ", ',', 'null') || ']'"
	}
	return "json_format(CAST(transform(" + expression + ", item -> " + asText(t.Element(), "item") + ") AS json))"
}

// mostHashed keeps a hash within the 64 KB of one Java method, into which Trino compiles an expression.
const mostHashed = 200

// rowHash goes through JSON, since Trino's own hash of a row is the same for NULL and 0. It is a decimal, since a SUM
// of bigints would overflow.
func rowHash(fields []driver.Field, expressions []string) string {
	texts := make([]string, len(fields))
	for i, field := range fields {
		texts[i] = printedText(field.Type, expressions[i])
	}
	var arrays []string
	for chunk := range slices.Chunk(texts, mostArguments) {
		arrays = append(arrays, "ARRAY["+strings.Join(chunk, ", ")+"]")
	}
	return "CAST(from_big_endian_64(xxhash64(to_utf8(json_format(CAST(ARRAY[" + strings.Join(arrays, ", ") +
		"] AS json))))) AS decimal(38,0))"
}

// exact tells 0 from -0.
func exact(t driver.Type, expression string) string {
	if t.Is(driver.Real, driver.Double) {
		return asText(t, expression)
	}
	return expression
}

func retypes(from driver.TargetColumn, to driver.Field) bool {
	return from.Type.Is(driver.Integer) && to.Type.Is(driver.Bigint) ||
		from.Type.Is(driver.Real) && to.Type.Is(driver.Double) ||
		from.Type.Is(driver.Decimal) && to.Type.Is(driver.Decimal) && from.Type.Scale == to.Type.Scale &&
			from.Type.Precision < to.Type.Precision
}

func cast(expression string, from driver.Type, to driver.Field) string {
	if to.Type.Is(driver.Text) {
		return asText(from, expression)
	}
	return "CAST(" + expression + " AS " + typeName(to.Type) + ")"
}
