package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"terraform-provider-dataload/engine/driver/sqlsource"
	"terraform-provider-dataload/engine/drivers/internal/pgsql"
)

const rollbackTimeout = 500 * time.Millisecond

var errNotShared = errors.New("the server does not share the snapshot")

// snapshot is a set of read-only transactions that see the same rows. It starts with one,
// the leader, and once shared adds more as they are needed.
type snapshot struct {
	*sqlsource.ReaderPool[*heldConn]
	database *database
	leader   *heldConn
	// appliesPolicies is unset where a statement that row security would limit must fail.
	appliesPolicies bool
	// locked is the table to lock before looking, if it can be. TRUNCATE and table rewrites
	// would otherwise show an older snapshot an empty table.
	locked string
	// exported names the snapshot, and visible lists the transactions that it sees.
	exported, visible string

	mutex sync.Mutex
	// failure is the first. It ends its transaction, so later ones only follow from it.
	failure error
}

func newSnapshot(d *database, leader *heldConn, appliesPolicies bool) *snapshot {
	pool := sqlsource.NewReaderPool((*heldConn).release, leader)
	return &snapshot{ReaderPool: pool, database: d, leader: leader, appliesPolicies: appliesPolicies}
}

func (s *snapshot) lockStatement(option string) string {
	if s.locked == "" {
		return ""
	}
	return "LOCK TABLE " + s.locked + " IN ACCESS SHARE MODE" + option + ";"
}

// beginStatement has only settings that end with the transaction, as a pooler needs.
func (s *snapshot) beginStatement(conn *heldConn) string {
	settings := append(conn.keepalive(), idleTransactionLimit(conn.lease))
	settings = append(settings, fmt.Sprint("row_security = ", s.appliesPolicies))
	return conn.link.begin("ISOLATION LEVEL REPEATABLE READ READ ONLY") + pgsql.ReadSettings +
		set("SET LOCAL", settings...)
}

// begin starts the leader's transaction, and returns the row of a SELECT that it runs in the same round trip.
func (s *snapshot) begin(ctx context.Context, leader *pgx.Conn, selection string) ([][]byte, error) {
	results, err := leader.PgConn().Exec(ctx, s.beginStatement(s.leader)+s.lockStatement("")+selection).ReadAll()
	// Locking a view can take more privileges than reading it.
	if server, ok := errors.AsType[*pgconn.PgError](err); ok && server.Code == noPrivilege {
		s.locked = ""
		again := s.beginStatement(s.leader) + selection
		if !s.leader.link.viaPooler() {
			again = "ROLLBACK;" + again
		}
		results, err = leader.PgConn().Exec(ctx, again).ReadAll()
	}
	if err != nil {
		return nil, err
	}
	return results[len(results)-1].Rows[0], nil
}

// share lets up to n transactions see the snapshot. It comes before any use. If the server refuses, the
// leader's transaction has ended and the error is errNotShared.
func (s *snapshot) share(ctx context.Context, leader *pgx.Conn, n int) error {
	s.Grow(n, s.join)
	const export = "SELECT pg_export_snapshot(), txid_current_snapshot()::text"
	err := leader.QueryRow(ctx, export).Scan(&s.exported, &s.visible)
	if server, refused := errors.AsType[*pgconn.PgError](err); refused && isWithheld(server) {
		return errNotShared
	}
	return err
}

// Use lends a transaction. If work fails, it returns the snapshot's first failure.
func (s *snapshot) Use(ctx context.Context, work func(*pgx.Conn) error) error {
	return s.ReaderPool.Use(ctx, func(conn *heldConn) error {
		if err := conn.use(ctx, work); err != nil {
			return s.firstFailure(err)
		}
		return nil
	})
}

func (s *snapshot) firstFailure(err error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.failure == nil {
		s.failure = err
	}
	return s.failure
}

// join adds a transaction. It waits for no lock: a migration may be queued behind the leader's,
// and waiting behind that would never end.
func (s *snapshot) join(ctx context.Context) (*heldConn, error) {
	follower, err := s.database.hold(ctx, s.database.acquireSpare)
	if err != nil {
		return nil, err
	}
	statements := s.beginStatement(follower) + s.lockStatement(" NOWAIT") +
		"SET TRANSACTION SNAPSHOT " + pgsql.Text(s.exported) + "; SELECT txid_current_snapshot()"
	err = follower.use(ctx, func(conn *pgx.Conn) error {
		results, err := conn.PgConn().Exec(ctx, statements).ReadAll()
		// Another server behind the same address may have another snapshot of that name.
		if err == nil && string(results[len(results)-1].Rows[0][0]) != s.visible {
			return errNotShared
		}
		return err
	})
	if err != nil {
		follower.release()
		return nil, err
	}
	return follower, nil
}

// checkSnapshot refuses a snapshot that would show a table empty, as one that was locked only after it began may.
func checkSnapshot(ctx context.Context, conn *pgx.Conn) error {
	var outdated string
	if err := conn.QueryRow(ctx, pgsql.Outdated).Scan(&outdated); outdated != "true" {
		return err
	}
	return sqlsource.Outdated()
}
