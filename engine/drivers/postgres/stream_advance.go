package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/drivers/internal/pgsql"
	"terraform-provider-dataload/engine/drivers/postgres/internal/wal"
)

const (
	confirmWait = 2 * time.Second
	// advanceWait is for a free connection. Nothing repeats an Advance, so it waits until other calls have given way.
	advanceWait = 30 * time.Second
)

func (d *database) Advance(ctx context.Context, stream driver.Stream, positions func() ([]string, error)) error {
	held, release, err := d.administer(ctx, stream, advanceWait)
	if err != nil {
		return err
	}
	defer release()
	err = held.use(ctx, func(conn *pgx.Conn) error { return d.advanceSlot(ctx, conn, stream, positions) })
	return streamError(ctx, stream, err)
}

// advanceSlot moves the slot up to the oldest position that a table needs, or drops it if there is none.
// While a table is joining it does nothing: that table advances the slot when it has loaded.
func (d *database) advanceSlot(
	ctx context.Context, conn *pgx.Conn, stream driver.Stream, positions func() ([]string, error),
) error {
	var alone bool
	if err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock("+advisoryKey(stream, "joining")+")").Scan(
		&alone); !alone {
		return err
	}
	state, err := examineSlot(ctx, conn, stream, 0)
	if err != nil || state.owner != "" && state.owner != stream.Owner {
		return err
	}
	written, err := positions()
	if err != nil {
		return err
	}
	if len(written) == 0 {
		if err = d.dropSlot(ctx, conn, stream); err == nil {
			err = execAlone(ctx, conn, "DROP PUBLICATION IF EXISTS "+stream.Name)
		}
		return err
	}
	tables, needed := make([]uint32, len(written)), make([]wal.LSN, len(written))
	for i, text := range written {
		p, err := parsePosition(text)
		if err != nil {
			return err
		}
		tables[i], needed[i] = p.Table, p.From
	}
	if err := prune(ctx, conn, stream, tables); err != nil || !state.exists || state.lost {
		return err
	}
	return d.advance(ctx, conn, stream, state, slices.Min(needed))
}

func prune(ctx context.Context, conn *pgx.Conn, stream driver.Stream, kept []uint32) error {
	var unneeded string
	err := conn.QueryRow(ctx, `SELECT coalesce(string_agg(prrelid::regclass::text, ', '), '')
		FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname = $1 AND prrelid <> ALL ($2)`,
		stream.Name, kept).Scan(&unneeded)
	if unneeded != "" {
		err = execAlone(ctx, conn,
			"SET LOCAL lock_timeout = '"+pgsql.LockTimeout+"'; ALTER PUBLICATION "+stream.Name+" DROP TABLE "+unneeded)
	}
	return err
}

// advance confirms through the feed where there is one, which saves decoding the log again. The server
// then frees the log only at its next reading, so that is done now when it holds much.
func (d *database) advance(
	ctx context.Context, conn *pgx.Conn, stream driver.Stream, state slotState, to wal.LSN,
) error {
	if to <= state.confirmed {
		return nil
	}
	shared, confirmed := d.sharedFeed(stream.Name), false
	if int64(to-state.restart) < state.holdLimit {
		err := shared.use(false, nil, func(feed *wal.Feed) error {
			err := feed.Confirm(to)
			for deadline := time.Now().Add(confirmWait); err == nil && !confirmed &&
				time.Now().Before(deadline); time.Sleep(time.Millisecond) {
				err = conn.QueryRow(ctx,
					"SELECT confirmed_flush_lsn >= $2::text::pg_lsn FROM pg_replication_slots WHERE slot_name = $1",
					stream.Name, to.String()).Scan(&confirmed)
			}
			return err
		})
		if confirmed || err != nil && ctx.Err() != nil {
			return err
		}
	}
	return shared.alone(func() error {
		return whileInUse(ctx, func() error {
			// One pass frees the log only up to the first place that it could restart from.
			advance := "SELECT pg_replication_slot_advance(" + pgsql.Text(stream.Name) + ", " +
				pgsql.Text(to.String()) + ");"
			return execAlone(ctx, conn, advance+advance)
		})
	})
}

func dropSlotStatement(stream driver.Stream) string {
	return "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = '" + stream.Name +
		"' AND database = current_database();"
}

func (d *database) dropSlot(ctx context.Context, conn *pgx.Conn, stream driver.Stream) error {
	return d.sharedFeed(stream.Name).alone(func() error {
		return whileInUse(ctx, func() error { return execAlone(ctx, conn, dropSlotStatement(stream)) })
	})
}

func (*database) DropStatements(stream driver.Stream, written string) string {
	if p, err := parsePosition(written); err == nil {
		return "ALTER PUBLICATION " + stream.Name + " DROP TABLE " + p.Name + ";"
	}
	return "SELECT pg_drop_replication_slot('" + stream.Name + "'); DROP PUBLICATION " + stream.Name + ";"
}
