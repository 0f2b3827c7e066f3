package provider_test

import (
	"testing"

	"terraform-provider-dataload/internal/dev/testenv"
)

const untidySchema = `
	create table "Orders" (id int); create table audit_2026 (); create view recent as select 1 id;
	create schema sales; create table sales."a.b" (id int); insert into sales."a.b" values (7);
	create table events (id int) partition by list (id); create table events_rest partition of events default`

func TestSourceListsWhatMatches(t *testing.T) {
	r := newRig(t)
	r.sql(untidySchema)
	listed := outputBlock("tables", "dataload_source.shop.tables")
	r.configure(`include = ["PUBLIC.*"]; exclude = ["*.audit_*"]`, listed, table("t", `table = "sales.a.b"`))
	r.apply()
	r.wantEqual("tables", []string{r.output("tables")}, []string{
		`{"public.Orders":"table","public.events":"table","public.recent":"view"}`,
	})
	r.wantRows(`select id from raw."shop__a.b"`, "7")

	r.configure(`include = ["sales.*", "public.events_rest"]; exclude = ["public.gone"]; description = "new"`, listed,
		table("t", `table = "sales.a.b"`))
	r.wantText(r.apply(), "1 changed", "!~ handle", `No table or view matches "public.gone"`)
	r.wantEqual("tables", []string{r.output("tables")}, []string{`{"public.events_rest":"table","sales.a.b":"table"}`})
}

func TestRenamingASourceMovesItsTables(t *testing.T) {
	r := newRig(t)
	r.makeRows(3)
	r.load(`cursor_column = "c"`)
	r.apply()
	r.sql("delete from t where id = 1")
	r.must(r.Write("main.tf",
		block("source", "shop",
			`name = "store"; from = dataload_connection.db.handle; to = dataload_connection.warehouse.handle`)+
			table("t", `cursor_column = "c"`)))
	r.wantText(r.apply(), "rename table raw.shop__t to raw.store__t")
	r.wantRows("select count(*) from raw.store__t", "3")
	r.wantIdle()
}

func TestBadSource(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ settings, command, at, want string }{
		{`include = ["pubic.*"]`, "plan", "include", `Did you mean "public.*"?`},
		{`include = ["recent"]`, "plan", "include", "written as schema.table"},
		{`include = ["public.recent"]; exclude = ["*"]`, "plan", "exclude", "no table to load"},
		{`type_overrides = { numeric = "float" }`, "validate", "type_overrides", "real, double"},
		{`name_case = "upper"`, "validate", "name_case", "keep, lower"},
		{`write_strategy = "merg"`, "validate", "write_strategy", `Did you mean "merge"?`},
		{`table_names = "{source}_{tabel}"`, "validate", "table_names", "unknown placeholder {tabel}"},
		{`table_names = "{source}"`, "validate", "table_names", "lacks {table}"},
		{`on_destroy = "dorp"`, "validate", "on_destroy", `Did you mean "drop"?`},
		{`changes = { from = "table" }`, "validate", "changes", "need table"},
		{`read = { threads = 65 }`, "validate", "read", "1 to 64"},
	} {
		t.Run(c.settings, func(t *testing.T) {
			r := newRig(t)
			r.sql(untidySchema)
			r.configure(c.settings)
			r.wantError(c.command, c.at, c.want)
		})
	}
}

func TestSourceRefusesWhatIsNoHandle(t *testing.T) {
	r := newRig(t)
	r.configure("")
	r.must(r.Write("main.tf",
		block("source", "shop",
			`name = "shop"; from = dataload_connection.db.url; to = dataload_connection.warehouse.handle`)))
	r.wantError("plan", "from", "Set from = dataload_connection.NAME.handle")
}

func TestADotInASchemasName(t *testing.T) {
	r := newRig(t)
	r.sql(`create schema "app.v2"; create table "app.v2".t as select 7 id; create table "a.b" as select 8 id`)
	r.configure(`include = ["*"]`, table("all", everyTable))
	r.apply()
	r.wantNoLeftovers("shop__a.b", "shop__t")
	r.wantIdle()

	r.configure(`include = ["*"]; table_names = "{schema}__{table}"; on_destroy = "drop"`, table("all", everyTable))
	r.apply()
	r.wantRows(`select id from raw."app.v2__t" union all select id from raw."public__a.b"`, "7", "8")
	r.run("destroy", "-auto-approve")
	r.wantNoLeftovers()
}

func TestSourceDefaultsReachTheTablesThatTheySuit(t *testing.T) {
	r := newRig(t)
	r.source = testenv.NewLogicalDatabase(t)
	r.sql(`create table t (id int primary key, at timestamp); insert into t values (1, '2026-03-01 08:00');
		create table keyless (id int); create view v as select id from t;
		create unlogged table cache (id int primary key)`)
	own := func(name, settings string) string { return table(name, `target_table = "`+name+`"; `+settings) }
	const defaults = `include = ["public.*"]; lookback = "2h"; metadata_columns = false; on_schema_change = "fail"; ` +
		`changes = { from = "wal", on_delete = "ignore" }`
	r.configure(defaults, table("all", everyTable), own("timed", `cursor_column = "at"; verify = "never"`),
		own("counted", `cursor_column = "id"; verify = "never"; metadata_columns = true`))
	r.apply()
	r.wantEqual("the tables in the WAL", r.askSource("select tablename from pg_publication_tables"), []string{"t"})
	r.wantRows("select table_name from duckdb_columns() where column_name = '_load_id'", "counted")
	r.wantIdle()

	r.sql("insert into t values (2, '2026-03-01 09:00')")
	r.wantText(r.apply(), "1 change is waiting", "at >= 2026-03-01 06:00:00", "less the lookback of 2h",
		"id >= 1 (the highest value loaded)")
	r.sql("alter table keyless add v text")
	r.wantHeld("resource", `on_schema_change is "fail"`)
	r.wantText(r.run("destroy", "-auto-approve"), "!Warning")
	r.wantEqual("the streams", r.streams(), nil)
}

func TestASourcesChangeTablesAreFoundByAPattern(t *testing.T) {
	r := newRig(t)
	r.sql(`create table t (id int primary key); insert into t values (1), (2); create table u (like t including all);
		create table t_changes (n int, op text, id int); insert into t_changes values (1, 'I', 2)`)
	r.configure(`include = ["public.*"]; exclude = ["*_changes"]; verify = "never"; changes = { from = "table", `+
		`table = "{schema}.{table}_changes", order_column = "n", operation_column = "op", delete_values = ["gone"] }`,
		table("all", everyTable))
	r.wantText(r.apply(), "from the change table public.t_changes", "!u_changes")
	r.sql("delete from t where id = 1; insert into t_changes values (2, 'gone', 1)")
	r.wantText(r.apply(), "1 change is waiting")
	r.wantRows("select id from raw.shop__t", "2")
	r.wantIdle()
}
