package mysql

import (
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
)

// transaction changes existing rows on the session's connection. It begins there only with the
// first of them, and from then on sends DDL, which would commit, by a connection of its own.
type transaction struct {
	*session
	purpose      driver.Purpose
	begun, ended bool

	// successor is a scratch table that takes the name of the purpose's table after the commit,
	// from a table that has it if replaces is set.
	successor driver.Name
	replaces  bool
	// scratches are dropped at the end. They are known by their names as SQL.
	scratches map[string]scratch
}

// scratch is a table that no reader knows.
type scratch struct {
	name driver.Name
	// columns say what its values must fit.
	columns []column
	// exclusive is set when writers would wait for each other's unique keys or numbers.
	exclusive bool
}

func (s *session) Begin(_ context.Context, purpose driver.Purpose) (driver.Tx, error) {
	return &transaction{session: s, purpose: purpose, scratches: map[string]scratch{}}, nil
}

func (t *transaction) begin(ctx context.Context) error {
	if t.begun {
		return nil
	}
	t.begun = true
	return t.conn.run(ctx, "START TRANSACTION")
}

// aside lends a connection that is in no transaction.
func (t *transaction) aside(ctx context.Context, work func(*conn) error) error {
	if !t.begun {
		return work(t.conn)
	}
	c, err := t.conn.database.connect(ctx, writing)
	if err != nil {
		return err
	}
	defer c.close()
	return work(c)
}

func (t *transaction) define(ctx context.Context, table driver.Name, statement string) error {
	return t.explain(ctx, t.aside(ctx, func(c *conn) error { return c.define(ctx, statement) }), table)
}

// loaded is the table that the rows are for, under the name that it has now.
func (t *transaction) loaded() driver.Name {
	if t.successor.Table != "" {
		return t.successor
	}
	return t.purpose.Table
}

func (t *transaction) Exec(ctx context.Context, statement driver.Statement) (rows int64, err error) {
	if err = t.begin(ctx); err == nil {
		rows, err = t.conn.exec(ctx, t.withDuplicateAction(statement))
	}
	return rows, t.explain(ctx, err, t.purpose.Table)
}

// withDuplicateAction writes a statement, and applies duplicate_action to one that inserts into the loaded
// table. INSERT IGNORE would hide every other error too.
func (t *transaction) withDuplicateAction(statement driver.Statement) string {
	table := quoteTable(t.loaded())
	if statement.Verb != driver.Insert || statement.Table != table {
		return statement.SQL()
	}
	switch t.purpose.Options[duplicateAction.Name] {
	case replaceDuplicates:
		return "REPLACE INTO " + table + " " + statement.Rest
	case ignoreDuplicates:
		column := table + "." + quote(t.purpose.Fields[0].Name)
		return statement.SQL() + " ON DUPLICATE KEY UPDATE " + column + " = " + column
	}
	return statement.SQL()
}

func (t *transaction) Commit(ctx context.Context) (err error) {
	if t.begun {
		err = t.conn.run(ctx, "COMMIT")
	}
	if t.begun = err != nil; err == nil && t.successor.Table != "" {
		err = t.installSuccessor(ctx)
	}
	err = t.explain(ctx, err, t.purpose.Table)
	t.Rollback()
	return err
}

// installSuccessor uses the connection that holds the table's lock, so it cannot follow another load's.
// Unless analyzed, a renamed table may pass for empty, and the next merge would scan it for every row.
func (t *transaction) installSuccessor(ctx context.Context) error {
	if _, err := t.conn.ask(ctx, "ANALYZE TABLE "+quoteTable(t.successor)); err != nil {
		return err
	}
	renames := quoteTable(t.successor) + " TO " + quoteTable(t.purpose.Table)
	if t.replaces {
		renames = quoteTable(t.purpose.Table) + " TO " + quoteTable(t.newScratch()) + ", " + renames
	}
	return t.conn.run(ctx, "RENAME TABLE "+renames)
}

// Rollback undoes the changes and drops the scratch tables. It leaves what it cannot drop to the table's next load.
func (t *transaction) Rollback() {
	if t.ended {
		return
	}
	t.ended = true
	if t.begun && t.conn.tidy("ROLLBACK") != nil {
		t.conn.close() // so that no later statement commits it
	}
	if len(t.scratches) > 0 {
		_ = t.conn.tidy("DROP TABLE IF EXISTS " + strings.Join(slices.Collect(maps.Keys(t.scratches)), ", "))
	}
}

// newScratch names a scratch table and notes it for dropping. Call it before the table is made, which a statement that
// seems to fail may still have done.
func (t *transaction) newScratch() driver.Name {
	name := sqltarget.ScratchName(&dialect, t.purpose.Table)
	t.scratches[quoteTable(name)] = scratch{name: name}
	return name
}
