package api

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"terraform-provider-dataload/engine/driver/connect/stall"
)

const usualLoginTimeout = 10 * time.Second

// Manner is how a driver must be called.
type Manner struct {
	// Wide is set for one that takes UTF-16.
	Wide bool
	// Unlocked is set for one with no locks of its own, as SQLite's. Its list of connections changes
	// under one of ours. Its SQLCancel stops the whole connection and frees the statement that it is
	// given, running or not, so it is given an idle one.
	Unlocked bool
	// Sleeps is set for one that uses no processor time while it waits for its server.
	Sleeps bool
	// LoginTimeout is how long connecting may take, and zero for the usual.
	LoginTimeout time.Duration
	// Peer is nil for a local file, which has no link that could go silent.
	Peer *Peer
}

var unlockedDrivers sync.Mutex

// Conn is a connection, for one goroutine at a time. Each statement commits by itself. A call fails with
// the error of package stall once the link is dead, and soon after its context ends, whatever the driver does.
type Conn struct {
	handle
	// Interrupt, if set, stops a statement where SQLCancel does not. Any goroutine may call it.
	Interrupt func()

	// idle is the statement that an unlocked driver cancels.
	idle handle
	// latest is the context of the last statement, which also bounds the calls that take none.
	latest  context.Context
	closing chan struct{}
	// resting is set from a Rollback to the next statement.
	resting atomic.Bool

	mutex sync.Mutex
	// statements are those that have not been freed.
	statements map[*Statement]bool
}

// Connect opens a connection. ODBC cannot cancel that, so a cancelled attempt is left to finish alone.
func Connect(ctx context.Context, connectionString string, manner Manner) (*Conn, error) {
	environment := handle{kind: environmentHandle, value: manager.environment, wide: manner.Wide}
	environment.link = &link{manner: manner, opened: time.Now()}
	h, err := environment.child(connectionHandle)
	if err != nil {
		return nil, err
	}
	c := &Conn{handle: h, latest: ctx, closing: make(chan struct{}), statements: map[*Statement]bool{}}
	_, err = watch(ctx, c.link, nil, func() (struct{}, error) { return struct{}{}, c.logIn(connectionString) })
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) logIn(connectionString string) error {
	const loginTimeout = 103
	defer c.takeTurn()()
	seconds := cmp.Or(c.manner.LoginTimeout, usualLoginTimeout) / time.Second
	c.call(c.form(manager.setConnectAttr), c.value, loginTimeout, uintptr(seconds), 0)
	text := encode(connectionString, c.wide)
	err := c.check(c.call(c.form(manager.driverConnect), c.value, 0, uintptr(start(text)), terminated, 0, 0, 0, 0))
	if err == nil && c.manner.Unlocked {
		c.idle, err = c.child(statementHandle)
		c.Interrupt = func() { manager.cancel.call(c.idle.value) }
	}
	return err
}

func (c *Conn) takeTurn() (done func()) {
	if !c.manner.Unlocked {
		return func() {}
	}
	unlockedDrivers.Lock()
	return unlockedDrivers.Unlock
}

// SetProbe is as that of stall.Watchdog.
func (c *Conn) SetProbe(probe stall.Probe) { c.probe = probe }

// IsSuspect reports whether a call to its server has been abandoned since it connected. Finding out
// whether it is dead too would take longer than connecting again.
func (c *Conn) IsSuspect() bool { return c.failure() != nil || c.manner.Peer.hasLostSince(c.opened) }

// OnlyRead has the connection commit nothing. The driver may ignore what it lacks, as one with no transactions does.
func (c *Conn) OnlyRead() {
	const accessMode, autocommit, readOnly, off = 101, 102, 1, 0
	_, _ = watch(c.latest, c.link, nil, func() (result, error) {
		c.call(c.form(manager.setConnectAttr), c.value, accessMode, readOnly, 0)
		return c.call(c.form(manager.setConnectAttr), c.value, autocommit, off, 0), nil
	})
}

// DeniesTransactions reports whether the driver says that it has none.
func (c *Conn) DeniesTransactions() bool {
	const transactionCapable, none = 46, 0
	denies, _ := watch(c.latest, c.link, nil, func() (bool, error) {
		var capable uint16
		var length int16
		outcome := c.call(c.form(manager.getInfo), c.value, transactionCapable,
			uintptr(unsafe.Pointer(&capable)), 2, uintptr(unsafe.Pointer(&length)))
		return outcome == succeeded && capable == none, nil
	})
	return denies
}

// Wide reports whether the driver takes and gives UTF-16.
func (c *Conn) Wide() bool { return c.wide }

// Info is a fact that SQLGetInfo gives as text.
type Info uintptr

// The facts.
const (
	DatabaseName    Info = 16
	Product         Info = 17
	ProductVersion  Info = 18
	IdentifierQuote Info = 29
)

// Info is empty when the driver does not say.
func (c *Conn) Info(fact Info) string {
	said, _ := watch(c.latest, c.link, nil, func() (string, error) {
		text := make([]byte, 1024)
		var length int16
		c.call(c.form(manager.getInfo), c.value, uintptr(fact),
			uintptr(start(text)), uintptr(len(text)), uintptr(unsafe.Pointer(&length)))
		return decode(text, c.wide), nil
	})
	return said
}

// Err is nil until the link is lost. It is for after the calls that return no error.
func (c *Conn) Err() error { return c.failure() }

const rollback = 1

// Rollback ends the transaction.
func (c *Conn) Rollback() error {
	c.resting.Store(true)
	_, err := watch(c.latest, c.link, nil, func() (struct{}, error) {
		return struct{}{}, c.check(c.call(manager.endTran, c.kind, c.value, rollback))
	})
	return err
}

// Close rolls back and disconnects. Where a server is slow to answer, that goes on without the caller.
func (c *Conn) Close() {
	close(c.closing)
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		c.busy.Wait()
		c.disconnect()
	}()
	switch {
	case c.IsSuspect():
	case c.manner.Peer == nil:
		<-closed
	default:
		select {
		case <-closed:
		case <-time.After(grace):
			c.manner.Peer.noteLoss(nil)
		}
	}
}

// disconnect rolls back and closes the connection. That also frees the statements that a lost link could not.
func (c *Conn) disconnect() {
	manager.endTran.call(c.kind, c.value, rollback)
	defer c.takeTurn()()
	if c.idle.value != 0 {
		manager.freeHandle.call(c.idle.kind, c.idle.value)
	}
	manager.disconnect.call(c.value)
	manager.freeHandle.call(c.kind, c.value)
	for statement := range c.statements {
		statement.release()
	}
}
