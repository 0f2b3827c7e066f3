package mysql

import (
	"strings"
	"unicode/utf8"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
	"terraform-provider-dataload/engine/driver/sqltext"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/drivers/internal/mysqltext"
)

const (
	product           = "MySQL"
	maxNameCharacters = 64
)

// The choices of duplicateAction.
const (
	failOnDuplicates  = "error"
	ignoreDuplicates  = "ignore"
	replaceDuplicates = "replace"
)

var duplicateAction = driver.BulkOption{
	Name: "duplicate_action", Kind: driver.ChoiceOption, Default: failOnDuplicates,
	Choices: []string{failOnDuplicates, ignoreDuplicates, replaceDuplicates},
}

var dialect = driver.Dialect{
	Product:     product,
	Loader:      "LOAD DATA",
	BulkOptions: []driver.BulkOption{duplicateAction, sqltarget.Timeout},
	NameFault:   nameFault,
	FoldName:    strings.ToLower,
	Quote:       quote,
	Table:       quoteTable,
	TypeName:    typeName,
	Literal:     quoteValue,
	Text:        asText,
	Printed:     printedText,
	RowHash:     rowHash,
	Among:       storedHashing.Among,
	MaxListed:   storedHashing.MaxListed,
	Exact:       exact,
	Bytewise:    func(expression string) string { return "CAST(" + mysqltext.AsUTF8(expression) + " AS BINARY)" },
	NotDistinct: func(left, right string) string { return left + " <=> " + right },
	// LOCK TABLES would commit.
	LockWriters:   func(table string) string { return "SELECT COUNT(*) FROM " + table + " FOR UPDATE" },
	LocksOnlyRows: true,

	MaxColumns: maxColumns, Overflows: overflows, SchemaIsDatabase: true,
	LooseKeys: true, JoinsInWrites: true, NeedsIndex: true, SharesWrites: true, DDLCommits: true,

	FourDigitYears: true, LacksFloat: batch.IsNotFinite,
}

func nameFault(name string) string {
	switch {
	case utf8.RuneCountInString(name) > maxNameCharacters:
		return "is longer than the 64 characters that MySQL allows"
	case strings.TrimRight(name, " \t\n\v\f\r") != name:
		return "ends in a space"
	case strings.ContainsFunc(name, func(char rune) bool { return char > 0xFFFF }):
		return "has a character, such as an emoji, that MySQL allows in no name"
	}
	return ""
}

func quote(name string) string { return sqltext.Backticked(name) }

func quoteTable(name driver.Name) string { return quote(name.Schema) + "." + quote(name.Table) }

// textEscapes rely on the session's sql_mode.
var textEscapes = strings.NewReplacer(`'`, `''`, `\`, `\\`, "\x00", `\0`)

func quoteText(text string) string { return "'" + textEscapes.Replace(text) + "'" }

// named is the condition for a table in two columns of a catalog.
func named(schemaColumn, tableColumn string, table driver.Name) string {
	return schemaColumn + " = " + quoteText(table.Schema) + " AND " + tableColumn + " = " + quoteText(table.Table)
}

// quoteValue writes a value as a literal. It leaves a number bare, since quoted it would be compared as a double.
func quoteValue(t driver.Type, value string) string {
	switch {
	case t.IsExactNumber():
		return value
	case !t.IsMoment():
		return quoteText(value)
	case strings.HasSuffix(value, " BC"):
		return "DATE'0000-01-01'" // a bound below every value
	case !strings.Contains(value, " "):
		return "DATE" + quoteText(value)
	}
	return "TIMESTAMP" + quoteText(strings.TrimSuffix(value, "+00"))
}

// asDouble is for printing: the server gives a FLOAT only six digits.
func asDouble(expression string) string { return "(" + expression + " * 1e0)" }

func asText(t driver.Type, expression string) string {
	switch {
	case t.Is(driver.Binary):
		return "HEX(" + expression + ")"
	case t.Is(driver.Real):
		expression = asDouble(expression)
	case t.Is(driver.Boolean, driver.Smallint, driver.Integer, driver.Bigint):
		expression += " + 0" // a BIT would print as bytes
	}
	return mysqltext.AsUTF8(expression)
}

func printedText(t driver.Type, expression string) string {
	if t.Is(driver.Decimal) && t.Scale == 0 {
		expression += " + 0" // a BIT(64) would print as bytes
	}
	return asText(t, expression)
}

// exact hashes what may be long, since the server sorts and groups by the first max_sort_length bytes.
func exact(t driver.Type, expression string) string {
	switch {
	case t.Is(driver.Binary):
		return "UNHEX(SHA2(" + expression + ", 256))"
	case t.List || t.Is(driver.Text, driver.JSON):
		return "UNHEX(SHA2(" + mysqltext.AsUTF8(expression) + ", 256))"
	case t.Is(driver.Real, driver.Double):
		return mysqltext.AsUTF8(asDouble(expression)) // 0 is not -0
	case t.Is(driver.Time):
		return mysqltext.AsUTF8(expression) // MySQL's windows mistake a NULL time for midnight
	}
	return expression
}
