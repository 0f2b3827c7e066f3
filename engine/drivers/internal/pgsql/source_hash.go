package pgsql

import (
	"strconv"

	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/driver/sqlsource"
	"terraform-provider-dataload/engine/driver/sqltext"
)

const (
	// ServerEra changes whenever the server may give out a transaction id again: when it has started, as from a
	// backup, when it has recovered from a crash, which resets its statistics, and after 2^31 transactions. No two
	// clusters start in one microsecond, so it needs no system identifier, which a server may withhold. Before Postgres
	// 15, reading statistics waits for another process.
	ServerEra = `concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()),
		txid_snapshot_xmax(txid_current_snapshot()) >> 31,
		CASE WHEN ` + Version + ` >= 150000 THEN extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()) END)`

	// Version is the server's, as a number such as 170002.
	Version = "current_setting('server_version_num')::int"

	// Printing has the settings that decide how a stored value is read.
	Printing = "concat_ws(' ', current_setting('TimeZone'), current_setting('lc_monetary'))"

	// ColumnIdentity is for a row of pg_attribute, called a. It changes when the column takes other values while no
	// row is written: when it is dropped and added again, is given another type, or is virtual and gets another
	// expression.
	ColumnIdentity = `concat_ws(' ', a.attrelid, a.attnum, a.atttypid, a.atttypmod,
		CASE WHEN a.atthasdef AND to_jsonb(a) ->> 'attgenerated' = 'v' THEN (
		  SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = a.attrelid AND adnum = a.attnum) END)`
)

// Storage is what a source's hashes depend on, besides the rows.
type Storage struct {
	Version int
	// Versioned is set when a row's ctid and xmin may be read, and stand for its values. The rest matters only then.
	Versioned, HasChildren bool
	Method, Era            string
}

// QueryStorage selects the row that ParseStorage takes, for the user's own query.
const QueryStorage = "SELECT " + Version + "::text AS version, 'false' AS versioned, '' AS has_children, " +
	"'' AS method, '' AS era"

// TableStorage selects the row that ParseStorage takes, for some fields of a table or a view.
//
// The method covers the labels and attributes of every type that the fields hold, and the children's columns that are
// numbered unlike the parent's. Types such as regclass print names that can change at any time, so they are hashed by
// value. The era covers each table that was rewritten, since VACUUM FULL moves rows to addresses that others of the
// same xmin had. Neither changes when a partition is created.
func TableStorage(table string, fields []driver.Field) string {
	class := Text(table) + "::regclass"
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return Family(table) + `, hashed AS (
		  SELECT a.attname, a.attnum, a.atttypid, ` + ColumnIdentity + ` AS identity FROM pg_attribute a
		  WHERE a.attrelid = ` + class + ` AND a.attname = ANY (ARRAY[` + sqltext.List(Text, names) + `]::name[])
		), held (type) AS (
		  SELECT atttypid FROM hashed UNION SELECT part.type FROM held JOIN pg_type whole ON whole.oid = held.type,
		  LATERAL (
		    SELECT refobjid FROM pg_depend
		      WHERE classid = 'pg_type'::regclass AND objid = whole.oid AND refclassid = classid
		    UNION ALL SELECT unnest(ARRAY[whole.typelem, whole.typbasetype])
		    UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = whole.typrelid AND attnum > 0) AS part (type))
		SELECT ` + Version + `::text AS version,
		  (bool_and(relkind IN ('r', 'p', 'm') AND ` + Addressed("pg_class") + `)
		    AND has_table_privilege(` + class + `, 'SELECT') AND NOT EXISTS (
		    SELECT FROM held WHERE type < 10000 AND format_type(type, NULL) ~ '^(reg|aclitem)'))::text AS versioned,
		  (count(*) > 1 OR bool_or(relkind = 'p'))::text AS has_children,
		  md5(concat(` + Printing + `, ARRAY(SELECT identity FROM hashed ORDER BY attnum),
		    ARRAY(SELECT enumlabel FROM pg_enum JOIN held ON enumtypid = held.type ORDER BY pg_enum.oid),
		    ARRAY(SELECT (attnum, attname)::text FROM held JOIN pg_type t ON t.oid = held.type
		      JOIN pg_attribute ON attrelid = t.typrelid AND attnum > 0 ORDER BY attrelid, attnum),
		    ARRAY(SELECT ` + ColumnIdentity + ` FROM family JOIN pg_attribute a ON a.attrelid = family.oid
		      JOIN hashed ON hashed.attname = a.attname AND hashed.attnum <> a.attnum ORDER BY 1))) AS method,
		  md5(concat(` + ServerEra + `,
		    array_agg(relfilenode ORDER BY oid) FILTER (WHERE relfilenode NOT IN (0, oid)))) AS era
		FROM family JOIN pg_class USING (oid)`
}

// ParseStorage reads the row of QueryStorage or TableStorage.
func ParseStorage(row []string) (Storage, error) {
	version, err := strconv.Atoi(row[0])
	return Storage{
		Version: version, Versioned: row[1] == "true", HasChildren: row[2] == "true", Method: row[3], Era: row[4],
	}, err
}

// Hashing hashes the rows' versions where it can, and otherwise the columns' values.
func (s Storage) Hashing(columns []string) sqlsource.Hashing {
	hashing := sqlsource.Hashing{Expression: ValueHash(columns), Method: "values", Among: among, MaxListed: 500_000}
	// An older server compares each row with every item of a list.
	if s.Version < 140000 {
		hashing.MaxListed = 100
	}
	if s.Versioned {
		hashing.Expression, hashing.Era = VersionHash(s.HasChildren), sqlsource.Digest(s.Era)
		hashing.Method = hashing.Expression + s.Method
	}
	return hashing
}

func among(expression string, hashes []int64) string {
	return expression + " = ANY ('{" + sqlsource.JoinHashes(hashes, ",") + "}'::int8[])"
}
