package driver

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// ChangeLog manages the replication streams of a source that keeps a log of changes, such as a write-ahead log. A
// position is a place in that log, as text that only the driver reads. Positions are stored, so every later release of
// the driver must read them too.
type ChangeLog interface {
	// Streams lists the streams that exist, as a map from name to owner. An owner that is not known is empty.
	Streams(ctx context.Context) (map[string]string, error)
	// Join adds a table to a stream and returns the table's first position. It makes the stream first if that is
	// missing or broken. A Relation opened afterwards holds every change before the position. Until release is called,
	// Advance leaves the stream alone.
	Join(ctx context.Context, stream Stream, table string) (position string, release func(), err error)
	// Advance frees the changes, and removes the tables, that none of the committed positions needs. It calls positions
	// while no table can join. When there are no positions, it drops the stream.
	Advance(ctx context.Context, stream Stream, positions func() ([]string, error)) error
	// Retention says how much of the log a stream keeps for a position, or with an empty one, for all of its tables. It
	// returns nil for a stream that is gone or broken.
	Retention(ctx context.Context, stream Stream, position string) (*Retention, error)
	// DropStatements returns the SQL with which a user can take a position's table out of a stream. With an empty
	// position, the SQL drops the whole stream.
	DropStatements(stream Stream, position string) string
}

// Stream is a replication stream: the changes that a source keeps for the tables of one target. Name is a lower-case
// identifier, and Owner says whose it is.
type Stream struct {
	Name, Owner string
}

// Retention is how much of its log a source cannot free.
type Retention struct {
	Bytes int64 `json:"bytes"`
	// Limit is how much it keeps before it gives the stream up, or zero for any amount.
	Limit int64 `json:"limit,omitempty"`
}

// Subscription is one table's share of a Stream: the fields and the key to read, and where to start.
type Subscription struct {
	Stream Stream
	// Position is where the table's last load ended. It is empty for a table that has yet to join.
	Position string
	Fields   []Field
	Key      []string
}

// ChangeReader reads the changes to a Relation's table, from a subscription's position up to the moment of the
// Relation's own rows.
type ChangeReader interface {
	// Examine reports how the table's changes will be captured. It returns an error for a table whose changes cannot be
	// read, and for a position whose changes are gone.
	Examine(ctx context.Context, subscription Subscription) (CaptureStatus, error)
	// CountChanges counts the changes that are waiting. It may stop once it has counted limit.
	CountChanges(ctx context.Context, subscription Subscription, limit int64) (Backlog, error)
	// ReadChanges passes the waiting changes to emit, and returns the checkpoint after them. Each batch has the
	// subscription's fields and then OperationField, with each key's changes in order. A delete needs only its key.
	ReadChanges(
		ctx context.Context, subscription Subscription, mem memory.Allocator, emit func(arrow.RecordBatch) error,
	) (Checkpoint, error)
	// AfterCopy returns the checkpoint of a load that has copied the Relation's own rows, from which the next load
	// reads changes. The subscription's position is the one that Join gave.
	AfterCopy(ctx context.Context, subscription Subscription) (Checkpoint, error)
}

// OperationField is the column that says whether a change is an upsert or a delete.
var OperationField = Field{Name: "_dataload_operation", Type: Type{Kind: Smallint}}

// The values of OperationField.
const (
	Upserted = 0
	Deleted  = 1
)

// CaptureStatus says how a table's changes will be captured. Each reason is a clause for a plan, and is empty when it
// does not apply.
type CaptureStatus struct {
	// Through names what the source keeps under the stream's name, such as "the slot and the publication".
	Through string
	// Lookup is why changed rows are read from the table by key, and not from the log.
	Lookup string
	// Recopy is why the table must be copied again: its changes alone would not make the target match it.
	Recopy string
	// Holding is why the position should advance even if no change is waiting.
	Holding string
	// Pinned says that another table keeps the source from freeing much of its log.
	Pinned string
}

// Backlog counts the changes that are waiting. Partial is set when there may be more.
type Backlog struct {
	Inserts, Updates, Deletes, Truncates int64
	Partial                              bool
}

// Checkpoint is the place in the log that a load has reached once it commits.
type Checkpoint struct {
	// Position is stored, and comes back in the next Subscription.
	Position string
	// Label is the position for people.
	Label string
	// Recopy is set when the Relation's own rows must be compared with the target's too.
	Recopy bool
}
