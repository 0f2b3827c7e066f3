package mysql_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"terraform-provider-dataload/engine"
	"terraform-provider-dataload/engine/driver"
	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/internal/dev/testenv"
)

// requireKeys has the target refuse tables with no primary key. MariaDB's setting is global, so a test that calls it
// runs alone.
func (r *rig) requireKeys() {
	if !r.isMariaDB() {
		r.Table.Source.To.URL += "?sql_require_primary_key=ON"
		return
	}
	r.TargetSQL("set global innodb_force_primary_key = ON")
	r.Cleanup(func() { r.TargetSQL("set global innodb_force_primary_key = OFF") })
}

func (r *rig) wantEveryTableKeyed() {
	r.Helper()
	r.WantRows(`select table_name from information_schema.tables where table_schema = database()
		and table_name not in (select table_name from information_schema.table_constraints
			where table_schema = database() and constraint_type = 'PRIMARY KEY')`)
}

func TestATargetThatRequiresPrimaryKeys(t *testing.T) {
	onBoth(t, func(t *testing.T, flavor testenv.Flavor) {
		r := newRig(t, flavor, flavor)
		r.requireKeys()
		r.Table.NoMetadataColumns = true
		for _, strategy := range []plan.Strategy{plan.Replace, plan.Merge, plan.SCD2} {
			r.Table.WriteStrategy, r.Table.Table, r.Table.TargetTable = strategy, string(strategy), string(strategy)
			name := "`" + string(strategy) + "`"
			r.SQL("create table " + name + " (id int primary key, v text); insert into " + name + " values (1, 'a')")
			r.Load()
			r.SQL("update " + name + " set v = 'b'; alter table " + name + " add n int default 7")
			r.Load()
			r.WantIdle()
			r.WantRows("select id, n from "+name+" where v = 'b'", "1|7")
		}
		r.wantEveryTableKeyed()

		r.Table.Source.From = r.Table.Source.To
		description, err := r.Describe(r.Context(), r.Table.Source.From, "merge")
		if r.Must(err); slices.Contains(description.ColumnNames(), "_dataload_key") {
			t.Errorf("as a source, the table has %q", description.ColumnNames())
		}
	})
}

func TestTablesFromBeforeTheTargetRequiredKeys(t *testing.T) {
	onBoth(t, func(t *testing.T, flavor testenv.Flavor) {
		r := newRig(t, flavor, flavor)
		r.SQL("create table t (id int primary key, v int, w int); insert into t values (1, 1, 1)")
		r.Load()
		merged := r.Table
		r.Table.TargetTable, r.Table.Source.Name, r.Table.WriteStrategy = "replaced", "other", plan.Replace
		r.Load()
		r.requireKeys()
		r.SQL("alter table t drop w, modify v bigint, add n int default 7")
		r.Load()
		merged.Source.To = r.Table.Source.To
		r.Table = merged
		r.Load()
		r.WantIdle()
		r.WantRows("select id, v, n from t union all select id, v, n from replaced", "1|1|7", "1|1|7")
	})
}

func TestServersThatGenerateInvisibleKeys(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.MySQLFlavor, testenv.MySQLFlavor)
	r.Table.Source.To.URL += "?sql_generate_invisible_primary_key=ON"
	r.SQL("set sql_generate_invisible_primary_key = ON; create table t (v text); insert into t values ('a'), ('a')")
	r.Load()
	r.SQL("update t set v = 'b' where my_row_id = 2")
	r.Load()
	r.WantIdle()
	r.WantRows("select my_row_id, v from t order by 1", "1|a", "2|b")
	r.wantEveryTableKeyed()
}

// wideQuery selects the id of t and so many columns of one expression.
func wideQuery(columns int, expression string) string {
	list := []string{"id"}
	for i := range columns {
		list = append(list, fmt.Sprintf("%s c%d", expression, i+1))
	}
	return "select " + strings.Join(list, ", ") + " from t"
}

func TestManyShortTextsLoadAndMerge(t *testing.T) {
	withRig(t, func(r *rig) {
		r.fill(2)
		r.Table.SQL, r.Table.UniqueKey, r.Table.WriteStrategy = wideQuery(450, "v"), []string{"id"}, plan.Merge
		r.Load()
		r.SQL("update t set v = repeat('b', 9) where id = 2; insert into t values (3, 'c')")
		r.Load()
		r.WantIdle()
		r.WantRows("select c450 from t order by id", "a", "bbbbbbbbb", "c")

		r.SQL("update t set v = repeat('b', 30) where id = 2")
		r.WantFailure("exclude_columns", "too wide")
		r.WantRows("select c450 from t order by id", "a", "bbbbbbbbb", "c")
	})
}

func TestLengthsThatOverflowARowAreShed(t *testing.T) {
	withRig(t, func(r *rig) {
		columns := "id int primary key"
		for i := range 100 {
			columns += fmt.Sprintf(", c%d varchar(200) character set utf8mb3 default 'é'", i)
		}
		r.SQL("create table t (" + columns + "); insert into t (id) values (1)")
		r.Load()
		r.WantIdle()
		r.WantRows("select c99 from t", "é")
	})
}

func TestATableTooWideIsRefusedAtPlan(t *testing.T) {
	withRig(t, func(r *rig) {
		r.fill(1)
		r.Table.SQL = wideQuery(500, "cast(id as decimal(38,9))")
		r.WantRefused("exclude_columns", "too wide", "8126")

		r.Table.SQL = wideQuery(450, "v")
		r.Table.Source.To.URL = r.userWith(r.target, "all on "+r.target.Name+".*")
		if r.isMariaDB() {
			r.Load()
		} else {
			r.WantRefused("exclude_columns", "SESSION_VARIABLES_ADMIN")
		}
	})
}

// The limit is global, so the test runs alone.
func TestADefaultTimeLimitIsLiftedUnlessTheURLSetsOne(t *testing.T) {
	onBoth(t, func(t *testing.T, flavor testenv.Flavor) {
		r, limit := newRig(t, flavor, flavor), "max_execution_time"
		if r.isMariaDB() {
			limit = "max_statement_time"
		}
		r.SQL("set global " + limit + " = 50000")
		t.Cleanup(func() { r.SQL("set global " + limit + " = 0") })
		r.Table.SQL, r.Table.LoadWhen = "select cast(@@"+limit+" as signed) v", plan.Always
		r.Load()
		r.WantRows("select v from t", "0")
		r.Table.Source.From.URL += "?" + limit + "=70000"
		r.Load()
		r.WantRows("select v from t", "70000")
	})
}

func TestTablesMayBeWrittenWithTheirDatabase(t *testing.T) {
	withRig(t, func(r *rig) {
		own, other := r.source.Name, testenv.NewMySQLDatabase(r.T, r.source.Flavor)
		r.SQL("create table t (id int primary key); insert into t values (1); create table u (id int)")
		r.Must(other.Exec("create table t (id int primary key); insert into t values (2)"))
		r.Table.TargetTable, r.Table.Table = "", own+".t"
		r.Load()
		r.Table.Source.Name, r.Table.Table = "o", other.Name+".t"
		r.Load()
		r.WantRows("select * from (select id from s__t) a, (select id from o__t) b", "1|2")
		r.Table.Table = other.Name + ".tt"
		r.WantRefused("table", `Did you mean "`+other.Name+`.t"?`)

		want := func(choice engine.Choice, want string) {
			r.Helper()
			listing, err := r.ChooseTables(r.Context(), r.Table.Source.From, choice)
			r.Must(err)
			var names []string
			for _, table := range listing.Tables {
				names = append(names, table.Name.String())
			}
			if got := strings.Join(names, " "); got != want {
				r.Errorf("%+v gave %q, want %q", choice, got, want)
			}
		}
		known := func(name string) []driver.Listed { return []driver.Listed{{Name: driver.Name{Table: name}}} }
		all := []string{own + ".*"}
		want(engine.Choice{Include: all}, "t u")
		want(engine.Choice{Include: all, Known: known("gone")}, "t u gone")
		want(engine.Choice{Include: []string{"*"}, Exclude: []string{own + ".u", "db*"}}, "t")
		want(engine.Choice{Include: []string{"u", other.Name + ".*"}}, "u "+other.Name+".t")
		want(engine.Choice{Include: []string{"*"}, Known: known(other.Name + ".t")}, "t u")

		r.SQL("create table `" + own + ".t` (id int)")
		want(engine.Choice{Include: []string{"*"}, Exclude: all}, "t u")
		want(engine.Choice{Include: all, Known: known("u")}, own+".t u")
	})
}

func TestAQualifiedTableIsNotLoadedIntoItself(t *testing.T) {
	withRig(t, func(r *rig) {
		r.TargetSQL("create table t (id int)")
		r.Table.Table, r.Table.AdoptExisting = r.target.Name+".t", true
		r.WantRefused("target_table", "into itself")
	})
}

// The one user is both ends of every load, and its readers alone could take all three.
func TestAUserLimitedToThreeConnectionsLoadsEverything(t *testing.T) {
	withRig(t, func(r *rig) {
		url := r.userWith(r.source, "all on *.*")
		r.SQL("alter user user_" + r.source.Name + "@'127.0.0.1' with max_user_connections 3")
		r.Table.Source.From.URL, r.Table.Source.To.URL = url, url
		r.Table.TargetTable, r.Table.Read = "", plan.Read{Threads: 4, SplitColumn: "id"}
		const tables = 5
		loadAll := func(statements string) {
			var loads errgroup.Group
			for i := range tables {
				table := r.Table
				table.Table = fmt.Sprint("t", i)
				r.SQL(strings.ReplaceAll(statements, "@", table.Table))
				loads.Go(func() error {
					proposal, err := r.Plan(r.Context(), table)
					if err == nil {
						_, err = r.Apply(r.Context(), proposal)
					}
					return err
				})
			}
			r.Must(loads.Wait())
		}
		r.fill(500)
		loadAll("create table @ like t; insert into @ select * from t")
		loadAll("update @ set v = 'b' where id < 10; delete from @ where id = 10")
		r.WantRows("select status, count(*) from _dataload_loads group by 1", "succeeded|10")
		r.WantRows("select sum(v = 'b'), count(*) from s__t4", "9|499")
	})
}

// Following this change table takes all three connections, so further readers must give way.
func TestAnInheritedChangeTableMayBeWrittenWithItsDatabase(t *testing.T) {
	t.Parallel()
	r := newRig(t, testenv.MariaDBFlavor, testenv.MariaDBFlavor)
	r.fill(3)
	r.SQL("create table t_log (n int auto_increment primary key, operation char(1), id int)")
	r.Table.Source.From.URL = r.userWith(r.source, "select, process on *.*")
	r.SQL("alter user user_" + r.source.Name + "@'127.0.0.1' with max_user_connections 3")
	r.Table.Table, r.Table.Read = r.source.Name+".t", plan.Read{Threads: 4, SplitColumn: "id"}
	r.Table.Source.Changes = plan.Changes{
		From: plan.FromTable, Table: "{schema}.{table}_log", OrderColumn: "n", OperationColumn: "operation",
	}
	r.Table.Filter = "v <> 'c'"
	r.Load()
	r.SQL("update t set v = 'b' where id = 2; update t set v = 'c' where id = 3; " +
		"insert into t_log (operation, id) values ('U', 2), ('U', 3)")
	r.WantPlan("2 changes are waiting")
	r.Load()
	r.WantRows("select v from t order by id", "a", "b")
}
