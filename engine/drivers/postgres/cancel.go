package postgres

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"terraform-provider-dataload/engine/driver/connect"
)

// The protocol's cancel request goes only to a server itself. PgBouncer 1.18 crashes on one whose sender hangs up
// early, as pgx does, and takes every other client's connection with it.

const (
	// cancelGrace is how long the server has to honour a cancel before the socket is closed.
	cancelGrace = 500 * time.Millisecond
	// cancelDelay lets a short statement behind a pooler end by itself, which saves a login.
	cancelDelay = 20 * time.Millisecond
)

var errNoCancel = errors.New("no cancel request is sent to what may be a pooler")

// guardCancels keeps pgx from dialling for a cancel request, as it does for a broken connection too, unless isDirect.
// It is for the settings of one connection, and comes after any other change to them.
func guardCancels(config *pgconn.Config, isDirect func(*pgconn.PgConn) bool) {
	var established atomic.Pointer[pgconn.PgConn]
	dial, after := config.DialFunc, config.AfterConnect
	config.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error {
		if established.Store(conn); after == nil {
			return nil
		}
		return after(ctx, conn)
	}
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if conn := established.Load(); conn != nil && !isDirect(conn) {
			return nil, errNoCancel
		}
		return dial(ctx, network, address)
	}
}

// canceller stops a link's statement when its context ends. Behind a pooler it asks for that in SQL.
type canceller struct {
	conn    *pgconn.PgConn
	request ctxwatch.Handler
	// stop is called when the statement has ended.
	stop func()
}

func newCanceller(conn *pgconn.PgConn) ctxwatch.Handler {
	request := &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: cancelGrace}
	return &canceller{conn: conn, request: request}
}

func (c *canceller) HandleCancel(ctx context.Context) {
	l := linkOf(c.conn)
	b := l.backend.Load()
	if b == nil || b.process == 0 || !b.viaPooler {
		c.request.HandleCancel(ctx)
		c.stop = c.request.HandleUnwatchAfterCancel
		return
	}
	_ = l.SetDeadline(time.Now().Add(cancelGrace))
	running, ended := context.WithCancel(context.WithoutCancel(ctx))
	asked := make(chan error, 1)
	go func() {
		if connect.Pause(running, cancelDelay) != nil {
			asked <- nil
			return
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelGrace)
		defer cancel()
		_, err := l.askBeside(ctx, "SELECT count(pg_cancel_backend(pid))"+b.sessions())
		asked <- err
	}()
	c.stop = func() {
		ended()
		// A cancel that may still arrive must not find the session with another client.
		if <-asked != nil {
			_ = l.Close()
		}
		_ = l.SetDeadline(time.Time{})
	}
}

func (c *canceller) HandleUnwatchAfterCancel() { c.stop() }
