//go:build cgo

package postgres_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-dataload/engine/plan"
	"terraform-provider-dataload/internal/dev/loadtest"
	"terraform-provider-dataload/internal/dev/testenv"
)

// wideTable has so many columns: id, n, v, and then others of text, which Postgres compares by an expression.
func wideTable(columns int, key string) string {
	var others strings.Builder
	for i := range columns - 3 {
		fmt.Fprintf(&others, ", c%d text default 'x'", i)
	}
	return "create table t (id int " + key + ", n int, v text" + others.String() + ");" +
		"insert into t (id, n, v) values (1, 1, 'a'), (2, 2, 'b'), (3, 3, 'c')"
}

func TestTheWidestTablesLoadAndChange(t *testing.T) {
	const changed = "1|a 2|B 4|d"
	for name, c := range map[string]struct {
		columns        int
		key, cursor    string
		strategy       plan.Strategy
		bare, intoDuck bool
		want           string
	}{
		"merge":           {1596, "primary key", "n", plan.Merge, false, false, changed},
		"merge, bare":     {1600, "primary key", "n", plan.Merge, true, false, changed},
		"scd2":            {1595, "primary key", "n", plan.SCD2, false, false, "1|a 2|b 2|B 3|c 4|d"},
		"append":          {1598, "", "n", plan.Append, false, false, "1|a 2|b 2|B 3|c 4|d"},
		"delete_insert":   {1595, "", "n", plan.DeleteInsert, false, false, changed},
		"replace":         {1596, "", "", plan.Replace, false, false, changed},
		"replace, full":   {1598, "", "", plan.Replace, false, false, changed},
		"DuckDB, merge":   {1600, "primary key", "n", plan.Merge, false, true, changed},
		"DuckDB, replace": {1600, "", "", plan.Replace, false, true, changed},
		"DuckDB, append":  {1600, "", "n", plan.Append, false, true, "1|a 2|b 2|B 3|c 4|d"},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && !slices.Contains([]string{"merge, bare", "replace", "DuckDB, merge"}, name) {
				t.Skip("it is not in the sample")
			}
			t.Parallel()
			var target loadtest.Database = loadtest.NewDuckDB(t)
			if !c.intoDuck {
				target = testenv.NewPostgresDatabase(t)
			}
			r := loadtest.New(t, testenv.NewPostgresDatabase(t), target)
			r.SQL(wideTable(c.columns, c.key))
			r.Table.CursorColumn, r.Table.WriteStrategy, r.Table.NoMetadataColumns = c.cursor, c.strategy, c.bare
			query := "select id, v from raw.s__t order by id, n"
			if c.bare {
				r.Table.OnMissing = plan.DeleteRows
			} else if c.strategy == plan.Merge || c.strategy == plan.DeleteInsert {
				query = "select id, v from raw.s__t where _deleted_at is null order by id"
			}
			r.Load()
			r.SQL("update t set n = 5, v = 'B' where id = 2; insert into t (id, n, v) values (4, 4, 'd')")
			if c.strategy != plan.Append {
				r.SQL("delete from t where id = 3")
			}
			r.Load()
			r.WantIdle()
			r.WantRows(query, strings.Fields(c.want)...)
		})
	}
}

func TestATableThatIsTooWideIsRefused(t *testing.T) {
	r := newRig(t)
	r.SQL(wideTable(1600, ""))
	r.WantRefused("exclude_columns", "needs 1602 columns", "can have 1600", "_load_id", "metadata_columns = false")
	r.Table.NoMetadataColumns, r.Table.WriteStrategy, r.Table.UniqueKey = true, plan.Merge, []string{"id"}
	r.WantRefused("exclude_columns", "needs 1601 columns", "1 more while rows are compared")

	r.Table.SQL = "select id"
	for i := range 1100 {
		r.Table.SQL += fmt.Sprint(", 1::bigint c", i)
	}
	r.Table.SQL += " from t"
	r.WantFailure("exclude_columns", "more values than fit in a page")
}
