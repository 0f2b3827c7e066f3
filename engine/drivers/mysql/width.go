package mysql

import (
	"context"
	"fmt"
	"strconv"

	"terraform-provider-dataload/engine/driver"
)

const (
	// maxColumns is InnoDB's 1,017, less the surrogateKey.
	maxColumns = 1016
	// maxDeclaredBytes is the server's limit for the declared lengths of a row, less room for the engine's columns.
	maxDeclaredBytes = 65_535 - 256
	// longPointerBytes is the most that a TEXT or BLOB takes of that limit.
	longPointerBytes = 12
	// inlineBytes is the longest value that InnoDB never moves out of its row.
	inlineBytes = 40

	strictOff = "SET SESSION innodb_strict_mode = OFF"
	strictOn  = "SET SESSION innodb_strict_mode = ON"
)

var fixedBytes = map[string]int{
	"tinyint": 1, "smallint": 2, "mediumint": 3, "int": 4, "bigint": 8, "float": 4, "double": 8,
	"year": 1, "date": 3, "time": 3, "timestamp": 4, "datetime": 5,
}

// storedBytes is the most that a value takes, and whether every value takes that much. Text is in utf8mb4.
func (n nativeType) storedBytes() (bytes int, fixed bool) {
	packed := func(digits int) int { return digits/9*4 + (digits%9+1)/2 }
	switch {
	case n.is("time", "timestamp", "datetime"):
		return fixedBytes[n.base] + (n.size+1)/2, true
	case fixedBytes[n.base] > 0:
		return fixedBytes[n.base], true
	case n.is("decimal"):
		return packed(n.size-n.scale) + packed(n.scale), true
	case n.is("bit"):
		return (n.size + 7) / 8, true
	case n.is("binary", "varbinary"):
		return n.size, n.is("binary")
	case n.is("char", "varchar"):
		return 4 * n.size, false
	}
	return maxDeclaredBytes, false
}

// overflows implements driver.Dialect.Overflows.
func overflows(fields []driver.Field) bool {
	const lengthBytes = 2
	total := len(fields) / 8
	for _, field := range fields {
		declared := parseType(field.Native)
		switch bytes, fixed := declared.storedBytes(); {
		case fixed:
			total += bytes
		case declared.is(stringTypes...):
			total += bytes + lengthBytes
		default:
			total += longPointerBytes
		}
	}
	return total > maxDeclaredBytes
}

// rowBytes is what InnoDB keeps in its page of a row with no NULL: at least, and at most once it has moved the long
// values out.
func rowBytes(fields []driver.Field) (least, most int) {
	// A row has a header, a key, a transaction's id, an undo pointer, a stage's columns and a bit for each NULL.
	least = 5 + 8 + 6 + 7 + 50 + (len(fields)+7)/8
	most = least
	for _, field := range fields {
		if bytes, fixed := columnOf(field).storedBytes(); fixed {
			least, most = least+bytes, most+bytes
		} else {
			least, most = least+1, most+1+min(bytes, inlineBytes)
		}
	}
	return least, most
}

// CheckColumns implements driver.InspectionAbilities.CheckColumns.
func (s *session) CheckColumns(ctx context.Context, table driver.Name, fields []driver.Field) error {
	return s.explain(ctx, s.conn.checkColumns(ctx, table, fields), table)
}

func (c *conn) checkColumns(ctx context.Context, table driver.Name, fields []driver.Field) error {
	const smallestLimit, largestLimit, pageOverhead = 1982, 16_383, 66
	least, most := rowBytes(fields)
	if most < smallestLimit {
		return nil
	}
	facts, err := c.ask(ctx, "SELECT @@innodb_page_size, @@innodb_strict_mode + 0")
	if err != nil {
		return err
	}
	pageBytes, _ := strconv.Atoi(facts[0][0].String)
	limit, isStrict := min(pageBytes/2-pageOverhead, largestLimit), facts[0][1].String == "1"
	switch {
	case least >= limit:
		return &driver.Error{
			Attribute: "exclude_columns", What: fmt.Sprintf("%s would be too wide for MySQL", table),
			Why: fmt.Sprintf("Its %d columns take at least %d bytes a row, and InnoDB has room for %d.",
				len(fields), least, limit),
			Fix: narrowingFix,
		}
	case most < limit || !isStrict:
		return nil
	}
	if err := c.run(ctx, strictOff, strictOn); !isDenied(err) {
		return err
	}
	return strictModeError(nil)
}

const narrowingFix = "Leave some columns out with exclude_columns, or divide them between two tables with columns."

func strictModeError(cause error) error {
	return &driver.Error{
		Attribute: "exclude_columns", What: "The target's user may not make a table this wide", Cause: cause,
		Why: "With innodb_strict_mode on, MySQL refuses a table whose longest possible row would not fit, " +
			"even if its real rows do.",
		Fix: "Ask an administrator to GRANT SESSION_VARIABLES_ADMIN ON *.* to this user, " +
			"or to turn innodb_strict_mode off. Or leave some columns out with exclude_columns.",
	}
}

// define runs DDL. Where InnoDB refuses a table because its longest possible row would not fit a page, it runs it
// again without that check. A row that does not fit is still an error when it is written.
func (c *conn) define(ctx context.Context, statement string) error {
	refusal := c.run(ctx, statement)
	if !isOneOf(refusal, rowTooLarge) {
		return refusal
	}
	if err := c.run(ctx, strictOff); isDenied(err) {
		return strictModeError(refusal)
	} else if err != nil {
		return err
	}
	defer func() { _ = c.tidy("SET SESSION innodb_strict_mode = DEFAULT") }()
	return c.run(ctx, statement)
}
