//go:build cgo

package duckdb

import (
	"context"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltext"
)

type session struct {
	*conn
	file     *file
	instance *instance
}

func openSession(ctx context.Context, f *file, purpose use) (driver.Session, error) {
	db, err := f.acquire(ctx, purpose)
	if err != nil {
		return nil, err
	}
	c, err := db.connect()
	if err != nil {
		f.release()
		return nil, err
	}
	return &session{conn: c, file: f, instance: db}, nil
}

func (s *session) Lock(ctx context.Context, table driver.Name) (func(), error) {
	lock := s.file.lockOf(sqltext.LowerASCII(quoteTable(table)))
	if err := lock.enter(ctx); err != nil {
		return nil, err
	}
	return lock.leave, nil
}

func (s *session) TryLock(_ context.Context, table driver.Name) (func(), error) {
	lock := s.file.lockOf(sqltext.LowerASCII(quoteTable(table)))
	if !lock.tryEnter() {
		return nil, driver.ErrLocked
	}
	return lock.leave, nil
}

func (s *session) Begin(ctx context.Context, purpose driver.Purpose) (driver.Tx, error) {
	// The catalog prints tables' definitions without the catalog's name.
	if err := s.execAll(ctx, "USE "+catalog, "BEGIN"); err != nil {
		return nil, err
	}
	return &transaction{
		session: s, purpose: purpose, room: reservation{db: s.instance}, thinned: map[string]int64{},
	}, nil
}

func (s *session) Close() error {
	s.close()
	s.file.release()
	return nil
}
