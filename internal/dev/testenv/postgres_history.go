package testenv

import (
	"fmt"
	"os"
	"strings"
)

// whileHalted stops the server for some work on its files, and starts it again.
func (p *Postgres) whileHalted(work func() error) error {
	p.Halt()
	if err := work(); err != nil {
		return err
	}
	return p.Resume()
}

// Backup restarts the server, and meanwhile copies its files for Restore.
func (p *Postgres) Backup() error {
	return p.whileHalted(func() error { return p.run("cp", "-a", "data", "backup") })
}

// Restore restarts the server on the files of its Backup, which that uses up.
func (p *Postgres) Restore() error {
	return p.whileHalted(func() error {
		if err := os.RemoveAll(p.path("data")); err != nil {
			return err
		}
		return os.Rename(p.path("backup"), p.path("data"))
	})
}

// TakeOver halts another server, and restarts this one at its address.
func (p *Postgres) TakeOver(other *Postgres) error {
	other.Halt()
	return p.whileHalted(func() error {
		p.Port = other.Port
		return nil
	})
}

// SkipToTransaction restarts a new server with the id that its next transaction is to have. Only the database
// "postgres" can be used afterwards, and the server must have autovacuum off.
func (p *Postgres) SkipToTransaction(id uint32) error {
	// No table may be left 2^31 transactions behind.
	for _, next := range []uint32{id / 3, id / 3 * 2, id} {
		if err := p.Database("postgres").Exec("VACUUM FREEZE"); err != nil {
			return err
		}
		if err := p.whileHalted(func() error { return p.resetWAL(next) }); err != nil {
			return err
		}
	}
	return nil
}

func (p *Postgres) resetWAL(nextTransaction uint32) error {
	// A file of pg_xact has two bits for each of its transactions.
	const perFile = 1 << 20
	statuses, next := fmt.Sprintf("data/pg_xact/%04X", nextTransaction/perFile), fmt.Sprint(nextTransaction)
	if err := p.write(map[string]string{statuses: strings.Repeat("\x00", perFile/4)}); err != nil {
		return err
	}
	return p.run(p.program("pg_resetwal"), "--next-transaction-id="+next, "--oldest-transaction-id="+next, "data")
}
