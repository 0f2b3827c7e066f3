package odbc

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqlsource"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

const limitClause = "LIMIT %d"

// dialect is what ODBC does not make alike. A nil function is an ability that the database lacks.
type dialect struct {
	// product is its name in messages, and reported the words by which a driver may name it. alias
	// replaces the name that the driver reports.
	product, alias string
	reported       []string

	// settings run once on a connection, and beginning at the start of each transaction.
	settings, beginning []string
	// limitsConnections is set where a user may be allowed only a few, and they are quick to open.
	limitsConnections bool
	// cancelStatement selects the statement by which another session stops this one's.
	cancelStatement string
	snapshot        *snapshot
	findPolicies    policyFinder
	identify        identifier

	// listsByCatalog is set where the driver would list other databases' tables too.
	listsByCatalog bool
	// tablesIn selects the database, the name and the kind of the tables in a database, given its name. It is set where
	// a table may be written database.table.
	tablesIn string
	// allSchemas is set where the driver would list only the current schema.
	allSchemas, tableTypes string
	// nameType is that of the names in the catalog, where it is not VARCHAR.
	nameType api.SQLType
	// systemTables matches "schema.table", and partitionTables selects the two.
	systemTables    *regexp.Regexp
	partitionTables string

	// limit follows a query, or SELECT if it begins with TOP.
	limit, count string
	// limitsOnlyTables is set where a statement with a subquery in FROM may have no limit.
	limitsOnlyTables bool
	syntax           sqlsource.Syntax
	// utcSuffix ends a zoned literal. boundDigits is the fewest that a timestamp is bound with.
	// timestampLiteral is a template for sqltext.Fill, where {ts} or plain text would be rounded.
	utcSuffix        string
	boundDigits      int
	timestampLiteral string
	finite           func(column string, t driver.Type) string

	// primaryKey selects the key's columns in order, given the schema and the table, where the driver is wrong.
	primaryKey string
	// columnTypes selects the name and the type of each column in order, given the schema and the table. It is set
	// where the driver fails to describe a table that has certain types, and printers has a template that turns each
	// such type into text, by the first word of its name.
	columnTypes string
	printers    map[string]string
	// correctTypes asks the database for the names of types that the driver may not know.
	correctTypes func(ctx context.Context, c *conn, r *relation, described []api.Descriptor) error
	mapType      func(c *column, described api.Descriptor, wide bool)
	// inspectColumns adds what only the database knows to the relation's columns, once they are mapped.
	inspectColumns func(context.Context, *conn, *relation) error
	// checkRead follows a read, and refuses one in which the database changed a value with only a warning.
	checkRead func(context.Context, *conn, *relation) error
	// valueSize is a template for at most the bytes of a column's value, where the driver would hold a whole
	// value in memory before it gave the length. It is empty for a column that it cannot measure.
	valueSize      func(c *column, wanted driver.Type) string
	rowID          func(alias string) string
	listPartitions partitionLister
	locks          lockFinder
	// split divides a whole table by conditions, which go in each query's Part.
	split func(context.Context, *conn, *relation, driver.Query) ([]driver.Query, error)
	// roundsExactly is set where ROUND and ABS keep every digit of a decimal.
	roundsExactly bool
	// hashing is how the server hashes the fields of each row.
	hashing func(context.Context, *conn, *relation, []driver.Field) (sqlsource.Hashing, error)
	// clock selects the row that sqlsource.ParseClock takes.
	clock string
}

type (
	partitionLister func(context.Context, *conn, *relation) (map[string]partition, error)
	lockFinder      func(context.Context, *conn, *relation) (locked bool, holders []string, err error)
)

// snapshot is how a transaction sees the rows of one moment.
type snapshot struct {
	// take starts it, and reports whether it covers all that the relation reads.
	take func(context.Context, *conn, *relation) (covers bool, err error)
	// export selects the statements by which a further connection shares it. It is empty where none can.
	export string
	// cost is as in driver.Description.
	cost string
}

var plainSQL = dialect{product: "This database", utcSuffix: "+00:00"}

// billedProducts matches what drivers report for the warehouses that charge for a scan. Databricks's says Spark SQL.
var billedProducts = regexp.MustCompile(`(?i)snowflake|databricks|spark|bigquery`)

// dialects are tried in order.
var dialects = []*dialect{&crate, &postgres, &mysql, &sqlite, &oracle, &teradata, &hana, &sqlServer, &openEdge}

func dialectOf(reported string) *dialect {
	for _, d := range dialects {
		for _, words := range d.reported {
			if strings.Contains(strings.ToLower(reported), words) {
				return d
			}
		}
	}
	return &plainSQL
}

func (d *dialect) countAll() string { return cmp.Or(d.count, "COUNT(*)") }

// holdersBy finds locks with a query of the table's schema and name, which selects their holders.
func holdersBy(query string) lockFinder {
	return func(ctx context.Context, c *conn, r *relation) (bool, []string, error) {
		rows, err := c.ask(ctx, query, r.nameParameters()...)
		return len(rows) > 0, firstColumn(rows), err
	}
}

// lockedIf finds a lock by a statement that fails with one of the database's codes.
func lockedIf(err error, codes ...int32) (bool, []string, error) {
	return hasCode(err, codes...), nil, err
}
