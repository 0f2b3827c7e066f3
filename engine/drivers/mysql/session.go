package mysql

import (
	"context"
	"slices"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
)

// session is a connection to a target.
type session struct {
	conn *conn
	// keys is nil until keyRules has asked.
	keys *keyRules
}

func (d *database) Inspect(ctx context.Context) (driver.Inspection, error) {
	return d.openSession(ctx, reading)
}

func (d *database) Connect(ctx context.Context) (driver.Session, error) {
	return d.openSession(ctx, writing)
}

func (d *database) openSession(ctx context.Context, access access) (driver.Session, error) {
	c, err := d.connect(ctx, access)
	if err != nil {
		return nil, err
	}
	return &session{conn: c}, nil
}

func (s *session) Close() error {
	s.conn.close()
	return nil
}

// explain is for a statement about a table, which is zero when it is not known.
func (s *session) explain(ctx context.Context, err error, table driver.Name) error {
	if lacksKey(err) {
		return &driver.Error{
			Attribute: "target_table", What: "The target requires a primary key, and " + table.String() + " has none",
			Cause: err,
			Fix:   "Give it one, as with: ALTER TABLE " + quoteTable(table) + " " + s.conn.addingSurrogate() + ";",
		}
	}
	if !isOneOf(err, lockWaitTimeout) {
		return writeError(ctx, err, table)
	}
	holders := s.conn.tableHolders(ctx, table)
	if table.Table == "" {
		table.Table = "A table"
	}
	return sqltarget.Locked(table, holders)
}

func (s *session) Query(ctx context.Context, statement string) ([]driver.Row, error) {
	rows, err := s.conn.ask(ctx, statement)
	return rows, s.explain(ctx, err, driver.Name{})
}

func (s *session) Each(ctx context.Context, statement string, visit func(driver.Row) error) error {
	visitor := sqltarget.NewVisitor(visit)
	return visitor.Err(s.explain(ctx, s.conn.each(ctx, statement, visitor), driver.Name{}))
}

func (s *session) Columns(ctx context.Context, table driver.Name) ([]driver.TargetColumn, error) {
	if nameFault(table.Schema) != "" || nameFault(table.Table) != "" {
		return nil, nil
	}
	columns, err := s.conn.columns(ctx, table)
	if len(columns) == 0 || err != nil {
		return nil, s.explain(ctx, err, table)
	}
	var indexes []index
	if slices.ContainsFunc(columns, func(c column) bool { return c.key == primaryKey }) {
		indexes, err = s.conn.indexes(ctx, table)
	}
	described := make([]driver.TargetColumn, len(columns))
	for i, c := range columns {
		described[i] = c.asTarget()
		described[i].Indexed = c.key != "" && c.key != primaryKey ||
			slices.ContainsFunc(indexes, func(i index) bool { return i.columns[0] == c.name })
	}
	return described, s.explain(ctx, err, table)
}
