package odbc

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqlsource"
	"terraform-provider-dataload/engine/driver/sqltext"
	"terraform-provider-dataload/engine/drivers/internal/mysqltext"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// mysql is for MariaDB too. Sessions are in UTC, where no hour occurs twice.
var mysql = dialect{
	product: "MySQL", reported: []string{"mysql", "mariadb"},
	settings: []string{
		"SET time_zone = '+00:00', lock_wait_timeout = 30, net_write_timeout = 3600",
		"SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
	},
	beginning: []string{"START TRANSACTION READ ONLY"},
	// The drivers' own SQLCancel closes the statement under a thread that is fetching.
	cancelStatement: "SELECT CONCAT('KILL QUERY ', CONNECTION_ID())",
	identify:        identifyMySQL,
	snapshot: &snapshot{
		take: takeMySQLSnapshot, cost: "holds back purge and ALTER TABLE in the source until the load ends",
	},
	listsByCatalog: true, limitsConnections: true,
	tablesIn: `SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE FROM INFORMATION_SCHEMA.TABLES
		WHERE TABLE_SCHEMA = ? ORDER BY TABLE_NAME`,
	limit: limitClause, syntax: sqlsource.MySQLSyntax,
	mapType: mapMySQL, hashing: mysqlHashing, locks: mysqlLocks, valueSize: mysqlValueSize,
	roundsExactly:  true,
	clock:          "SELECT " + mysqltext.Clock,
	inspectColumns: findMySQLCharsets, checkRead: checkMySQLWarnings,
	listPartitions: partitionsBy(`SELECT DISTINCT PARTITION_NAME FROM INFORMATION_SCHEMA.PARTITIONS
		WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND PARTITION_NAME IS NOT NULL`, byName),
}

// takeMySQLSnapshot reads a row, which starts it. For a view or a query, which could be slow to give even one,
// the first read does.
func takeMySQLSnapshot(ctx context.Context, c *conn, r *relation) (bool, error) {
	if !r.isStored() {
		return false, nil
	}
	rows, err := c.ask(ctx, `SELECT 1 FROM INFORMATION_SCHEMA.TABLES
		WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ? AND ENGINE = 'InnoDB'`, r.nameParameters()...)
	if len(rows) == 0 || err != nil {
		return false, err
	}
	return true, c.run(ctx, "SELECT 1 FROM "+r.name+" LIMIT 1")
}

// mysqlValueSize measures a text as it would be sent.
func mysqlValueSize(c *column, wanted driver.Type) string {
	if c.Type.Is(driver.Binary) || wanted.Is(driver.Binary) {
		return "LENGTH(@)"
	}
	return "LENGTH(" + mysqltext.AsUTF8("@") + ")"
}

var mysqlMoments = map[string]driver.Kind{
	"date": driver.Date, "time": driver.Time, "datetime": driver.Timestamp, "timestamp": driver.Timestamptz,
}

// mapMySQL has the server print dates and times, since the drivers make a zero date NULL and wrap
// a time of over a day. Text goes as UTF-8 bytes, which no driver converts.
func mapMySQL(c *column, described api.Descriptor, _ bool) {
	switch name := described.TypeName; {
	case mysqlMoments[name] != "":
		c.printedAs(mysqlMoments[name])
		c.selected = "CAST(CAST(@ AS CHAR) AS BINARY)"
		c.form = api.AsBytes
	case name == "bit" && described.Type != api.Bit:
		c.printed(unsignedTypes[api.Bigint])
		c.selected = "(@ + 0)"
	case name == "bit":
		c.selected = "(@ + 0)"
	case c.Type.Is(driver.Real):
		c.selected = "(@ + 0e0)" // the server prints a FLOAT with six digits
	case name == "json" || c.Type.Is(driver.Text) && c.variable:
		if c.textual(c.length, false); name == "json" {
			c.Type.Kind, c.length = driver.JSON, 0
		}
		c.selected, c.stored, c.form = mysqltext.AsBytes(mysqltext.AsUTF8("@")), mysqltext.AsBytes("@"), api.AsBytes
	}
}

// findMySQLCharsets asks the server for each text's character set. An aggregate gives a row while none is read.
func findMySQLCharsets(ctx context.Context, c *conn, r *relation) error {
	var texts []*column
	var charsets []string
	for _, listed := range r.Description.Columns {
		if text := r.columns[listed.Name]; text.stored != "" && text.Type.Is(driver.Text) {
			texts = append(texts, text)
			charsets = append(charsets, "CHARSET(MAX("+r.reference(text.Name)+"))")
		}
	}
	if len(texts) == 0 {
		return nil
	}
	rows, err := c.ask(ctx, "SELECT "+strings.Join(charsets, ", ")+" FROM "+r.name+" "+r.Alias+" WHERE "+nothing)
	if err != nil {
		return err
	}
	for i, text := range texts {
		text.charset = mysqltext.Charset(rows[0][i])
	}
	return nil
}

func checkMySQLWarnings(ctx context.Context, c *conn, r *relation) error {
	const code, message = 1, 2
	warnings, err := c.ask(ctx, "SHOW WARNINGS")
	for i := 0; i < len(warnings) && err == nil; i++ {
		err = mysqltext.CheckWarning(warnings[i][code], warnings[i][message], !r.isStored())
	}
	return err
}

// mysqlHashing takes text as it is stored. It hashes each long value first, since CONCAT gives NULL beyond
// max_allowed_packet.
func mysqlHashing(ctx context.Context, c *conn, r *relation, fields []driver.Field) (sqlsource.Hashing, error) {
	values, charsets := make([]string, len(fields)), make([]mysqltext.Charset, len(fields))
	for i, field := range fields {
		column := r.columns[field.Name]
		values[i] = sqltext.Fill(cmp.Or(column.stored, column.selected), r.reference(field.Name))
		charsets[i] = column.charset
		if column.variable {
			values[i] = "SHA2(" + values[i] + ", 256)"
		}
	}
	rows, err := c.ask(ctx, "SELECT @@max_allowed_packet")
	if err != nil {
		return sqlsource.Hashing{}, err
	}
	packetBytes, err := strconv.Atoi(rows[0][0])
	hashing := mysqltext.Hashing(values, packetBytes)
	hashing.Method = fmt.Sprintf("%q", charsets)
	return hashing, err
}

// mysqlLocks tries to read. Only performance_schema, where it is on and granted, names a holder.
func mysqlLocks(ctx context.Context, c *conn, r *relation) (bool, []string, error) {
	const lockWaitTimeout = 1205
	locked, _, err := lockedIf(c.run(ctx, "SET lock_wait_timeout = 1", "SELECT 1 FROM "+r.name+" LIMIT 1",
		"SET lock_wait_timeout = 30"), lockWaitTimeout)
	if !locked {
		return false, nil, err
	}
	rows, _ := c.ask(ctx, `SELECT CONCAT(t.PROCESSLIST_USER, ' (connection ', t.PROCESSLIST_ID, ', ', l.LOCK_TYPE, ')')
		FROM performance_schema.metadata_locks l JOIN performance_schema.threads t ON t.THREAD_ID = l.OWNER_THREAD_ID
		WHERE l.OBJECT_SCHEMA = ? AND l.OBJECT_NAME = ? AND l.LOCK_STATUS = 'GRANTED'`, r.nameParameters()...)
	return true, firstColumn(rows), nil
}
