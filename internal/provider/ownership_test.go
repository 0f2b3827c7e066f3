package provider_test

import (
	"regexp"
	"testing"

	"terraform-provider-dataload/internal/dev/testenv"
)

func TestAFailedRenameLeavesOneEntry(t *testing.T) {
	r := newRig(t)
	r.source = testenv.NewLogicalDatabase(t)
	r.connect(r.sourceLogin(), r.loadInto("mariadb"))
	r.sql("create table t (id int primary key, v text); insert into t values (1, 'a')")
	const settings = fromWAL + `; checks = { not_null = ["v"] }; target_table = `
	r.load(settings + `"old"`)
	r.apply()

	r.sql("insert into t values (2, null)")
	r.load(settings + `"new"`)
	r.wantError("apply", "checks", "not_null")
	r.wantRows("select count(*), (select group_concat(table_name) from _dataload_tables) from `old`", "1|old")

	r.sql("update t set v = 'b'")
	r.apply()
	r.wantRows("select count(*), (select group_concat(table_name) from _dataload_tables) from `new`", "2|new")

	r.targetSQL("create table `old` select * from `new`")
	r.load(settings + `"old"`)
	r.wantError("plan", "target_table", "this provider did not create it")
	r.run("destroy", "-auto-approve")
	r.wantEqual("the streams", r.streams(), nil)
}

func TestAnOlderStateStillLoads(t *testing.T) {
	for name, edit := range map[string]string{
		"renamed": `target_table = "new"; filter = "id < 5"`, "filtered": `filter = "id < 50"`,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.sql("create table t (id int primary key); insert into t values (1)")
			r.load(`cursor_column = "id"; filter = "id < 5"`)
			r.apply()
			older := r.read("terraform.tfstate")
			r.load(`cursor_column = "id"; ` + edit)
			r.apply()
			r.must(r.Write("terraform.tfstate", older))
			r.sql("insert into t values (" + map[string]string{"renamed": "2", "filtered": "20"}[name] + ")")
			r.apply()
			r.wantRows("select row_count from raw._dataload_tables", "2")
		})
	}
}

func TestAnotherDatabaseCannotTakeATableOver(t *testing.T) {
	r := newRig(t)
	const warehouse = `url = "duckdb://warehouse.duckdb"`
	production, staging := r.source, testenv.NewPostgresDatabase(t)
	r.sql("create table t as select 'production' v")
	r.must(staging.Exec("create table t as select 'staging' v"))
	r.connect(`url_from = "env:SHOP_URL"; password_from = "env:`+testenv.PasswordVariable+`"`, warehouse)
	r.load("")
	r.Env = append(r.Env, "SHOP_URL="+production.URL())
	r.apply()
	first := r.read("terraform.tfstate")

	r.loseState()
	r.Env = append(r.Env, "SHOP_URL="+staging.URL())
	r.wantError("apply", "source", "was loaded from another database", production.Name, staging.Name, "take_over_from")
	r.wantRows("select v from raw.shop__t", "production")

	refusal, _ := r.Workspace.Run("plan")
	r.configure(regexp.MustCompile(`take_over_from = "\w+"`).FindString(oneSpaced(refusal)), table("t", ""))
	r.apply()
	r.wantRows("select v from raw.shop__t", "staging")

	r.must(r.Write("terraform.tfstate", first))
	r.load("")
	r.Env = append(r.Env, "SHOP_URL="+production.URL())
	r.wantHeld("source", "was loaded from another database")
	r.wantRows("select count(*) from raw._dataload_loads where status = 'failed'", "0")
}
