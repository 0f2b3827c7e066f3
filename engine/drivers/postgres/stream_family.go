package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/drivers/internal/pgsql"
)

const creatingCommands = 2

// family is a table with the partitions that hold its rows. Each is published as itself, since
// Postgres would not report that one was truncated if they were published as their root.
type family struct {
	name  driver.Name
	root  uint32
	owner string
	// owned is set when this user has the owner's rights, and superOwner when those are a superuser's.
	owned, superOwner bool
	// leaves is the table alone unless it is partitioned.
	leaves []leaf
}

type leaf struct {
	id, storage uint32
	// name is SQL.
	name, kind, persistence string
	// attached lists the transactions that attached it and its ancestors.
	attached string
	// full is set when the log holds whole old rows. Otherwise it holds the identity's columns.
	full     bool
	identity []string
	// primaryKey is empty when it is deferrable, which lets two rows share a key for a while.
	primaryKey []string
}

func examineFamily(ctx context.Context, conn *pgx.Conn, t table) (f family, err error) {
	if f.name = t.name; t.kind != ordinaryTable && t.kind != partitionedTable {
		return f, unfollowable(fmt.Sprintf("%s is not a table, and has no changes of its own in the WAL", t.name),
			"Load the tables that it reads, or remove changes.")
	}
	if t.ofCitus {
		return f, unfollowable(fmt.Sprintf("%s is a table of Citus, whose changes are not in this WAL", t.name),
			`Use from = "table", or remove changes.`)
	}
	var keyed bool
	if err := conn.QueryRow(ctx, `
		SELECT c.oid, rolname, pg_has_role(relowner, 'USAGE'), rolsuper,
		       EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary AND indimmediate)
		FROM pg_class c JOIN pg_roles r ON r.oid = relowner WHERE c.oid = $1::text::regclass`,
		quoteTable(t.name)).Scan(&f.root, &f.owner, &f.owned, &f.superOwner, &keyed); err != nil {
		return f, err
	}
	if t.kind == partitionedTable && !keyed {
		return f, &driver.Error{
			Attribute: "changes", What: fmt.Sprintf("A new partition of %s would have no replica identity", t.name),
			Why: "It would be published at once, and Postgres would refuse the application's own " +
				"updates and deletes in it.",
			Fix: fmt.Sprintf(`Ask its owner to run: ALTER TABLE %s ADD PRIMARY KEY (...); Or use from = "table".`,
				quoteTable(t.name)),
		}
	}
	const indexed = `ARRAY(SELECT attname::text
		FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1])
		WHERE indrelid = c.oid AND indisvalid AND indimmediate AND %s)`
	rows, _ := conn.Query(ctx, pgsql.Family(quoteTable(t.name))+`
		SELECT c.oid, c.relfilenode, format('%I.%I', nspname, relname), relkind::text, relpersistence::text,
		       coalesce((SELECT string_agg(i.xmin::text, ',' ORDER BY inhrelid) FROM pg_partition_ancestors(c.oid)
		         JOIN pg_inherits i ON inhrelid = relid), ''), relreplident = 'f', `+
		fmt.Sprintf(indexed, "(relreplident = 'd' AND indisprimary OR relreplident = 'i' AND indisreplident)")+", "+
		fmt.Sprintf(indexed, "indisprimary")+`
		FROM family JOIN pg_class c USING (oid) JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind <> 'p' ORDER BY c.oid`, pgx.QueryExecModeExec)
	if f.leaves, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (l leaf, err error) {
		err = row.Scan(&l.id, &l.storage, &l.name, &l.kind, &l.persistence, &l.attached, &l.full,
			&l.identity, &l.primaryKey)
		return l, err
	}); err != nil {
		return f, err
	}
	if t.kind == ordinaryTable && len(f.leaves) > 1 {
		return f, unfollowable(fmt.Sprintf("Other tables inherit from %s, and one added later would not be published",
			t.name), `Use from = "table", or load each by itself once it has no children.`)
	}
	for _, l := range f.leaves {
		if err := l.check(); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (l leaf) identityFix() string {
	if len(l.primaryKey) > 0 && len(l.identity) == 0 {
		return "Ask its owner to run: ALTER TABLE " + l.name + " REPLICA IDENTITY DEFAULT;"
	}
	return "Ask its owner to run: ALTER TABLE " + l.name + " REPLICA IDENTITY FULL;"
}

func (l leaf) check() error {
	switch {
	case l.kind != ordinaryTable:
		return unfollowable("The partition "+l.name+" is a foreign table, whose changes are not in the WAL",
			"Load the other partitions one by one, or remove changes.")
	case l.persistence != "p":
		return unfollowable(l.name+" is unlogged, so its changes are not in the WAL",
			"Ask its owner to run: ALTER TABLE "+l.name+" SET LOGGED;")
	case !l.full && len(l.identity) == 0:
		return &driver.Error{
			Attribute: "changes", What: l.name + " has no replica identity",
			Why: "Once it is published, Postgres would refuse the application's own updates and deletes.",
			Fix: l.identityFix(),
		}
	}
	return nil
}

func within(some, all []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}

// checkKey reports whether no two rows ever share the key, which lets each change be applied as it is.
func (f family) checkKey(key, primaryKey []string) (unique bool, err error) {
	unique = true
	for _, l := range f.leaves {
		if !l.full && !within(key, l.identity) {
			return false, &driver.Error{
				Attribute: "unique_key",
				What:      "The WAL does not say which unique_key a deleted row of " + l.name + " had",
				Why:       fmt.Sprintf("It holds only the replica identity, %q.", l.identity),
				Fix:       "Use that as unique_key. Or: " + l.identityFix(),
			}
		}
		byPrimaryKey := len(l.primaryKey) > 0 && len(primaryKey) > 0 && within(primaryKey, key)
		unique = unique && (byPrimaryKey || l.id == f.root && !l.full && within(l.identity, key))
	}
	return unique, nil
}

func (f family) ids() (ids []uint32) {
	for _, l := range f.leaves {
		ids = append(ids, l.id)
	}
	return ids
}

// broughtRows reports whether a new partition may have rows from before it was attached. One that was
// created in that transaction has only those that it wrote, itself or in a subtransaction, by a command
// between the two. Creating a partition in place takes a few commands too.
func (l leaf) broughtRows(ctx context.Context, conn *pgx.Conn, root driver.Name) (brought bool, err error) {
	err = conn.QueryRow(ctx, fmt.Sprintf(`
		WITH attached AS (SELECT i.xmin AS transaction, t.xmin = i.xmin AS born, t.cmin::text::bigint AS creating,
		i.cmin::text::bigint AS attaching
		  FROM pg_inherits i JOIN pg_type t ON t.typrelid = inhrelid WHERE inhrelid = %d)
		SELECT EXISTS (SELECT FROM %s r, attached WHERE r.tableoid = %[1]d AND (NOT born OR r.xmin = transaction
		  OR r.cmin::text::bigint BETWEEN creating + %[3]d AND attaching - 1))`, l.id, quoteTable(root),
		creatingCommands), pgx.QueryExecModeExec).Scan(&brought)
	return brought, err
}
