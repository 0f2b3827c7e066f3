package target

import (
	"math"
	"regexp"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltext"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// sqlite has no schemas, so the schema is part of a table's one name.
var sqlite = dialect{
	rules: driver.Dialect{
		Product: "SQLite", FoldName: sqltext.LowerASCII, Quote: sqltext.Name,
		Table: func(name driver.Name) string { return sqltext.Name(name.Schema + "." + name.Table) },
		Exact: exactText("(@ COLLATE BINARY)"), LooseKeys: true, NotDistinct: operator("IS"),
		MaxColumns: 2000,
		MaxListed:  40_000, // a statement may be limited to a million bytes
		Bytewise:   func(expression string) string { return sqltext.Fill("(@ COLLATE BINARY)", expression) },
	},
	can:      driver.WarehouseDialect{CountsRows: true, DeletesByList: true, RanksByWindow: true},
	reported: regexp.MustCompile(`(?i)sqlite`),
	types: types{
		homes: map[driver.Kind]home{
			driver.Boolean: {
				name: "BOOLEAN", bound: api.Bigint, printed: "CASE @ WHEN 1 THEN 'true' WHEN 0 THEN 'false' END",
			},
			driver.Smallint: {name: "SMALLINT", bound: api.Bigint}, driver.Integer: {name: "INT", bound: api.Bigint},
			driver.Bigint: {name: "BIGINT", bound: api.Bigint},
			// With TEXT in its type, a column does not round a number to a float.
			driver.Decimal: {name: "DECIMAL_TEXT(%d,%d)"},
			driver.Real:    {name: "REAL", bound: api.Double, printed: sqliteFloat},
			driver.Double:  {name: "DOUBLE", bound: api.Double, printed: sqliteFloat},
			driver.Text:    {name: "TEXT"},
			driver.Binary: {
				name: "BLOB", bound: api.Varbinary, printed: "CASE WHEN @ IS NOT NULL THEN lower(hex(@)) END",
			},
			driver.Date: {name: "DATE", literal: quoted}, driver.Time: {name: "TIME"},
			driver.Timestamp:   {name: "TIMESTAMP", literal: quoted},
			driver.Timestamptz: {name: "TIMESTAMPTZ", literal: quoted},
		},
		readsAs: map[string]driver.Kind{
			"boolean": driver.Boolean, "smallint": driver.Smallint, "int": driver.Integer, "integer": driver.Bigint,
			"bigint":       driver.Bigint,
			"decimal_text": driver.Decimal, "real": driver.Real, "double": driver.Double, "float": driver.Double,
			"text": driver.Text, "varchar": driver.Text,
			"blob": driver.Binary, "date": driver.Date, "time": driver.Time, "timestamp": driver.Timestamp,
			"datetime": driver.Timestamp, "timestamptz": driver.Timestamptz,
		},
		casts: map[driver.Kind]string{driver.Timestamp: "@ || ' 00:00:00'"},
	},
	values: values{
		decimalsAreText: true,
		lacks:           func(number float64) bool { return math.IsNaN(number) || number == 0 && math.Signbit(number) },
	},
	catalog: catalog{
		columns: `SELECT name, coalesce(nullif(type, ''), 'BLOB'), CASE WHEN "notnull" THEN 'NO' END, ` +
			`CASE WHEN dflt_value IS NULL AND NOT (pk AND type LIKE 'integer') THEN 'NO' END,
		CASE WHEN hidden THEN 'YES' END FROM pragma_table_xinfo({schema} || '.' || {table}) ORDER BY cid`,
		tables: "SELECT substr(name, length({schema}) + 2) FROM sqlite_master WHERE type = 'table' AND " +
			"lower(substr(name, 1, length({schema}) + 1)) = {schema} || '.'",
		// An index or a trigger keeps a column from being dropped too.
		views: `SELECT '', name || CASE type WHEN 'index' THEN ' (an index)' ` +
			`WHEN 'trigger' THEN ' (a trigger)' ELSE '' END, sql
		FROM sqlite_master WHERE type <> 'table' AND sql IS NOT NULL ORDER BY name`,
		bindsViews: true,
		cascades: func(d *dialect, table driver.Name) string {
			return d.fill(
				`SELECT '', m.name FROM sqlite_master m, pragma_foreign_key_list(m.name) f, pragma_foreign_keys
		WHERE foreign_keys AND m.type = 'table' AND lower(f."table") = {schema} || '.' || {table} `+
					`AND on_delete NOT IN ('NO ACTION', 'RESTRICT')`, table)
		},
	},
	definitions: definitions{empties: "DELETE FROM {name}", renamesWhole: true},
	quoteText:   sqltext.Text,
	// A transaction that first reads would fail at its first write, without waiting.
	begins:     "BEGIN IMMEDIATE",
	now:        "SELECT CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)",
	oneAtATime: true,
	// SQLite rounds some floats that it reads from a literal.
	methods: []string{byArrays}, loopsOverArrays: true, misreadsBinaryArrays: true,
}

const sqliteFloat = "nullif(quote(@), 'NULL')"
