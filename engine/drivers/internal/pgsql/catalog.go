package pgsql

// Bytewise holds for a row of pg_attribute, called a, whose text sorts by its UTF-8 bytes.
const Bytewise = `(a.attcollation IN (950, 951) AND getdatabaseencoding() = 'UTF8' OR a.attcollation = 100 AND (
	SELECT d.datcollate IN ('C', 'POSIX') AND coalesce(to_jsonb(d) ->> 'datlocprovider', 'c') = 'c' AND d.encoding = 6
	FROM pg_database d WHERE d.datname = current_database()))`

// NotNull holds for a row of pg_attribute, called a, whose column has no NULL in any row. attnotnull alone does not
// prove that: since Postgres 18 the constraint may be NOT VALID, and a foreign table's is never enforced.
const NotNull = `(a.attnotnull AND NOT EXISTS (SELECT FROM pg_class f WHERE f.oid = a.attrelid AND f.relkind = 'f')
	AND NOT EXISTS (SELECT FROM pg_constraint k
	  WHERE k.conrelid = a.attrelid AND k.contype = 'n' AND NOT k.convalidated AND a.attnum = ANY (k.conkey)))`

// Addressed holds for a row of pg_class whose rows each have a ctid and an xmin that can be read, or that has no rows
// of its own. That rules out other access methods than the heap, Citus's tables, and whatever may be a hypertable of
// TimescaleDB or one of its chunks, which can be compressed at any time.
func Addressed(class string) string {
	return "(" + class + ".relam IN (0, 2) AND NOT " + OfCitus(class) + ` AND NOT (
		EXISTS (SELECT FROM pg_extension WHERE extname = 'timescaledb') AND EXISTS (
		  SELECT FROM pg_inherits i JOIN pg_class parent ON parent.oid = i.inhparent AND parent.relkind = 'r'
		  WHERE ` + class + ".oid IN (i.inhparent, i.inhrelid))))"
}

// OfCitus holds for a row of pg_class whose rows Citus keeps in shards, or by column. Citus makes each table of the
// first kind depend on its extension.
func OfCitus(class string) string {
	return `(EXISTS (SELECT FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid AND e.extname = 'citus'
		  WHERE d.classid = 'pg_class'::regclass AND d.objid = ` + class + `.oid
		    AND d.refclassid = 'pg_extension'::regclass)
		OR EXISTS (SELECT FROM pg_am m WHERE m.oid = ` + class + ".relam AND m.amname = 'columnar'))"
}

// Family is a WITH clause that lists the table and all that descend from it.
func Family(table string) string {
	return "WITH RECURSIVE family (oid) AS (SELECT " + Text(table) + "::regclass::oid " +
		"UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid) "
}

// Partitions selects each partition's name, and the condition that its rows alone meet.
func Partitions(table string) string {
	return `SELECT c.relname::text, coalesce(pg_get_partition_constraintdef(c.oid), 'true')
		FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid
		WHERE inhparent = ` + Text(table) + `::regclass AND c.relispartition ORDER BY 1`
}

// LockHolders selects a description of each session that has, or is waiting for, a lock that
// ordinary reads and writes do not take.
func LockHolders(table string) string {
	return Family(table) +
		`SELECT format('%s (process %s, %s)', coalesce(a.usename::text, 'a prepared transaction'), l.pid, l.mode)
		FROM pg_locks l JOIN family ON l.relation = family.oid LEFT JOIN pg_stat_activity a USING (pid)
		WHERE l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
		  AND l.mode IN ('ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock')`
}

// Cascades selects the schema and name of each other table that deleting rows of this one would change.
func Cascades(table string) string {
	return Family(table) + `
		SELECT n.nspname::text, c.relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.oid IN (SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = family.oid) AND NOT c.relispartition
		   OR c.oid IN (SELECT conrelid FROM pg_constraint JOIN family ON confrelid = family.oid
		     WHERE confdeltype IN ('c', 'n', 'd'))
		ORDER BY 1, 2`
}

// Outdated selects "true" when a table that the transaction has locked was truncated, rewritten or
// created after its snapshot began, as while it waited for that lock. The table would look empty.
const Outdated = `SELECT (EXISTS (SELECT FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation
	WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation'
	  AND (c.oid IS NULL OR c.relfilenode <> 0 AND c.relfilenode <> pg_relation_filenode(c.oid))))::text`
