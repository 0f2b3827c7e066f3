package odbc

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// conn is a connection with what its driver reports.
type conn struct {
	*api.Conn
	*dialect
	// quoteMark is empty when the driver has none.
	quoteMark, catalog string
	// protection is as in attempt.
	protection string
	session    session
}

// dial connects and no more. The driver's own errors are not explained.
func (d *database) dial(ctx context.Context, purpose use, peer *api.Peer) (*conn, error) {
	logins, err := d.logins(ctx)
	for _, login := range logins {
		var opened *api.Conn
		if opened, err = api.Connect(ctx, login.connectionString(purpose), login.manner(peer)); err == nil {
			return &conn{Conn: opened, protection: login.protection}, nil
		}
		if !says(login.yieldsAt, err) {
			break
		}
	}
	return nil, err
}

// dialAside is for one statement about another session. Its fate casts no doubt on other connections.
func (d *database) dialAside(ctx context.Context) (*conn, error) {
	return d.dial(ctx, inspecting, &api.Peer{StallTimeout: d.peer.StallTimeout})
}

// open connects and guards the session. If the server has no connection free, it gives up the spares.
func (d *database) open(ctx context.Context, purpose use) (*conn, error) {
	return connect.Briefly(ctx, func() (*conn, error) {
		c, err := d.openOnce(ctx, purpose)
		if driver.IsTooManyConnections(err) {
			d.spares.Close()
			d.targets.Close()
		}
		return c, err
	})
}

func (d *database) openOnce(ctx context.Context, purpose use) (*conn, error) {
	c, err := d.dial(ctx, purpose, d.peer)
	if _, fromDriver := errors.AsType[*api.Error](err); fromDriver {
		return nil, d.blameHop(ctx, d.address.connectError(ctx, err))
	}
	if err != nil {
		return nil, err
	}
	if err := d.guard(ctx, c, purpose); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (d *database) connect(ctx context.Context) (*conn, error) { return d.connectFor(ctx, asSource) }

func (d *database) connectFor(ctx context.Context, purpose use) (*conn, error) {
	c, err := d.open(ctx, purpose)
	if err != nil {
		return nil, err
	}
	c.OnlyRead()
	c.quoteMark, c.catalog = strings.TrimSpace(c.Info(api.IdentifierQuote)), c.Info(api.DatabaseName)
	if err = c.chooseDialect(ctx); err == nil {
		err = c.prepareSession(ctx, d)
	}
	if err != nil {
		c.Close()
		return nil, readError(ctx, err, "url")
	}
	return c, nil
}

// chooseDialect asks a server that speaks Postgres's protocol what it is, which the driver cannot tell.
func (c *conn) chooseDialect(ctx context.Context) error {
	if c.dialect = dialectOf(c.Info(api.Product)); c.dialect == &postgres {
		rows, err := c.ask(ctx, "SELECT version()")
		if err != nil {
			return err
		}
		c.dialect = dialectOf(rows[0][0])
	}
	if !c.listsByCatalog {
		c.catalog = ""
	}
	return nil
}

func (c *conn) prepareSession(ctx context.Context, d *database) error {
	if c.cancelStatement != "" {
		rows, err := c.ask(ctx, c.cancelStatement)
		if err != nil {
			return err
		}
		c.Interrupt = func() { d.interrupt(rows[0][0]) }
	}
	settingsErr := c.run(ctx, c.settings...)
	// The transaction is ended even after a failure, since a driver may refuse to disconnect inside one.
	rollbackErr := c.Rollback()
	return cmp.Or(settingsErr, rollbackErr)
}

// interrupt runs a statement that cancels another session's.
func (d *database) interrupt(statement string) {
	ctx := context.Background()
	if c, err := d.dialAside(ctx); err == nil {
		_ = c.run(ctx, statement)
		c.Close()
	}
}

// begin returns a connection in a transaction that only reads. An idle one may have been cut.
func (d *database) begin(ctx context.Context) (*conn, error) {
	begins := func(c *conn) bool { return !c.IsSuspect() && c.beginReading(ctx) == nil }
	if c, found := d.spares.Take(begins); found {
		return c, nil
	}
	c, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.beginReading(ctx); err != nil {
		c.Close()
		return nil, readError(ctx, err, "url")
	}
	return c, nil
}

// release keeps a connection only if all went well on it.
func (d *database) release(c *conn, failure error) {
	switch {
	case failure != nil || c.IsSuspect() || c.Rollback() != nil:
		c.Close()
	case c.limitsConnections:
		d.spares.PutBriefly(c)
	default:
		d.spares.Put(c)
	}
}

// rows runs something that has a small result.
func (c *conn) rows(ctx context.Context, start func(*api.Statement) error) ([][]string, error) {
	statement, err := c.NewStatement(ctx)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	if err := start(statement); err != nil {
		return nil, err
	}
	return statement.Rows()
}

func (c *conn) ask(ctx context.Context, sql string, parameters ...api.Parameter) ([][]string, error) {
	return c.rows(ctx, func(statement *api.Statement) error { return statement.Execute(sql, parameters...) })
}

func (c *conn) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := c.ask(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func firstColumn(rows [][]string) (values []string) {
	for _, row := range rows {
		values = append(values, row[0])
	}
	return values
}
