// Package sqlsource is the skeleton of a source that speaks SQL.
//
// A driver embeds a Relation in a struct of its own, and gives it Hooks for what differs between databases. The
// Relation opens a table or a query, writes its statements, lends connections, and blames the right setting when
// the database rejects a statement. examples/driver is a whole source.
package sqlsource

import (
	"cmp"
	"context"

	"terraform-provider-dataload/engine/driver"
)

// Relation implements driver.Relation over connections of type C. A driver sets Selection and Hooks, and calls Open.
// The hooks that Open runs set the other fields, and nothing changes them later.
type Relation[C any] struct {
	Selection driver.Selection
	Hooks     Hooks[C]

	Description driver.Description
	// From follows FROM, and Alias qualifies its columns. Both are SQL. Open sets them for a query.
	From, Alias string
	// PartitionFilter is a condition that only the rows of the chosen partitions meet, if one is needed.
	PartitionFilter string
	// Readers lends the connections that statements run on after Open.
	Readers Readers[C]
}

// Hooks are a database's part in a Relation. Each is required unless it says otherwise. A driver that defines Count
// or Seek itself, as one whose statements take parameters must, leaves out the hooks that only those use.
type Hooks[C any] struct {
	// OpenTable finds Selection.Table, and sets From, Alias and the Description.
	OpenTable func(ctx context.Context, first C) error
	// OpenQuery checks that the user's SQL is one query, and sets the Description. The text has no final semicolon.
	OpenQuery func(ctx context.Context, first C, query string) error
	// Syntax is optional. It says how to find that semicolon, which comments may follow.
	Syntax Syntax
	// CheckFilter checks that Selection.Filter is one valid condition. It is called only when there is a filter.
	CheckFilter func(ctx context.Context, first C) error
	// Start, if set, is the last step of Open. It may take a snapshot, or add readers.
	Start func(ctx context.Context, first C) error

	// Quote writes a name, and Bound a value that a column is compared with.
	Quote func(name string) string
	Bound func(column string, bound driver.Bound) string
	// Reference, NotNull, NullsFirst and Limit are optional, and are described in Rows. Reference is Relation.Column
	// by default, and Limit is LimitClause.
	Reference  func(column string) string
	NotNull    func(column string) bool
	NullsFirst string
	Limit      func(statement string, ordered bool, offset, rows int64) string
	// LimitOrder, if set, names the columns that order a query with a limit. They are the primary key by default.
	LimitOrder func() []string

	// Read runs the query, usually inside Relation.Use, and adds its rows to the sink.
	Read func(ctx context.Context, query driver.Query, sink *Sink) error
	// Query runs a statement with a small result, and returns that as text. The connection comes first, so that a
	// method expression fits.
	Query func(conn C, ctx context.Context, statement string) ([]driver.Row, error)
	// CountSQL writes a statement that counts the query's rows.
	CountSQL func(query driver.Query) string
	// SeekSQL writes a statement that selects the cursor's value at a place, usually with Rows.Seek.
	SeekSQL func(query driver.Query, place driver.Place) string
	// CursorValue, if set, turns that statement's row into a cursor value. It is the first column by default.
	CursorValue func(query driver.Query, place driver.Place, row driver.Row) (string, error)

	// WrapError turns the database's error into a *driver.Error that blames the attribute: "table", "sql" or
	// "filter". It returns nil, and an error that is explained already, as they are.
	WrapError func(ctx context.Context, err error, attribute string) error
}

// Open runs the steps of driver.Source's Select on the first connection:
//
//  1. OpenTable, or OpenQuery if the selection has SQL.
//  2. CheckFilter, if it has a filter.
//  3. Start.
//
// It stops at the first that fails, and blames the setting which that step read. It closes nothing.
func (r *Relation[C]) Open(ctx context.Context, first C) error {
	if err := r.openRows(ctx, first); err != nil {
		return err
	}
	if r.Selection.Filter != "" {
		if err := r.Hooks.CheckFilter(ctx, first); err != nil {
			return r.Hooks.WrapError(ctx, err, "filter")
		}
	}
	if r.Hooks.Start == nil {
		return nil
	}
	return r.Blame(ctx, r.Hooks.Start(ctx, first))
}

func (r *Relation[C]) openRows(ctx context.Context, first C) error {
	if r.Selection.SQL == "" {
		return r.Hooks.WrapError(ctx, r.Hooks.OpenTable(ctx, first), "table")
	}
	query := r.Hooks.Syntax.TrimQuery(r.Selection.SQL)
	r.Selection.SQL = query
	r.Alias = r.Hooks.Quote(cmp.Or(AliasOf(r.Selection.Table), "query"))
	r.From = Enclose(query) + " AS " + r.Alias
	return r.Hooks.WrapError(ctx, r.Hooks.OpenQuery(ctx, first, query), "sql")
}

// Blame explains the failure of a statement that reads the rows.
func (r *Relation[C]) Blame(ctx context.Context, err error) error {
	return r.Hooks.WrapError(ctx, err, r.Blamed())
}

// Blamed is the attribute at fault when a read fails: the user's own SQL where there is some, or else the table.
func (r *Relation[C]) Blamed() string {
	switch {
	case r.Selection.SQL != "":
		return "sql"
	case r.Selection.Filter != "":
		return "filter"
	}
	return "table"
}

// Use runs work on one of the readers, and explains its failure.
func (r *Relation[C]) Use(ctx context.Context, work func(C) error) error {
	return r.Blame(ctx, r.Readers.Use(ctx, work))
}

// QueryRow runs a statement on one of the readers and returns its first row, or nil if there is none.
func (r *Relation[C]) QueryRow(ctx context.Context, statement string) (row driver.Row, err error) {
	err = r.Use(ctx, func(conn C) error {
		rows, err := r.Hooks.Query(conn, ctx, statement)
		if len(rows) > 0 {
			row = rows[0]
		}
		return err
	})
	return row, err
}

// Column is a column's name, quoted and qualified.
func (r *Relation[C]) Column(name string) string { return r.Alias + "." + r.Hooks.Quote(name) }

// Rows writes statements over the selected rows: those of the chosen partitions that pass the filter.
func (r *Relation[C]) Rows() Rows {
	hooks := &r.Hooks
	rows := Rows{
		From: r.From, Conditions: []string{r.PartitionFilter, r.Filter()}, Key: r.Description.PrimaryKey,
		Reference: r.Column, Bound: hooks.Bound, NotNull: hooks.NotNull,
		NullsFirst: hooks.NullsFirst, Limit: LimitClause,
	}
	if hooks.Reference != nil {
		rows.Reference = hooks.Reference
	}
	if hooks.Limit != nil {
		rows.Limit = hooks.Limit
	}
	if hooks.LimitOrder != nil {
		rows.Key = hooks.LimitOrder()
	}
	return rows
}

// Filter is the user's filter in parentheses. It is empty if there is none.
func (r *Relation[C]) Filter() string {
	if r.Selection.Filter == "" {
		return ""
	}
	return Enclose(r.Selection.Filter)
}

// Describe implements driver.Relation.
func (r *Relation[C]) Describe() driver.Description { return r.Description }

// Close implements driver.Relation.
func (r *Relation[C]) Close() { r.Readers.Close() }
