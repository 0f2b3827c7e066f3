package postgres

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
)

const (
	badValueClass   = "22"
	constraintClass = "23"
	dependedOn      = "2BP01"
	deadlock        = "40P01"
	tooLarge        = "54000"
	tooManyColumns  = "54011"
	untranslatable  = "22P05"
	diskFull        = "53100"
)

var copiedColumn = regexp.MustCompile(`(?s)COPY .*, line \d+, column (.*)$`)

// targetError explains a failed statement of the engine's.
func targetError(ctx context.Context, err error, blocked blockage) error {
	server, answered := errors.AsType[*pgconn.PgError](err)
	if !answered || ctx.Err() != nil || isTransient(err) || server.Code == queryCanceled ||
		server.Code == transactionTimeout {
		return queryError(ctx, err, "source")
	}
	failure := &driver.Error{
		What: "Postgres refused a statement of the load", Cause: serverMessage(server),
		Fix: "Correct that in the target, and apply again.",
	}
	if server.Detail != "" {
		failure.Cause = fmt.Errorf("%w. %s", failure.Cause, server.Detail)
	}
	switch column := copiedColumn.FindStringSubmatch(server.Where); {
	case server.Code == lockNotAvailable:
		if blocked.table.Table == "" {
			blocked.table.Table = "A row that the load needs"
		}
		failure = sqltarget.Locked(blocked.table, blocked.holders)
		return fmt.Errorf("%w: %w", lockedError{blocked.holders}, failure)
	case server.Code == deadlock:
		failure.What, failure.Fix, failure.Transient = "The load and another session in the target waited for each "+
			"other", "Apply again.", true
	case server.Code == diskFull:
		failure.What, failure.Fix = "Postgres cannot write to its disk",
			"Free some space and apply again. The table is as its last commit left it."
	case isRowSecurity(err):
		return hiddenInTarget("a table that the load uses", failure.Cause)
	case server.Code == noPrivilege || server.Code == readOnly:
		failure.Attribute, failure.What = "source", "The target's user may not do what the load needs"
		failure.Fix = "Ask the owner to GRANT it. Only a table's owner may change its columns."
	case server.Code == tooLarge && strings.Contains(server.Message, "index"):
		failure.Attribute, failure.What = "unique_key", "A value of the key or the cursor is too long for an index"
		failure.Fix = "Choose a shorter one, such as a hash of it made with sql."
	case server.Code == tooLarge && strings.HasPrefix(server.Message, "row is too big"):
		failure.Attribute, failure.What = "exclude_columns", "A row has more values than fit in a page of Postgres"
		failure.Fix = "Leave some columns out with exclude_columns, or divide them between two tables."
	case server.Code == tooManyColumns:
		failure.Attribute, failure.What = "exclude_columns", "The table has no room for another column"
		failure.Why = "Postgres also counts the columns that were dropped from it."
		failure.Fix = "Leave the column out with exclude_columns, or load into a new target_table."
	case server.Code == untranslatable && column != nil:
		failure.What = fmt.Sprintf("Column %q has a character that the target cannot store", column[1])
		failure.Attribute, failure.Fix = "column_types",
			`Load into a database whose encoding is UTF8, or set this column to "binary" in column_types.`
	case server.Code == badEncoding && column != nil:
		failure.What = fmt.Sprintf("Column %q has a value that is not valid UTF-8", column[1])
		failure.Attribute, failure.Fix = "column_types", `Correct it in the source, load into a database whose `+
			`encoding is SQL_ASCII, or set this column to "binary" in column_types.`
	case server.Routine == "enum_recv" && column != nil:
		failure.What = fmt.Sprintf("Column %q has a label that the target's enum lacks", column[1])
		failure.Attribute, failure.Fix = "column_types", `Add it there with ALTER TYPE ... ADD VALUE. In a table `+
			`that is not adopted, you can set this column to "text" in column_types instead.`
	case server.Code == dependedOn:
		failure.Attribute, failure.What, failure.Fix = "target_table", "Something in the target depends on the table",
			"Drop or change that first."
	case strings.HasPrefix(server.Code, constraintClass):
		failure.What = "The rows break a constraint or an index of the target table"
		failure.Fix = "Correct the rows in the source, or drop that constraint or index."
	case strings.HasPrefix(server.Code, badValueClass) && column != nil:
		failure.Attribute, failure.What = "column_types",
			fmt.Sprintf("Column %q has a value that Postgres cannot hold there", column[1])
		failure.Fix = `Correct the value in the source, or set this column to "text" in column_types.`
	}
	return failure
}

// hiddenInTarget is the error for row-level security in the target. No setting accepts that, since a load that cannot
// see a row can neither replace nor delete it.
func hiddenInTarget(table string, cause error) error {
	return &driver.Error{
		Attribute: "target_table", What: "Row-level security applies to the target's user in " + table, Cause: cause,
		Why: "A load must see every row of its table and of the _dataload_ tables.",
		Fix: "Give that role BYPASSRLS, or have it own the table with NO FORCE ROW LEVEL SECURITY.",
	}
}
