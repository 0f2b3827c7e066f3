package run

import (
	"cmp"
	"context"
	"os"
	"sync/atomic"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/internal/commit"
	"terraform-provider-dataload/engine/internal/ledger"
	"terraform-provider-dataload/engine/internal/ownership"
	"terraform-provider-dataload/engine/plan"
)

const (
	memoryInterval = 50 * time.Millisecond
	// failureTimeout is for recording a failure. interruptedTimeout fits in the two seconds that a provider has after
	// Ctrl-C.
	failureTimeout     = 30 * time.Second
	interruptedTimeout = 1500 * time.Millisecond
)

// Journal is one load's row of the history, kept through all of its tries.
type Journal struct {
	// record counts only the rows of finished commits.
	record    plan.Load
	committed bool
	target    driver.Name

	read, expected, peakMemory atomic.Int64
	done                       chan struct{}
}

// NewJournal starts a load's clock and watches the process's memory until Close.
func NewJournal(table plan.Table, version string) *Journal {
	host, _ := os.Hostname()
	j := &Journal{target: table.Target(), done: make(chan struct{}), record: plan.Load{
		ID:           newID(time.Now()),
		SourceName:   table.Source.Name,
		SourceTable:  table.Table,
		Source:       table.Source.From.String(),
		Target:       table.Source.To.String(),
		TargetTable:  table.Target().String(),
		Strategy:     table.WithDefaults().WriteStrategy,
		Filter:       ledger.Redact(table.Filter),
		CursorColumn: cmp.Or(table.CursorColumn, table.Changes.OrderColumn),
		StartedAt:    time.Now(),
		Version:      version,
		Host:         host,
	}}
	j.sampleMemory()
	go j.watchMemory()
	return j
}

func (j *Journal) watchMemory() {
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			j.sampleMemory()
		case <-j.done:
			return
		}
	}
}

func (j *Journal) sampleMemory() {
	if memory, err := (&process.Process{Pid: int32(os.Getpid())}).MemoryInfo(); err == nil {
		j.peakMemory.Store(max(j.peakMemory.Load(), int64(memory.RSS)))
	}
}

// Close stops watching.
func (j *Journal) Close() { close(j.done) }

// Committed reports whether any of the load's rows have been committed.
func (j *Journal) Committed() bool { return j.committed }

// Rows returns how many have been read so far and how many are expected. Any goroutine may call it.
func (j *Journal) Rows() (read, expected int64) { return j.read.Load(), j.expected.Load() }

// stamp completes a record with what is known at this moment.
func (j *Journal) stamp(record plan.Load, status plan.Status) plan.Load {
	record.Status, record.RowsRead, record.PeakMemory = status, j.read.Load(), j.peakMemory.Load()
	if status != plan.Running {
		record.EndedAt = time.Now()
	}
	return record
}

// write commits the record on its own, so that the history shows a load that is killed later.
func (j *Journal) write(ctx context.Context, table *ownership.LockedTable, record plan.Load) error {
	if err := table.Prepare(ctx); err != nil {
		return err
	}
	return table.Record(ctx, j.target.Schema, func(book ledger.Writer) error {
		if err := book.MarkInterrupted(ctx, j.target); err != nil {
			return err
		}
		return book.Record(ctx, record)
	})
}

// Fail records why the load ended, if the target still takes that. If not, the table's next
// load marks this one as interrupted.
func (j *Journal) Fail(ctx context.Context, table *ownership.LockedTable, failure error) {
	record := j.stamp(j.record, plan.Failed)
	record.Error = failure.Error()
	timeout := failureTimeout
	if ctx.Err() != nil {
		ctx, record.Status, timeout = context.WithoutCancel(ctx), plan.Interrupted, interruptedTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	_ = j.write(ctx, table, record)
}

// Refuse records a load that could not begin. It takes no lock, since it changes nothing but its own row.
func (j *Journal) Refuse(ctx context.Context, target commit.Session, failure error) error {
	record := j.stamp(j.record, plan.Failed)
	record.Error = failure.Error()
	if err := target.EnsureLedger(ctx, j.target.Schema, ledger.Parts{}); err != nil {
		return err
	}
	return target.Record(ctx, j.target.Schema, func(book ledger.Writer) error { return book.Record(ctx, record) })
}
