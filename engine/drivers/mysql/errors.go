package mysql

import (
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	client "github.com/go-sql-driver/mysql"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
	"terraform-provider-dataload/engine/drivers/internal/mysqltext"
)

// The servers' error numbers.
const (
	tooManyConnections     = 1040
	databaseDenied         = 1044
	loginDenied            = 1045
	unknownDatabase        = 1049
	shuttingDown           = 1053
	duplicateEntry         = 1062
	syntaxError            = 1064
	tableFull              = 1114
	tooManyColumns         = 1117
	rowTooLarge            = 1118
	tableDenied            = 1142
	columnDenied           = 1143
	unknownTable           = 1146
	mariadbKeyRequired     = 1173
	unknownVariable        = 1193
	tooManyUserConnections = 1203
	lockWaitTimeout        = 1205
	deadlock               = 1213
	userLimitReached       = 1226
	privilegeNeeded        = 1227
	wrongVariableValue     = 1231
	wrongVariableType      = 1232
	definitionChanged      = 1412
	skippedForDDL          = 1684
	loginDeniedNoPassword  = 1698
	readOnlyTransaction    = 1792
	connectionKilled       = 1927
	secureTransportNeeded  = 3159
	mysqlKeyRequired       = 3750
	mysqlCannotConvert     = 3854
	mysqlLocalInfileOff    = 3948
	idleTooLong            = 4031
	mariadbLocalInfileOff  = 4166
)

// numberOf is zero for an error that did not come from the server.
func numberOf(err error) int {
	if server, ok := errors.AsType[*client.MySQLError](err); ok {
		return int(server.Number)
	}
	return 0
}

func isOneOf(err error, numbers ...int) bool { return slices.Contains(numbers, numberOf(err)) }

func isDenied(err error) bool {
	return isOneOf(err, databaseDenied, tableDenied, columnDenied, privilegeNeeded)
}

func isLost(err error) bool {
	_, network := errors.AsType[net.Error](err)
	// The library does not export its error for a failed write during the login.
	unsent := err != nil && err.Error() == "bad connection"
	return network || unsent || errors.Is(err, client.ErrInvalidConn) || errors.Is(err, sqldriver.ErrBadConn) ||
		errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, io.EOF) || isOneOf(err, shuttingDown, connectionKilled, idleTooLong)
}

func (d *database) connectError(ctx context.Context, err error) error {
	if explained, err := connect.ExplainedDial(ctx, err); explained {
		return err
	}
	where := "MySQL at " + d.config.Addr
	failure := &driver.Error{
		Attribute: "url", What: where + " refused the connection", Cause: err, Transient: isLost(err),
	}
	if insecure := d.tls.advice.Explain(where, err); insecure != nil && numberOf(err) == 0 {
		return insecure
	}
	switch {
	case isOneOf(err, secureTransportNeeded):
		failure.Why, failure.Fix = "The server takes only encrypted connections.",
			"Set ssl-mode=REQUIRED in the URL, or a mode that verifies the server."
	case isOneOf(err, loginDenied, loginDeniedNoPassword):
		failure.Attribute, failure.What = "password_from", where+" refused the password"
		failure.Fix = fmt.Sprintf("Check that user %q exists for this machine's address, "+
			"and that password_from leads to its password.", d.config.User)
		if d.config.Passwd == "" {
			failure.Fix = connect.NoPassword
		}
		failure.Fix += " The server answers the same when the account requires TLS or a client certificate: " +
			"see ssl-mode, ssl-cert and ssl-key."
	case isOneOf(err, unknownDatabase, databaseDenied):
		failure.Fix = "Correct the database's name, which is the path of the URL, " +
			"or have the user granted access to it."
	case isOneOf(err, unknownVariable, wrongVariableValue, wrongVariableType, syntaxError):
		return parameterError(err)
	case isOneOf(err, tooManyConnections, tooManyUserConnections),
		isOneOf(err, userLimitReached) && strings.Contains(err.Error(), "max_user_connections"):
		return connect.NoneFree(where, "url", err)
	case isOneOf(err, userLimitReached):
		failure.Fix = "Try again in an hour, or have the user's limit raised."
	case numberOf(err) == 0 && failure.Transient:
		failure.What = "Cannot reach " + where
		failure.Fix = "Check the host and the port, that the server is running, and that this machine may reach it."
	default:
		failure.Fix = "Check the URL and the server's log, then try again."
	}
	return failure
}

// explainCommon is connect.Explained, and also explains a lost connection, which needs no knowledge of the statement.
func explainCommon(ctx context.Context, err error) (bool, error) {
	explained, err := connect.Explained(ctx, err)
	if !explained && isLost(err) {
		return true, connect.Lost("The connection to MySQL", err)
	}
	return explained, err
}

var readAdvice = connect.ReadErrors{
	Product: product, QueryFix: "Write one SELECT that only reads, with no parameters.",
	TableFix: "Check that the table can be read in the mysql client as the same user.",
}

// readError explains a source's failed statement, whose text came from the given attribute.
func readError(ctx context.Context, err error, attribute string) error {
	if explained, err := explainCommon(ctx, err); explained {
		return err
	}
	failure := readAdvice.Rejected(attribute, err)
	switch {
	case isOneOf(err, readOnlyTransaction):
		return connect.Writes(attribute, err)
	case isOneOf(err, mysqlCannotConvert):
		return mysqltext.InnerConversionError(err)
	case isDenied(err):
		failure.What, failure.Fix = "The connection's user lacks a privilege",
			"Check the name, and ask an administrator to GRANT SELECT on it."
	case isOneOf(err, lockWaitTimeout):
		failure.What, failure.Why = "The source table is locked",
			"Another session, such as a migration, held it for longer than "+lockWaitParameter+"."
		failure.Fix = "Try again when that has finished."
	case isOneOf(err, definitionChanged):
		failure.What, failure.Fix, failure.Transient = "A table was rewritten just as it was opened", "Try again.", true
	}
	return failure
}

// writeError explains a target's failed statement.
func writeError(ctx context.Context, err error, table driver.Name) error {
	if explained, err := explainCommon(ctx, err); explained {
		return err
	}
	failure := &driver.Error{Attribute: "target_table", What: "MySQL refused a statement in the target", Cause: err}
	switch {
	case isDenied(err):
		failure.What, failure.Fix = "The target's user lacks a privilege", grantFix(table.Schema)
	case isOneOf(err, duplicateEntry):
		return duplicateError(err)
	case isOneOf(err, deadlock):
		failure.What, failure.Fix, failure.Transient = "The load met a deadlock in the target", "Apply again.", true
	case isOneOf(err, tableFull):
		failure.What, failure.Fix = "The target is out of space", "Free some on the server, and apply again."
	case isOneOf(err, rowTooLarge, tooManyColumns):
		failure.Attribute, failure.What, failure.Fix = "exclude_columns", "A row is too wide for MySQL", narrowingFix
	default:
		failure.Fix = "Correct what the server names, in the target's table or the source's rows, and apply again."
	}
	return failure
}

func grantFix(schema string) string {
	on := "the source's schema"
	if schema != "" {
		on = quote(schema) + ".*"
	}
	return "Ask an administrator to GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX ON " + on +
		" to this user."
}

func duplicateError(cause error) *driver.Error {
	return &driver.Error{
		Attribute: "bulk_options", What: "A row repeats a unique key of the target table", Cause: cause,
		Fix: `Correct the rows in the source, or set duplicate_action in bulk_options to "ignore" to keep the first ` +
			`or "replace" to keep the last.`,
	}
}
