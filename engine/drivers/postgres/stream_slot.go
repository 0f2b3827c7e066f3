package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/drivers/postgres/internal/wal"
)

const (
	// usualHoldLimit is how much log a table's position may hold back before a plan moves it.
	usualHoldLimit = 256 << 20
	// firstBinaryVersion is the first in which pgoutput sends binary values.
	firstBinaryVersion = 140000
)

// slotState is what the server says of a stream, and of the right to make one.
type slotState struct {
	version, slots, maxSlots, maxSenders int
	level, user, database                string
	standby, mayReplicate, mayCreate     bool
	exists, lost, published              bool
	confirmed, restart, flushed          wal.LSN
	owner                                string
	// settings changes whenever the publication is altered. whole is set while it has every kind of change.
	settings        string
	whole, mayAlter bool
	// membership identifies the table's place in the publication, and is zero when it has none.
	membership uint32
	// keepLimit is the server's max_slot_wal_keep_size, or zero for none.
	holdLimit, keepLimit int64
}

func examineSlot(ctx context.Context, conn *pgx.Conn, stream driver.Stream, table uint32) (s slotState, err error) {
	var keepBytes int64
	err = conn.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int, (SELECT count(*) FROM pg_replication_slots),
		       current_setting('max_replication_slots')::int,
		       current_setting('max_wal_senders')::int, current_setting('wal_level'), current_user, current_database(),
		       pg_is_in_recovery(),
		       EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolreplication OR rolsuper)
		         OR rolname = 'rds_replication' AND pg_has_role(oid, 'MEMBER')),
		       has_database_privilege(current_database(), 'CREATE'),
		       s.slot_name IS NOT NULL,
		       coalesce(to_jsonb(s) ->> 'wal_status' = 'lost'
		         OR to_jsonb(s) ->> 'invalidation_reason' IS NOT NULL, false),
		       p.oid IS NOT NULL, s.confirmed_flush_lsn::text, s.restart_lsn::text,
		       CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_flush_lsn()::text END,
		       coalesce(obj_description(p.oid, 'pg_publication'), ''), coalesce(r.oid, 0),
		       coalesce(p.xmin::text, ''), coalesce(pubinsert AND pubupdate AND pubdelete AND pubtruncate
		         AND to_jsonb(p) ->> 'pubviaroot' = 'false', true),
		       coalesce(pg_has_role(pubowner, 'USAGE'), true),
		       coalesce(pg_size_bytes(current_setting('max_slot_wal_keep_size', true)), -1)
		FROM (SELECT) AS server
		LEFT JOIN pg_replication_slots s ON s.slot_name = $1 AND s.database = current_database()
		LEFT JOIN pg_publication p ON p.pubname = $1
		LEFT JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = $2`, stream.Name,
		table,
	).Scan(&s.version, &s.slots, &s.maxSlots, &s.maxSenders, &s.level, &s.user, &s.database, &s.standby,
		&s.mayReplicate, &s.mayCreate,
		&s.exists, &s.lost, &s.published, &s.confirmed, &s.restart, &s.flushed, &s.owner, &s.membership, &s.settings,
		&s.whole, &s.mayAlter, &keepBytes)
	if s.holdLimit = usualHoldLimit; keepBytes > 0 {
		s.holdLimit, s.keepLimit = min(usualHoldLimit, keepBytes/2), keepBytes
	}
	return s, err
}

// Retention implements driver.ChangeLog.
func (d *database) Retention(ctx context.Context, stream driver.Stream, stored string) (*driver.Retention, error) {
	conn, err := d.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Release()
	state, err := examineSlot(ctx, conn.Conn(), stream, 0)
	if err != nil || !state.exists || state.lost || state.standby {
		return nil, queryError(ctx, err, "changes")
	}
	from := state.confirmed
	if reached, err := parsePosition(stored); err == nil && reached.From <= state.flushed {
		from = max(from, reached.From)
	}
	return &driver.Retention{Bytes: int64(state.flushed - from), Limit: state.keepLimit}, nil
}

func (s slotState) checkServer() error {
	const restart = " Then restart the server."
	switch {
	case s.version < firstBinaryVersion:
		return unfollowable("Changes from the WAL need Postgres 14 or later",
			`Upgrade the server, or use from = "table".`)
	case s.standby:
		return unfollowable("Changes from the WAL cannot be read on a standby",
			"Point the connection at the primary, where the publication is made.")
	case s.level != "logical":
		return unfollowable(fmt.Sprintf("The server's wal_level is %s, and changes from the WAL need logical", s.level),
			"Ask a superuser to run: ALTER SYSTEM SET wal_level = logical;"+restart+
				" A hosted server has a setting for it, such as rds.logical_replication.")
	case s.maxSenders == 0:
		return unfollowable("The server takes no replication connections",
			"Ask a superuser to run: ALTER SYSTEM SET max_wal_senders = 10;"+restart)
	case !s.mayReplicate:
		return unfollowable(fmt.Sprintf("User %q may not use replication slots", s.user),
			fmt.Sprintf("Ask a superuser to run: ALTER ROLE %s REPLICATION; On Amazon RDS: "+
				"GRANT rds_replication TO %[1]s;", quote(s.user)))
	}
	return nil
}

func (s slotState) checkJoining(stream driver.Stream, f family) error {
	switch err := s.checkServer(); {
	case err != nil:
		return err
	case !s.mayCreate:
		return unfollowable(
			fmt.Sprintf("User %q may not create publications, which joining %s needs", s.user, stream.Name),
			fmt.Sprintf("Ask the database's owner to run: GRANT CREATE ON DATABASE %s TO %s;",
				quote(s.database), quote(s.user)))
	case !s.mayAlter:
		return unfollowable(fmt.Sprintf("User %q may not add a table to the publication %s", s.user, stream.Name),
			fmt.Sprintf("Ask a superuser to run: ALTER PUBLICATION %s OWNER TO %s;", stream.Name, quote(s.user)))
	case !f.owned:
		statement := fmt.Sprintf("GRANT %s TO %s;", quote(f.owner), quote(s.user))
		if f.superOwner {
			statement = fmt.Sprintf("ALTER TABLE %s OWNER TO %s;", quoteTable(f.name), quote(s.user))
		}
		return unfollowable(fmt.Sprintf("User %q may not publish %s, which only its owner may", s.user, f.name),
			"Ask a superuser to run: "+statement)
	case !s.exists && s.slots >= s.maxSlots:
		return unfollowable(fmt.Sprintf("The server has no free replication slot, of its %d", s.maxSlots), fmt.Sprintf(
			"Drop one that is unused with SELECT pg_drop_replication_slot('NAME'); Or ask a superuser to run: "+
				"ALTER SYSTEM SET max_replication_slots = %d; Then restart the server.", s.maxSlots+10))
	}
	return nil
}

// checkChain refuses a position whose changes the slot cannot give.
func (s slotState) checkChain(stream driver.Stream, f family, p position) error {
	failure := &driver.Error{
		Attribute: "changes", What: fmt.Sprintf("Changes to %s may have been lost", f.name),
		Fix: "Set rebuild_trigger to a new value to copy the table again and go on from there.",
	}
	switch slot := "The slot " + stream.Name; {
	case !s.exists:
		failure.Why = slot + " is gone. It was dropped, or this is another server, as after a failover or a restore."
	case s.lost:
		failure.Why = slot + " was invalidated, as when it holds back more WAL than max_slot_wal_keep_size."
	case s.confirmed > p.From:
		failure.Why = fmt.Sprintf("%s is at %s, past the %s that the target has recorded. "+
			"Something else has read it, it was made again, or the target was restored.", slot, s.confirmed, p.From)
	case s.flushed < p.From:
		failure.Why = fmt.Sprintf("The server's WAL ends at %s, before the %s that the target has recorded, "+
			"as after a restore.", s.flushed, p.From)
	case f.root != p.Table:
		failure.Why = "The table was dropped and made again, or another has taken its name."
	case s.membership != p.Membership:
		failure.Why = "The table was taken out of the publication " + stream.Name + ", or that was dropped."
	case !s.whole:
		failure.Why = "The publication " + stream.Name + " was altered, and leaves some changes out."
	default:
		return s.checkServer()
	}
	return failure
}
