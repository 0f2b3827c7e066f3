//go:build cgo

package target_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-dataload/engine/drivers/files"
	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/internal/dev/loadtest"
	"terraform-provider-dataload/internal/dev/testenv"
)

// rig loads from Postgres.
type rig struct {
	*loadtest.Rig
	mode string
}

func newRig(t *testing.T, target loadtest.Database) rig {
	return rig{Rig: loadtest.New(t, testenv.NewPostgresDatabase(t), target, files.Driver{})}
}

func inModes(t *testing.T, modes []string, test func(rig)) {
	t.Parallel()
	for _, mode := range modes {
		t.Run(mode, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, newTarget(t, mode))
			r.mode = mode
			test(r)
		})
	}
}

// sql puts the loaded table in the place of each @.
func (r rig) sql(statements string) string {
	name := r.Table.Target().String()
	if r.mode == withTransactions {
		name = `"` + name + `"`
	}
	return strings.ReplaceAll(statements, "@", name)
}

func (r rig) want(columns string, rows ...string) {
	r.Helper()
	r.WantRows(r.sql("select "+columns+" from @ order by 1, 2"), rows...)
}

func (r rig) level(columns string, rows ...string) {
	r.Helper()
	r.Load()
	r.WantIdle()
	r.want(columns, rows...)
}

func (r rig) wantCounts(inserted, updated, deleted int64) {
	r.Helper()
	if load := r.LastLoad(); load.RowsInserted != inserted || load.RowsUpdated != updated ||
		load.RowsDeleted != deleted || load.Status != plan.Succeeded {
		r.Fatalf("the history has %+v", load)
	}
}

func TestTheHistoryCountsAndThePlanWarnsOfHalfDoneLoads(t *testing.T) {
	inModes(t, everyMode, func(r rig) {
		r.SQL("create table t (id int primary key, c int, v text); insert into t values (1, 1, 'a'), (2, 2, 'b')")
		r.Table.CursorColumn = "c"
		r.WantPlan(map[string]string{
			withBoth: "!readers", withTransactions: "!readers", withMerge: "!readers",
			withNeither: "may see a load half done",
		}[r.mode])
		r.Load()
		r.SQL("update t set c = 3, v = 'z' where id = 1; insert into t values (3, 3, 'c'), (4, 4, 'd')")
		r.level("id, v", "1|z", "2|b", "3|c", "4|d")
		r.wantCounts(2, 1, 0)
	})
}

func TestChangeTables(t *testing.T) {
	inModes(t, everyMode, func(r rig) {
		r.SQL(`create table t (id int, part text, v text);
			insert into t values (1, 'p', 'a'), (2, 'p', 'b'), (4, 'p', 'd');
			create table log (n int, op text, id int, part text, v text);
			insert into log values (10, 'I', 2, 'p', 'b')`)
		r.Table.UniqueKey, r.Table.Lookback = []string{"id", "part"}, "100"
		// Only the log is written below, so a comparison with t would undo its changes.
		r.Table.Verify = plan.VerifyNever
		r.Table.Changes = plan.Changes{
			From: plan.FromTable, Table: "public.log", OrderColumn: "n", OperationColumn: "op",
		}
		use := func(policy plan.DeletePolicy) {
			r.Table.Changes.OnDelete, r.Table.TargetTable = policy, "on_"+string(policy)
		}
		for _, policy := range []plan.DeletePolicy{plan.DeleteRows, plan.IgnoreDeletes, plan.MarkDeleted} {
			use(policy)
			r.Load()
		}
		r.SQL(`insert into log values (14, 'D', 3, 'p', null), (11, 'U', 1, 'p', 'last'), (12, 'D', 1, 'p', null),
			(13, 'I', 3, 'p', 'brief'),
			(15, 'D', 2, 'p', null), (16, 'I', 2, 'p', 'again'), (17, 'D', 9, 'p', null), (18, 'D', 4, 'p', null)`)
		use(plan.DeleteRows)
		r.level("id, v", "2|again")
		r.wantCounts(0, 1, 2)
		use(plan.IgnoreDeletes)
		r.level("id, v", "1|last", "2|again", "3|brief", "4|d")
		use(plan.MarkDeleted)
		const marks = "id, v, case when _deleted_at is null then 'here' else 'gone' end"
		r.level(marks, "1|last|gone", "2|again|here", "3|brief|gone", "4|d|gone")
		r.SQL("insert into log values (19, 'I', 3, 'p', 'brief')")
		r.level(marks, "1|last|gone", "2|again|here", "3|brief|here", "4|d|gone")
		r.wantCounts(0, 1, 0)

		// A new column has the table copied again, and the copy lacks keys that the target has.
		r.SQL("delete from t; alter table t add n2 int; alter table log drop v; insert into t values (2, 'p', 'now', " +
			"7), (5, 'p', 'new', 8)")
		r.level(marks+", n2", "1|last|gone|NULL", "2|now|here|7", "3|brief|gone|NULL", "4|d|gone|NULL", "5|new|here|8")
		use(plan.DeleteRows)
		r.level("id, n2", "2|7", "5|8")
	})
}

func TestChangesFromTheWAL(t *testing.T) {
	inModes(t, []string{withMerge, withNeither}, func(r rig) {
		r.Source = testenv.NewLogicalDatabase(r.T)
		r.Table.Source.From, r.Table.Changes.From = loadtest.Connection(r.Source), plan.FromWAL
		r.SQL(`create table t (id int primary key, n int, v text); alter table t alter v set storage external;
			insert into t values (1, 0, repeat('x', 9000)), (2, 0, 'b'), (3, 0, 'c')`)
		r.Load()
		r.SQL("update t set n = 1 where id = 1; update t set id = 20 where id = 2; delete from t where id = 3")
		r.level("id, n, length(v)", "1|1|9000", "20|0|1")
		r.SQL("insert into t values (5, 0, 'e'); truncate t; insert into t values (6, 0, 'f')")
		r.level("id, v", "6|f")
		_, _, err := r.Drop(r.Context(), r.Table)
		r.Must(err)
	})
}

func TestFilesLoadOnce(t *testing.T) {
	inModes(t, []string{withBoth, withNeither}, func(r rig) {
		dir := r.TempDir()
		save := func(name, text string) { r.Must(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)) }
		r.Table.Source.From, r.Table.Table, r.Table.Files, r.Table.WriteStrategy = plan.Connection{
			URL: "file://" + dir,
		}, "t", "*.csv", plan.Append
		save("a.csv", "id,v\n1,a\n")
		r.level("id, v", "1|a")
		save("b.csv", "id,v\n2,\"two\nlines\"\n")
		r.level("id, v", "1|a", "2|two\nlines")
		r.WantRows("select count(*) from raw._dataload_files", "2")
	})
}

func TestABackfillAndANewColumnKeepTheOtherRows(t *testing.T) {
	inModes(t, everyMode, func(r rig) {
		r.SQL("create table t (c int, v text); insert into t values (1, 'a'), (2, 'b'), (3, 'c'), (3, 'c')")
		r.Table.CursorColumn, r.Table.WriteStrategy = "c", plan.Append
		r.Load()
		r.TargetSQL(r.sql("alter table @ add mine text; update @ set mine = 'kept'"))
		r.SQL("alter table t add n int default 7; insert into t values (4, 'd')")
		r.level("c, n, mine", "1|7|kept", "2|7|kept", "3|7|kept", "3|7|kept", "4|7|NULL")
		r.SQL("update t set v = 'z' where c < 4")
		// A comparison would append the changed rows outside the backfill too.
		r.Table.Backfill, r.Table.Verify = plan.Backfill{Start: "2", End: "3"}, plan.VerifyNever
		r.level("c, v", "1|a", "2|z", "3|c", "3|c", "4|d")
	})
}

func TestAColumnIsWidenedWithItsRowsAndItsViews(t *testing.T) {
	inModes(t, everyMode, func(r rig) {
		r.SQL("create table t (id int primary key, n numeric(4,1), d date, gone int); insert into t values (1, 1.5, " +
			"'2026-03-01', 0)")
		r.Table.CursorColumn = "id"
		r.Load()
		r.SQL("alter table t alter n type numeric(9,2), alter d type timestamp; insert into t values (2, 1234567.25, " +
			"'2026-03-02 10:00:00', 0)")
		r.WantPlan(map[bool]string{true: "", false: "!"}[r.mode == withNeither || r.mode == withTransactions] +
			"rebuilt from its own rows")
		if r.mode != withNeither {
			r.TargetSQL(r.sql("create view sums as select sum(n) total from @"))
			r.WantFailure("table", "sums")
			r.TargetSQL("drop view sums")
		}
		r.TargetSQL(r.sql("create view ids as select id from @"))
		r.level("id, cast(n * 100 as int), d", "1|150|2026-03-01 00:00:00", "2|123456725|2026-03-02 10:00:00")
		r.WantRows("select count(*) from ids", "2")
	})
}

// The stand-in refuses the statement of each number in turn, after which the table is empty and half changed.
func TestAReshapingGoesOnFromAnyStatement(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.NewSQreamStandIn(t))
	r.TargetSQL(`create sequence statements; create table failing (n int); insert into failing values (0);
		create function fail() returns event_trigger language plpgsql as $$ begin
			if nextval('statements') >= (select nullif(n, 0) from failing) then raise 'not now'; end if; end $$;
		create event trigger fail on ddl_command_start when tag in ('ALTER TABLE') execute function fail()`)
	for _, failing := range []string{"1", "2", "3", "4", "5"} {
		r.Table.TargetTable = "t" + failing
		r.SQL("drop table if exists t; create table t (id int, v int, gone int); insert into t values (1, 1, 1)")
		r.Load()
		r.SQL("alter table t alter v type text, drop gone, add fresh int default 2")
		r.TargetSQL("alter sequence statements restart; update failing set n = " + failing)
		r.WantFailure("target_table", "not now", "the next apply finishes it")
		r.TargetSQL("update failing set n = 0")
		r.level("id, v || 'x', fresh", "1|1x|2")
		r.WantRows("select count(*) from information_schema.columns where table_name = 't"+failing+"'", "6")
	}
}

func TestAnAdoptedTableKeepsItsRules(t *testing.T) {
	inModes(t, everyMode, func(r rig) {
		r.SQL("create table t (id int primary key, v text); insert into t values (1, 'new'), (2, null)")
		if r.mode != withTransactions {
			r.TargetSQL("create schema raw")
		}
		r.TargetSQL(r.sql("create table @ (id bigint, v text not null, note text default 'default'); " +
			"insert into @ values (1, 'old', 'mine')"))
		r.WantRefused("target_table", "adopt_existing")
		r.Table.AdoptExisting, r.Table.WriteStrategy = true, plan.Merge
		r.WantFailure("target_table", `Column "v"`, "allows no NULL")
		r.want("id, v", "1|old")
		r.SQL("update t set v = 'b' where id = 2")
		r.level("id, v, note", "1|new|mine", "2|b|default")
	})
}

func TestAFailedCheckOfAMergeChangesNothing(t *testing.T) {
	inModes(t, everyMode, func(r rig) {
		r.SQL("create table t (id int primary key, c int, v text); insert into t values (1, 1, 'a'), (2, 2, 'b')")
		r.Table.CursorColumn, r.Table.Checks.Unique = "c", []string{"v"}
		r.Load()
		r.SQL("insert into t values (3, 3, 'a')")
		r.WantFailure("checks.unique", `"a"`)
		r.want("id, v", "1|a", "2|b")
		r.SQL("update t set c = 4, v = 'free' where id = 1")
		r.level("id, v", "1|free", "2|b", "3|a")
	})
}

func TestARefusedLandingKeepsTheRowsAndHasWaysOut(t *testing.T) {
	inModes(t, []string{withNeither}, func(r rig) {
		r.SQL("create table t (id int primary key, v int); insert into t values (1, 1)")
		r.Table.WriteStrategy = plan.SCD2
		r.Load()
		r.TargetSQL(r.sql("alter table @ add constraint small check (v < 10)"))
		stick := func() {
			r.SQL("update t set v = 30")
			r.WantFailure("target_table", "small", "Do not drop that table")
			r.SQL("update t set v = 3")
		}
		stick()
		r.WantFailure("target_table", "not read from the source again")
		draft, err := r.Target.Query("select tablename from pg_tables where tablename like '%stage%'")
		r.Must(err)
		r.TargetSQL("update raw." + draft[0] + " set v = 2 where v = 30")
		r.level("id, v", "1|1", "1|2", "1|3")

		stick()
		r.Table.RebuildTrigger = "1"
		r.level("id, v", "1|3")

		stick()
		_, _, err = r.Drop(r.Context(), r.Table)
		r.Must(err)
		r.WantRows("select count(*) from pg_tables where tablename = 's__t' or tablename like '%stage%'", "0")
	})
}

func TestARefusedTransactionIsForgotten(t *testing.T) {
	inModes(t, []string{withBoth, withTransactions}, func(r rig) {
		r.SQL("create table t as select 1 id, 'bad' v")
		r.TargetSQL(r.sql(map[string]string{
			withBoth: "create schema raw; create table good (v text primary key); " +
				"insert into good values ('http'); create table @ (id int, v text references good initially deferred)",
			withTransactions: "create table @ (id int, v text check (v like 'http%'))",
		}[r.mode]))
		r.Table.AdoptExisting = true
		r.WantFailure("target_table", "refused a statement", "!wait in")
		r.SQL("update t set v = 'http'")
		r.level("id, v", "1|http")
	})
}

func TestARenameIsWithdrawnWithItsFailedLoad(t *testing.T) {
	inModes(t, []string{withNeither, withTransactions}, func(r rig) {
		r.SQL("create table t as select 1 id, 'a' v")
		r.Load()
		edited := r.Table
		edited.TargetTable, edited.Checks.MinRows, edited.Triggers = "renamed", 2, map[string]string{"load": "now"}
		proposal, err := r.PlanEdit(r.Context(), r.Table, edited, plan.Finding{})
		r.Must(err)
		_, err = r.Apply(r.Context(), proposal)
		r.WantError(err, "checks.min_rows")
		r.WantIdle()
	})
}

func TestWhatUsersAddInSQLite(t *testing.T) {
	inModes(t, []string{withTransactions}, func(r rig) {
		r.SQL("create table t (id int primary key, n numeric(4,1)); insert into t values (1, 1)")
		r.Table.WriteStrategy = plan.Merge
		r.Load()
		r.TargetSQL(r.sql(`alter table @ add untyped; update @ set untyped = 0.1 + 0.2; create index mine on @ (n); ` +
			`create table child (id references @ (id) on delete cascade)`))
		r.SQL("update t set n = 2")
		r.level("n, untyped = 0.1 + 0.2", "2|1")
		plain := r.Table
		r.Table.Source.To.ODBC.ConnectionString += ";FKSupport=1"
		r.WantRefused("write_strategy", "would change child too", "no MERGE")
		r.Table = plain
		r.SQL("alter table t alter n type numeric(9,2); update t set n = 1234567.25")
		r.WantRefused("table", "mine (an index)")

		dir := r.TempDir()
		r.Must(os.WriteFile(filepath.Join(dir, "a.csv"), []byte("id,n\n1,9.5\n1,10.5\n"), 0o644))
		r.Table.Source.From, r.Table.Table, r.Table.Files = plan.Connection{URL: "file://" + dir}, "versions", "*.csv"
		r.Table.UniqueKey, r.Table.CursorColumn = []string{"id"}, "n"
		r.WantRefused("cursor_column", "cannot be a cursor in SQLite")
	})
}

func TestADatabaseWithNoDialectIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.ODBCDatabase{
		PostgresDatabase: testenv.NewPostgresDatabase(t), Driver: testenv.FaultyODBCDriver(t, "Teradata"),
	})
	r.SQL("create table t (id int)")
	r.WantRefused("to", "Teradata", "SQreamDB, Snowflake, Databricks, PostgreSQL, SQLite")
}

func TestAPlanMakesNoSQLiteFile(t *testing.T) {
	inModes(t, []string{withTransactions}, func(r rig) {
		r.SQL("create table t as select 1 id, 'a' v")
		_, err := r.Ping(r.Context(), r.Table.Source.To)
		r.Must(err)
		r.WantPlan("create table")
		if _, err := os.Stat(string(r.Target.(testenv.SQLiteFile))); err == nil {
			r.Fatal("the file is there")
		}
		r.level("id, v", "1|a")
	})
}
