//go:build cgo

package drivers_test

import "testing"

func TestAQueryMayEndInASemicolonAndAComment(t *testing.T) {
	const standard = "; -- it's all; really\n/* done */\n"
	for kind, ending := range map[string]string{
		"postgres": standard, "postgres odbc": standard, "duckdb": standard, "sqlite": standard,
		"mariadb": standard + "# it's MySQL's", "mariadb odbc": standard + "# it's MySQL's",
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, openEnd(t, kind), openEnd(t, "duckdb"))
			r.SQL("create table t (v varchar(9))")
			r.SQL("insert into t values ('a'), ('b')")
			r.Table.Table, r.Table.WriteStrategy = "t", "replace"
			r.Table.SQL = "select v from t where v <> 'b'" + ending
			r.Load()
			r.WantRows("select v from raw.s__t", "a")
			r.Table.SQL = "select v from t; -- and then\ndelete from t" + ending
			r.WantRefused("sql")
		})
	}
}
