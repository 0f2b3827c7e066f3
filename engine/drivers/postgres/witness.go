package postgres

import (
	"context"
	"fmt"
	"sync"
)

// witness shows that this runner is alive while it has a COPY open in a target.
//
// No timeout of the server's ends a COPY that waits for rows, and behind a proxy its keepalive does not
// either. So each COPY names its runner and its lease in a comment, and the runner repeats a statement with
// that name on a spare connection. A load that is blocked by a COPY with no such statement ends it.
type witness struct {
	// runner is random.
	runner string

	mutex  sync.Mutex
	copies int
	stop   func()
}

const witnessStatement = "-- dataload is alive: "

// endDeadCopies ends the sessions that block the process %d, and whose runner has been silent for its lease.
const endDeadCopies = asLoginRole + `
	SELECT pg_terminate_backend(copying.pid)
	FROM pg_stat_activity copying,
	  regexp_match(copying.query, 'COPY /[*] dataload ([A-Z0-9]+), lease ([0-9]+ ms) [*]/') AS label
	WHERE copying.pid = ANY (pg_blocking_pids(%d)) AND copying.usename = session_user
	  AND copying.state = 'active' AND copying.wait_event = 'ClientRead'
	  AND copying.query_start < now() - label[2]::interval
	  AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE query = '` + witnessStatement + `' || label[1]
	    AND query_start > now() - label[2]::interval)`

// copyLabel is the SQL comment, after the word COPY, that names this process and its lease.
func (d *database) copyLabel() string {
	return fmt.Sprintf("/* dataload %s, lease %d ms */", d.witness.runner, d.lease().Milliseconds())
}

// vouch keeps the witness going until done is called.
func (d *database) vouch() (done func()) {
	w := &d.witness
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.copies++
	if w.copies == 1 {
		w.stop = d.startWitness()
	}
	return func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.copies--
		if w.copies == 0 {
			w.stop()
		}
	}
}

// startWitness keeps one connection, since the server shows only the last statement of each.
func (d *database) startWitness() (stop func()) {
	var conn *lentConn
	release := func() {
		if conn != nil {
			conn.Release()
			conn = nil
		}
	}
	interval := d.lease() / renewals
	stopRepeating := every(interval, func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, interval)
		defer cancel()
		var err error
		if conn == nil {
			conn, err = d.tryAcquire(ctx)
		}
		if err == nil {
			err = conn.Conn().PgConn().Exec(ctx, witnessStatement+d.witness.runner).Close()
		}
		if err != nil {
			release()
		}
	})
	return func() {
		stopRepeating()
		release()
	}
}
