package postgres

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
	"terraform-provider-dataload/engine/drivers/internal/pgsql"
)

func lockKey(table driver.Name) string {
	return "x'" + sqltarget.LockName(&dialect, table) + "'::bigint"
}

func (s *session) Lock(ctx context.Context, table driver.Name) (func(), error) {
	if err := s.run(ctx, "SELECT pg_advisory_lock("+lockKey(table)+")"); err != nil {
		return nil, nameLocked(err, table)
	}
	return s.sweep(ctx, table)
}

func (s *session) TryLock(ctx context.Context, table driver.Name) (func(), error) {
	taken, err := s.Query(ctx, "SELECT 1 WHERE pg_try_advisory_lock("+lockKey(table)+")")
	if err != nil {
		return nil, err
	}
	if len(taken) == 0 {
		return nil, driver.ErrLocked
	}
	return s.sweep(ctx, table)
}

// sweep drops what killed loads left of a table that has just been locked, and unlocks it if that fails.
func (s *session) sweep(ctx context.Context, table driver.Name) (unlock func(), err error) {
	unlock = func() { s.cleanUp("SELECT pg_advisory_unlock(" + lockKey(table) + ")") }
	leftovers, err := s.Query(ctx,
		`SELECT format('DROP TABLE IF EXISTS %I.%I', nspname, relname)
			FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind = 'r' AND nspname = `+pgsql.Text(table.Schema)+` AND starts_with(relname, `+
			pgsql.Text(sqltarget.ScratchPrefix(&dialect, table))+`)`)
	for i := 0; i < len(leftovers) && err == nil; i++ {
		err = s.run(ctx, leftovers[i][0].String)
	}
	if err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// blockage is the table that a statement waits for, and the sessions in its way.
type blockage struct {
	table   driver.Name
	holders []string
}

// look notes the sessions that block a process. It first ends the copies whose runner has died.
func (b *blockage) look(ctx context.Context, d *database, process uint32) {
	conn, err := d.tryAcquire(ctx)
	if err != nil {
		return
	}
	defer conn.Release()
	_ = execAlone(ctx, conn.Conn(), fmt.Sprintf(endDeadCopies, process))
	var seen blockage
	if conn.Conn().QueryRow(ctx, `
		SELECT coalesce(n.nspname, ''), coalesce(c.relname, ''), ARRAY(
		  SELECT format('%s (process %s%s)', usename, pid, ', ' || nullif(application_name, '')) FROM pg_stat_activity
		    WHERE pid = ANY (pg_blocking_pids($1)))
		FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation LEFT JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE l.pid = $1 AND NOT l.granted`, int64(process)).Scan(&seen.table.Schema, &seen.table.Table,
		&seen.holders) == nil {
		*b = seen
	}
}

// lockedError waits for a table's name where the lock was not on a table.
type lockedError struct{ holders []string }

func (lockedError) Error() string { return "a lock was not granted in time" }

func nameLocked(err error, table driver.Name) error {
	if locked, ok := errors.AsType[lockedError](err); ok {
		return sqltarget.Locked(table, locked.holders)
	}
	return err
}
