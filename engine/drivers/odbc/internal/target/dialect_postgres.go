package target

import (
	"regexp"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltext"
	"terraform-provider-dataload/engine/drivers/internal/pgsql"
)

const postgresTable = `(SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = {schema} AND c.relname = {table} AND c.relkind IN ('r', 'p', 'v', 'm', 'f'))`

var postgres = dialect{
	rules: func() driver.Dialect {
		rules := pgsql.Dialect()
		// Under the native driver's name, values would arrive in Postgres's binary form.
		rules.Product, rules.Quote = "PostgreSQL", sqltext.Name
		rules.Printed = func(t driver.Type, expression string) string {
			if t.List { // stored as its JSON
				t = driver.Type{Kind: driver.Text}
			}
			return pgsql.Printed(t, expression)
		}
		return rules
	}(),
	can: driver.WarehouseDialect{
		Merge: true, CountsRows: true, Retypes: func(driver.TargetColumn, driver.Field) bool { return true },
	},
	reported: regexp.MustCompile(`(?i)postgresql`), identify: "SELECT version()", mergesFrom: 15,
	types: types{
		homes: map[driver.Kind]home{
			driver.Boolean: {name: "boolean", literal: "@"}, driver.Smallint: {name: "smallint", literal: "@"},
			driver.Integer: {name: "integer", literal: "@"}, driver.Bigint: {name: "bigint", literal: "@"},
			driver.Decimal: {name: "numeric(%d,%d)", literal: "@"},
			driver.Real:    {name: "real", literal: quoted}, driver.Double: {name: "double precision", literal: quoted},
			driver.Text: {name: "text"}, driver.JSON: {name: "json"}, driver.Binary: {name: "bytea", literal: quoted},
			driver.Date: {name: "date", literal: "date'@'"}, driver.Time: {name: "time", literal: quoted},
			driver.Timestamp:   {name: "timestamp", literal: "timestamp'@'"},
			driver.Timestamptz: {name: "timestamptz", literal: "timestamptz'@'"},
			driver.Interval:    {name: "interval", literal: quoted}, driver.UUID: {name: "uuid", literal: quoted},
		},
		readsAs: map[string]driver.Kind{
			"boolean": driver.Boolean, "smallint": driver.Smallint, "integer": driver.Integer, "bigint": driver.Bigint,
			"numeric": driver.Decimal,
			"real":    driver.Real, "double precision": driver.Double, "text": driver.Text,
			"character varying": driver.Text, "json": driver.JSON,
			"jsonb": driver.JSON, "bytea": driver.Binary, "date": driver.Date, "time": driver.Time,
			"timestamp":   driver.Timestamp,
			"timestamptz": driver.Timestamptz, "interval": driver.Interval, "uuid": driver.UUID,
		},
	},
	values: values{holdsAnyYear: true, binaryPrefix: `\x`},
	catalog: catalog{
		columns: `SELECT attname, regexp_replace(replace(format_type(atttypid, atttypmod), ` +
			`' without time zone', ''), '^(\w+)(.*) with time zone', '\1tz\2'),
		CASE WHEN attnotnull THEN 'NO' END, CASE WHEN NOT atthasdef AND attidentity = '' THEN 'NO' END, ` +
			`CASE WHEN attgenerated <> '' OR attidentity = 'a' THEN 'YES' END
		FROM pg_attribute WHERE attrelid = ` + postgresTable + ` AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
		tables:  "SELECT tablename FROM pg_tables WHERE schemaname = {schema}",
		schemas: "SELECT 1 FROM pg_namespace WHERE nspname = {schema}",
		views: `SELECT n.nspname, v.relname, {table} || ' ' || a.attname ` +
			`FROM pg_depend d JOIN pg_attribute a ON a.attrelid = d.refobjid AND a.attnum = d.refobjsubid
		JOIN pg_rewrite r ON d.classid = 'pg_rewrite'::regclass AND r.oid = d.objid ` +
			`JOIN pg_class v ON v.oid = r.ev_class
		JOIN pg_namespace n ON n.oid = v.relnamespace WHERE d.refobjid = ` + postgresTable + ` ORDER BY 1, 2`,
		bindsViews: true,
		cascades:   func(d *dialect, table driver.Name) string { return pgsql.Cascades(d.rules.Table(table)) },
	},
	definitions: definitions{
		// TRUNCATE would show an empty table to a reader whose snapshot is older.
		empties: "DELETE FROM {name}", comments: commentOnTable,
		retypes: "ALTER TABLE {name} ALTER COLUMN {column} TYPE {type} USING {value}",
	},
	quoteText: pgsql.Text,
	// Scratch tables have no index and no statistics, so Postgres may expect one row, and scan a table for each of
	// many.
	settings: []string{`SET TimeZone = 'UTC'; SET DateStyle = ISO; SET IntervalStyle = postgres; ` +
		`SET extra_float_digits = 3; SET jit = off;
		SET enable_nestloop = off;
		SET standard_conforming_strings = on; SET default_transaction_isolation = 'read committed'; ` +
		`SET lock_timeout = '` + pgsql.LockTimeout + "'"},
	labels: "SET application_name = {label}", begins: "BEGIN", holdsResults: true,
	now: "SELECT (extract(epoch FROM clock_timestamp()) * 1000)::bigint",
	stoppers: stoppersBy(
		"SELECT 'SELECT pg_terminate_backend(' || pid || ')' FROM pg_stat_activity WHERE application_name = {label}"),
	matchedTwice: "cannot affect row a second time", limitsConnections: true,
	conflict: regexp.MustCompile(`deadlock detected`),
	methods:  []string{byStatements, byArrays}, loopsOverArrays: true, statementBytes: 256 << 10,
}
