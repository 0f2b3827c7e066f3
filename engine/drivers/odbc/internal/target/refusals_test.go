//go:build cgo

package target_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-dataload/engine/drivers/odbc/internal/target"
	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/internal/dev/testenv"
)

// It changes the dialect, so it runs alone.
func TestAFullDiskIsNotBlamedOnAValue(t *testing.T) {
	target.LimitSQLitePages(t, 50)
	r := newRig(t, newTarget(t, withTransactions))
	r.SQL("create table t as select i id, repeat(md5(i::text), 30) v from generate_series(1, 1000) i")
	r.WantFailure("source", "SQLite is out of space", "!rejected")
}

func TestARepeatedKeyIsBlamedOnlyWhenItIsTheCause(t *testing.T) {
	inModes(t, []string{withBoth}, func(r rig) {
		r.SQL("create table t (id int primary key, c int); insert into t values (1, 1), (2, 2)")
		r.Table.CursorColumn, r.Table.Verify = "c", "never"
		r.Load()
		r.TargetSQL(r.sql("insert into @ select * from @ where id = 1; alter table @ add constraint low check (c < 9)"))
		r.SQL("update t set c = 9 where id = 2")
		r.WantFailure("target_table", `"low"`, "!same key")
		r.SQL("update t set c = 3")
		r.WantFailure("unique_key", "same key", "id = 1")
	})
}

func TestASQreamThatRefusesSubqueriesInADeleteStillMerges(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.NewSQreamStandIn(t, "NO_SUBQUERY_IN_DELETE"))
	r.SQL(`create table t (id int, name text, at timestamp, v int, primary key (id, name, at));
		insert into t select i, 'o''b', '2026-03-01 08:00:00.125', 1 from generate_series(1, 1200) i`)
	r.Load()
	r.SQL("update t set v = 2 where id > 1")
	r.Load()
	r.WantIdle()
	r.WantRows(r.sql("select v, count(*) from @ group by 1 order by 1"), "1|1", "2|1199")
}

func TestSQLitesWidestTables(t *testing.T) {
	inModes(t, []string{withTransactions}, func(r rig) {
		wide := func(columns int) string {
			var list strings.Builder
			for i := range columns {
				fmt.Fprintf(&list, ", v c%d", i)
			}
			return "select id" + list.String() + " from t"
		}
		r.SQL("create table t as select 1 id, 1 v")
		r.Table.SQL, r.Table.UniqueKey, r.Table.WriteStrategy = wide(1500), []string{"id"}, plan.Merge
		r.Load()
		r.SQL("update t set v = 2")
		r.level("id, c1499", "1|2")

		r.Table.SQL = strings.ReplaceAll(wide(600), " c", " other")
		r.WantRefused("exclude_columns", "SQLite can have 2000")
	})
}
