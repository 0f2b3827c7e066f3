package plan

import "time"

// Load is one entry of the history.
type Load struct {
	ID string
	// SourceName and SourceTable say whose load it was; Source and Target name the databases.
	SourceName, SourceTable string
	Source, Target          string
	TargetTable             string
	Strategy                Strategy
	Filter                  string

	CursorColumn, CursorFrom, CursorTo               string
	RowsRead, RowsInserted, RowsUpdated, RowsDeleted int64
	// ValuesInexact is how many values were rounded or made NULL. It is nil unless OnInexact allows that.
	ValuesInexact *int64

	// Found is nil unless the load compared the whole table.
	Found *Differences
	// EndedAt is zero for a load that is running or was interrupted.
	StartedAt, EndedAt time.Time
	// ReadTime is how long the source kept a reading thread busy, on average. WriteTime is the
	// rest of the commits' time, in which only the target was at work.
	ReadTime, WriteTime time.Duration
	Threads             int64
	// PeakMemory is the whole process's, in bytes.
	PeakMemory int64

	Status        Status
	Error         string
	Version, Host string
}

// Status is how a load ended.
type Status string

// The statuses. A load that was killed stays Running until the table's next load.
const (
	Running     Status = "running"
	Succeeded   Status = "succeeded"
	Failed      Status = "failed"
	Interrupted Status = "interrupted"
)
