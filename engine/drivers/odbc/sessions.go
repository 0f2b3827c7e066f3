package odbc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/drivers/odbc/internal/api"
)

// A server waits for a silent client as long as the client would for it, within these bounds.
const (
	shortestIdleLimit = 5 * time.Second
	longestIdleLimit  = 8 * time.Hour
	beatsPerIdleLimit = 5
)

// sessionRules are how one database's sessions are told from dead ones, at both ends of the link.
type sessionRules struct {
	// identity selects the session's id and its server. It selects nothing, or fails, where the user could
	// not see the session from another. The other rules apply only once it has succeeded.
	identity string
	// atWork selects a row if the session with the given id is running a statement, and is not waiting for its client.
	atWork string
	// currentID selects the id again, where a pooler may give each transaction another session.
	currentID string
	// settings have the server notice that its client is gone. Each may fail.
	settings []string
	// idleLimit has the server end a session that is idle for %d seconds. It is also the heartbeat.
	idleLimit string
	// beforeResult lifts that limit, where no heartbeat can run while a result is being read.
	beforeResult string
}

var sessionRulesOf = map[*dialect]sessionRules{
	&postgres: {
		identity: `SELECT pid, concat(inet_server_addr(), ' ', current_setting('port')) FROM pg_stat_activity
			WHERE pid = pg_backend_pid() AND wait_event_type IS DISTINCT FROM 'Client'`,
		atWork: `SELECT 1 FROM pg_stat_activity WHERE pid::text = ? AND pid <> pg_backend_pid()
			AND usename = session_user AND wait_event_type IS DISTINCT FROM 'Client'`,
		currentID: "SELECT pg_backend_pid()",
		settings: []string{
			"SET tcp_keepalives_idle = 60; SET tcp_keepalives_interval = 30; SET tcp_keepalives_count = 8",
			"SET tcp_user_timeout = '5min'",
			"SET client_connection_check_interval = '1s'",
		},
		idleLimit: "SET idle_in_transaction_session_timeout = '%ds'",
	},
	&mysql: {
		identity: "SELECT ID, CONCAT(@@hostname, ' ', @@port) FROM " +
			"information_schema.PROCESSLIST WHERE ID = CONNECTION_ID()",
		atWork: `SELECT 1 FROM information_schema.PROCESSLIST
			WHERE ID = ? AND ID <> CONNECTION_ID() AND COMMAND <> 'Sleep'
			AND COALESCE(STATE, '') NOT IN
			  ('Writing to net', 'Sending to client', 'Reading from net', 'Receiving from client')`,
		idleLimit:    "SET SESSION wait_timeout = %d",
		beforeResult: "SET SESSION wait_timeout = DEFAULT",
	},
	&sqlServer: {
		identity: "SELECT @@SPID, @@SERVERNAME WHERE HAS_PERMS_BY_NAME(NULL, NULL, 'VIEW SERVER STATE') = 1",
		atWork: `SELECT 1 FROM sys.dm_exec_requests WHERE session_id = ? AND session_id <> @@SPID
			AND COALESCE(wait_type, '') <> 'ASYNC_NETWORK_IO'`,
	},
	&oracle: {
		identity: `SELECT SID || ',' || SERIAL#,
			SYS_CONTEXT('USERENV', 'SERVER_HOST') || SYS_CONTEXT('USERENV', 'INSTANCE')
			FROM V$SESSION WHERE SID = SYS_CONTEXT('USERENV', 'SID')`,
		atWork: `SELECT 1 FROM V$SESSION WHERE SID || ',' || SERIAL# = ? AND STATUS = 'ACTIVE'
			AND NOT (STATE = 'WAITING' AND EVENT LIKE 'SQL*Net%client')`,
	},
	&hana: {
		identity: "SELECT LOGICAL_CONNECTION_ID, HOST FROM SYS.M_CONNECTIONS WHERE CONNECTION_ID = CURRENT_CONNECTION",
		atWork: `SELECT 1 FROM SYS.M_CONNECTIONS WHERE LOGICAL_CONNECTION_ID = ? AND CONNECTION_ID <> CURRENT_CONNECTION
			AND CONNECTION_STATUS NOT IN ('IDLE', '')`,
	},
}

// session is a connection's end in the server. It is zero where the server cannot be asked after it.
type session struct {
	rules  sessionRules
	server string
	id     atomic.Pointer[string]
	// followed is set once id is that of the current transaction.
	followed bool
	// heartbeat is the idleLimit, filled in.
	heartbeat string
	// limits are the address's limitSettings.
	limits []string
}

// guard sets a new session up against the death of either end. What a server refuses is done without,
// since many only speak the protocol of the product that their driver reports.
func (d *database) guard(ctx context.Context, c *conn, purpose use) error {
	s, rules := &c.session, sessionRulesOf[dialectOf(c.Info(api.Product))]
	c.SetProbe(func(ctx context.Context) bool { return d.isAtWork(ctx, s) })
	try := func(statement string) [][]string {
		rows, err := c.ask(ctx, statement)
		if err != nil {
			_ = c.Rollback()
			return nil
		}
		return rows
	}
	if rules.identity != "" {
		if rows := try(rules.identity); len(rows) == 1 {
			s.rules, s.server = rules, rows[0][1]
			s.id.Store(&rows[0][0])
		}
	}
	s.limits = d.address.limitSettings(ctx, c)
	for _, setting := range s.rules.settings {
		try(setting)
	}
	if s.rules.idleLimit != "" {
		limit := min(max(cmp.Or(d.peer.StallTimeout, driver.DefaultStallTimeout), shortestIdleLimit), longestIdleLimit)
		s.heartbeat = fmt.Sprintf(s.rules.idleLimit, int(limit.Seconds()))
		// A reader sets it in each transaction, so that it does not outlast that in a pooler's session.
		if purpose == writing {
			try(s.heartbeat)
		}
		c.KeepAlive(api.Heartbeat{
			SQL: s.heartbeat, Interval: limit / beatsPerIdleLimit, BesideResults: s.rules.beforeResult == "",
		})
	}
	return cmp.Or(c.Err(), context.Cause(ctx))
}

// beginReading starts a transaction that the server ends if this process dies, and not for being long.
func (c *conn) beginReading(ctx context.Context) error {
	c.session.followed = false
	if err := c.run(ctx, slices.Concat(c.beginning, c.session.limits)...); err != nil || c.session.heartbeat == "" {
		return err
	}
	return c.run(ctx, c.session.heartbeat)
}

// follow finds the session that a pooler has given this transaction, once. It is a query, so it must
// wait until the transaction has joined any snapshot.
func (c *conn) follow(ctx context.Context) error {
	s := &c.session
	if s.rules.currentID == "" || s.followed {
		return nil
	}
	rows, err := c.ask(ctx, s.rules.currentID)
	if err == nil {
		s.id.Store(&rows[0][0])
		s.followed = true
	}
	return err
}

// newResult returns a statement whose rows may be read at any pace.
func (c *conn) newResult(ctx context.Context) (*api.Statement, error) {
	statement, err := c.NewStatement(ctx)
	if err != nil || c.session.rules.beforeResult == "" {
		return statement, err
	}
	if err := c.run(ctx, c.session.rules.beforeResult); err != nil {
		statement.Close()
		return nil, err
	}
	return statement, nil
}

// isAtWork is a stall.Probe. Where the session cannot be asked after, it is enough that the server answers.
func (d *database) isAtWork(ctx context.Context, silent *session) bool {
	c, err := d.dialAside(ctx)
	if err != nil {
		return isAnswer(err)
	}
	defer c.Close()
	id := silent.id.Load()
	if id == nil {
		return true
	}
	own, err := c.ask(ctx, silent.rules.identity)
	if err != nil {
		return isAnswer(err)
	}
	if len(own) != 1 || own[0][1] != silent.server {
		return true // a load balancer has led to another server
	}
	rows, err := c.ask(ctx, silent.rules.atWork, api.Parameter{Type: api.Varchar, Text: *id})
	return len(rows) > 0 || isAnswer(err)
}

// unanswered is how drivers say that they reached no server. Their SQLSTATEs do not tell that from a refusal.
var unanswered = regexp.MustCompile(`(?i)` + strings.Join([]string{
	`time.?out`, `timed out`, `(could ?n.t|can.t|cannot|unable to|failed to) (connect|resolve|translate)`,
	`connection (refused|reset)`, `no route`, `unreachable`, `no listener`, `unknown \w* ?server host`,
	`lost connection`, `gone away`, `closed the connection`, `link failure`,
}, "|"))

// isAnswer reports whether a failure came from the server, such as for want of a spare connection.
func isAnswer(err error) bool {
	said, ok := errors.AsType[*api.Error](err)
	return ok && !strings.HasPrefix(said.State, "HYT") && !unanswered.MatchString(said.Message)
}
