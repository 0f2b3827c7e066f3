package odbc

import (
	"context"
	"errors"
	"regexp"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// Drivers give these under general SQLSTATEs.
var (
	refusedLogin = regexp.MustCompile(
		`(?i)password authentication failed|no password supplied|access denied for user|login failed`)
	noneFree = regexp.MustCompile(`(?i)too many (connections|clients)|max_user_connections|` +
		`remaining connection slots|no more connections allowed`)
	refusedWrite = regexp.MustCompile(`(?i)read.?only (transaction|database)`)
)

func (a address) connectError(ctx context.Context, err error) error {
	if explained, err := connect.ExplainedDial(ctx, err); explained {
		return err
	}
	if said, ok := errors.AsType[*api.Error](err); ok && noneFree.MatchString(said.Message) {
		return connect.NoneFree("The database", a.attribute, err)
	}
	if failure := a.tlsError(err); failure != nil {
		return failure
	}
	if said, ok := errors.AsType[*api.Error](err); ok &&
		(said.State == "28000" || refusedLogin.MatchString(said.Message)) {
		return &driver.Error{
			Attribute: "password_from", What: "The database refused the user or the password", Cause: err,
			Fix: "Check the user's name, and that password_from leads to its password.",
		}
	}
	return &driver.Error{
		Attribute: a.attribute, What: "The ODBC driver cannot connect", Cause: err, Transient: api.IsTransient(err),
		Fix: "Check the database's name or path. If it has a server, check the host and the port, " +
			"that it is running, and that this machine may reach it.",
	}
}

var readAdvice = connect.ReadErrors{
	Product:  "The database",
	QueryFix: "Write one SELECT that only reads, with no parameters, and that may stand in parentheses after FROM.",
	TableFix: "Check that this user may read the table, for example with isql.",
}

// readError explains what a driver said of a statement whose text came from the given attribute.
func readError(ctx context.Context, err error, attribute string) error {
	if explained, err := connect.Explained(ctx, err); explained {
		return err
	}
	switch said, ok := errors.AsType[*api.Error](err); {
	case !ok:
		return err
	case api.IsTransient(err):
		return connect.Lost("The ODBC connection", err)
	case said.Native == openEdgeTooWide:
		return &driver.Error{
			Attribute: attribute, What: "A value is longer than its column's SQL width", Cause: err,
			Fix: "Ask the database's owner to raise the width, for example with dbtool.",
		}
	case refusedWrite.MatchString(said.Message):
		return connect.Writes(attribute, err)
	}
	return readAdvice.Rejected(attribute, err)
}
