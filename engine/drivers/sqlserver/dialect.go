package sqlserver

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
	"terraform-provider-dataload/engine/driver/sqltext"
	"terraform-provider-dataload/engine/driver/value/batch"
	"terraform-provider-dataload/engine/driver/value/literal"
	"terraform-provider-dataload/engine/drivers/internal/tsql"
)

const (
	product      = "SQL Server"
	maxNameUnits = 128
	maxColumns   = 1024
)

// The bulk options, besides those that the engine names.
const (
	batchSize        = "batch_size"
	tableLock        = "table_lock"
	keepNulls        = "keep_nulls"
	checkConstraints = "check_constraints"
	fireTriggers     = "fire_triggers"
)

var dialect = driver.Dialect{
	Product: product,
	Loader:  "bulk copy",
	BulkOptions: []driver.BulkOption{
		{Name: batchSize, Kind: driver.CountOption},
		{Name: tableLock, Kind: driver.ChoiceOption, Choices: []string{"auto", "true", "false"}, Default: "auto"},
		{Name: keepNulls, Kind: driver.SwitchOption, Default: "true"},
		{Name: driver.KeepIdentity, Kind: driver.SwitchOption, Default: "true"},
		{Name: checkConstraints, Kind: driver.SwitchOption, Default: "true"},
		{Name: fireTriggers, Kind: driver.SwitchOption, Default: "false"},
		sqltarget.Timeout,
	},
	MaxColumns:      maxColumns,
	NameFault:       nameFault,
	FoldName:        strings.ToLower,
	Quote:           quote,
	Table:           quoteTable,
	TypeName:        typeName,
	IndexedTypeName: indexedTypeName,
	Literal:         quoteValue,
	Text:            asText,
	Printed:         printedText,
	Neutral:         neutral,
	RowHash:         rowHash,
	Among:           among,
	MaxListed:       mostListed,
	Exact:           exact,
	LooseKeys:       true,
	NotDistinct:     sqltext.EqualOrBothNull,
	Count:           "COUNT_BIG",
	Limit:           "OFFSET 0 ROWS FETCH NEXT %d ROWS ONLY",
	NeedsIndex:      true,
	SharesWrites:    true,
	FixedIdentity:   true,

	LockWriters: func(table string) string { return "SELECT TOP (1) 1 FROM " + table + " WITH (TABLOCK, HOLDLOCK)" },

	FourDigitYears: true, LacksFloat: batch.IsNotFinite,
}

// units is the length of text as SQL Server counts it, in UTF-16.
func units(text string) (count int) {
	for _, char := range text {
		count += utf16.RuneLen(char)
	}
	return count
}

func nameFault(name string) string {
	switch {
	case units(name) > maxNameUnits:
		return fmt.Sprintf("is longer than the %d characters that SQL Server keeps", maxNameUnits)
	case strings.HasSuffix(name, " "):
		return "ends in a space, which SQL Server ignores"
	case strings.ContainsFunc(name, unicode.IsControl):
		return "holds a control character"
	}
	return ""
}

func quote(name string) string { return tsql.Quote(name) }

func quoteTable(table driver.Name) string { return quote(table.Schema) + "." + quote(table.Table) }

func quoteText(text string) string { return tsql.Text(text) }

// objectID is NULL for a table, named as SQL, that does not exist.
func objectID(table string) string { return "OBJECT_ID(" + quoteText(table) + ")" }

// momentOf reads a bound. One outside SQL Server's years, as lookback can make it, moves to their edge.
func momentOf(kind driver.Kind, value string) (time.Time, error) {
	micros, err := literal.ParseMoment(kind, []byte(value))
	return time.UnixMicro(min(max(micros, firstMoment.UnixMicro()), lastMoment.UnixMicro())).UTC(), err
}

// quoteMoment uses the forms that no language or date format reads differently.
func quoteMoment(kind driver.Kind, moment time.Time) string {
	switch kind {
	case driver.Date:
		return moment.Format("CONVERT(date, '2006-01-02')")
	case driver.Timestamptz:
		return "CONVERT(datetimeoffset(6), '" + moment.Format("2006-01-02T15:04:05.999999") + "+00:00')"
	default:
		return "CONVERT(datetime2(6), '" + moment.Format("2006-01-02T15:04:05.999999") + "')"
	}
}

func quoteValue(t driver.Type, value string) string {
	if t.IsExactNumber() {
		return value
	}
	moment, err := momentOf(t.Kind, value)
	switch {
	case !t.IsMoment() || err != nil:
		return quoteText(value)
	case t.Is(driver.Timestamp) && tsql.IsLegacyTick(moment) && moment.Nanosecond()%1e7 != 0:
		// Bare text takes the column's type. Beside a datetime2, a datetime's .007 would be .0066667.
		return moment.Format("'2006-01-02T15:04:05.000'")
	default:
		return quoteMoment(t.Kind, moment)
	}
}

// asText names a style wherever the default rounds. A position has no seventh digit, so that is left off.
func asText(t driver.Type, expression string) string {
	format := "CONVERT(nvarchar(max), %s)"
	switch {
	case t.Is(driver.Boolean):
		format = "CASE %s WHEN 1 THEN N'true' WHEN 0 THEN N'false' END"
	case t.Is(driver.Decimal):
		format = "CONVERT(nvarchar(50), %s, 2)"
	case t.Is(driver.Real, driver.Double):
		format = "CONVERT(nvarchar(50), CONVERT(float, %s), 3)"
	case t.Is(driver.Binary):
		format = "CONVERT(nvarchar(max), %s, 1)"
	case t.Is(driver.Date):
		format = "CONVERT(nvarchar(10), %s, 23)"
	case t.Is(driver.Time):
		format = "LEFT(CONVERT(nvarchar(50), %s, 121), 15)"
	case t.Is(driver.Timestamp):
		format = "LEFT(CONVERT(nvarchar(50), %s, 121), 26)"
	case t.Is(driver.Timestamptz):
		format = "LEFT(CONVERT(nvarchar(50), CONVERT(datetime2(7), SWITCHOFFSET(%s, '+00:00')), 121), 26) + N'+00'"
	case t.Is(driver.UUID):
		format = "LOWER(CONVERT(nvarchar(36), %s))"
	}
	return fmt.Sprintf(format, expression)
}

// printedText leaves the 0x off binary data.
func printedText(t driver.Type, expression string) string {
	if t.Is(driver.Binary) {
		return "CONVERT(nvarchar(max), " + expression + ", 2)"
	}
	return asText(t, expression)
}

// exact compares bytes. It adds one, since = ignores trailing zeros there as it does spaces in text.
func exact(t driver.Type, expression string) string {
	if t.List || t.Is(driver.Text, driver.JSON, driver.Binary) {
		return "(CONVERT(varbinary(max), " + expression + ") + 0x01)"
	}
	return expression
}
