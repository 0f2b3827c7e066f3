//go:build cgo

package odbc_test

import (
	"strings"
	"testing"

	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/internal/dev/loadtest"
	"terraform-provider-dataload/internal/dev/testenv"
)

// newFaultyRig reads Postgres through a driver that names itself as the product given.
func newFaultyRig(t *testing.T, product string, faults ...string) *loadtest.Rig {
	t.Parallel()
	r := newRig(t, psqlODBC)
	if product == "Oracle" {
		r.SQL(testenv.OracleCatalog)
	}
	r.Table.Source.From.ODBC.Driver = testenv.FaultyODBCDriver(t, product, faults...)
	return r
}

func TestANumberDescribedAsADoubleIsReadExactly(t *testing.T) {
	for _, product := range []string{"Oracle", "Teradata", "Unheard Of"} {
		t.Run(product, func(t *testing.T) {
			r := newFaultyRig(t, product, "NUMBER_AS_DOUBLE")
			// Postgres cannot run the queries of Teradata's catalog.
			r.Table.LoadWhen, r.Table.RowSecurity = plan.Always, plan.AcceptRowSecurity
			r.SQL("create table t (id bigint, v numeric); insert into t values (9007199254740993, " +
				"12345678901234567890.123456789)")
			r.Load()
			r.WantRows("select id, v from raw.s__t", "9007199254740993|12345678901234567890.123456789")
			r.SQL("update t set v = 0.0000000001")
			r.Load()
			r.WantRows("select v from raw.s__t", "0.00000000010000000000")
		})
	}
}

func TestOraclesDecimalComma(t *testing.T) {
	r := newFaultyRig(t, "Oracle", "DECIMAL_COMMA")
	r.SQL("create table t (v numeric(6,2), body text); insert into t values (-12.5, 'long')")
	r.Table.CursorColumn, r.Table.WriteStrategy = "v", plan.Append
	r.Load()
	r.WantRows("select v, cursor_max from raw.s__t, raw._dataload_tables", "-12.50|-12.5")
}

func TestATimestampDescribedWithNoFractionKeepsIt(t *testing.T) {
	r := newFaultyRig(t, "Oracle", "NO_FRACTION_DESCRIBED")
	r.Table.CursorColumn, r.Table.WriteStrategy = "c", plan.Append
	r.SQL("create table t (c timestamp); insert into t values ('2026-03-01 10:00:00.000100'), " +
		"('2026-03-01 10:00:00.000600')")
	r.Load()
	r.SQL("insert into t values ('2026-03-01 10:00:00.000700')")
	r.Load()
	if read := r.LastLoad().RowsRead; read != 2 {
		t.Errorf("the bound let %d rows through", read)
	}
	r.WantRows("select microsecond(c) from raw.s__t order by c", "100", "600", "700")
}

func TestAnUnderstatedLengthCutsNothing(t *testing.T) {
	r := newFaultyRig(t, "Unheard Of", "UNDERSTATE_LENGTH")
	r.SQL("create table t as select i, repeat('é', i / 9000 * 150)::varchar(200) v from generate_series(1, 9000) i")
	r.Table.Read.FetchRows, r.Table.LoadWhen = 100, plan.Always
	r.Load()
	r.WantText(strings.Join(r.Notices, "\n"), "longer than the driver described")
	r.WantRows("select count(*), count(distinct i), sum(length(v)) from raw.s__t", "9000|9000|150")
}

func TestAValueOfUnknownLengthArrivesWhole(t *testing.T) {
	r := newFaultyRig(t, "Unheard Of", "HIDE_TOTAL")
	r.SQL("create table t as select repeat('é0123', 100000) v")
	r.Load()
	r.WantRows("select v = repeat('é0123', 100000) from raw.s__t", "true")
	r.Table.Read.MaxTextSize, r.Table.LoadWhen = "100kB", plan.Always
	r.WantFailure("read.max_text_size", `"v"`)
}

func TestRefusedParametersNameTheSetting(t *testing.T) {
	r := newFaultyRig(t, "Unheard Of", "REFUSE_TIMESTAMP_PARAMETERS")
	r.SQL("create table t (c timestamp); insert into t values ('2026-03-01 10:00:00.000001'), " +
		"('2026-03-01 10:00:00.000002')")
	r.Table.CursorColumn, r.Table.WriteStrategy, r.Table.CursorStart = "c", plan.Append,
		"{ts '2026-03-01 10:00:00.000002'}"
	r.WantRefused("read.cursor_bounds", "timestamp parameters are not supported", `cursor_bounds = "literals"`)
	r.Table.Read.CursorBounds = plan.AsLiterals
	r.Load()
	r.WantRows("select c from raw.s__t", "2026-03-01 10:00:00.000002")
}

func TestBoundsRefusedInBothFormsShowBothErrors(t *testing.T) {
	r := newFaultyRig(t, "Unheard Of", "REFUSE_TIMESTAMP_PARAMETERS", "REFUSE_ESCAPES")
	r.SQL("create table t (c timestamp)")
	r.Table.CursorColumn, r.Table.WriteStrategy = "c", plan.Append
	r.WantRefused("cursor_column", "timestamp parameters are not supported", "escapes are not supported")
}

func TestAMissedKeyIsNamed(t *testing.T) {
	r := newFaultyRig(t, "Unheard Of", "MISS_KEYS")
	r.SQL("create table t (a int, b int, primary key (b, a))")
	r.Table.WriteStrategy, r.Table.UniqueKey = plan.Merge, []string{plan.PrimaryKey}
	r.WantRefused("unique_key", `unique_key = ["b","a"]`)
}

func TestOpenEdgesWidthErrorSaysWhatToDo(t *testing.T) {
	r := newFaultyRig(t, "OpenEdge", "TOO_WIDE")
	r.SQL("create table t as select 'too wide'::text v")
	r.Table.LoadWhen = plan.Always
	r.WantFailure("table", "SQL width", "dbtool")
}

func TestWhatADialectLacksIsRefused(t *testing.T) {
	r := newFaultyRig(t, "Unheard Of")
	r.SQL("create table t as select generate_series(1, 5) id")
	plain := r.Table
	for attribute, ask := range map[string]func(){
		"partitions":      func() { r.Table.Partitions = []string{"p"} },
		"row_id":          func() { r.Table.RowID = true },
		"read.lock_check": func() { r.Table.Read.LockCheck = new(true) },
	} {
		ask()
		r.WantRefused(attribute, "This database cannot")
		r.Table = plain
	}
	r.Table.Limit = 2
	r.Load()
	r.WantRows("select count(*) from raw.s__t", "2")
}

func TestOraclesNumberIsExactWhateverTheDriverCallsIt(t *testing.T) {
	r := newFaultyRig(t, "Oracle", "NUMBER_AS_DOUBLE", "NUMBER_MISNAMED")
	r.SQL(`create table t as select 9007199254740993::numeric id, 0.5::float8 f; create view v as select * from t;
		insert into all_tab_columns select 'public', name, c, kind from unnest(array['t', 'v']) name,
			(values ('id', 'NUMBER'), ('f', 'BINARY_DOUBLE')) columns (c, kind)`)
	for _, name := range []string{"t", "v"} {
		r.Table.Table, r.Table.TargetTable = "public."+name, name
		r.Load()
		r.WantRows("select id, typeof(f) from raw."+name, "9007199254740993.000000000|DOUBLE")
	}
	r.Table.Table, r.Table.TargetTable, r.Table.SQL = "next", "next", "select id + 2 id from t"
	r.Load()
	r.WantRows("select id from raw.next", "9007199254740995.000000000")
}
