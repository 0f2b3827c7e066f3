// Package queue has work wait for a database that is out of connections. The work waits with none of its own, so
// loads that each need several cannot keep them from one another.
package queue

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/connect"
)

const usualPause = 200 * time.Millisecond

// Lane is a line of work that tries again, one at a time. There are two, so that a plan is never behind a long load.
type Lane int

// The lanes.
const (
	Loads Lane = iota
	Others
)

// Queue is safe for concurrent use.
type Queue struct {
	patience time.Duration
	turns    [Others + 1]chan struct{}

	mutex sync.Mutex
	// running has the start of each try that is under way, and freed is when one last ended that had its connections.
	running map[*time.Time]bool
	freed   time.Time
}

// New returns a Queue that waits for as long as its own work may hold the connections, and for patience after that.
func New(patience time.Duration) *Queue {
	q := &Queue{patience: patience, running: map[*time.Time]bool{}}
	for lane := range q.turns {
		q.turns[lane] = make(chan struct{}, 1)
	}
	return q
}

// Do runs work, and repeats it while it fails with driver.Error.TooManyConnections. Work must release its connections
// before it returns, and must not call Do.
func (q *Queue) Do(ctx context.Context, lane Lane, work func() error) error {
	err := q.try(work)
	if !driver.IsTooManyConnections(err) {
		return err
	}
	refused := time.Now()
	select {
	case q.turns[lane] <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	defer func() { <-q.turns[lane] }()
	for {
		if err := connect.Pause(ctx, usualPause/2+rand.N(usualPause)); err != nil {
			return err
		}
		if err := q.try(work); !driver.IsTooManyConnections(err) || q.isOverdue(refused) {
			return err
		}
	}
}

func (q *Queue) try(work func() error) error {
	start := time.Now()
	q.mutex.Lock()
	q.running[&start] = true
	q.mutex.Unlock()

	err := work()

	q.mutex.Lock()
	defer q.mutex.Unlock()
	delete(q.running, &start)
	if !driver.IsTooManyConnections(err) {
		q.freed = time.Now()
	}
	return err
}

// isOverdue reports whether the deadline has passed, and no try from before it may yet free a connection.
func (q *Queue) isOverdue(refused time.Time) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	deadline := refused.Add(q.patience)
	if q.freed.After(refused) {
		deadline = q.freed.Add(q.patience)
	}
	for start := range q.running {
		if start.Before(deadline) {
			return false
		}
	}
	return time.Now().After(deadline)
}
