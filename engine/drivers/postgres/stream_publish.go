package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
	"terraform-provider-dataload/engine/drivers/internal/pgsql"
)

const (
	// joinWait is how long joining waits for a lock, or for a transaction to end.
	joinWait     = 5 * time.Minute
	writersPause = 50 * time.Millisecond
)

func joinLockTimeout() string {
	return fmt.Sprintf("SET LOCAL lock_timeout = %d;", joinWait.Milliseconds())
}

// startPosition finds where a table that has been added to the publication starts. Every transaction that
// commits before the position is in any later snapshot, and every one that such a snapshot lacks is wholly
// published. It takes no lock that a writer would wait for:
//
//  1. It waits for the table's writers, whose earlier changes were not published.
//  2. It publishes the table again for the length of one transaction, which makes the slot's readers forget what
//     they knew of it. Before Postgres 17.5, 16.9, 15.13 and 14.18, decoding one of those writers leaves them
//     believing that it is not published, and its later changes would be lost.
//  3. It takes the position.
//  4. It waits for the writers again, since a commit is in the log before any snapshot sees it.
func startPosition(ctx context.Context, conn *pgx.Conn, stream driver.Stream, f family) (joined position, err error) {
	joined.Table, joined.Name = f.root, quoteTable(f.name)
	if err := awaitWriters(ctx, conn, f.name); err != nil {
		return joined, err
	}
	brief := fmt.Sprint("dataload_joining_", conn.PgConn().PID())
	forget := fmt.Sprintf("CREATE PUBLICATION %s FOR TABLE %s; DROP PUBLICATION %[1]s", brief, joined.Name)
	if err := execAlone(ctx, conn, joinLockTimeout()+forget); err != nil {
		return joined, err
	}
	err = conn.QueryRow(ctx, `
		SELECT pg_current_wal_flush_lsn()::text, r.oid
		FROM pg_publication_rel r JOIN pg_publication p ON p.oid = prpubid
		WHERE pubname = $1 AND prrelid = $2`, stream.Name, f.root).Scan(&joined.From, &joined.Membership)
	if err != nil {
		return joined, err
	}
	return joined, awaitWriters(ctx, conn, f.name)
}

// awaitWriters waits for the transactions that have written to a table by now, prepared ones too, and for no
// later one. One that has no id yet has written nothing.
func awaitWriters(ctx context.Context, conn *pgx.Conn, table driver.Name) error {
	var writers []string
	err := conn.QueryRow(ctx, pgsql.Family(quoteTable(table))+`,
		locks AS MATERIALIZED (SELECT * FROM pg_locks WHERE granted)
		SELECT ARRAY(SELECT transactionid::text FROM locks
		  WHERE locktype = 'transactionid' AND mode = 'ExclusiveLock' AND virtualtransaction IN (
		    SELECT virtualtransaction FROM locks JOIN family ON relation = family.oid
		    WHERE mode = 'RowExclusiveLock'
		      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())))`,
		pgx.QueryExecModeExec).Scan(&writers)
	for deadline := time.Now().Add(joinWait); err == nil && len(writers) > 0; {
		if time.Now().After(deadline) {
			return &driver.Error{
				Attribute: "changes", What: fmt.Sprintf("%s could not join the publication", table),
				Why: fmt.Sprintf("Transaction %s has written to it, and was still open after %s.",
					writers[0], joinWait),
				Fix: "Apply again when that has ended. Look for it in pg_stat_activity and pg_prepared_xacts.",
			}
		}
		if err := connect.Pause(ctx, writersPause); err != nil {
			return err
		}
		err = conn.QueryRow(ctx, `SELECT ARRAY(SELECT transactionid::text FROM pg_locks
			WHERE granted AND mode = 'ExclusiveLock' AND transactionid::text = ANY ($1))`, writers).Scan(&writers)
	}
	return err
}
