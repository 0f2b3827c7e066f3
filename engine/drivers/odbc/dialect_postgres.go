package odbc

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqlsource"
	"terraform-provider-dataload/engine/drivers/internal/pgsql"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

var postgres = dialect{
	product: "Postgres", reported: []string{"postgresql"}, limitsConnections: true,
	beginning: []string{`SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
		SET LOCAL cursor_tuple_fraction = 1; SET LOCAL row_security = on;` + pgsql.ReadSettings},
	// psqlODBC cancels a statement only while it starts, and the work is done in the fetches.
	cancelStatement: "SELECT 'SELECT pg_cancel_backend(' || pg_backend_pid() || ')'",
	identify:        identifyPostgres,
	snapshot: &snapshot{
		export: "SELECT format('SET TRANSACTION SNAPSHOT %L', pg_export_snapshot())",
		cost:   "holds back vacuum in the source until the load ends",
		take:   takePostgresSnapshot,
	},
	allSchemas: "%", tableTypes: "TABLE,VIEW,MATVIEW,FOREIGN TABLE",
	systemTables: regexp.MustCompile(`^(pg_\w+|information_schema)\.`),
	partitionTables: "SELECT nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = " +
		"relnamespace WHERE relispartition",
	// psqlODBC counts the columns that an index only includes.
	primaryKey: `SELECT attname FROM pg_constraint JOIN pg_class c ON c.oid = conrelid
		JOIN pg_namespace n ON n.oid = c.relnamespace
		JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
		WHERE contype = 'p' AND nspname = ? AND relname = ? ORDER BY array_position(conkey, attnum)`,
	limit: limitClause, utcSuffix: "+00", finite: pgsql.Finite,
	roundsExactly: true,
	correctTypes:  correctPostgresTypes, mapType: mapPostgres, hashing: postgresHashing, valueSize: postgresValueSize,
	clock: "SELECT " + pgsql.Clock,
	split: func(ctx context.Context, c *conn, r *relation, query driver.Query) ([]driver.Query, error) {
		rows, err := c.ask(ctx, pgsql.Size(r.name))
		if err != nil {
			return nil, err
		}
		return pgsql.PageRanges(query, rows[0], r.Selection.Threads), nil
	},
	rowID: func(alias string) string { return pgsql.RowID(alias, true) },
	listPartitions: func(ctx context.Context, c *conn, r *relation) (map[string]partition, error) {
		rows, err := c.ask(ctx, pgsql.Partitions(r.name))
		known := map[string]partition{}
		for _, row := range rows {
			known[row[0]] = partition{condition: row[1]}
		}
		return known, err
	},
	locks: func(ctx context.Context, c *conn, r *relation) (bool, []string, error) {
		rows, err := c.ask(ctx, pgsql.LockHolders(r.name))
		return len(rows) > 0, firstColumn(rows), err
	},
}

// takePostgresSnapshot locks the tables, and refuses a snapshot that would show one of them empty.
func takePostgresSnapshot(ctx context.Context, c *conn, r *relation) (bool, error) {
	if err := c.run(ctx, "SELECT 1 FROM "+r.name+" "+r.Alias+" LIMIT 0"); err != nil {
		return false, err
	}
	rows, err := c.ask(ctx, pgsql.Outdated)
	if err == nil && rows[0][0] == "true" {
		return false, sqlsource.Outdated()
	}
	return true, err
}

// postgresValueSize reads no more than the header of a stored text or bytea. A large object is only a number
// in its row, and psqlODBC fetches it in pieces.
func postgresValueSize(c *column, _ driver.Type) string {
	switch {
	case !c.Type.Is(driver.Binary):
		return "octet_length(@::text)"
	case slices.Contains(c.Aliases, "bytea"):
		return "octet_length(@)"
	}
	return ""
}

var postgresKinds = map[string]driver.Kind{
	"float4": driver.Real, "date": driver.Date, "time": driver.Time,
	"timestamp": driver.Timestamp, "timestamp without time zone": driver.Timestamp,
	"timestamptz": driver.Timestamptz, "timestamp with time zone": driver.Timestamptz, "interval": driver.Interval,
	"uuid": driver.UUID,
}

// correctPostgresTypes asks the server for the types that psqlODBC describes as text.
func correctPostgresTypes(ctx context.Context, c *conn, r *relation, described []api.Descriptor) error {
	var types []string
	for i, column := range described {
		// The engine refuses a name that is used twice, more clearly than the server would.
		if slices.ContainsFunc(described[:i], func(other api.Descriptor) bool { return other.Name == column.Name }) {
			return nil
		}
		types = append(types, "pg_typeof("+r.reference(column.Name)+")::text")
	}
	rows, err := c.ask(ctx, "SELECT "+strings.Join(types, ", ")+
		" FROM (SELECT) _dataload_row LEFT JOIN "+r.name+" "+r.Alias+" ON false")
	for i := 0; i < len(described) && err == nil; i++ {
		if column := &described[i]; slices.Contains(textTypes, column.Type) &&
			!strings.Contains(column.TypeName, "char") {
			column.TypeName = rows[0][i]
		}
	}
	return err
}

// mapPostgres has the server print dates and times. psqlODBC would turn an infinite timestamp into the
// year 9999, and drop zones and eras.
func mapPostgres(c *column, described api.Descriptor, wide bool) {
	const looseSize, looseDigits = 28, 6 // how psqlODBC describes a numeric with no precision
	switch name := described.TypeName; {
	case name == "bool":
		c.fixed(driver.Boolean, api.AsInt64)
	case name == "int2" || name == "int4" || name == "int8":
		c.fixed(c.Type.Kind, api.AsInt64)
	case postgresKinds[name] != "":
		c.printedAs(postgresKinds[name])
		c.selected = "@::text"
		if c.Type.Is(driver.UUID) {
			c.Order = driver.ByValue
		}
	case name == "money":
		c.decimal(0, 0)
		c.selected, c.compared = "@::numeric::text", "@::numeric"
	case name == "numeric":
		if described.Size == looseSize && described.Digits == looseDigits {
			c.decimal(0, 0)
			c.Native = name
		}
	case name == "json" || name == "jsonb":
		c.textual(0, wide)
		c.Type.Kind = driver.JSON
	case name != "text" && name != "citext" && !strings.Contains(name, "char"):
		c.Order = driver.Unordered
	}
	c.unbounded = c.variable && !strings.Contains(described.TypeName, "char")
}

// postgresHashing reads no values of a table whose rows are all stored, and readable whole.
func postgresHashing(ctx context.Context, c *conn, r *relation, fields []driver.Field) (sqlsource.Hashing, error) {
	references := make([]string, len(fields))
	for i, field := range fields {
		references[i] = r.reference(field.Name)
	}
	statement := pgsql.QueryStorage
	if r.Selection.SQL == "" {
		statement = pgsql.TableStorage(r.name, fields)
	}
	rows, err := c.ask(ctx, statement)
	if err != nil {
		return sqlsource.Hashing{}, err
	}
	storage, err := pgsql.ParseStorage(rows[0])
	return storage.Hashing(references), err
}

// crate speaks Postgres's protocol through psqlODBC. It has no transactions.
var crate = dialect{
	product: "CrateDB", alias: "CrateDB", reported: []string{"cratedb"},
	allSchemas: "%", systemTables: regexp.MustCompile(`^(sys|pg_catalog|information_schema|blob)\.`),
	limit: limitClause, utcSuffix: "+00:00",
	rowID: func(alias string) string { return alias + `."_id"` },
	// CrateDB casts a timestamp to milliseconds, not to a date, and psqlODBC would drop its zone.
	mapType: func(c *column, described api.Descriptor, _ bool) {
		switch kind := postgresKinds[described.TypeName]; {
		case kind == driver.Timestamp || kind == driver.Timestamptz:
			c.printedAs(kind)
			c.selected, c.digits = "date_format('%Y-%m-%d %H:%i:%s.%f', @)", 3
		case described.TypeName == "numeric":
			c.decimal(0, 0)
		}
	},
}
