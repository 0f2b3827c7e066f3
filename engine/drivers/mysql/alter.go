package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
)

// InnoDB's limits for an index. Its 3,072 bytes are 768 characters, less room for columns of other types.
const (
	maxIndexColumns    = 16
	maxIndexCharacters = 640
	longestPrefix      = 255
)

func (t *transaction) Alter(ctx context.Context, table driver.Name, changes []driver.Change) error {
	if len(changes) == 0 {
		return nil
	}
	return t.explain(ctx, t.aside(ctx, func(c *conn) error { return c.alter(ctx, table, changes) }), table)
}

// alter renames first, since the other changes use the new names, and indexes last, by the new types.
func (c *conn) alter(ctx context.Context, table driver.Name, changes []driver.Change) error {
	var renames, clauses []string
	var retyped []column
	var indexes [][]string
	for _, change := range changes {
		switch change.Action {
		case driver.RenameColumn:
			renames = append(renames, "RENAME COLUMN "+quote(change.Column.Name)+" TO "+quote(change.NewName))
		case driver.AddColumn:
			clauses = append(clauses, "ADD COLUMN "+columnOf(change.Column).definition())
		case driver.DropColumn:
			clauses = append(clauses, "DROP COLUMN "+quote(change.Column.Name))
		case driver.RetypeColumn:
			retyped = append(retyped, columnOf(change.Column))
			clauses = append(clauses, "MODIFY COLUMN "+columnOf(change.Column).definition())
		case driver.AddIndex:
			indexes = append(indexes, sqltarget.FieldNames(change.Index))
		}
	}
	if err := c.alterWith(ctx, table, renames); err != nil {
		return err
	}
	unfit, err := c.prepareForText(ctx, table, retyped)
	if err != nil {
		return err
	}
	for _, index := range unfit {
		clauses, indexes = append(clauses, "DROP INDEX "+quote(index.name)), append(indexes, index.columns)
	}
	err = c.alterWith(ctx, table, clauses)
	for i := 0; i < len(indexes) && err == nil; i++ {
		err = c.addIndex(ctx, table, indexes[i])
	}
	return err
}

// alterWith also adds the surrogateKey, to a table from before the server required one.
func (c *conn) alterWith(ctx context.Context, table driver.Name, clauses []string) error {
	if len(clauses) == 0 {
		return nil
	}
	statement := "ALTER TABLE " + quoteTable(table) + " " + strings.Join(clauses, ", ")
	if err := c.define(ctx, statement); !lacksKey(err) {
		return err
	}
	return c.define(ctx, statement+", "+c.addingSurrogate())
}

// prepareForText is for columns that become text. It widens a FLOAT, of which the server would print
// six digits, and returns the indexes of our own that must be made again with a prefix.
func (c *conn) prepareForText(ctx context.Context, table driver.Name, retyped []column) ([]index, error) {
	if retyped = slices.DeleteFunc(retyped, func(c column) bool {
		return !c.isLong() && !c.is(stringTypes...)
	}); len(retyped) == 0 {
		return nil, nil
	}
	becomesText := func(name string) bool { _, found := findColumn(retyped, name); return found }
	existing, err := c.columns(ctx, table)
	if err != nil {
		return nil, err
	}
	var widenings []string
	for _, column := range existing {
		if column.is("float") && becomesText(column.name) {
			widenings = append(widenings, "MODIFY COLUMN "+quote(column.name)+" DOUBLE")
		}
	}
	if err := c.alterWith(ctx, table, widenings); err != nil {
		return nil, err
	}
	indexes, err := c.indexes(ctx, table)
	return slices.DeleteFunc(indexes, func(i index) bool {
		return !strings.HasPrefix(i.name, sqltarget.ReservedPrefix) || !slices.ContainsFunc(i.columns, becomesText)
	}), err
}

// addIndex takes only the start of a long text, so that a key may be of any length.
func (c *conn) addIndex(ctx context.Context, table driver.Name, names []string) error {
	existing, err := c.columns(ctx, table)
	if err != nil {
		return err
	}
	names = names[:min(len(names), maxIndexColumns)]
	prefix := min(longestPrefix, maxIndexCharacters/max(len(names), 1))
	var parts []string
	for _, name := range names {
		switch column, found := findColumn(existing, name); {
		case !found || column.is("json") || column.is(spatialTypes...):
		case column.is("tinytext"):
			parts = append(parts, fmt.Sprintf("%s(%d)", quote(name), min(prefix, longestPrefix/4)))
		case column.isLong() || column.is(stringTypes...) && column.size > prefix:
			parts = append(parts, fmt.Sprintf("%s(%d)", quote(name), prefix))
		default:
			parts = append(parts, quote(name))
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return c.alterWith(ctx, table, []string{
		"ADD INDEX " + quote(sqltarget.IndexName()) + " (" + strings.Join(parts, ", ") + ")",
	})
}

func (t *transaction) Rename(ctx context.Context, from, to driver.Name) error {
	return t.define(ctx, from, "RENAME TABLE "+quoteTable(from)+" TO "+quoteTable(to))
}

func (t *transaction) Comment(ctx context.Context, table driver.Name, comment string) error {
	return t.define(ctx, table, "ALTER TABLE "+quoteTable(table)+" COMMENT = "+quoteText(comment))
}
