package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
)

const (
	holderInterval = time.Second
	// cleanupTimeout fits in the two seconds that a provider has after Ctrl-C.
	cleanupTimeout = time.Second
)

// session is one connection to a target.
type session struct {
	database *database
	conn     *heldConn
	// writes is set when the connection has settings and locks of its own, and so is not used again.
	writes bool
	// inTransaction is unset while each statement is to commit by itself.
	inTransaction bool
}

func (d *database) Dialect() *driver.Dialect { return &dialect }

func (d *database) Inspect(ctx context.Context) (driver.Inspection, error) {
	return d.openSession(ctx, false)
}

func (d *database) Connect(ctx context.Context) (driver.Session, error) {
	return d.openSession(ctx, true)
}

// settings turn row security off, which makes a statement fail where a policy would hide rows from it.
func (s *session) settings() string {
	settings := slices.Concat(s.conn.keepalive(), s.conn.replyLimit(), s.conn.anyBytes(), []string{
		"DateStyle = ISO", "IntervalStyle = postgres", "extra_float_digits = 3", "jit = off", "row_security = off",
		"bytea_output = hex", idleTransactionLimit(s.conn.lease),
	})
	if _, chosen := s.database.limits.chosen["lock_timeout"]; !chosen {
		settings = append(settings, fmt.Sprint("lock_timeout = ", sqltarget.LockWait.Milliseconds()))
	}
	if s.writes {
		return s.conn.link.keep(append(settings, s.conn.idleSessionLimit()...)...)
	}
	return s.conn.link.begin("ISOLATION LEVEL READ COMMITTED READ ONLY") + set("SET LOCAL", settings...)
}

func (d *database) openSession(ctx context.Context, writes bool) (*session, error) {
	conn, err := d.hold(ctx, d.acquire)
	if err != nil {
		return nil, err
	}
	s := &session{database: d, conn: conn, writes: writes, inTransaction: !writes}
	if err := s.run(ctx, s.settings()); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// openSide returns a session for statements that commit by themselves, beside a load's transaction.
func (d *database) openSide(ctx context.Context) (*session, error) {
	conn, err := d.hold(ctx, d.acquireSpare)
	return &session{database: d, conn: conn}, err
}

func (s *session) Close() error {
	if s.writes {
		s.conn.discard()
	} else {
		s.conn.release()
	}
	return nil
}

// use explains a failure. The server does not say whom a statement waited for, so that is noted meanwhile.
func (s *session) use(ctx context.Context, work func(*pgx.Conn) error) error {
	var blocked blockage
	err := s.conn.use(ctx, func(conn *pgx.Conn) error {
		process := s.conn.link.backend.Load().process
		stop := every(holderInterval, func(ctx context.Context) { blocked.look(ctx, s.database, process) })
		defer stop()
		return s.conclude(ctx, conn, work(conn))
	})
	return targetError(ctx, err, blocked)
}

// conclude follows a statement whose outcome was err.
func (s *session) conclude(ctx context.Context, conn *pgx.Conn, err error) error {
	if s.inTransaction {
		return err
	}
	return autocommit(ctx, conn, err)
}

func (s *session) results(ctx context.Context, statements string) (last *pgconn.Result, err error) {
	err = s.use(ctx, func(conn *pgx.Conn) error {
		results, err := conn.PgConn().Exec(ctx, statements).ReadAll()
		if err == nil {
			last = results[len(results)-1]
		}
		return err
	})
	return last, err
}

func (s *session) Exec(ctx context.Context, statement driver.Statement) (int64, error) {
	result, err := s.results(ctx, statement.SQL())
	if err != nil {
		return 0, err
	}
	return result.CommandTag.RowsAffected(), nil
}

func (s *session) run(ctx context.Context, statements string) error {
	_, err := s.results(ctx, statements)
	return err
}

func (s *session) Query(ctx context.Context, statement string) ([]driver.Row, error) {
	result, err := s.results(ctx, statement)
	if err != nil {
		return nil, err
	}
	rows := make([]driver.Row, len(result.Rows))
	for i, values := range result.Rows {
		for _, value := range values {
			rows[i] = append(rows[i], sql.NullString{String: string(value), Valid: value != nil})
		}
	}
	return rows, nil
}

// Each skips the rows after one that is refused, since cancelling the statement would end its transaction.
func (s *session) Each(ctx context.Context, statement string, visit func(driver.Row) error) error {
	visitor := sqltarget.NewVisitor(visit)
	return visitor.Err(s.use(ctx, func(conn *pgx.Conn) error {
		result := conn.PgConn().ExecParams(ctx, statement, nil, nil, nil, nil)
		var row driver.Row
		for wanted := true; wanted && result.NextRow(); wanted = visitor.Visit(row) {
			row = row[:0]
			for _, value := range result.Values() {
				row = append(row, sql.NullString{String: string(value), Valid: value != nil})
			}
		}
		_, err := result.Close()
		return err
	}))
}

// cleanUp may fail. The end of the session, or the next load, then does the same.
func (s *session) cleanUp(statements string) (done bool) {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	return s.conn.use(ctx, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, statements)
		return s.conclude(ctx, conn, err)
	}) == nil
}

func (s *session) Begin(ctx context.Context, purpose driver.Purpose) (driver.Tx, error) {
	begin := "BEGIN ISOLATION LEVEL READ COMMITTED"
	if s.conn.link.viaPooler() {
		begin = s.conn.link.end("ROLLBACK")
	}
	s.inTransaction = true
	return &transaction{session: s, purpose: purpose}, s.run(ctx, begin)
}
