// Package ledger is the bookkeeping that commits with a table's rows: what is recorded, and the Reader and Writer
// through which a target stores it.
//
// It is stored data that every later release must open. Columns and JSON keys may be added, and anything else needs
// a new format version and a migration.
package ledger

import (
	"context"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqltarget"
	"terraform-provider-dataload/engine/plan"
)

const (
	// FormatVersion is that of the entries which this release writes.
	FormatVersion = 1
	// ReservedPrefix begins the names of the engine's own tables and columns.
	ReservedPrefix = sqltarget.ReservedPrefix
)

// Reader reads the ledger of one schema. One that has not been created is empty.
type Reader interface {
	// Entry returns a table's entry, or nil if it has none.
	Entry(ctx context.Context, table string) (*Entry, error)
	// Entries returns those that a filter lets through.
	Entries(ctx context.Context, filter EntryFilter) ([]Entry, error)
	// Files returns the records of a table's files, oldest first.
	Files(ctx context.Context, table string) ([]File, error)
	// Loads returns the rows of the history that a filter lets through.
	Loads(ctx context.Context, filter LoadFilter) ([]plan.Load, error)
	// Reserved returns the stream that is reserved under a usual name, or zero.
	Reserved(ctx context.Context, usualName string) (driver.Stream, error)
}

// Writer changes the ledger of one schema.
type Writer interface {
	Reader
	// Save stores a table's entry.
	Save(ctx context.Context, table string, entry Entry) error
	// Forget removes a table's entry. Its history stays.
	Forget(ctx context.Context, table string) error
	// AddFiles stores records of a table's files.
	AddFiles(ctx context.Context, table string, records FileRecords) error
	// ForgetFiles removes them all.
	ForgetFiles(ctx context.Context, table string) error
	// Record adds a load to the history, or brings its row up to date.
	Record(ctx context.Context, load plan.Load) error
	// MarkInterrupted ends the loads of a table that are still recorded as running. The caller holds the table's lock.
	MarkInterrupted(ctx context.Context, table driver.Name) error
	// RedactHistory applies Redact to the filters of an owner's loads.
	RedactHistory(ctx context.Context, owner Owner) error
	// Reserve stores a reservation.
	Reserve(ctx context.Context, reservation Reservation) error
}

// EntryFilter chooses entries by the one field that is set.
type EntryFilter struct {
	// Source is the name of their source, and SourceTable what they are loaded from.
	Source, SourceTable string
	// FollowsStream and StoredAsText choose those for which that holds.
	FollowsStream, StoredAsText bool
}

// LoadFilter chooses loads by all of the fields that are set.
type LoadFilter struct {
	ID     string
	Owner  Owner
	Target driver.Name
	Status plan.Status
	// Newest returns only so many, newest first.
	Newest int
}

// Parts are those of a ledger that are created only where a table needs them.
type Parts struct {
	Files, Streams bool
}
