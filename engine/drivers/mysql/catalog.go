package mysql

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqlsource"
)

// table is what the catalog says of a table or a view.
type table struct {
	name          driver.Name
	view          bool
	engine        string
	transactional bool
	// rows and bytes are estimates.
	rows, bytes int64
}

func (d *database) Tables(ctx context.Context) ([]driver.Listed, error) {
	c, err := d.connect(ctx, reading)
	if err != nil {
		return nil, err
	}
	defer c.close()
	listed, err := c.listTables(ctx)
	return listed, readError(ctx, err, "include")
}

// TablesIn implements driver.Abilities.TablesIn.
func (d *database) TablesIn(ctx context.Context, database string) (_ []driver.Listed, own bool, _ error) {
	if own = strings.EqualFold(database, d.config.DBName); own || nameFault(database) != "" {
		return nil, own, nil
	}
	c, err := d.connect(ctx, reading)
	if err != nil {
		return nil, false, err
	}
	defer c.close()
	listed, err := c.listTablesIn(ctx, database)
	return listed, false, readError(ctx, err, "include")
}

// listTables lists the URL's database, and leaves it out of the names.
func (c *conn) listTables(ctx context.Context) ([]driver.Listed, error) {
	if c.database.config.DBName == "" {
		return nil, &driver.Error{
			Attribute: "url", What: "The URL names no database to read from",
			Fix: "End it in the database's name, as in mysql://user@host/shop.",
		}
	}
	listed, err := c.listTablesIn(ctx, c.database.config.DBName)
	for i := range listed {
		listed[i].Name.Schema = ""
	}
	return listed, err
}

func (c *conn) listTablesIn(ctx context.Context, database string) ([]driver.Listed, error) {
	tables, err := c.tables(ctx, "t.TABLE_SCHEMA = "+quoteText(database))
	listed := make([]driver.Listed, len(tables))
	for i, table := range tables {
		if listed[i] = (driver.Listed{
			Name: table.name, View: table.view, EstimatedRows: table.rows,
		}); table.view {
			listed[i].EstimatedRows = -1
		}
	}
	slices.SortFunc(listed, func(a, b driver.Listed) int { return strings.Compare(a.Name.Table, b.Name.Table) })
	return listed, err
}

func (c *conn) tables(ctx context.Context, condition string) ([]table, error) {
	rows, err := c.ask(ctx, `SELECT t.TABLE_SCHEMA, t.TABLE_NAME, t.TABLE_TYPE, t.ENGINE, t.TABLE_ROWS, t.DATA_LENGTH,
		(SELECT e.TRANSACTIONS FROM information_schema.ENGINES e WHERE e.ENGINE = t.ENGINE)
		FROM information_schema.TABLES t WHERE t.TABLE_TYPE <> 'SEQUENCE' AND `+condition)
	tables := make([]table, len(rows))
	for i, row := range rows {
		tables[i] = table{
			name:   driver.Name{Schema: row[0].String, Table: row[1].String},
			view:   strings.HasSuffix(row[2].String, "VIEW"),
			engine: row[3].String, transactional: row[6].String == "YES",
		}
		tables[i].rows, _ = strconv.ParseInt(row[4].String, 10, 64)
		tables[i].bytes, _ = strconv.ParseInt(row[5].String, 10, 64)
	}
	return tables, err
}

func (c *conn) findTable(ctx context.Context, name driver.Name) (_ table, found bool, err error) {
	if nameFault(name.Schema) != "" || nameFault(name.Table) != "" {
		return table{}, false, nil
	}
	tables, err := c.tables(ctx, named("t.TABLE_SCHEMA", "t.TABLE_NAME", name))
	if len(tables) == 0 {
		return table{}, false, err
	}
	return tables[0], true, err
}

// columns returns none for a missing table, and leaves the surrogateKey out.
func (c *conn) columns(ctx context.Context, table driver.Name) ([]column, error) {
	rows, err := c.ask(ctx, "SHOW FULL COLUMNS FROM "+quoteTable(table))
	if isOneOf(err, unknownTable, unknownDatabase) {
		return nil, nil
	}
	columns := make([]column, len(rows))
	for i, row := range rows {
		extra := strings.ToLower(row[6].String)
		columns[i] = column{
			name: row[0].String, nativeType: parseType(row[1].String), collation: row[2].String, key: row[4].String,
			notNull: row[3].String == "NO", hasDefault: row[5].Valid,
			numbered:    strings.Contains(extra, "auto_increment"),
			isGenerated: strings.Contains(extra, "virtual generated") || strings.Contains(extra, "stored generated"),
		}
	}
	columns = slices.DeleteFunc(columns, func(c column) bool { return c.name == surrogateKey })
	if err == nil && c.isMariaDB() {
		err = c.findJSON(ctx, table, columns)
	}
	return columns, err
}

// findJSON knows MariaDB's JSON columns by the constraint that it gives them.
func (c *conn) findJSON(ctx context.Context, table driver.Name, columns []column) error {
	mayBeJSON := func(c column) bool { return c.is("longtext") && c.collation == "utf8mb4_bin" }
	if !slices.ContainsFunc(columns, mayBeJSON) {
		return nil
	}
	checks, err := c.askList(ctx,
		"SELECT CHECK_CLAUSE FROM information_schema.CHECK_CONSTRAINTS WHERE "+
			named("CONSTRAINT_SCHEMA", "TABLE_NAME", table))
	for i, column := range columns {
		if mayBeJSON(column) && slices.Contains(checks, "json_valid("+quote(column.name)+")") {
			columns[i].base, columns[i].checkedJSON = "json", true
		}
	}
	return err
}

func findColumn(columns []column, name string) (column, bool) {
	at := slices.IndexFunc(columns, func(c column) bool { return dialect.FoldName(c.name) == dialect.FoldName(name) })
	if at < 0 {
		return column{}, false
	}
	return columns[at], true
}

// index is an index of a table. An expression's name among its columns is empty.
type index struct {
	name    string
	columns []string
	unique  bool
	// orders is set when it keeps its first column in order.
	orders bool
	// partial is set when it holds only a prefix of some column, or is disabled.
	partial bool
}

func (c *conn) indexes(ctx context.Context, table driver.Name) (indexes []index, err error) {
	rows, err := c.ask(ctx, "SHOW INDEX FROM "+quoteTable(table))
	for _, row := range rows {
		nonUnique, name, column, prefix, isTree := row[1].String, row[2].String, row[4].String, row[7],
			row[10].String == "BTREE"
		if len(indexes) == 0 || indexes[len(indexes)-1].name != name {
			indexes = append(indexes, index{name: name, unique: nonUnique == "0", orders: isTree && !prefix.Valid})
		}
		last := &indexes[len(indexes)-1]
		last.columns = append(last.columns, column)
		last.partial = last.partial || prefix.Valid || row[11].String == "disabled"
	}
	return indexes, err
}

// findSourceTable finds a table by the name that a user wrote: that of a table in the URL's database, or else
// database.table. It also finds a name with separate accents, which Terraform has joined to their letters.
func findSourceTable(ctx context.Context, c *conn, written string) (table, error) {
	readings := []driver.Name{{Schema: c.database.config.DBName, Table: written}}
	if database, name, qualified := strings.Cut(written, "."); qualified && nameFault(database) == "" {
		readings = append(readings, driver.Name{Schema: database, Table: name})
	}
	for _, name := range readings {
		if found, exists, err := c.findTable(ctx, name); exists || err != nil {
			return found, err
		}
	}
	var similar []driver.Listed
	var err error
	if len(readings) == 1 || c.database.config.DBName != "" {
		similar, err = c.listTables(ctx)
	}
	if len(readings) > 1 && err == nil {
		var qualified []driver.Listed
		qualified, err = c.listTablesIn(ctx, readings[1].Schema)
		similar = append(similar, qualified...)
	}
	if err != nil {
		return table{}, err
	}
	for _, listed := range similar {
		if name := listed.Name.String(); name != written && norm.NFC.String(name) == written {
			return findSourceTable(ctx, c, name)
		}
	}
	// The catalog hides a table that the user may not read.
	if err := c.parse(ctx, "SELECT 1 FROM "+quoteTable(readings[len(readings)-1])); isDenied(err) {
		return table{}, err
	}
	return table{}, sqlsource.NoTable(written, similar)
}
