package odbc

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqlsource"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

var notUsers = regexp.MustCompile(`(?i)system|temporary|synonym|alias|index|sequence`)

func (d *database) Tables(ctx context.Context) ([]driver.Listed, error) {
	c, err := d.begin(ctx)
	if err != nil {
		return nil, err
	}
	tables, err := d.list(ctx, c)
	d.release(c, err)
	return tables, readError(ctx, err, "include")
}

// TablesIn implements driver.Abilities.TablesIn.
func (d *database) TablesIn(ctx context.Context, database string) (tables []driver.Listed, own bool, _ error) {
	c, err := d.begin(ctx)
	if err != nil {
		return nil, false, err
	}
	if own = c.tablesIn != "" && strings.EqualFold(database, c.catalog); !own {
		tables, err = c.listIn(ctx, database)
	}
	d.release(c, err)
	return tables, own, readError(ctx, err, "include")
}

// listIn lists a database by name, and nothing in a dialect that has no tablesIn.
func (c *conn) listIn(ctx context.Context, database string) (tables []driver.Listed, _ error) {
	if c.tablesIn == "" {
		return nil, nil
	}
	const schema, table, kind = 0, 1, 2
	rows, err := c.ask(ctx, c.tablesIn, api.Parameter{Type: api.Varchar, Text: database})
	for _, row := range rows {
		if row[kind] != "SEQUENCE" {
			tables = append(tables, driver.Listed{
				Name: driver.Name{Schema: row[schema], Table: row[table]},
				View: strings.HasSuffix(row[kind], "VIEW"), EstimatedRows: -1,
			})
		}
	}
	return tables, err
}

func (d *database) list(ctx context.Context, c *conn) (tables []driver.Listed, err error) {
	const catalog, schema, table, kind = 0, 1, 2, 3
	rows, err := c.rows(ctx, func(s *api.Statement) error { return s.Tables(c.catalog, c.allSchemas, c.tableTypes) })
	var partitions [][]string
	if err == nil && c.partitionTables != "" {
		partitions, err = c.ask(ctx, c.partitionTables)
	}
	for _, row := range rows {
		// The catalog is taken for a pattern, in which _ is any character.
		elsewhere := c.catalog != "" && row[catalog] != "" && row[catalog] != c.catalog
		if elsewhere || notUsers.MatchString(row[kind]) ||
			c.systemTables != nil && c.systemTables.MatchString(row[schema]+"."+row[table]) {
			continue
		}
		tables = append(tables, driver.Listed{
			Name: driver.Name{Schema: row[schema], Table: row[table]},
			View: strings.Contains(strings.ToUpper(row[kind]), "VIEW"), EstimatedRows: -1,
			Partition: slices.ContainsFunc(partitions, func(name []string) bool {
				return slices.Equal(name, row[schema:table+1])
			}),
		})
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.tables = tables
	return tables, err
}

func (d *database) findTable(ctx context.Context, c *conn, written string) (driver.Listed, error) {
	named := func(table driver.Listed) bool {
		return norm.NFC.String(table.Name.String()) == norm.NFC.String(written)
	}
	d.mutex.Lock()
	tables := d.tables
	d.mutex.Unlock()
	if !slices.ContainsFunc(tables, named) {
		var err error
		if tables, err = d.list(ctx, c); err != nil {
			return driver.Listed{}, err
		}
	}
	if database, _, qualified := strings.Cut(written, "."); qualified && !slices.ContainsFunc(tables, named) {
		more, err := c.listIn(ctx, database)
		if err != nil {
			return driver.Listed{}, err
		}
		tables = slices.Concat(tables, more)
	}
	if at := slices.IndexFunc(tables, named); at >= 0 {
		return tables[at], nil
	}
	return driver.Listed{}, sqlsource.NoTable(written, tables)
}

// home is the catalog and the schema by which ODBC's own functions know the table.
func (r *relation) home() (catalog, schema string) {
	if r.tablesIn != "" {
		return cmp.Or(r.table.Name.Schema, r.catalog), ""
	}
	return r.catalog, r.table.Name.Schema
}

// findKey takes a driver that fails here for one that reports nothing.
func (r *relation) findKey(ctx context.Context, c *conn) (columns []string) {
	if r.primaryKey != "" {
		rows, _ := c.ask(ctx, r.primaryKey, r.nameParameters()...)
		return firstColumn(rows)
	}
	const table, keyColumn, keyPlace = 2, 3, 4
	name, key := r.table.Name, map[int]string{}
	catalog, schema := r.home()
	rows, _ := c.rows(ctx, func(s *api.Statement) error { return s.PrimaryKeys(catalog, schema, name.Table) })
	for _, row := range rows {
		if place, _ := strconv.Atoi(row[keyPlace]); row[table] == name.Table && r.columns[row[keyColumn]] != nil {
			key[place] = row[keyColumn]
		}
	}
	for _, place := range slices.Sorted(maps.Keys(key)) {
		columns = append(columns, key[place])
	}
	return columns
}

// describeKeys ignores a failure, as findKey does.
func (r *relation) describeKeys(ctx context.Context, c *conn) {
	const indexKind, indexPlace, indexColumn, indexFilter, hashed = 6, 7, 8, 12, "2"
	r.Description.PrimaryKey = r.findKey(ctx, c)
	catalog, schema := r.home()
	rows, _ := c.rows(ctx, func(s *api.Statement) error { return s.Indexes(catalog, schema, r.table.Name.Table) })
	for _, row := range rows {
		if len(row) <= indexFilter || row[indexPlace] != "1" || row[indexFilter] != "" || row[indexKind] == hashed {
			continue
		}
		if column := r.columns[row[indexColumn]]; column != nil && column.compared == "" {
			column.Indexed = true
		}
	}
	for i, listed := range r.Description.Columns {
		r.Description.Columns[i].Indexed = r.columns[listed.Name].Indexed
	}
}

// MissedKey implements driver.RelationAbilities.MissedKey.
func (r *relation) MissedKey(ctx context.Context) (key []string) {
	_ = r.Use(ctx, func(c *conn) error {
		rows, err := c.ask(ctx, `SELECT k.COLUMN_NAME FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS c
			JOIN INFORMATION_SCHEMA.KEY_COLUMN_USAGE k
			  ON k.CONSTRAINT_NAME = c.CONSTRAINT_NAME AND k.TABLE_SCHEMA = c.TABLE_SCHEMA
			    AND k.TABLE_NAME = c.TABLE_NAME
			WHERE c.CONSTRAINT_TYPE = 'PRIMARY KEY' AND c.TABLE_SCHEMA = ? AND c.TABLE_NAME = ?
			ORDER BY k.ORDINAL_POSITION`, r.nameParameters()...)
		key = firstColumn(rows)
		return err
	})
	return key
}
